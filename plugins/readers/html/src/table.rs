//! A `<table>` as a grid.

use alala_sdk::prelude::*;
use grid::{CellRange, Grid, MAX_TEXT_MEGABYTES, make_size_error};

use crate::cell::read_cell;
use crate::tree::{Element, HEADINGS, Role};

const MAX_COLUMN_COUNT: usize = 1000;

/// Returns whether `element` is a table of data, and not one that lays out the page.
pub fn is_data_table(element: &Element) -> bool {
    let is_layout = |inner: &Element| {
        inner.is("table") || inner.is("td") && inner.has_descendant(&|child| child.is(HEADINGS))
    };
    element.is("table")
        && element.role != Role::Presentation
        && !element.has_descendant(&is_layout)
        && iter_row_groups(element).flat_map(iter_rows).filter(|row| row.cells().count() > 1).count() > 1
        && !element.to_text().is_empty()
}

pub fn find_caption(table: &Element) -> Option<String> {
    table
        .child_elements()
        .find(|child| child.is("caption"))
        .map(Element::to_text)
        .filter(|text| !text.is_empty())
}

/// The footer is last, wherever it is written.
fn iter_row_groups(table: &Element) -> impl Iterator<Item = &Element> {
    let select = move |name| table.child_elements().filter(move |child| child.is(name));
    select("thead").chain([table]).chain(select("tbody")).chain(select("tfoot"))
}

fn iter_rows(group: &Element) -> impl Iterator<Item = &Element> {
    group.child_elements().filter(|child| child.is("tr"))
}

pub fn build_grid(table: &Element) -> Result<Grid> {
    let mut grid = Grid::default();
    let (mut row, mut header_row_count, mut has_header_cells) = (0, 0, false);
    // The bytes of text that row spans repeat.
    let mut repeated_length = 0_usize;
    for group in iter_row_groups(table) {
        // No cell reaches out of its row group.
        let group_end = row + iter_rows(group).count() as u32;
        // For each column, the first row that no cell above covers.
        let mut free_rows: Vec<u32> = Vec::new();
        for element in iter_rows(group) {
            let (mut column, mut is_header_row) = (0, true);
            for cell in element.cells() {
                column += free_rows.iter().skip(column).take_while(|&&free_row| free_row > row).count();
                ensure!(column < MAX_COLUMN_COUNT, "it has over {MAX_COLUMN_COUNT} columns");
                let end_column = (column + usize::from(cell.colspan.max(1))).min(MAX_COLUMN_COUNT);
                let end_row =
                    if cell.rowspan == 0 { group_end } else { group_end.min(row + u32::from(cell.rowspan)) };
                free_rows.resize(free_rows.len().max(end_column), 0);
                free_rows[column..end_column].fill(end_row);

                let is_header_cell = cell.is("th") || group.is("thead");
                has_header_cells |= is_header_cell;
                is_header_row &= is_header_cell || column == 0 && cell.to_text().is_empty();
                let (text, attributes) = read_cell(cell, element);
                grid.set_rich_text(row, column as u32, text, attributes)?;
                if end_row > row + 1 || end_column > column + 1 {
                    let length = cell.to_text().len().saturating_mul((end_row - row - 1) as usize);
                    repeated_length = repeated_length.saturating_add(length);
                    ensure!(repeated_length <= MAX_TEXT_MEGABYTES * 1_000_000, make_size_error());
                    grid.merges
                        .push(CellRange { rows: row..end_row, columns: column as u32..end_column as u32 });
                }
                column = end_column;
            }
            // One cell across the table is a title above the header, and the first row of a section below it.
            let is_full_width =
                element.cells().count() == 1 && free_rows.len() > 1 && column == free_rows.len();
            let is_title = is_full_width && row == 0;
            header_row_count +=
                u32::from(header_row_count == row && (is_title || is_header_row && !is_full_width));
            has_header_cells &= !is_title;
            row += 1;
        }
    }
    ensure!(!grid.is_empty(), "its cells are empty");
    grid.is_single_table = true;
    grid.caption = find_caption(table);
    grid.header_row_count = has_header_cells.then_some(header_row_count);
    Ok(grid)
}
