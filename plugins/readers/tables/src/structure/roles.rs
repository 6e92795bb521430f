//! Tells section rows from rows of data.

use std::collections::HashSet;

use super::{Record, SourceTable};
use crate::source::{CellClass, Merge, RawCell};
use crate::value::{is_unit_phrase, parse_total_label};

/// One stray space is not an indent.
pub const MIN_INDENT_STEP: i16 = 2;

/// What a row is, from the outermost kind of parent to the innermost.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Role {
    /// A label over the figures.
    Spanner,
    /// A section row directly above another.
    OuterSection,
    Section,
    /// A unit over the figures.
    UnitSpanner,
    Data,
}

/// A row with only a label can also be a record whose values are all missing, so it takes evidence to be a
/// section: its own style, or the shape of the whole table.
pub fn assign_roles(
    table: &SourceTable,
    label_index: usize,
    is_published: bool,
    is_typeset: bool,
) -> Vec<Role> {
    let SourceTable { records, stub_width, columns, .. } = table;
    let value_start = if *stub_width < columns.len() { *stub_width } else { label_index + 1 };
    let get_label = |index: usize| records.get(index)?.get_cell(label_index);
    let is_label_only = |record: &Record| {
        let own_count = record.cells.iter().filter(|cell| cell.is_filled()).count();
        let has_outer_label = record.cells.iter().any(|cell| cell.merge == Merge::Above);
        let is_bold_label =
            record.cells.len() == label_index + 1 && record.cells[label_index].attributes.is_bold;
        let is_alone =
            own_count == 1 && !has_outer_label || is_bold_label && (own_count == 1 || record.starts_group);
        !record.cells.is_empty() && !record.shares_value && record.cells.len() <= value_start && is_alone
    };
    let label_only_count = records.iter().filter(|record| is_label_only(record)).count();
    let data_labels: Vec<_> = records
        .iter()
        .filter(|record| !is_label_only(record))
        .filter_map(|record| record.get_cell(label_index))
        .collect();
    let is_mostly = |test: fn(&RawCell) -> bool| {
        data_labels.iter().filter(|cell| test(cell)).count() * 2 > data_labels.len()
    };
    let (is_data_bold, is_data_uppercase) =
        (is_mostly(|cell| cell.attributes.is_bold), is_mostly(is_uppercase));
    let distinct_count = data_labels.iter().map(|cell| cell.to_text()).collect::<HashSet<_>>().len();
    let has_figures = *stub_width < columns.len();
    let starts_with_section = records.first().is_some_and(is_label_only);
    let repeats_labels =
        label_only_count > 1 && distinct_count * 4 <= data_labels.len() * 3 && starts_with_section;
    // A typeset table can have its overall figures above its first section.
    let has_early_section = starts_with_section
        || is_typeset
            && records.get(1).is_some_and(is_label_only)
            && is_total_or_bold(&records[0], label_index);
    let is_alphabetical = records.len() > 4
        && records.iter().filter_map(|record| record.get_cell(label_index)).map(RawCell::to_text).is_sorted();
    let has_sections =
        has_figures && (repeats_labels || has_early_section && is_published && !is_alphabetical);

    let is_section = |index: usize| {
        let record = &records[index];
        let Some(cell) = record.cells.last().filter(|_| is_label_only(record) && index + 1 < records.len())
        else {
            return false;
        };
        let is_outdented = get_label(index + 1)
            .is_some_and(|next| i16::from(next.indent) >= i16::from(cell.indent) + MIN_INDENT_STEP);
        let is_set_apart =
            record.follows_blank && !records[index + 1].follows_blank && cell.class == CellClass::Text;
        let is_styled = record.is_banner
            || cell.attributes.is_bold && !is_data_bold
            || cell.to_text().ends_with(':')
            || has_figures
                && (is_outdented
                    || is_set_apart && starts_with_section
                    || is_uppercase(cell) && !is_data_uppercase && cell.to_text().len() > 4);
        columns.len() > 1 && (is_styled || has_sections)
    };
    let get_spanner_role = |record: &Record| {
        let mut cells = record.cells.iter().enumerate().filter(|(_, cell)| cell.is_filled());
        let (Some((index, cell)), None) = (cells.next(), cells.next()) else { return None };
        let is_unit = is_unit_phrase(&cell.to_text());
        let is_label = cell.class == CellClass::Text
            || record.is_banner && matches!(cell.class, CellClass::Year | CellClass::Date);
        let is_over_figures = index >= value_start && columns[index].is_measure && is_label;
        let stands_alone = record.is_banner || is_unit || is_typeset || index == value_start;
        (is_over_figures && stands_alone).then_some(if is_unit { Role::UnitSpanner } else { Role::Spanner })
    };
    let mut roles: Vec<_> = (0..records.len())
        .map(|index| {
            get_spanner_role(&records[index]).unwrap_or(if is_section(index) {
                Role::Section
            } else {
                Role::Data
            })
        })
        .collect();
    // Where most rows with only a label are sections, so are the others at their level.
    let get_indent = |index: usize| records[index].cells.last().map(|cell| cell.indent);
    let section_indents: Vec<_> =
        (0..roles.len()).filter(|&index| roles[index] == Role::Section).map(get_indent).collect();
    let data_indents: HashSet<_> = data_labels
        .iter()
        .filter(|cell| cell.class == CellClass::Text)
        .map(|cell| Some(cell.indent))
        .collect();
    let levels: HashSet<_> = section_indents
        .iter()
        .filter(|indent| data_indents.iter().any(|data_indent| data_indent > indent))
        .collect();
    if section_indents.len() * 2 >= label_only_count {
        for index in 0..records.len().saturating_sub(1) {
            if roles[index] == Role::Data
                && is_label_only(&records[index])
                && levels.contains(&get_indent(index))
            {
                roles[index] = Role::Section;
            }
        }
    }
    for index in 1..roles.len() {
        if roles[index - 1] == Role::Section && roles[index] == Role::Section {
            roles[index - 1] = Role::OuterSection;
        }
    }
    roles
}

fn is_total_or_bold(record: &Record, label_index: usize) -> bool {
    record
        .get_cell(label_index)
        .is_some_and(|cell| cell.attributes.is_bold || parse_total_label(&cell.to_text()).is_some())
}

fn is_uppercase(cell: &RawCell) -> bool {
    cell.as_text().is_some_and(|text| text.contains(char::is_uppercase) && !text.contains(char::is_lowercase))
}
