//! What a query's inputs say that its result would otherwise lose.

use alala_types::{Column, Kind};
use rusqlite::{Connection, Result};

use super::catalog::{Catalog, Input};
use super::compile::{Provenance, Value};
use crate::record::{ColumnAnalysis, ColumnRef, StoredTable};

const MAX_VALUE_COUNT: usize = 6;
const MAX_NOTE_COUNT: usize = 12;

/// Returns notes on the missing values, flags and units of the fetched columns behind `values`.
pub(super) fn list_notes(
    db: &Connection,
    catalog: Catalog<'_>,
    values: &[&Value],
    result: &[Column],
) -> Result<Vec<String>> {
    let mut all = Provenance::default();
    values.iter().for_each(|value| all.merge(&value.provenance));
    let has_kind =
        |kind| result.iter().any(|column| column.kind == kind && column.name != alala_types::ROW_TYPE_COLUMN);
    let (mut notes, mut described) = (Vec::new(), Vec::new());
    for input in &all.inputs {
        let found =
            catalog.find_column(input).filter(|(_, column)| column.kind.is_numeric() && !column.is_label());
        let Some((table, column)) = found else { continue };
        let name = format!("{}.{}", table.name, column.sql_name);
        if column.missing > 0 {
            let treatment = describe_missing_values(input, values);
            notes.push(format!(
                "{name} is missing in {} of {} rows, which {treatment}.",
                column.missing, table.row_count
            ));
        }
        let mut users =
            values.iter().zip(result).filter(|(value, _)| value.provenance.inputs.contains(input));
        let is_unit_lost = users.all(|(_, column)| column.unit.is_none());
        notes.extend(
            column.unit.iter().filter(|_| is_unit_lost).map(|unit| format!("The unit of {name} is {unit}.")),
        );

        let index = table.column(&column.sql_name).expect("it is a column of this table");
        let flags = table.flag_column(index).filter(|_| !has_kind(Kind::Flag));
        let units = table.unit_column(index).filter(|_| is_unit_lost && !has_kind(Kind::Unit));
        for (companion, phrase) in [(flags, "flagged"), (units, "in")] {
            let Some(companion) = companion.filter(|index| !described.contains(&(&table.name, *index)))
            else {
                continue;
            };
            described.push((&table.name, companion));
            let distinct = select_distinct(db, table, companion)?;
            let note = format!("{} has rows {phrase}: {}.", table.name, distinct.join("; "));
            if !distinct.is_empty() && !notes.contains(&note) {
                notes.push(note);
            }
        }
    }
    if notes.len() > MAX_NOTE_COUNT {
        let omitted_count = notes.drain(MAX_NOTE_COUNT..).count();
        notes.push(format!("{omitted_count} more notes on the inputs are left out."));
    }
    Ok(notes)
}

fn describe_missing_values(input: &ColumnRef, values: &[&Value]) -> &'static str {
    let provenances = || values.iter().map(|value| &value.provenance);
    let users = || provenances().filter(|provenance| provenance.inputs.contains(input));
    if users().all(|provenance| provenance.filled.contains(input)) {
        "the query fills in with a number of its own"
    } else if users().any(|provenance| {
        provenance.filled.contains(input) || provenance.conditionally_filled.contains(input)
    }) {
        "sums and averages leave out unless the query fills them in"
    } else if provenances().any(|provenance| provenance.counts_rows) {
        "sums and averages leave out but count(*) counts"
    } else {
        "sums and averages leave out"
    }
}

fn select_distinct(db: &Connection, table: &StoredTable, column_index: usize) -> Result<Vec<String>> {
    let (name, table) = (&table.columns[column_index].sql_name, &table.name);
    let sql = format!(
        "SELECT DISTINCT substr({name}, 1, 80) FROM {table} WHERE {name} != '' LIMIT {MAX_VALUE_COUNT}"
    );
    db.prepare(&sql)?.query_map([], |row| row.get(0))?.collect()
}

const UNCHECKED: &str = "cannot be checked: ";

pub(super) fn format_unanalysed_warning(reason: &str) -> String {
    format!("This result {UNCHECKED}{reason}.")
}

/// Returns one warning for each distinct defect, with the columns that have it.
pub(super) fn list_defect_warnings(columns: &[Column], analyses: &[ColumnAnalysis]) -> Vec<String> {
    let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
    for (column, analysis) in columns.iter().zip(analyses) {
        // A typed label is usual, and no figure is taken from it.
        let is_typed_label = !column.kind.is_numeric() && analysis.inputs.is_empty();
        let Some(defect) = analysis.defect.as_ref().filter(|_| !is_typed_label) else { continue };
        match groups.iter_mut().find(|(message, _)| *message == defect.message) {
            Some((_, names)) => names.push(&column.name),
            None => groups.push((&defect.message, vec![&column.name])),
        }
    }
    groups.iter().map(|(message, names)| format!("{:.200} {UNCHECKED}{message}.", names.join(", "))).collect()
}

/// Returns the captions and warnings of the tables that a query read, which its result would otherwise lack.
pub(super) fn inherit_warnings(used: &[&Input]) -> Vec<String> {
    let mut warnings = Vec::new();
    for Input { table, query, .. } in used {
        let prefix = if query.is_some() { String::new() } else { format!("In {}: ", table.name) };
        // A defect is inherited with the column that has it.
        let texts = table
            .caption
            .iter()
            .chain(&table.warnings)
            .filter(|text| query.is_none() || !text.contains(UNCHECKED));
        for warning in texts.map(|text| format!("{prefix}{text}")) {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
    }
    warnings
}

/// Returns why a result of `used` is incomplete, if it is.
pub(super) fn describe_incompleteness(used: &[&Input]) -> Option<String> {
    let get_reason = |Input { table, query, .. }: &Input| match (&table.incomplete, query) {
        (Some(reason), None) => {
            Some(format!("it is computed from {}, which is incomplete: {reason}", table.name))
        }
        (inherited, _) => inherited.clone(),
    };
    used.iter()
        .copied()
        .filter_map(get_reason)
        .reduce(|all, next| if all.contains(&next) { all } else { format!("{all}; {next}") })
}
