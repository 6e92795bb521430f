//! Finds the bracketed numbers that are not negative: footnote references, and rows of standard errors.

use crate::output::Remarks;
use crate::source::{Content, RawCell};
use crate::structure::{Record, SourceTable};
use crate::value::{WrittenNumber, contains_word};

/// Words for what statisticians put in brackets.
const STATISTIC_WORDS: &str =
    "se sd sem std stderr error errors deviation deviations statistic statistics n base moe rank";

/// Returns whether `text` says that numbers in brackets are something other than negative.
pub fn describes_bracketed_statistic(text: &str) -> bool {
    contains_word(text, "parentheses parenthesis brackets")
        && !contains_word(text, "negative minus loss losses deficit decrease")
}

/// Returns whether a column or row with this label holds a statistic that cannot be negative.
pub fn names_bracketed_statistic(label: &str) -> bool {
    contains_word(&label.replace('.', ""), STATISTIC_WORDS)
}

/// `notes` holds the table's caption and footnotes, a line each.
pub fn resolve_brackets(table: &mut SourceTable, notes: &[String], remarks: &mut Remarks) {
    flag_statistic_rows(table, notes, remarks);
    clear_footnote_references(table, notes, remarks);
}

fn parse_bracketed<'c>(cell: &'c RawCell) -> Option<WrittenNumber<'c>> {
    let text = cell.as_text().filter(|text| text.starts_with('('))?;
    WrittenNumber::parse(text).filter(|number| number.to_any_amount().is_some())
}

/// A regression table has a row of standard errors under each row of estimates.
fn flag_statistic_rows(table: &mut SourceTable, notes: &[String], remarks: &mut Remarks) {
    let stub_width = table.stub_width;
    let is_bracketed_row = |record: &Record| {
        let mut values =
            record.cells.iter().skip(stub_width).filter(|cell| cell.to_f64().is_some()).peekable();
        values.peek().is_some()
            && values.all(|cell| parse_bracketed(cell).is_some_and(|number| !number.has_currency()))
    };
    let get_label = |record: &Record| {
        record
            .cells
            .iter()
            .take(stub_width)
            .filter(|cell| cell.is_filled())
            .map(RawCell::to_label)
            .collect::<String>()
    };
    let unlabelled_count = table
        .records
        .iter()
        .filter(|record| is_bracketed_row(record) && get_label(record).is_empty())
        .count();
    let is_described = notes.iter().any(|note| describes_bracketed_statistic(note));
    let is_regression = stub_width > 0
        && (is_described || unlabelled_count > 1 && unlabelled_count * 4 >= table.records.len());
    let mut first_number = None;
    for record in table.records.iter_mut().filter(|record| is_bracketed_row(record)) {
        let label = get_label(record);
        if label.is_empty() && is_regression || names_bracketed_statistic(&label) {
            first_number.get_or_insert(record.number);
            for cell in
                record.cells.iter_mut().skip(stub_width).filter(|cell| parse_bracketed(cell).is_some())
            {
                cell.content = Content::Flag(cell.to_label().into());
            }
        }
    }
    if let Some(number) = first_number {
        remarks.warn(format!(
            "Rows of bracketed numbers, from {}, look like standard errors, so they stay text in the flag columns.",
            remarks.describe_row(number)
        ));
    }
}

/// `(2)` is a reference if a note begins with it, or if it is the only kind of bracketed number among large ones.
fn clear_footnote_references(table: &mut SourceTable, notes: &[String], remarks: &mut Remarks) {
    let is_key =
        |number: &WrittenNumber| number.digits.len() <= 2 && number.unit.is_none() && number.mark.is_empty();
    let is_defined = |key: &str| {
        let starts_with_key = |note: &str| {
            note.trim_start_matches(['(', '['])
                .strip_prefix(key)
                .is_some_and(|rest| rest.starts_with([')', ']', '/', ' ']))
        };
        notes.iter().flat_map(|note| note.lines()).any(starts_with_key)
    };
    let all_cells = table.records.iter().flat_map(|record| &record.cells);
    let has_negative_amounts = all_cells
        .filter_map(parse_bracketed)
        .any(|number| !is_key(&number) || number.digits.len() > 1 && !is_defined(number.digits));
    let mut references = Vec::new();
    for index in (0..table.columns.len()).filter(|&index| table.columns[index].is_measure) {
        let cells = || table.records.iter().filter_map(|record| record.get_cell(index));
        if has_negative_amounts && notes.is_empty() || !cells().any(|cell| parse_bracketed(cell).is_some()) {
            continue;
        }
        let mut values =
            cells().filter(|cell| parse_bracketed(cell).is_none()).filter_map(RawCell::to_f64).peekable();
        let is_out_of_place =
            values.peek().is_some() && values.all(|value| value.abs() >= 100.0 || value.fract() != 0.0);
        for record in &mut table.records {
            let Some(cell) = record.cells.get_mut(index) else { continue };
            let is_reference = parse_bracketed(cell).filter(is_key).is_some_and(|number| {
                is_defined(number.digits) && (is_out_of_place || !has_negative_amounts)
                    || number.digits.len() == 1 && is_out_of_place && !has_negative_amounts
            });
            if is_reference {
                references.push(format!("{} on {}", cell.to_label(), remarks.describe_row(record.number)));
                cell.content = Content::Empty;
            }
        }
    }
    if let [first, ..] = &references[..] {
        remarks
            .warn(format!("Footnote references in place of a value, such as {first}, are missing values."));
    }
}
