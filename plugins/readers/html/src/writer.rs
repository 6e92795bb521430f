//! Selects the tables of a page, and writes them.

use std::cmp::Reverse;

use alala_sdk::prelude::*;
use tables::output::{Report, format_count, truncate};
use tables::{ReadOptions, read_grid};

use crate::find_language_decimal;
use crate::infobox::write_infobox;
use crate::outline::PageTable;
use crate::table::build_grid;
use crate::tree::Role;

const MAX_TABLE_COUNT: usize = 20;
const MAX_NAME_LENGTH: usize = 60;

/// Returns a summary of each table. One that cannot be read is described there, and does not fail the others.
pub fn write_tables(
    mut tables: Vec<PageTable>,
    language: Option<&str>,
    options: &ReadOptions,
    report: &mut Report,
) -> Vec<String> {
    let language_decimal = language.map_or(options.language_decimal, find_language_decimal);
    let options = ReadOptions { language_decimal, ..options.clone() };
    let table_count = tables.len();
    if let Some(search) = options.search.as_ref().filter(|_| table_count > MAX_TABLE_COUNT) {
        tables.sort_by_cached_key(|table| {
            Reverse(search.grade(&format!("{} {}", table.name, table.element.to_text())))
        });
    }
    let mut summaries = Vec::new();
    for (index, table) in tables.into_iter().enumerate() {
        if index == MAX_TABLE_COUNT || report.is_full() {
            let omitted = format_count(table_count - index, "more table");
            report.add_note(format!("Left out: {omitted}. A search brings those that match it first."));
            break;
        }
        let name = truncate(&table.name, MAX_NAME_LENGTH);
        let summary = write_table(table, &name, &options, report);
        summaries
            .extend(summary.unwrap_or_else(|error| Some(format!("table {name:?} was not read: {error}"))));
    }
    summaries
}

fn write_table(
    table: PageTable,
    name: &str,
    options: &ReadOptions,
    report: &mut Report,
) -> Result<Option<String>> {
    if table.element.role == Role::Infobox {
        return write_infobox(table.element, name, options.search.clone(), report);
    }
    let mut grid = build_grid(table.element)?;
    grid.footnotes = table.footnotes;
    read_grid(grid, name, options, report).map(Some)
}
