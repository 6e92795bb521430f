//! A table's rows, filtered and sorted for someone who reads it a page at a time.

use std::ops::Range;

use anyhow::Result;
use rusqlite::Connection;
use rusqlite::functions::FunctionFlags;

use super::{Tables, cell_of};
use crate::record::{Cell, StoredTable};

pub struct Selection<'a> {
    /// Each must be somewhere in the row, in either case.
    pub words: &'a str,
    /// A column's place. Its missing values come last either way.
    pub sort: Option<usize>,
    pub descending: bool,
}

type NumberedRow = (u64, Vec<Cell>);

impl Tables {
    /// Some of the selected rows, each with its number in the table, and how many are selected.
    pub fn select(
        &mut self,
        table: &StoredTable,
        selection: &Selection,
        range: Range<u64>,
    ) -> Result<(Vec<NumberedRow>, u64)> {
        let words: Vec<_> = selection.words.split_whitespace().map(str::to_lowercase).collect();
        if words.is_empty() && selection.sort.is_none() {
            return Ok(((range.start + 1..).zip(self.rows(table, range)?).collect(), table.row_count));
        }
        let (numbers, total) = self.read(table, |db| selection.row_numbers(db, table, words, range))?;
        let mut rows = Vec::new();
        for number in numbers.into_iter().map(|number| number as u64) {
            rows.extend(self.rows(table, number - 1..number)?.pop().map(|row| (number, row)));
        }
        Ok((rows, total))
    }
}

impl Selection<'_> {
    fn row_numbers(
        &self,
        db: &Connection,
        table: &StoredTable,
        words: Vec<String>,
        range: Range<u64>,
    ) -> Result<(Vec<i64>, u64)> {
        let name = &table.name;
        let (mut filter, mut total) = (String::new(), table.row_count);
        if !words.is_empty() {
            db.create_scalar_function("has_words", -1, FunctionFlags::SQLITE_UTF8, move |row| {
                let text: String =
                    (0..row.len()).map(|place| format!("{} ", cell_of(row.get_raw(place)))).collect();
                let text = text.to_lowercase();
                Ok(words.iter().all(|word| text.contains(word)))
            })?;
            // A function takes no more arguments than this.
            let columns: Vec<_> =
                table.columns.iter().take(1000).map(|column| column.sql_name.as_str()).collect();
            filter = format!("WHERE has_words({})", columns.join(", "));
            total = db
                .query_one(&format!("SELECT count(*) FROM {name} {filter}"), [], |row| row.get::<_, i64>(0))?
                as u64;
        }
        let direction = if self.descending { "DESC" } else { "ASC" };
        let order = self
            .sort
            .map(|place| format!("{} COLLATE NOCASE {direction} NULLS LAST,", table.columns[place].sql_name));
        let sql = format!(
            "SELECT rowid FROM {name} {filter} ORDER BY {} rowid LIMIT ? OFFSET ?",
            order.unwrap_or_default()
        );
        let bounds = [range.end - range.start, range.start].map(|bound| bound as i64);
        Ok((db.prepare(&sql)?.query_map(bounds, |row| row.get(0))?.collect::<Result<_, _>>()?, total))
    }
}
