//! Builds the cells of a header: joins wrapped names, and finds the columns that each spanning name covers.

use std::ops::Range;

use super::{Cell, Columns, Region};
use crate::layout::{Interval, Phrase};

/// The greatest distance between the centre of a spanning name and that of its columns.
const CENTER_TOLERANCE: f64 = 1.5;
const MAX_WRAP_PITCH: f64 = 1.6;

pub fn build_header_cells(header: Region, columns: &Columns) -> Vec<Cell> {
    // Cells are built from the bottom up. `tops` has the index of the highest cell of each column so far.
    let mut cells: Vec<Cell> = Vec::new();
    let mut tops: Vec<Option<usize>> = vec![None; columns.spans.len()];
    for line in header.lines.iter().rev() {
        let mut line_cells = columns.assign_cells(line, true);
        let names_below: Vec<Option<&Cell>> = tops.iter().map(|top| top.map(|index| &cells[index])).collect();
        widen_cells(&mut line_cells, &names_below, header, columns);
        for mut cell in line_cells {
            match tops[cell.columns.start].map(|index| &mut cells[index]) {
                Some(below) if is_wrapped(&cell, below, header) => {
                    cell.phrases.append(&mut below.phrases);
                    below.phrases = cell.phrases;
                }
                _ => {
                    tops[cell.columns.clone()].fill(Some(cells.len()));
                    cells.push(cell);
                }
            }
        }
    }
    assign_rows(&mut cells, columns.spans.len());
    cells
}

fn is_wrapped(cell: &Cell, below: &Cell, header: Region) -> bool {
    let (upper, lower) = (cell.get_last_phrase(), below.get_first_phrase());
    let is_close = lower.baseline - upper.baseline < MAX_WRAP_PITCH * lower.size;
    let is_inside = below.columns.start <= cell.columns.start && cell.columns.end <= below.columns.end;
    let is_ruled = header
        .rules
        .has_horizontal(Interval::new(upper.get_middle(), lower.get_middle()), upper.span.center());
    !is_ruled && (cell.columns == below.columns || is_inside && is_close && upper.span.overlaps(lower.span))
}

/// Stacks the cells from the top. The lowest cell of each column extends to the last header row.
fn assign_rows(cells: &mut [Cell], column_count: usize) {
    let mut depths = vec![0; column_count];
    for cell in cells.iter_mut().rev() {
        let row = depths[cell.columns.clone()].iter().copied().max().unwrap_or(0);
        cell.rows = row..row + 1;
        depths[cell.columns.clone()].fill(row + 1);
    }
    let row_count = depths.iter().copied().max().unwrap_or(0);
    for cell in cells
        .iter_mut()
        .filter(|cell| depths[cell.columns.clone()].iter().all(|&depth| depth == cell.rows.end))
    {
        cell.rows.end = row_count;
    }
}

/// Extends the `cells` of one line over the columns that they name.
fn widen_cells(cells: &mut [Cell], names_below: &[Option<&Cell>], header: Region, columns: &Columns) {
    let groups = find_equal_groups(cells, names_below, columns);
    for index in 0..cells.len() {
        let (cell, phrase) = (&cells[index], cells[index].get_first_phrase());
        let free_start = cells[..index].last().map_or(0, |previous| previous.columns.end);
        let free = free_start..cells.get(index + 1).map_or(columns.spans.len(), |next| next.columns.start);
        let is_valid = |range: &Range<usize>| {
            free.start <= range.start
                && range.start <= cell.columns.start
                && cell.columns.end <= range.end
                && range.end <= free.end
        };
        let below = names_below[cell.columns.clone()].iter().flatten().next();
        let range = (find_boxed_columns(phrase, header, columns).filter(is_valid))
            .filter(|range| {
                names_below[range.clone()].iter().all(Option::is_some) || columns.is_ruled(range.clone())
            })
            .or_else(|| find_underlined_columns(phrase, below?, header, columns).filter(is_valid))
            .or_else(|| groups.iter().find(|group| is_valid(group)).cloned())
            .or_else(|| {
                below.and_then(|_| find_centered_columns(phrase, free.clone(), columns)).filter(is_valid)
            });
        if let Some(range) = range {
            cells[index].columns = range;
        }
    }
}

/// Returns the columns between the vertical rules on both sides of `phrase`. The edge of a lattice is a rule.
fn find_boxed_columns(phrase: &Phrase, header: Region, columns: &Columns) -> Option<Range<usize>> {
    let (table_span, center) = (columns.get_span(0..columns.spans.len()), phrase.span.center());
    let rules = header
        .rules
        .select_vertical(table_span)
        .iter()
        .filter(|rule| rule.span.contains(phrase.get_middle()));
    let left = rules.clone().rfind(|rule| rule.position < center).map(|rule| rule.position);
    let right = rules.clone().find(|rule| rule.position > center).map(|rule| rule.position);
    (header.is_lattice && left.or(right).is_some() || left.and(right).is_some())
        .then(|| columns.find_centered(Interval::new(left.unwrap_or(f64::MIN), right.unwrap_or(f64::MAX))))
}

/// Returns the columns under the rule between `phrase` and the cell `below`. The first column is never among
/// several.
fn find_underlined_columns(
    phrase: &Phrase,
    below: &Cell,
    header: Region,
    columns: &Columns,
) -> Option<Range<usize>> {
    let rules = header
        .rules
        .select_horizontal(Interval::new(phrase.get_middle(), below.get_first_phrase().get_middle()));
    let range =
        columns.find_centered(rules.iter().find(|rule| rule.span.contains(phrase.span.center()))?.span);
    Some(range.start.max(1)..range.end)
}

/// Divides the value columns equally among the `cells`, if the names below repeat or each cell is centred on
/// its group.
fn find_equal_groups(cells: &[Cell], names_below: &[Option<&Cell>], columns: &Columns) -> Vec<Range<usize>> {
    let column_count = columns.spans.len();
    let cells = &cells[cells.partition_point(|cell| cell.columns.start == 0)..];
    let get_name = |column: usize| names_below[column].map(|cell| cell.get_last_phrase().text.as_str());
    for size in (2..=(column_count - 1) / cells.len().max(1)).rev() {
        for start in (1..=column_count - size * cells.len()).take(3) {
            let groups: Vec<_> =
                (0..cells.len()).map(|index| start + index * size..start + (index + 1) * size).collect();
            let end = start + size * cells.len();
            let is_named = (start..end).all(|column| get_name(column).is_some());
            let is_periodic = (start + size..end).all(|column| get_name(column) == get_name(column - size));
            let is_aligned = cells.iter().zip(&groups).all(|(cell, group)| {
                let is_inside = group.start <= cell.columns.start && cell.columns.end <= group.end;
                is_inside
                    && (is_periodic || is_centered(cell.get_first_phrase(), columns.get_span(group.clone())))
            });
            let fills_table = start == 1 && end == column_count;
            let is_single_centered = fills_table
                && cells
                    .iter()
                    .all(|cell| is_centered(cell.get_first_phrase(), columns.get_span(start..end)));
            if is_named
                && is_aligned
                && if cells.len() == 1 { is_single_centered } else { is_periodic || fills_table }
            {
                return groups;
            }
        }
    }
    Vec::new()
}

/// Returns the narrowest `free` columns that are centred under a `phrase` that is not above exactly one
/// column.
fn find_centered_columns(phrase: &Phrase, free: Range<usize>, columns: &Columns) -> Option<Range<usize>> {
    let mut range = columns.find_overlapping(phrase.span);
    if range.is_empty() {
        range = range.start.checked_sub(1).filter(|&start| start > 0)?..range.end + 1;
    }
    while range.len() > 1 && free.start <= range.start && range.end <= free.end {
        let span = columns.get_span(range.clone());
        if is_centered(phrase, span) {
            return Some(range);
        } else if span.center() < phrase.span.center() {
            range.end += 1;
        } else {
            range.start = range.start.checked_sub(1).filter(|&start| start > 0)?;
        }
    }
    None
}

fn is_centered(phrase: &Phrase, span: Interval) -> bool {
    (phrase.span.center() - span.center()).abs() < CENTER_TOLERANCE * phrase.size
}
