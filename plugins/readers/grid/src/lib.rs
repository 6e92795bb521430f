//! The grid of cells that every file format is read into. A grid records what the file states about each
//! cell. The `tables` crate decides which cells are titles, headers, values and notes.

mod attributes;
mod reference;
mod rich_text;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use alala_sdk::prelude::*;
pub use attributes::Attributes;
pub use reference::{CellRange, format_column};
pub use rich_text::RichText;

pub const MAX_CELL_COUNT: usize = 8_000_000;
pub const MAX_ROW_COUNT: u32 = 1 << 20;
/// Bounds the text of all cells. A small file can repeat one long shared string many times.
pub const MAX_TEXT_MEGABYTES: usize = 100;

/// The content of a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// Text that the pipeline may parse as a number or a date. `\n` is a line break.
    Text(&'a str),
    /// Text that the format declares to be a string, such as a zero-padded code. It is never parsed.
    Code(&'a str),
    /// A stored number, in the scale of [`Attributes::unit`]: 7% is 7, and a duration is in seconds.
    Number(f64),
    /// A stored integer, which keeps all 64 bits.
    Integer(i64),
    /// A stored date or timestamp in ISO 8601 order.
    Date(&'a str),
    /// A formula whose result was not saved.
    Uncalculated,
}

/// A [`Value`] whose text is a byte range of `Grid::text`.
#[derive(Clone)]
enum StoredValue {
    Text(Range<u32>),
    Code(Range<u32>),
    Number(f64),
    Integer(i64),
    Date(Range<u32>),
    Uncalculated,
}

#[derive(Clone)]
struct StoredCell {
    row: u32,
    column: u16,
    attributes_index: u16,
    value: StoredValue,
}

/// A non-empty cell. `row` and `column` count from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridCell<'a> {
    pub row: u32,
    pub column: u32,
    pub value: Value<'a>,
    pub attributes: &'a Attributes,
}

/// Where the cells of a grid are in their file.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Location {
    /// The format has no address for a cell, as in HTML.
    #[default]
    Unaddressed,
    /// A worksheet with this name, whose coordinates are those of the grid.
    Sheet(String),
    /// `(first_row, page_number)` for each page in order. Page numbers count from 1.
    Pages(Vec<(u32, u32)>),
}

/// A sparse grid. Cells can be set in any order.
#[derive(Clone, Default)]
pub struct Grid {
    cells: Vec<StoredCell>,
    is_unsorted: bool,
    text: String,
    attributes: Vec<Attributes>,
    attribute_indexes: HashMap<Attributes, u16>,
    pub location: Location,
    /// A caption that stands outside the cells.
    pub caption: Option<String>,
    /// Notes that stand outside the cells, such as the footnotes under a PDF table.
    pub footnotes: Vec<String>,
    /// Merged ranges. The value of each is in its first cell.
    pub merges: Vec<CellRange>,
    /// The number of leading rows that are titles or headers, if the format states it.
    pub header_row_count: Option<u32>,
    /// Whether the format delimits the table itself, so that the grid is never split into several.
    pub is_single_table: bool,
    pub hidden_rows: BTreeSet<u32>,
    pub hidden_columns: BTreeSet<u32>,
    /// Whether a filter is the cause of `hidden_rows`.
    pub has_filter: bool,
}

impl Grid {
    /// Sets a cell that has no attributes.
    pub fn set_text(&mut self, row: u32, column: u32, text: &str) -> Result<()> {
        self.set(row, column, Value::Text(text), &Attributes::NONE)
    }

    /// Sets a cell from text with superscripts, which become its [`Attributes::marker`].
    pub fn set_rich_text(
        &mut self,
        row: u32,
        column: u32,
        text: RichText,
        attributes: Attributes,
    ) -> Result<()> {
        let (text, marker) = text.finish();
        self.set(row, column, Value::Text(&text), &Attributes { marker, ..attributes })
    }

    /// Sets a cell. Text is trimmed, each run of white space becomes one space or one line break, and
    /// leading spaces add to the indent. A cell with neither text nor a marker is ignored.
    ///
    /// Fails once the grid exceeds a limit of this crate.
    pub fn set(&mut self, row: u32, column: u32, value: Value, attributes: &Attributes) -> Result<()> {
        let is_within_limits = self.cells.len() < MAX_CELL_COUNT
            && row < MAX_ROW_COUNT
            && self.text.len() <= MAX_TEXT_MEGABYTES * 1_000_000;
        let column = u16::try_from(column).ok().filter(|_| is_within_limits).ok_or_else(make_size_error)?;
        let mut leading_space_count = 0;
        let value = match value {
            Value::Text(text) | Value::Code(text)
                if text.trim().is_empty() && attributes.marker.is_none() =>
            {
                return Ok(());
            }
            Value::Text(text) => {
                leading_space_count = text.chars().take_while(|character| character.is_whitespace()).count();
                StoredValue::Text(self.store_text(text))
            }
            Value::Code(text) => StoredValue::Code(self.store_text(text)),
            Value::Date(text) => StoredValue::Date(self.store_text(text)),
            Value::Number(number) if !number.is_finite() => return Ok(()),
            Value::Number(number) => StoredValue::Number(number),
            Value::Integer(integer) => StoredValue::Integer(integer),
            Value::Uncalculated => StoredValue::Uncalculated,
        };
        let attributes_index = if leading_space_count == 0 {
            self.intern_attributes(attributes)?
        } else {
            let indent = attributes.indent.saturating_add(leading_space_count.try_into().unwrap_or(u8::MAX));
            self.intern_attributes(&Attributes { indent, ..attributes.clone() })?
        };
        self.is_unsorted |= self.cells.last().is_some_and(|last| (last.row, last.column) >= (row, column));
        self.cells.push(StoredCell { row, column, attributes_index, value });
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub fn cell_count(&self) -> usize {
        self.cells.len()
    }

    /// Puts the cells in row-major order. Of two cells at one position, the first that was set remains.
    pub fn sort(&mut self) {
        if std::mem::take(&mut self.is_unsorted) {
            self.cells.sort_by_key(|cell| (cell.row, cell.column));
            self.cells.dedup_by_key(|cell| (cell.row, cell.column));
        }
    }

    /// Returns the cell at `index` of the current order.
    pub fn get_cell(&self, index: usize) -> Option<GridCell<'_>> {
        let cell = self.cells.get(index)?;
        let get_text = |range: &Range<u32>| &self.text[range.start as usize..range.end as usize];
        let value = match &cell.value {
            StoredValue::Text(range) => Value::Text(get_text(range)),
            StoredValue::Code(range) => Value::Code(get_text(range)),
            StoredValue::Date(range) => Value::Date(get_text(range)),
            StoredValue::Number(number) => Value::Number(*number),
            StoredValue::Integer(integer) => Value::Integer(*integer),
            StoredValue::Uncalculated => Value::Uncalculated,
        };
        let attributes = &self.attributes[usize::from(cell.attributes_index)];
        Some(GridCell { row: cell.row, column: cell.column.into(), value, attributes })
    }

    /// Returns the cell at a position. The grid must be [sorted](Self::sort).
    pub fn find_cell(&self, row: u32, column: u32) -> Option<GridCell<'_>> {
        let index = self.cells.binary_search_by_key(&(row, column), |cell| (cell.row, cell.column.into()));
        self.get_cell(index.ok()?)
    }

    pub fn cells(&self) -> impl Iterator<Item = GridCell<'_>> {
        (0..self.cells.len()).filter_map(|index| self.get_cell(index))
    }

    fn store_text(&mut self, text: &str) -> Range<u32> {
        let start = self.text.len();
        for line in text.split(['\n', '\r']) {
            let mut separator = "\n";
            for word in line.split_whitespace() {
                self.text.extend([if self.text.len() > start { separator } else { "" }, word]);
                separator = " ";
            }
        }
        start as u32..self.text.len() as u32
    }

    fn intern_attributes(&mut self, attributes: &Attributes) -> Result<u16> {
        // Neighbouring cells usually share their attributes, which saves the hash.
        if let Some(last) = self.cells.last()
            && self.attributes[usize::from(last.attributes_index)] == *attributes
        {
            return Ok(last.attributes_index);
        }
        if let Some(&index) = self.attribute_indexes.get(attributes) {
            return Ok(index);
        }
        let index = u16::try_from(self.attributes.len()).map_err(|_| {
            anyhow!("it has over {} distinct cell formats; ask the user for it as CSV", u16::MAX)
        })?;
        self.attributes.push(attributes.clone());
        self.attribute_indexes.insert(attributes.clone(), index);
        Ok(index)
    }
}

/// Returns the error for a grid that exceeds a limit of this crate.
pub fn make_size_error() -> Error {
    anyhow!(
        "it has over {MAX_CELL_COUNT} cells, {MAX_ROW_COUNT} rows or {MAX_TEXT_MEGABYTES} MB of text; \
         ask the user for it as CSV"
    )
}
