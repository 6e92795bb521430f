//! Row parents, from section rows and indents.

use std::collections::HashSet;
use std::rc::Rc;

use alala_sdk::PARENT_ROW;
use indexmap::IndexSet;

use super::roles::{MIN_INDENT_STEP, Role, assign_roles};
use super::{Record, SourceTable};
use crate::output::truncate;
use crate::source::{CellClass, Content, RawCell};
use crate::value::{TotalLabel, names_part, parse_total_label};

const MAX_DEPTH: usize = 8;
const MAX_LABEL_LENGTH: usize = 200;

struct Parent {
    role: Role,
    indent: i16,
    label: String,
    has_indented_children: bool,
}

/// Removes the section rows, and gives each other record the labels of its parents.
pub fn extract_sections(table: &mut SourceTable, is_typeset: bool, header_row_count: usize) {
    let Some(label_index) = table.find_label_column() else { return };
    let roles = assign_roles(table, label_index, is_typeset || header_row_count > 1, is_typeset);
    let has_outline = has_outline(&table.records, label_index);
    let has_bold_parents = has_bold_parents(table, label_index);
    let mut stack: Vec<Parent> = Vec::new();
    let mut unit: Option<String> = None;
    let mut childless_labels = IndexSet::new();
    let mut records: Vec<Record> = Vec::with_capacity(table.records.len());
    let mut section: Option<Rc<str>> = None;
    let (mut previous_indent, mut follows_total, mut follows_part) = (0, false, false);
    for (mut record, role) in std::mem::take(&mut table.records).into_iter().zip(roles) {
        let label_cell = if role == Role::Data { record.get_cell(label_index) } else { record.cells.last() };
        let label = label_cell
            .map(|cell| truncate(cell.to_label().trim_end_matches(':'), MAX_LABEL_LENGTH))
            .unwrap_or_default();
        let indent = label_cell.map_or(previous_indent, |cell| {
            // A number is aligned on the right, so it shows no indent.
            if matches!(cell.content, Content::Number(_)) && cell.indent == 0 && role == Role::Data {
                return previous_indent;
            }
            let weight_indent =
                if has_bold_parents && !cell.attributes.is_bold { MIN_INDENT_STEP } else { 0 };
            weight_indent + if has_outline { cell.indent.into() } else { 0 }
        });
        // An `of which` row is part of the row above it, indented or not.
        let is_part = role == Role::Data && names_part(&label);
        let indent = if is_part && !follows_part {
            indent.max(previous_indent + MIN_INDENT_STEP)
        } else if is_part {
            indent.max(previous_indent)
        } else {
            indent
        };
        follows_part = is_part;
        if role != Role::Data {
            childless_labels.insert(label.clone());
        }
        match role {
            Role::UnitSpanner => {
                unit = Some(label);
                continue;
            }
            Role::Spanner => stack.clear(),
            _ => close_parents(&mut stack, role, indent),
        }
        let total_label = parse_total_label(&label).filter(|_| role == Role::Data);
        // Some publishers indent a total further than its parts, and a grand total follows the last subtotal.
        let is_total = total_label >= Some(TotalLabel::Suffix);
        stack.pop_if(|parent| {
            is_total
                && (parent.role == Role::Data && !parent.has_indented_children
                    || follows_total && parent.role >= Role::OuterSection)
        });
        if let Some(parent) = stack.last_mut().filter(|parent| indent >= parent.indent + MIN_INDENT_STEP) {
            if parent.role == Role::Data && !parent.has_indented_children {
                // A merged label belongs to several rows.
                let start = records
                    .iter()
                    .rposition(|record| record.get_cell(label_index).is_some_and(RawCell::is_filled));
                records[start.unwrap_or(0)..]
                    .iter_mut()
                    .for_each(|record| record.row_type = Some(PARENT_ROW));
            }
            parent.has_indented_children = true;
        }
        if role == Role::Data {
            let labels: Vec<_> = stack.iter().map(|parent| &*parent.label).chain(unit.as_deref()).collect();
            labels.iter().for_each(|label| _ = childless_labels.swap_remove(*label));
            let path = labels.join(" > ");
            section = section
                .filter(|section| **section == path)
                .or_else(|| (!path.is_empty()).then(|| path.into()));
            record.section = section.clone();
            records.push(record);
        }
        let closes_group = total_label == Some(TotalLabel::Exact) && indent < previous_indent;
        stack.pop_if(|parent| closes_group && parent.role == Role::Section);
        if !label.is_empty() && !closes_group && stack.len() < MAX_DEPTH {
            stack.push(Parent {
                role,
                indent: if role == Role::Spanner { i16::MIN } else { indent },
                label,
                has_indented_children: false,
            });
        }
        (previous_indent, follows_total) = (indent, is_total);
    }
    table.records = records;
    table.metadata.extend(
        childless_labels.into_iter().map(|label| format!("A heading with no rows under it: {label}")),
    );
}

fn close_parents(stack: &mut Vec<Parent>, role: Role, indent: i16) {
    let is_closed = |parent: &mut Parent| {
        let is_deeper = indent >= parent.indent + MIN_INDENT_STEP;
        // A section that is indented further than its rows is centred.
        let is_sibling = parent.role >= role || parent.has_indented_children;
        !is_deeper && is_sibling
    };
    while stack.pop_if(is_closed).is_some() {}
}

/// Returns whether bold rows head groups of plain ones: the first row is bold, and each of several bold rows
/// is about as large as the sum of the outermost plain rows under it. A highlighted row is not.
fn has_bold_parents(table: &SourceTable, label_index: usize) -> bool {
    let Some(measure_index) = table.columns.iter().position(|column| column.is_measure) else { return false };
    let rows = table.records.iter().filter_map(|record| {
        let label = record.get_cell(label_index).filter(|cell| cell.is_filled())?;
        Some((label, record.get_cell(measure_index)?.to_f64()?))
    });
    let rows: Vec<_> = rows.collect();
    let mut groups = rows.chunk_by(|_, (label, _)| !label.attributes.is_bold).filter(|group| group.len() > 1);
    let covers_parts = |group: &[(&RawCell, f64)]| {
        let parts = group[1..].iter().filter(|(label, _)| label.indent <= group[1].0.indent);
        group[0].1 >= 0.9 * parts.map(|(_, value)| value).sum::<f64>()
    };
    rows.first().is_some_and(|(label, _)| label.attributes.is_bold)
        && groups.clone().count() > 1
        && groups.all(covers_parts)
        && rows
            .iter()
            .skip(1)
            .all(|(label, _)| parse_total_label(&label.to_text()) != Some(TotalLabel::Exact))
}

/// Labels that are padded to align on the right have many indents, and no outline.
fn has_outline(records: &[Record], label_index: usize) -> bool {
    let labels = || records.iter().filter_map(|record| record.get_cell(label_index));
    let widths: HashSet<_> =
        labels().map(|cell| usize::from(cell.indent) + cell.to_text().chars().count()).collect();
    widths.len() > 1 && labels().any(|cell| cell.class == CellClass::Text)
}
