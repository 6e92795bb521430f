//! Writes the parts of a table, one from each page, to a [`Grid`].

use std::collections::HashSet;

use alala_sdk::prelude::*;
use grid::{Attributes, CellRange, Grid, Location};

use super::Table;
use crate::layout::{Interval, Phrase, cluster_by_position};

const INDENT_TOLERANCE: f64 = 0.3;
/// Labels that start at more positions are centred or aligned right.
const MAX_INDENT_LEVEL_COUNT: usize = 7;

pub struct GridBuilder {
    pub first_part: Table,
    grid: Result<Grid>,
    row_count: usize,
}

impl GridBuilder {
    pub fn new(table: Table, page_number: u32) -> Self {
        let mut grid = Grid::default();
        grid.is_single_table = true;
        grid.location = Location::Pages(Vec::new());
        grid.caption = (!table.caption_lines.is_empty()).then(|| table.caption_lines.join(" "));
        grid.header_row_count = table.is_header_ruled.then_some(table.header_row_count as u32);
        let column_indexes: Vec<usize> = (0..table.columns.len()).collect();
        let grid = write_part(&mut grid, &table, 0, 0, &column_indexes, page_number).map(|()| grid);
        Self { row_count: table.row_count, first_part: table, grid }
    }

    /// Appends the body of `table`.
    pub fn append(&mut self, table: &Table, column_indexes: &[usize], page_number: u32) {
        if let Ok(grid) = &mut self.grid
            && let Err(error) =
                write_part(grid, table, table.header_row_count, self.row_count, column_indexes, page_number)
        {
            self.grid = Err(error);
        }
        self.row_count += table.row_count - table.header_row_count;
    }

    pub fn finish(self) -> Result<Grid> {
        let mut grid = self.grid?;
        let mut seen = HashSet::new();
        grid.footnotes.retain(|note| seen.insert(note.clone()));
        grid.sort();
        Ok(grid)
    }
}

/// Writes the rows of `table` from `source_row` on to `grid` at `target_row`.
fn write_part(
    grid: &mut Grid,
    table: &Table,
    source_row: usize,
    target_row: usize,
    column_indexes: &[usize],
    page_number: u32,
) -> Result<()> {
    if let Location::Pages(pages) = &mut grid.location {
        pages.push((target_row as u32, page_number));
    }
    grid.footnotes.extend_from_slice(&table.footnotes);
    let indent_positions = find_indent_positions(table);
    let map_row = |row: usize| (row - source_row + target_row) as u32;
    for cell in table.cells.iter().filter(|cell| cell.rows.start >= source_row) {
        let is_header = cell.rows.start < table.header_row_count;
        let level = if cell.columns.start == 0 && !is_header {
            indent_positions.partition_point(|&x| x <= cell.get_first_phrase().span.start).saturating_sub(1)
        } else {
            0
        };
        let indent = level as u8 * Attributes::SPACES_PER_INDENT_LEVEL;
        let attributes =
            Attributes { indent, is_bold: cell.phrases.iter().all(Phrase::is_bold), ..Attributes::NONE };
        let rows = map_row(cell.rows.start)..map_row(cell.rows.end);
        let first_column = column_indexes[cell.columns.start] as u32;
        let columns =
            first_column
                ..if is_header { column_indexes[cell.columns.end - 1] as u32 } else { first_column } + 1;
        grid.set_rich_text(rows.start, columns.start, cell.build_rich_text(), attributes)?;
        if rows.len() > 1 || columns.len() > 1 {
            grid.merges.push(CellRange { rows, columns });
        }
    }
    Ok(())
}

/// Returns the x at which each indent level of the first column starts, or nothing if it is not aligned left.
fn find_indent_positions(table: &Table) -> Vec<f64> {
    let spans: Vec<Interval> =
        table.group_by_column()[0].iter().map(|cell| cell.get_first_phrase().span).collect();
    let tolerance = INDENT_TOLERANCE * table.font_size;
    let cluster = |get_position: fn(&Interval) -> f64| {
        cluster_by_position(spans.clone(), get_position, |first, span| {
            get_position(span) - get_position(first) < tolerance
        })
    };
    let levels = cluster(|span| span.start);
    let other_level_count = cluster(|span| span.end).len().min(cluster(|span| span.center()).len());
    if levels.len() > MAX_INDENT_LEVEL_COUNT || levels.len() > other_level_count {
        return Vec::new();
    }
    levels.iter().map(|level| level[0].start).collect()
}
