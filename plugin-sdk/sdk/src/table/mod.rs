//! Typed tables, whose rows leave the plugin in batches.

mod batch;
mod cell;
mod date;
mod paging;
mod records;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use alala_types::{Origin, TableSchema};
use batch::Batch;
pub use cell::Cell;
pub use date::{is_date, iso_time};
pub use paging::Paging;
pub use records::RecordLayout;

use crate::{Column, Error, Result, anyhow, ensure, host};

thread_local! {
    /// `Drop` cannot return an error, so it leaves it here to fail the call.
    static LOST_ROWS: RefCell<Option<Error>> = const { RefCell::new(None) };
}

/// Fails if a dropped table could not hand over its last rows.
pub(crate) fn check_dropped() -> Result<()> {
    LOST_ROWS.take().map_or(Ok(()), Err)
}

/// A table of the call's result. Creating it is enough: it is not returned.
#[derive(Debug)]
pub struct Table {
    schema: TableSchema,
    handle: u32,
    batch: Batch,
    /// Counts the rows past `max_rows` too.
    pushed: usize,
    /// Set only while [`Paging`] fills the table, which then reports the cut.
    max_rows: usize,
}

impl Table {
    /// A column with no name becomes `column_3`, and a second `value` becomes `value_2`.
    pub fn new(name: &str, columns: impl Into<Vec<Column>>) -> Result<Self> {
        Self::from_schema(TableSchema {
            name: name.into(),
            columns: columns.into(),
            ..TableSchema::default()
        })
    }

    /// Like [`Table::new`], with the caption, warnings, notes and origin in `schema`.
    pub fn from_schema(mut schema: TableSchema) -> Result<Self> {
        ensure!(!schema.columns.is_empty(), "table `{}` needs at least one column", schema.name);
        name_apart(&mut schema.columns);
        schema.origin.take_if(|origin| origin.row_runs.len() > Origin::MAX_RUN_COUNT);
        let handle = host::create(&schema).map_err(|error| anyhow!("table `{}`: {error}", schema.name))?;
        Ok(Self { schema, handle, batch: Batch::default(), pushed: 0, max_rows: usize::MAX })
    }

    /// Adds a row with a cell for each column. A row that is refused leaves the table as it was.
    pub fn push<'a>(&mut self, row: impl AsRef<[Cell<'a>]>) -> Result<()> {
        self.push_cells(row.as_ref())
    }

    fn push_cells(&mut self, row: &[Cell]) -> Result<()> {
        let TableSchema { name, columns, .. } = &self.schema;
        let number = self.pushed + 1;
        ensure!(
            row.len() == columns.len(),
            "table `{name}` has {} columns, but row {number} has {} cells",
            columns.len(),
            row.len()
        );
        if self.pushed < self.max_rows {
            let start = self.batch.len();
            for (cell, column) in row.iter().zip(columns) {
                if !self.batch.add(cell, column.kind) {
                    self.batch.truncate(start);
                    return Err(wrong_kind(name, number, column, cell));
                }
            }
        }
        self.pushed = number;
        if self.batch.is_full() { self.flush() } else { Ok(()) }
    }

    /// The number of rows so far.
    pub fn len(&self) -> usize {
        self.pushed.min(self.max_rows)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Says that the source has more rows than the table, and why they were left out.
    pub fn mark_incomplete(&mut self, reason: impl AsRef<str>) -> Result<()> {
        host::mark_incomplete(self.handle, reason.as_ref()).map_err(|error| self.refused(&error))
    }

    fn flush(&mut self) -> Result<()> {
        if self.batch.len() > 0 {
            // A refused batch stays, so that the call fails even if the plugin ignores this error.
            host::append(self.handle, &self.batch.cells()).map_err(|error| self.refused(&error))?;
            self.batch.clear();
        }
        Ok(())
    }

    fn refused(&self, error: &str) -> Error {
        anyhow!("table `{}`: {error}", self.schema.name)
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        if let Err(error) = self.flush() {
            LOST_ROWS.set(Some(error));
        }
    }
}

#[cold]
fn wrong_kind(table: &str, row: usize, Column { name, kind, .. }: &Column, cell: &Cell) -> Error {
    let found = match cell {
        Cell::Text(text) => format!("the text {text:?}; parse it, or make the column text"),
        Cell::Number(number) => format!("the number {number}; make it a number column"),
        Cell::Missing | Cell::Integer(_) => unreachable!("these fit any column"),
    };
    anyhow!("column `{name}` of table `{table}` is {kind:?}, but row {row} has {found}")
}

fn name_apart(columns: &mut [Column]) {
    let mut taken = HashSet::new();
    let mut copies = HashMap::new();
    for (position, column) in (1..).zip(columns) {
        if column.name.trim().is_empty() {
            column.name = format!("column_{position}");
        }
        let name = column.name.clone();
        while !taken.insert(column.name.to_lowercase()) {
            let copy = copies.entry(name.to_lowercase()).or_insert(1);
            *copy += 1;
            column.name = format!("{name}_{copy}");
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::prelude::*;
    use crate::take_tables;

    #[test]
    fn values_become_cells_of_their_column() {
        let columns = [Column::date("year"), Column::integer("n"), Column::number("N"), Column::text("")];
        let mut table = Table::new("t", columns).unwrap();
        table.push(row![2024, 3.0, f64::NAN, u64::MAX]).unwrap();
        table.push(row![&json!("2025"), None::<u32>, 0.1f32, &Some(json!([1]))]).unwrap();
        drop(table);
        let table = take_tables().remove(0);
        let names: Vec<_> = table.columns.iter().map(|column| &column.name).collect();
        assert_eq!(names, ["year", "n", "N_2", "column_4"]);
        assert_eq!(table.rows[0], row!["2024", 3, Cell::Missing, "18446744073709551615"]);
        assert_eq!(table.rows[1], row!["2025", Cell::Missing, 0.1, "[1]"]);
    }

    #[test]
    fn metadata_is_kept_and_is_absent_from_json_when_empty() {
        let origin = crate::Origin { kind: crate::OriginKind::Line, row_runs: vec![(1, 4), (3, 9)] };
        let line_numbers = [0, 1, 2, 3, 4].map(|row| origin.get_source_number(row));
        assert_eq!(line_numbers, [None, Some(4), Some(5), Some(9), Some(10)]);

        let plain = TableSchema { name: "t".into(), columns: vec![Column::text("a")], ..Default::default() };
        assert_eq!(json!(plain), json!({"name": "t", "columns": [{"name": "a", "kind": "text"}]}));
        Table::from_schema(TableSchema {
            caption: Some("Sales".into()),
            origin: Some(origin.clone()),
            ..plain
        })
        .unwrap();
        let table = take_tables().remove(0);
        assert_eq!((table.caption.as_deref(), table.origin), (Some("Sales"), Some(origin)));
    }

    #[test]
    fn refused_rows_leave_no_trace_and_no_other_is_lost() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut table = Table::new("t", [Column::text("name"), Column::integer("n")]).unwrap();
        let mut expected = Vec::new();
        for n in 0..20_000 {
            let name = "é".repeat(random.usize(..300));
            let refusal = match random.u8(..50) {
                0 => Some((table.push(row![&name]), "has 2 columns")),
                1 => Some((table.push(row![&name, "7"]), "the text \"7\"")),
                2 => Some((table.push(row![&name, 1.5]), "the number 1.5")),
                _ => None,
            };
            if let Some((result, message)) = refusal {
                assert!(result.unwrap_err().to_string().contains(message));
            }
            table.push(row![&name, n]).unwrap();
            expected.push(row![name, n]);
        }
        drop(table);
        assert_eq!(take_tables()[0].rows, expected);
    }
}
