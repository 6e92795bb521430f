//! Row labels that are spread over several columns.

use std::collections::HashSet;

use super::{Record, SourceTable};
use crate::source::{CellClass, Content, Merge, RawCell};
use crate::value::parse_total_label;

/// The indent of one column, which exceeds any indent inside a cell.
const COLUMN_INDENT: u8 = 24;
/// Outside a typeset format, a shorter label is taken as complete unless the next row is indented.
const MIN_WRAPPED_WORD_COUNT: usize = 3;

/// Joins the label columns of an outline, in which a row's level is the column of its label.
pub fn collapse_staircase(table: &mut SourceTable) {
    let SourceTable { columns, records, stub_width, .. } = table;
    let is_unnamed =
        |index: usize| columns[index].path.is_empty() || columns[index].path == columns[index - 1].path;
    let Some(start) =
        (1..*stub_width).rev().take_while(|&index| is_unnamed(index)).last().map(|index| index - 1)
    else {
        return;
    };
    let span = start..*stub_width;
    let count_labels = |record: &Record| span.clone().filter_map(|index| record.get_cell(index)).count();
    let has_values = |record: &&Record| record.cells.len() > span.end;
    let crowded_count = records.iter().filter(has_values).filter(|record| count_labels(record) > 1).count();
    if span.end == columns.len() || crowded_count * 4 > records.iter().filter(has_values).count() {
        return;
    }
    for record in records.iter_mut().filter(|record| record.cells.len() > start) {
        let end = span.end.min(record.cells.len());
        let labels: Vec<_> =
            record.cells.drain(start..end).zip(0u8..).filter(|(cell, _)| !cell.is_empty()).collect();
        let mut cell = labels.last().map_or_else(RawCell::default, |(cell, level)| {
            let indent =
                level.saturating_mul(COLUMN_INDENT).saturating_add(cell.indent.min(COLUMN_INDENT - 2));
            RawCell { indent, ..cell.clone() }
        });
        if labels.len() > 1 {
            let text: Vec<_> = labels.iter().map(|(cell, _)| cell.to_label()).collect();
            (cell.content, cell.class) = (Content::Text(text.join(" ").into()), CellClass::Text);
        }
        record.cells.insert(start, cell);
    }
    columns[start].span.end = columns[span.end - 1].span.end;
    columns.drain(start + 1..span.end);
    *stub_width = start + 1;
}

/// Joins a label that continues in lower case on the next row, where one of the two rows has no values.
pub fn join_wrapped_labels(table: &mut SourceTable, is_typeset: bool) {
    let Some(index) = table.find_label_column().filter(|_| table.stub_width < table.columns.len()) else {
        return;
    };
    let starts_with = |record: &Record, test: fn(char) -> bool| {
        record
            .get_cell(index)
            .filter(|cell| cell.is_filled())
            .and_then(RawCell::as_text)
            .is_some_and(|text| text.starts_with(test))
    };
    let records = &mut table.records;
    if records.iter().filter(|record| starts_with(record, char::is_uppercase)).count() * 4 < records.len() * 3
    {
        return;
    }
    records.dedup_by(|lower, upper| {
        let is_label_only = |record: &Record| {
            record.cells.len() == index + 1
                && !record.shares_value
                && !record.cells[..index].iter().any(RawCell::is_filled)
        };
        let Some((first, second)) = upper.get_cell(index).zip(lower.get_cell(index)) else { return false };
        let is_wrapped = starts_with(lower, char::is_lowercase)
            && (is_typeset
                || second.indent > first.indent
                || first.to_text().split_whitespace().count() >= MIN_WRAPPED_WORD_COUNT)
            && !lower.follows_blank
            && is_label_only(upper) != is_label_only(lower)
            && first.attributes.is_bold == second.attributes.is_bold
            && [first, second]
                .iter()
                .all(|cell| !cell.to_text().ends_with(':') && !cell.to_text().starts_with("of which"));
        if is_wrapped {
            let text = format!("{} {}", first.to_label(), second.to_label());
            let label = RawCell { content: Content::Text(text.into()), ..first.clone() };
            if is_label_only(upper) {
                *upper = Record { follows_blank: upper.follows_blank, ..std::mem::take(lower) };
            }
            upper.set_cell(index, label);
        }
        is_wrapped
    });
}

/// Repeats an outer label that is written only in the first row of its group.
pub fn fill_group_labels(table: &mut SourceTable) {
    let stub_width = table.stub_width.min(table.columns.len() - 1);
    for outer in 0..stub_width.saturating_sub(1) {
        let has_labels = |index: &usize| table.records.iter().any(|record| record.get_cell(*index).is_some());
        let Some(inner) = (outer + 1..stub_width).find(has_labels) else { return };
        if !labels_groups(&table.records, outer, inner) {
            continue;
        }
        let mut label = None;
        for record in &mut table.records {
            let starts_outer_group =
                (0..outer).any(|index| record.get_cell(index).is_some_and(RawCell::is_filled));
            if record.get_cell(outer).is_some() || starts_outer_group {
                label = record.get_cell(outer).cloned();
                record.starts_group = true;
            } else if let Some(label) = label.clone().filter(|_| record.get_cell(inner).is_some()) {
                record.set_cell(outer, RawCell { merge: Merge::Above, ..label });
            }
        }
    }
}

/// An optional attribute is also sparse, but it repeats its values and the inner labels do not repeat.
fn labels_groups(records: &[Record], outer: usize, inner: usize) -> bool {
    let list_labels =
        |index| -> Vec<_> { records.iter().filter_map(|record| record.get_cell(index)).collect() };
    let (outer_labels, inner_labels) = (list_labels(outer), list_labels(inner));
    let count_distinct =
        |cells: &[&RawCell]| cells.iter().map(|cell| cell.to_text()).collect::<HashSet<_>>().len();
    let starts_at_top = records
        .iter()
        .find(|record| record.get_cell(outer).or(record.get_cell(inner)).is_some())
        .is_some_and(|record| record.get_cell(outer).is_some());
    let is_sparse = outer_labels.len() * 3 <= inner_labels.len() * 2;
    let is_nested = (0..outer).any(|index| list_labels(index).iter().any(|cell| cell.merge == Merge::Above));
    let is_unique = is_nested || count_distinct(&outer_labels) == outer_labels.len();
    let has_group_signs = count_distinct(&inner_labels) < inner_labels.len()
        || outer_labels
            .iter()
            .all(|cell| cell.attributes.is_bold || matches!(cell.class, CellClass::Year | CellClass::Date))
        || outer_labels.iter().chain(&inner_labels).any(|cell| parse_total_label(&cell.to_text()).is_some())
        || records.iter().any(|record| record.cells.len() == outer + 1);
    starts_at_top && is_sparse && is_unique && has_group_signs
}
