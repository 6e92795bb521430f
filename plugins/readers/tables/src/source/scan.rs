//! The first pass over a source. It keeps the rows that may carry structure, and only summarises the regular
//! rows of a large source, so that memory does not grow with the number of rows.

use std::ops::Range;

use alala_sdk::prelude::*;

use super::{Content, RawCell, Row, RowReader, get_extent};
use crate::typing::Profile;

/// Every row is kept until this many cells are.
const FULL_CELL_BUDGET: usize = 250_000;
/// Irregular rows are kept until this many cells are.
const IRREGULAR_CELL_BUDGET: usize = 750_000;
/// How many rows are kept after an irregular one, to see whether a new table starts.
const CONTEXT_ROW_COUNT: usize = 8;

pub struct ScannedRow<'a> {
    pub row: Row<'a>,
    /// The index of the run of regular rows that follows it.
    pub run_index: Option<usize>,
}

/// Consecutive regular rows that are not in memory.
pub struct BulkRun<R> {
    /// Positioned before the first row.
    reader: R,
    pub row_count: usize,
    pub first_number: u32,
    pub last_number: u32,
    /// The largest extent, and the number of the first row that has it.
    pub widest: (usize, u32),
}

impl<'a, R: RowReader<'a>> BulkRun<R> {
    pub fn for_each_row(&self, mut visit: impl FnMut(&Row<'a>) -> Result<()>) -> Result<()> {
        let (mut reader, mut row) = (self.reader.clone(), Row::default());
        for _ in 0..self.row_count {
            reader.read_row(&mut row)?;
            visit(&row)?;
        }
        Ok(())
    }
}

pub struct Scan<'a, R> {
    pub rows: Vec<ScannedRow<'a>>,
    pub runs: Vec<BulkRun<R>>,
    /// For each column, the profile of its cells in all runs.
    pub bulk_profiles: Vec<Profile>,
}

impl<'a, R: RowReader<'a>> Scan<'a, R> {
    /// Reads the rows whose number is in `numbers`.
    pub fn new(mut reader: R, numbers: Range<u32>, max_width: usize) -> Result<Self> {
        let mut scan = Self { rows: Vec::new(), runs: Vec::new(), bulk_profiles: Vec::new() };
        let mut row = Row::default();
        let (mut kept_cell_count, mut context_row_count, mut had_digits) = (0, 0, false);
        loop {
            let starts_run = scan.rows.last().is_some_and(|last| last.run_index.is_none());
            let position = (starts_run && kept_cell_count >= FULL_CELL_BUDGET).then(|| reader.clone());
            if !reader.read_row(&mut row)? || row.number >= numbers.end {
                return Ok(scan);
            }
            if row.number < numbers.start {
                continue;
            }
            row.cells.truncate(max_width);
            let has_digits = row.cells.iter().any(starts_with_digit);
            let is_lone =
                row.cells.len() > 1 && get_extent(&row.cells) == 1 || row.cells.len() == 1 && !has_digits;
            if row.follows_blank || is_lone || had_digits && !has_digits {
                context_row_count = CONTEXT_ROW_COUNT;
            }
            had_digits = has_digits;
            let budget = if context_row_count > 0 { IRREGULAR_CELL_BUDGET } else { FULL_CELL_BUDGET };
            context_row_count = context_row_count.saturating_sub(1);
            if kept_cell_count < budget {
                kept_cell_count += row.cells.len();
                row.cells.iter_mut().for_each(RawCell::classify);
                scan.rows.push(ScannedRow { row: row.clone(), run_index: None });
            } else {
                scan.add_bulk_row(&row, position);
            }
        }
    }

    /// `position` is the reader before `row`, if `row` starts a run.
    fn add_bulk_row(&mut self, row: &Row<'a>, position: Option<R>) {
        if let (Some(reader), Some(previous)) = (position, self.rows.last_mut()) {
            previous.run_index = Some(self.runs.len());
            self.runs.push(BulkRun {
                reader,
                row_count: 0,
                first_number: row.number,
                last_number: 0,
                widest: (0, 0),
            });
        }
        let run = self.runs.last_mut().expect("the first bulk row starts a run");
        let extent = get_extent(&row.cells);
        run.row_count += 1;
        run.last_number = row.number;
        if extent > run.widest.0 {
            run.widest = (extent, row.number);
            self.bulk_profiles.resize_with(extent.max(self.bulk_profiles.len()), Profile::default);
        }
        for (profile, cell) in self.bulk_profiles.iter_mut().zip(&row.cells) {
            profile.observe(cell, row.number);
        }
    }
}

#[inline]
fn starts_with_digit(cell: &RawCell) -> bool {
    match &cell.content {
        Content::Text(text) => text.bytes().take(2).any(|byte| byte.is_ascii_digit()),
        content => *content != Content::Empty,
    }
}
