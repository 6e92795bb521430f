use std::cell::RefCell;
use std::time::UNIX_EPOCH;

use alala_types::{Column, Origin, TableSchema};

use super::Reply;
use crate::Cell;
use crate::files::Entry;
use crate::http::Response;

const NO_HOST: &str = "only Alala can reach the network and files; use `alala plugin test`";

/// A table that was written outside Alala, kept for a unit test to look at.
#[derive(Clone, Debug, PartialEq)]
pub struct KeptTable {
    pub name: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell<'static>>>,
    /// Why rows were left out, if any were.
    pub incomplete: Option<String>,
    pub caption: Option<String>,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    pub origin: Option<Origin>,
}

thread_local! {
    static TABLES: RefCell<Vec<KeptTable>> = const { RefCell::new(Vec::new()) };
    static ORIGINS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    /// The next is last.
    static REPLIES: RefCell<Vec<Response>> = const { RefCell::new(Vec::new()) };
}

/// The tables that this thread has written since it last took them. Drop each `Table` first.
pub fn take_tables() -> Vec<KeptTable> {
    TABLES.take()
}

/// Grants this thread some origins, and answers its next requests with these replies in turn.
pub fn set_network(origins: &[&str], replies: Vec<Response>) {
    ORIGINS.set(origins.iter().map(|&origin| origin.into()).collect());
    REPLIES.set(replies.into_iter().rev().collect());
}

pub fn send(_method: &str, _url: &str, _headers: &[(&str, &str)], _body: &[u8]) -> Result<Reply, String> {
    let Response { status, headers, body, .. } = REPLIES.with_borrow_mut(Vec::pop).ok_or(NO_HOST)?;
    Ok((status, headers, body))
}

pub fn origins() -> Vec<String> {
    ORIGINS.with_borrow(Vec::clone)
}

pub fn entries() -> Result<Vec<Entry>, String> {
    Err(NO_HOST.into())
}

pub fn read(_path: &str) -> Result<Vec<u8>, String> {
    Err(NO_HOST.into())
}

pub fn create(schema: &TableSchema) -> Result<u32, String> {
    let TableSchema { name, columns, caption, warnings, notes, origin } = schema.clone();
    TABLES.with_borrow_mut(|tables| {
        tables.push(KeptTable {
            name,
            columns,
            rows: Vec::new(),
            incomplete: None,
            caption,
            warnings,
            notes,
            origin,
        });
        Ok(tables.len() as u32 - 1)
    })
}

pub fn append(table: u32, cells: &[Cell]) -> Result<(), String> {
    change(table, |table| {
        let rows = cells.chunks(table.columns.len());
        table.rows.extend(rows.map(|row| row.iter().cloned().map(Cell::into_owned).collect()));
    })
}

pub fn mark_incomplete(table: u32, reason: &str) -> Result<(), String> {
    change(table, |table| table.incomplete = Some(reason.into()))
}

fn change(table: u32, change: impl FnOnce(&mut KeptTable)) -> Result<(), String> {
    TABLES
        .with_borrow_mut(|tables| tables.get_mut(table as usize).map(change))
        .ok_or_else(|| "the table was already taken".into())
}

pub fn now() -> i64 {
    UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as i64)
}

pub fn log(message: &str) {
    eprintln!("{message}");
}
