//! The rows of a grid, with its merged ranges applied.

use std::collections::BTreeSet;
use std::ops::Range;

use alala_sdk::prelude::*;
use grid::{Grid, GridCell, MAX_CELL_COUNT, MAX_TEXT_MEGABYTES, make_size_error};

use super::{Merge, RawCell, Row, RowReader};

/// A merged range with content. `columns` are indexes into a row.
#[derive(Clone)]
struct MergedRange<'a> {
    anchor: GridCell<'a>,
    end_row: u32,
    columns: Range<usize>,
}

/// Maps a grid's columns to the indexes of a row, in which each run of unused columns takes one index.
pub struct GridIndex<'a> {
    grid: &'a Grid,
    /// The grid column at each index.
    pub columns: Vec<u32>,
    /// In order of their first row.
    merges: Vec<MergedRange<'a>>,
}

impl<'a> GridIndex<'a> {
    /// `grid` must be sorted.
    pub fn new(grid: &'a Grid) -> Self {
        let mut used = BTreeSet::new();
        used.extend(grid.cells().map(|cell| cell.column));
        let mut columns: Vec<u32> = Vec::new();
        for column in used {
            columns.extend(columns.last().map(|last| last + 1).filter(|&gap| gap < column));
            columns.push(column);
        }
        let find_index = |column| columns.partition_point(|&known| known < column);
        let merges = grid.merges.iter().filter_map(|range| {
            Some(MergedRange {
                anchor: grid.find_cell(range.rows.start, range.columns.start)?,
                end_row: range.rows.end,
                columns: find_index(range.columns.start)..find_index(range.columns.end),
            })
        });
        let mut merges: Vec<_> = merges.filter(|merge| !merge.columns.is_empty()).collect();
        merges.sort_by_key(|merge| merge.anchor.row);
        Self { grid, columns, merges }
    }
}

#[derive(Clone)]
pub struct GridReader<'a> {
    index: &'a GridIndex<'a>,
    next_cell: usize,
    next_merge: usize,
    /// The first row below the previous row and its merged ranges.
    next_row: u32,
    active_merges: Vec<&'a MergedRange<'a>>,
    /// Counts empty and merged cells too.
    visited_cell_count: usize,
    /// The length of the text that merged ranges have repeated.
    repeated_text_length: usize,
}

impl<'a> GridReader<'a> {
    pub fn new(index: &'a GridIndex<'a>) -> Self {
        Self {
            index,
            next_cell: 0,
            next_merge: 0,
            next_row: 0,
            active_merges: Vec::new(),
            visited_cell_count: 0,
            repeated_text_length: 0,
        }
    }

    fn apply_merges(&mut self, row_index: u32, cells: &mut Vec<RawCell<'a>>) {
        self.active_merges.retain(|merge| merge.end_row > row_index);
        while let Some(merge) =
            self.index.merges.get(self.next_merge).filter(|merge| merge.anchor.row == row_index)
        {
            self.active_merges.push(merge);
            self.next_merge += 1;
        }
        for MergedRange { anchor, end_row, columns } in &self.active_merges {
            cells.resize(cells.len().max(columns.end), RawCell::default());
            // A merged range hides any value that a covered cell still has.
            cells[columns.start + 1..columns.end].fill(RawCell { merge: Merge::Left, ..RawCell::default() });
            if anchor.row < row_index {
                cells[columns.start] = RawCell { merge: Merge::Above, ..RawCell::from(*anchor) };
                self.repeated_text_length += cells[columns.start].as_text().map_or(0, str::len);
            }
            self.next_row = self.next_row.max(*end_row);
            self.visited_cell_count += columns.len();
        }
    }
}

impl<'a> RowReader<'a> for GridReader<'a> {
    fn read_row(&mut self, row: &mut Row<'a>) -> Result<bool> {
        let GridIndex { grid, columns, .. } = self.index;
        while let Some(GridCell { row: row_index, .. }) = grid.get_cell(self.next_cell) {
            row.number = row_index + 1;
            row.follows_blank = row_index > self.next_row;
            row.cells.clear();
            while let Some(cell) = grid.get_cell(self.next_cell).filter(|cell| cell.row == row_index) {
                while columns[row.cells.len()] < cell.column {
                    row.cells.push(RawCell::default());
                }
                row.cells.push(cell.into());
                self.next_cell += 1;
            }
            self.next_row = row_index + 1;
            self.apply_merges(row_index, &mut row.cells);
            self.visited_cell_count += row.cells.len();
            let is_within_limits = self.visited_cell_count <= 2 * MAX_CELL_COUNT
                && self.repeated_text_length <= MAX_TEXT_MEGABYTES * 1_000_000;
            ensure!(is_within_limits, make_size_error());
            if row.cells.iter().any(RawCell::is_filled) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
