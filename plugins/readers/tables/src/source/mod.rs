//! Rows of cells, from a grid or from delimited text.

mod cell;
mod delimited;
mod dialect;
mod grid_rows;
mod scan;

use alala_sdk::prelude::*;
pub use cell::{CellClass, Content, Merge, RawCell};
pub use delimited::DelimitedReader;
pub use dialect::{Dialect, is_delimited};
pub use grid_rows::{GridIndex, GridReader};
pub use scan::{BulkRun, Scan, ScannedRow};

/// A row that is not blank.
#[derive(Clone, Default)]
pub struct Row<'a> {
    /// The sheet row or first line, from 1.
    pub number: u32,
    pub cells: Vec<RawCell<'a>>,
    pub follows_blank: bool,
}

/// A cursor over rows. A clone continues from the same row.
pub trait RowReader<'a>: Clone {
    /// Overwrites `row` with the next row that is not blank, and returns whether there was one.
    fn read_row(&mut self, row: &mut Row<'a>) -> Result<bool>;
}

/// Returns the number of cells up to the last one with content.
pub fn get_extent(cells: &[RawCell]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |index| index + 1)
}
