//! JSON and JSON Lines as tables. Records are parsed one at a time, since a whole file's tree would not fit.

mod column_names;
mod document;
mod keys;
mod list;
mod nesting;
mod numbers;
mod raw;
mod strings;
mod writer;

use alala_sdk::prelude::*;
pub use document::Document;
pub use list::List;
pub use numbers::normalize_numbers;
use tables::ReadOptions;
use tables::output::Report;

/// Writes the tables of a JSON document, or of JSON Lines if `is_lines`, and returns a summary.
pub fn read_json(text: &str, is_lines: bool, options: &ReadOptions, report: &mut Report) -> Result<String> {
    let json = normalize_numbers(text);
    Document::parse(&json, is_lines, options)?.write(options.search.as_ref(), None, report)
}

#[cfg(test)]
mod tests;
