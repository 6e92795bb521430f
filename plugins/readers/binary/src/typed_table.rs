//! A table from a format that types its own values.

use std::fmt;

use alala_sdk::prelude::*;

pub type RowVisitor<'a> = dyn FnMut(&mut [Cell]) -> Result<()> + 'a;

pub trait RowSource {
    fn scan_rows(&self, visit: &mut RowVisitor) -> Result<()>;
}

/// A table whose rows are decoded on each pass, so that only its file is held in memory.
pub struct TypedTable {
    /// Empty for Parquet, which names no table.
    pub name: String,
    pub columns: Vec<Column>,
    pub row_count: u64,
    /// Sentences about what was left out or converted.
    pub notes: Vec<String>,
    pub(crate) source: Box<dyn RowSource>,
}

impl TypedTable {
    /// Calls `visit` with each row, whose cells match the kinds of [`Self::columns`].
    pub fn for_each_row(&self, mut visit: impl FnMut(&[Cell]) -> Result<()>) -> Result<()> {
        self.source.scan_rows(&mut |row| {
            row.iter_mut().zip(&self.columns).for_each(|(cell, column)| coerce_cell(cell, column.kind));
            visit(row)
        })
    }
}

impl fmt::Debug for TypedTable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("TypedTable")
            .field("name", &self.name)
            .field("columns", &self.columns)
            .finish_non_exhaustive()
    }
}

fn coerce_cell(cell: &mut Cell, kind: Kind) {
    match (&mut *cell, kind) {
        (Cell::Integer(integer), Kind::Text) => *cell = Cell::Text(integer.to_string().into()),
        (Cell::Number(number), Kind::Text) => *cell = Cell::Text(number.to_string().into()),
        (Cell::Text(text), Kind::Integer | Kind::Number | Kind::Date) if text.trim().is_empty() => {
            *cell = Cell::Missing
        }
        (Cell::Text(text), Kind::Date) if text.contains(' ') => *text = text.replacen(' ', "T", 1).into(),
        _ => {}
    }
}

/// Returns a missing cell for NaN and the infinities.
pub fn convert_float(number: f64) -> Cell<'static> {
    if number.is_finite() { Cell::Number(number) } else { Cell::Missing }
}

/// Returns binary data as text if it is text, in hexadecimal if it is as short as a key, or else its size.
pub fn describe_bytes(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text)
            if !text.contains(|character: char| character.is_control() && !character.is_whitespace()) =>
        {
            text.into()
        }
        _ if bytes.len() <= 32 => format!("0x{}", format_hex(bytes)),
        _ => format!("(binary data, {} bytes)", bytes.len()),
    }
}

pub fn format_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
