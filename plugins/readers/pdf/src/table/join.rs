//! Joins tables that continue over pages.

use std::collections::HashSet;

use alala_sdk::prelude::*;
use grid::Grid;

use super::grid_builder::GridBuilder;
use super::{Cell, Table};
use crate::layout::Interval;

/// The most lines of a page header or footer.
const MAX_MARGIN_LINE_COUNT: usize = 4;
/// As a share of the page height. A table that leaves more space was not cut by the end of the page.
const MAX_BOTTOM_MARGIN: f64 = 0.35;
const CONTINUATION_MARKERS: [&str; 7] =
    ["continued", "cont'd", "cont’d", "(cont", "concluded", "fortsetzung", "(suite"];

#[derive(Default)]
pub struct TableJoiner {
    grids: Vec<Result<Grid>>,
    /// The last table of the previous page, if nothing but a page footer follows it.
    open_table: Option<OpenTable>,
}

struct OpenTable {
    builder: GridBuilder,
    page_number: u32,
    /// The lines of text on that page, reduced to their letters so that page numbers do not matter.
    page_lines: HashSet<String>,
    /// Whether the table ends near the bottom of that page.
    fills_page: bool,
}

impl TableJoiner {
    /// `text_lines` has the baseline and text of each line outside the `tables`.
    pub fn add_page(
        &mut self,
        page_number: u32,
        page_y_range: Interval,
        tables: Vec<Table>,
        text_lines: &[(f64, String)],
    ) {
        let mut builder = None;
        let mut tables = tables.into_iter().peekable();
        let mut bottom = f64::MAX;
        if let Some(mut open) = self.open_table.take() {
            if let Some(table) = tables.peek()
                && open.page_number + 1 == page_number
                && let Some(column_indexes) = open.match_continuation(table, text_lines)
            {
                open.builder.append(table, &column_indexes, page_number);
                bottom = table.outer_y_range.end;
                tables.next();
            }
            builder = Some(open.builder);
        }
        for table in tables {
            bottom = table.outer_y_range.end;
            self.grids.extend(builder.replace(GridBuilder::new(table, page_number)).map(GridBuilder::finish));
        }
        let footer_line_count = text_lines.iter().filter(|(baseline, _)| *baseline > bottom).count();
        match builder {
            Some(builder) if bottom < f64::MAX && footer_line_count <= MAX_MARGIN_LINE_COUNT => {
                let page_lines = text_lines.iter().map(|(_, text)| extract_letters(text)).collect();
                let fills_page = page_y_range.end - bottom < MAX_BOTTOM_MARGIN * page_y_range.length();
                self.open_table = Some(OpenTable { builder, page_number, page_lines, fills_page });
            }
            builder => self.grids.extend(builder.map(GridBuilder::finish)),
        }
    }

    pub fn into_grids(self) -> Result<Vec<Grid>> {
        self.grids.into_iter().chain(self.open_table.map(|open| open.builder.finish())).collect()
    }
}

impl OpenTable {
    /// Returns the index in the open table of each column of `table`, if `table` is its continuation.
    fn match_continuation(&self, table: &Table, text_lines: &[(f64, String)]) -> Option<Vec<usize>> {
        let first = &self.builder.first_part;
        let caption = table.caption_lines.join(" ").to_lowercase();
        let is_marked = CONTINUATION_MARKERS.iter().any(|marker| caption.contains(marker));
        let has_same_caption = table.caption_lines.iter().all(|line| first.caption_lines.contains(line));
        let mut lines_above = text_lines.iter().filter(|(baseline, _)| *baseline < table.outer_y_range.start);
        let is_page_header = |(_, text): &(f64, String)| {
            self.page_lines.contains(&extract_letters(text)) || extract_letters(text).is_empty()
        };
        if !is_marked && !(self.fills_page && has_same_caption && lines_above.all(is_page_header)) {
            return None;
        }
        if table.header_row_count > 0 {
            let describe = |cell: &Cell| (cell.columns.clone(), cell.format_text());
            let has_same_header =
                first.split_cells().0.iter().map(describe).eq(table.split_cells().0.iter().map(describe));
            return (has_same_header && first.columns.len() == table.columns.len())
                .then(|| (0..table.columns.len()).collect());
        }
        let find_column = |span: &Interval| {
            let mut overlapping =
                (0..first.columns.len()).filter(|&index| first.columns[index].overlaps(*span));
            overlapping.next().filter(|_| overlapping.next().is_none())
        };
        let indexes: Vec<usize> = table.columns.iter().map(find_column).collect::<Option<_>>()?;
        indexes.is_sorted_by(|a, b| a < b).then_some(indexes)
    }
}

fn extract_letters(text: &str) -> String {
    text.chars().filter(|character| character.is_alphabetic()).collect()
}
