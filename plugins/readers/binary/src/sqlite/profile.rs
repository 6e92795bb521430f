//! Finds the kind of a column from its values.

use alala_sdk::prelude::*;
use jiff::civil::DateTime;

const MAX_EXAMPLE_LENGTH: usize = 30;

#[derive(Clone, Default)]
pub struct ColumnProfile {
    has_integer: bool,
    has_real: bool,
    has_date: bool,
    /// The first text that is neither blank nor a date.
    text_example: Option<String>,
}

impl ColumnProfile {
    pub fn observe_cell(&mut self, cell: &Cell) {
        match cell {
            Cell::Missing => {}
            Cell::Integer(_) => self.has_integer = true,
            Cell::Number(_) => self.has_real = true,
            Cell::Text(text) if self.text_example.is_some() || text.trim().is_empty() => {}
            Cell::Text(text) if is_iso_date(text) => self.has_date = true,
            Cell::Text(text) => self.text_example = Some(text.chars().take(MAX_EXAMPLE_LENGTH).collect()),
        }
    }

    pub fn find_kind(&self) -> Kind {
        match (self.text_example.is_some(), self.has_date, self.has_real, self.has_integer) {
            (false, true, false, false) => Kind::Date,
            (false, false, true, _) => Kind::Number,
            (false, false, false, true) => Kind::Integer,
            _ => Kind::Text,
        }
    }

    /// Returns a note if the column `name` has numbers and is typed as text.
    pub fn describe_mixture(&self, name: &str) -> Option<String> {
        ((self.has_integer || self.has_real) && self.find_kind() == Kind::Text).then(|| {
            let example =
                self.text_example.as_ref().map_or("dates".into(), |text| format!("text such as {text:?}"));
            format!("Column {name:?} is text, because it mixes numbers with {example}.")
        })
    }
}

/// Accepts the dates and timestamps that the date functions of SQLite write, and those with `T` and `Z`.
fn is_iso_date(text: &str) -> bool {
    let local = text.strip_suffix('Z').unwrap_or(text);
    let mut pattern = "0000-00-00T00:00:00.000000000".bytes();
    let has_shape = local.bytes().all(|byte| match pattern.next() {
        Some(b'0') => byte.is_ascii_digit(),
        Some(b'T') => matches!(byte, b'T' | b' '),
        expected => expected == Some(byte),
    });
    has_shape && local.parse::<DateTime>().is_ok()
}
