//! Tables from formats that type their own values: Parquet and SQLite.

use std::fmt::Write;

use alala_sdk::TableSchema;
use alala_sdk::prelude::*;
use binary_readers::TypedTable;
use tables::ReadOptions;
use tables::output::{Report, format_list};
use tables::search::summarize;

use crate::arguments::Settings;

pub fn write_tables(tables: Vec<TypedTable>, settings: &Settings, report: &mut Report) -> Result<String> {
    let tables = settings.select_by_name(tables, "table", |table| &table.name)?;
    let mut summaries = Vec::new();
    for (index, table) in tables.iter().enumerate() {
        if report.is_full() {
            report.add_note(format!(
                "Left out: {}. `sheet` reads one.",
                format_list(tables[index..].iter().map(|table| &table.name), 30)
            ));
            break;
        }
        summaries.push(format!(
            "{}: {}",
            table.name,
            write_table(table, &table.name, &settings.options, report)?
        ));
    }
    ensure!(!summaries.is_empty(), "it has no tables");
    Ok(summaries.join("; "))
}

pub fn write_table(
    table: &TypedTable,
    name: &str,
    options: &ReadOptions,
    report: &mut Report,
) -> Result<String> {
    let names: Vec<_> = table.columns.iter().map(|column| &column.name).collect();
    let mut search = options.search.clone().and_then(|search| search.without_names(&names));
    if let Some(search) = &mut search {
        table.for_each_row(|row| {
            search.observe(&join_cells(row));
            Ok(())
        })?;
    }
    let schema = TableSchema {
        name: name.into(),
        columns: table.columns.clone(),
        warnings: table.notes.clone(),
        ..TableSchema::default()
    };
    let mut writer = report.create_table(schema)?;
    let (mut row_count, mut kept_count) = (0, 0);
    table.for_each_row(|row| {
        row_count += 1;
        if search.as_ref().is_some_and(|search| !search.keeps(&join_cells(row))) {
            return Ok(());
        }
        kept_count += 1;
        writer.push(row)
    })?;
    summarize(&mut writer, kept_count, row_count, "row", search.as_ref())
}

fn join_cells(row: &[Cell]) -> String {
    row.iter().fold(String::new(), |mut text, cell| {
        // Writing to a string cannot fail.
        _ = match cell {
            Cell::Missing => Ok(()),
            Cell::Integer(integer) => write!(text, "{integer} "),
            Cell::Number(number) => write!(text, "{number} "),
            Cell::Text(cell) => write!(text, "{cell} "),
        };
        text
    })
}
