//! Finds tables and their cells. `ruled` and `aligned` propose regions, and [`Table::new`] divides a region
//! into columns, a header and rows. A threshold without a stated unit is in ems.

mod aligned;
mod body_cells;
mod captions;
mod cell;
mod columns;
mod grid_builder;
mod header;
mod header_cells;
mod join;
mod plausibility;
mod rows;
mod ruled;
mod side_by_side;

pub use aligned::find_aligned_tables;
pub use captions::attach_captions;
use cell::Cell;
use columns::Columns;
use header::Header;
pub use join::TableJoiner;
pub use ruled::find_ruled_tables;

use crate::layout::{Interval, Line, Rules};

/// The lines that may form one table.
#[derive(Clone, Copy)]
struct Region<'a> {
    lines: &'a [Line<'a>],
    rules: &'a Rules,
    /// Whether a connected grid of horizontal and vertical rules delimits it.
    is_lattice: bool,
}

impl Region<'_> {
    fn get_x_range(&self) -> Interval {
        Interval::from_union(self.lines.iter().map(|line| line.span))
    }

    fn get_y_range(&self) -> Interval {
        Interval::from_union(
            self.lines.iter().map(|line| Interval::new(line.baseline - 0.7 * line.size, line.baseline)),
        )
    }
}

/// A table on one page.
pub struct Table {
    pub x_range: Interval,
    pub y_range: Interval,
    columns: Vec<Interval>,
    /// In row-major order.
    cells: Vec<Cell>,
    row_count: usize,
    header_row_count: usize,
    /// Whether a rule confirms `header_row_count`.
    is_header_ruled: bool,
    font_size: f64,
    caption_lines: Vec<String>,
    footnotes: Vec<String>,
    /// The part of the y axis that the table covers with its caption and footnotes.
    outer_y_range: Interval,
}

impl Table {
    /// Returns `None` if `region` has fewer than two columns.
    fn new(region: Region) -> Option<Self> {
        let Header { line_count, is_ruled } = header::find_header(region);
        let columns = Columns::new(region, line_count)?;
        let (header_lines, body_lines) = region.lines.split_at(line_count);
        let mut cells = header_cells::build_header_cells(Region { lines: header_lines, ..region }, &columns);
        let header_row_count = count_rows(&cells);
        cells.extend(body_cells::build_body_cells(
            Region { lines: body_lines, ..region },
            &columns,
            header_row_count,
        ));
        crate::layout::sort_by_position(&mut cells, |cell| {
            (cell.rows.start * columns.spans.len() + cell.columns.start) as f64
        });
        Some(Self {
            x_range: region.get_x_range(),
            y_range: region.get_y_range(),
            columns: columns.spans,
            row_count: count_rows(&cells),
            cells,
            header_row_count,
            is_header_ruled: is_ruled,
            font_size: crate::layout::find_median(region.lines.iter().map(|line| line.size))?,
            caption_lines: Vec::new(),
            footnotes: Vec::new(),
            outer_y_range: region.get_y_range(),
        })
    }

    pub fn iterate_phrase_ids(&self) -> impl Iterator<Item = usize> {
        self.cells.iter().flat_map(|cell| &cell.phrases).map(|phrase| phrase.id)
    }

    /// Returns the header cells and the body cells.
    fn split_cells(&self) -> (&[Cell], &[Cell]) {
        self.cells.split_at(self.cells.partition_point(|cell| cell.rows.start < self.header_row_count))
    }

    /// Returns the body cells that start in each column.
    fn group_by_column(&self) -> Vec<Vec<&Cell>> {
        let mut columns = vec![Vec::new(); self.columns.len()];
        self.split_cells().1.iter().for_each(|cell| columns[cell.columns.start].push(cell));
        columns
    }
}

fn count_rows(cells: &[Cell]) -> usize {
    cells.iter().map(|cell| cell.rows.end).max().unwrap_or(0)
}
