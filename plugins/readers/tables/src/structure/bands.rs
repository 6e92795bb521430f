//! Tables that stand side by side.

use std::collections::HashSet;
use std::ops::Range;

use super::RowView;
use crate::source::{CellClass, Merge};

/// What stands right of one column, over all rows.
#[derive(Clone, Default)]
struct ColumnCounts {
    is_used: bool,
    has_figures: bool,
    /// Rows with a figure right of this column, by whether a label comes before it.
    labelled_row_count: usize,
    unlabelled_row_count: usize,
}

/// Splits the columns at each empty column that has figures on its left, and row labels and figures on its
/// right. An empty column before more figures only separates groups of one table's columns.
pub fn find_bands(rows: &[RowView]) -> Vec<Range<usize>> {
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let mut counts = vec![ColumnCounts::default(); width];
    for row in rows.iter().filter(|row| !row.is_lone()) {
        let (mut has_figure_on_right, mut is_nearest_a_label) = (false, false);
        for (cell, count) in row.cells.iter().zip(&mut counts).rev() {
            count.labelled_row_count += usize::from(has_figure_on_right && is_nearest_a_label);
            count.unlabelled_row_count += usize::from(has_figure_on_right && !is_nearest_a_label);
            count.is_used |= !cell.is_empty() || cell.merge == Merge::Left;
            count.has_figures |= cell.class == CellClass::Figure;
            has_figure_on_right |= cell.class == CellClass::Figure;
            if !cell.is_empty() {
                let is_word = cell.class == CellClass::Text && cell.to_text().contains(char::is_alphanumeric);
                is_nearest_a_label = is_word || matches!(cell.class, CellClass::Year | CellClass::Date);
            }
        }
    }
    let (mut bands, mut start, mut has_figures) = (Vec::new(), 0, false);
    for (index, count) in counts.iter().enumerate() {
        has_figures |= count.has_figures;
        let precedes_used_column = counts.get(index + 1).is_some_and(|next| next.is_used);
        if has_figures
            && !count.is_used
            && precedes_used_column
            && count.labelled_row_count > 4 * count.unlabelled_row_count
            && !is_attribute(rows, start, index + 1)
        {
            bands.push(start..index + 1);
            (start, has_figures) = (index + 1, false);
        }
    }
    bands.push(start..usize::MAX);
    bands
}

/// A column whose values repeat, in just the rows of the table on its left, describes those rows.
fn is_attribute(rows: &[RowView], left_start: usize, index: usize) -> bool {
    let rows = || rows.iter().filter(|row| row.has_figures());
    let labels: HashSet<_> = rows().map(|row| row.get_label(index)).collect();
    labels.len() < rows().count()
        && rows().all(|row| row.is_filled(index) && (left_start..index).any(|left| row.is_filled(left)))
}
