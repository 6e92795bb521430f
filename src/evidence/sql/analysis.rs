//! Completes what compiling found with what only the data can say.

use std::collections::{BTreeSet, HashMap};

use rusqlite::{Connection, Result};

use super::catalog::Catalog;
use super::compile::{PeriodCount, Program, Provenance, Quotient, Relation, Value};
use super::filters::FilterEvaluator;
use super::units::{is_close, rescale_unit};
use crate::record::{Arithmetic, ColumnAnalysis, Defect, Filter, Notation, SortKey, StoredColumn};

/// Returns the analysis of each field of `relation`. `columns` are the result's.
pub(super) fn analyse_result(
    db: &Connection,
    catalog: Catalog<'_>,
    relation: &Relation,
    program: &Program,
    columns: &[StoredColumn],
) -> Result<Vec<ColumnAnalysis>> {
    let order = relation.rows.ordering.as_ref().and_then(|ordering| {
        let selected = ordering.field_index.map(|index| &columns[index].sql_name);
        let column = selected.or(ordering.fetched.as_ref().map(|fetched| &fetched.column))?.clone();
        Some(SortKey { column, is_descending: ordering.is_descending })
    });
    let (mut evaluator, mut outcomes) = (FilterEvaluator::new(db, catalog, program), HashMap::new());
    let mut analyses = Vec::new();
    for Value { meaning, provenance, .. } in relation.fields.iter().map(|field| &field.value) {
        let mut provenance = provenance.clone();
        provenance.merge(&relation.rows.provenance);
        let filters = evaluator.evaluate(&mut provenance)?;
        verify_period_counts(&mut provenance, &filters);
        if provenance.tables.is_empty() {
            provenance.add_typed_value("reads no fetched data");
        }
        let defect = match provenance.defect {
            Some(defect) => Some(defect),
            None => run_checks(db, program, &provenance.checks, &mut outcomes)?,
        };
        let (proportion, factor) = split_factor(meaning.quotient, meaning.factor);
        analyses.push(ColumnAnalysis {
            operation: meaning.operation,
            aggregate: meaning.aggregate,
            inputs: provenance.inputs,
            tables: provenance.tables.into_iter().collect(),
            filters,
            group_by: provenance.group_by,
            proportion,
            factor,
            is_limited: provenance.is_limited,
            order: order.clone(),
            defect,
        });
    }
    Ok(analyses)
}

/// Returns the defect of the first of `indices` that the data confirms. `outcomes` caches them by SQL.
fn run_checks<'p>(
    db: &Connection,
    program: &'p Program,
    indices: &BTreeSet<usize>,
    outcomes: &mut HashMap<&'p str, bool>,
) -> Result<Option<Defect>> {
    for check in indices.iter().map(|&index| &program.checks[index]) {
        if !outcomes.contains_key(&*check.sql) {
            outcomes.insert(&check.sql, db.prepare(&program.format_statement(&check.sql))?.exists([])?);
        }
        if outcomes[&*check.sql] {
            return Ok(Some(check.defect.clone()));
        }
    }
    Ok(None)
}

/// Separates the 100 or 10,000 that sets the notation of a quotient from unit conversions.
fn split_factor(quotient: Quotient, factor: f64) -> (Arithmetic, f64) {
    let notation = [Notation::Percent, Notation::BasisPoints]
        .into_iter()
        .find(|notation| is_close(factor, notation.in_whole()));
    match (notation, quotient) {
        (Some(notation), Quotient::None) => (Arithmetic::Scales(notation), factor),
        (Some(notation), _) => (Arithmetic::Scales(notation), 1.0),
        (None, Quotient::None) if is_close(factor, 1.0) => (Arithmetic::Keeps, 1.0),
        (None, Quotient::Plain) if is_close(factor, 1.0) => (Arithmetic::Divides, 1.0),
        (None, _) => (Arithmetic::Mixes, factor),
    }
}

/// Adds a defect if a typed number of periods disagrees with the years in the inputs' names and the filters.
fn verify_period_counts(provenance: &mut Provenance, filters: &[Filter]) {
    let parse_year = |text: &str| text.parse::<u16>().ok().filter(|year| (1000..2200).contains(year));
    let in_names = provenance.inputs.iter().flat_map(|input| input.column.split('_')).filter_map(parse_year);
    let labels = filters.iter().flat_map(|filter| filter.values.iter().flatten());
    let years: BTreeSet<_> =
        in_names.chain(labels.filter_map(|label| parse_year(&label.to_string()))).collect();
    let span = years
        .first()
        .zip(years.last())
        .map(|(first, last)| f64::from(last - first))
        .filter(|span| *span > 0.0);
    let is_span = |count: f64| {
        years.iter().any(|start| years.iter().any(|end| f64::from(*end) - f64::from(*start) == count))
    };
    let is_label_count = |count: f64| {
        filters.iter().flat_map(|filter| &filter.values).any(|values| values.len() as f64 == count)
    };
    let action = provenance.period_counts.iter().find_map(|count| match (*count, span) {
        (PeriodCount::Root(count) | PeriodCount::Intervals(count), Some(span)) if !is_span(count) => {
            Some(format!("counts {count} periods where its years are {span} apart"))
        }
        (PeriodCount::Intervals(count), None) => Some(format!("divides by the typed number {count}")),
        (PeriodCount::Terms(count), _) if !is_label_count(count) => {
            Some(format!("divides by the typed number {count}"))
        }
        _ => None,
    });
    action.inspect(|action| provenance.add_typed_value(action));
}

/// Returns the unit of `value`, a field of `relation`, which never depends on its alias.
pub(super) fn find_unit(
    db: &Connection,
    relation: &Relation,
    program: &Program,
    value: &Value,
) -> Result<Option<String>> {
    let Some(mut unit) = value.meaning.unit.clone() else { return Ok(None) };
    if let Some(marker) = &value.markers.unit {
        // The table has several units, and the selected rows may have only one.
        let sql = format!(
            "SELECT DISTINCT {marker} FROM ({}) WHERE {marker} IS NOT NULL LIMIT 2",
            relation.probe_sql
        );
        let units: Vec<String> = db
            .prepare(&program.format_statement(&sql))?
            .query_map([], |row| row.get(0))?
            .collect::<Result<_>>()?;
        let Ok([only]) = <[_; 1]>::try_from(units) else { return Ok(None) };
        unit = only;
    }
    Ok(rescale_unit(&unit, value.meaning.factor).filter(|unit| !unit.is_empty()))
}
