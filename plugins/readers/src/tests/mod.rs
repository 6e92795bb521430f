mod arguments;
mod delimited;
mod formats;
mod headers;
mod large;
mod pdf;
mod structure;
mod values;
mod workbook;

use alala_sdk::prelude::*;
use alala_sdk::{KeptTable, take_tables};

use crate::Document;

const MISSING: Cell = Cell::Missing;

/// Returns all that a call with these arguments says of a file with these bytes, and its tables.
fn call(arguments: Value, bytes: impl AsRef<[u8]>) -> Result<(String, Vec<KeptTable>), String> {
    let get_text = |name: &str| arguments[name].as_str();
    let document = Document {
        name: get_text("path").unwrap(),
        content_type: get_text("type"),
        bytes: bytes.as_ref().into(),
    };
    collect_result(document.read(&serde_json::from_value(arguments.clone()).unwrap()))
}

fn collect_result(output: Result<Output>) -> Result<(String, Vec<KeptTable>), String> {
    let tables = take_tables();
    let remarks =
        tables.iter().flat_map(|table| table.caption.iter().chain(&table.warnings).chain(&table.notes));
    let text = output.map_err(|error| format!("{error:#}"))?.text;
    Ok((remarks.fold(text, |text, remark| format!("{text}\n{remark}")), tables))
}

fn read(path: &str, bytes: impl AsRef<[u8]>) -> (String, KeptTable) {
    let (text, mut tables) = call(json!({"path": path}), bytes).unwrap();
    (text, tables.remove(0))
}

fn read_csv(text: &str) -> KeptTable {
    read("a.csv", text).1
}

fn read_error(path: &str, bytes: impl AsRef<[u8]>) -> String {
    call(json!({"path": path}), bytes).unwrap_err()
}

/// Returns the second column of a table with these cells in it.
fn read_column(cells: &[&str]) -> (Column, Vec<Cell<'static>>) {
    let rows: String = cells.iter().map(|cell| format!("x;{cell}\n")).collect();
    let table = read_csv(&format!("name;value\n{rows}"));
    (table.columns[1].clone(), table.rows.iter().map(|row| row[1].clone()).collect())
}

fn list_names(table: &KeptTable) -> Vec<&str> {
    table.columns.iter().map(|column| &*column.name).collect()
}

/// Returns the cells of the column with this name, with `-` for a missing one.
fn list_cells(table: &KeptTable, name: &str) -> Vec<String> {
    let index = table
        .columns
        .iter()
        .position(|column| column.name == name)
        .unwrap_or_else(|| panic!("no {name}: {table:?}"));
    let format_cell = |row: &Vec<Cell>| match &row[index] {
        Cell::Missing => "-".into(),
        Cell::Integer(integer) => integer.to_string(),
        Cell::Number(number) => number.to_string(),
        Cell::Text(text) => text.to_string(),
    };
    table.rows.iter().map(format_cell).collect()
}
