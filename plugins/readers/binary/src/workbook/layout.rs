//! What a sheet states beside its values.

use std::collections::HashMap;
use std::ops::Range;

use alala_sdk::prelude::*;

use super::formula::SumAxis;
use super::style::{StyleTable, TextRun};

pub type Position = (u32, u32);

#[derive(Clone, Copy, Default)]
pub struct CellLayout {
    pub style_index: u32,
    /// The index in the shared strings, if the cell has rich text.
    pub string_index: Option<u32>,
    pub sum_axis: Option<SumAxis>,
    pub result: SavedResult,
}

/// The result that a formula was saved with.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum SavedResult {
    /// Also that of a cell with no formula.
    #[default]
    Calculated,
    /// A zero from a writer that may not have calculated it.
    PossiblePlaceholder,
    Missing,
}

#[derive(Default)]
pub struct HiddenRanges {
    pub rows: Vec<Range<u32>>,
    pub columns: Vec<Range<u32>>,
    pub has_filter: bool,
}

#[derive(Default)]
pub struct SheetLayout {
    /// The cells that differ from [`CellLayout::default`].
    cells: Vec<(Position, CellLayout)>,
    /// The rich text that is stored in cells, and not in the shared strings.
    pub inline_runs: HashMap<Position, Vec<TextRun>>,
    pub hidden: HiddenRanges,
}

impl SheetLayout {
    pub fn add_cell(&mut self, position: Position, cell: CellLayout, styles: &StyleTable) -> Result<()> {
        let is_plain =
            cell.string_index.is_none() && cell.sum_axis.is_none() && cell.result == SavedResult::Calculated;
        if !is_plain || !styles.get_style(cell.style_index).is_plain() {
            ensure!(self.cells.len() < grid::MAX_CELL_COUNT, grid::make_size_error());
            self.cells.push((position, cell));
        }
        Ok(())
    }

    pub fn sort(&mut self) {
        self.cells.sort_unstable_by_key(|&(position, _)| position);
    }

    /// The layout must be [sorted](Self::sort).
    pub fn get_cell(&self, position: Position) -> CellLayout {
        let index = self.cells.binary_search_by_key(&position, |&(position, _)| position);
        index.map_or_else(|_| CellLayout::default(), |index| self.cells[index].1)
    }
}
