use alala_types::TableSchema;
pub use bindings::alala::plugin::http::origins;
pub use bindings::alala::plugin::runtime::{log, now};
use bindings::alala::plugin::{files, http, tables};
pub use bindings::alala::plugin::{files::read, tables::mark_incomplete};

use super::Reply;
use crate::Cell;
use crate::files::Entry;
use crate::tool;

mod bindings {
    wit_bindgen::generate!({ world: "plugin", ownership: Borrowing { duplicate_if_necessary: false } });
}

// Exporting from here, and not from `plugin!`, keeps generated code out of every plugin's build.
bindings::export!(Plugin with_types_in bindings);

unsafe extern "Rust" {
    /// Defined by `plugin!` with this very signature.
    safe fn alala_plugin_needs_the_plugin_macro() -> &'static dyn tool::Toolbox;
}

struct Plugin;

impl bindings::Guest for Plugin {
    fn describe() -> String {
        log_panics();
        tool::describe(alala_plugin_needs_the_plugin_macro())
    }

    fn call(tool: String, arguments: String) -> Result<String, String> {
        log_panics();
        tool::call(alala_plugin_needs_the_plugin_macro(), &tool, &arguments)
    }
}

/// A trap carries no message.
fn log_panics() {
    std::panic::set_hook(Box::new(|panic| log(&panic.to_string())));
}

pub fn send(method: &str, url: &str, headers: &[(&str, &str)], body: &[u8]) -> Result<Reply, String> {
    let response = http::send(http::Request { method, url, headers, body })?;
    Ok((response.status, response.headers, response.body))
}

pub fn entries() -> Result<Vec<Entry>, String> {
    Ok(files::entries()?.into_iter().map(|files::Entry { path, size }| Entry { path, size }).collect())
}

pub fn create(schema: &TableSchema) -> Result<u32, String> {
    tables::create(&serde_json::to_string(schema).map_err(|error| error.to_string())?)
}

pub fn append(table: u32, cells: &[Cell]) -> Result<(), String> {
    let cells = cells.iter().map(|cell| match cell {
        Cell::Missing => tables::Cell::Missing,
        Cell::Integer(integer) => tables::Cell::Integer(*integer),
        Cell::Number(number) => tables::Cell::Number(*number),
        Cell::Text(text) => tables::Cell::Text(text),
    });
    tables::append(table, &cells.collect::<Vec<_>>())
}
