//! Evaluates the conditions on fetched columns, to find which labels pass them.

use std::collections::{BTreeMap, HashMap};

use rusqlite::{Connection, Result};

use super::catalog::Catalog;
use super::compile::{Condition, Program, Provenance};
use crate::record::{Cell, ColumnRef, Filter};
use crate::store::cell_of;

const MAX_VALUE_COUNT: usize = 200;

pub(super) struct FilterEvaluator<'a> {
    db: &'a Connection,
    catalog: Catalog<'a>,
    program: &'a Program,
    /// By the SQL that selects them.
    values: HashMap<String, Vec<Cell>>,
}

impl<'a> FilterEvaluator<'a> {
    pub fn new(db: &'a Connection, catalog: Catalog<'a>, program: &'a Program) -> Self {
        Self { db, catalog, program, values: HashMap::new() }
    }

    /// Returns the filters of a value, and removes the inputs that a condition on an `UNPIVOT` label excludes.
    pub fn evaluate(&mut self, provenance: &mut Provenance) -> Result<Vec<Filter>> {
        let mut by_column = BTreeMap::<_, Vec<_>>::new();
        for condition in &provenance.conditions {
            by_column.entry(&condition.read.column).or_default().push(condition);
        }
        let mut filters = Vec::new();
        for (column, mut conditions) in by_column {
            // In a self-join, the conditions on the other side say nothing about this value.
            let is_own = |condition: &&Condition| {
                provenance.reads.iter().any(|read| read.instance == condition.read.instance)
            };
            if conditions.iter().any(is_own) {
                conditions.retain(is_own);
            }
            let predicate = format_predicate(&conditions);
            if let Some(unpivoted) = self.program.unpivots.get(column) {
                for candidate in unpivoted {
                    let Some(predicate) = &predicate else { break };
                    let affinity = if candidate.label.starts_with('\'') { "TEXT" } else { "INTEGER" };
                    let rows = format!("SELECT CAST({} AS {affinity}) AS subject", candidate.label);
                    if self.select_values(&rows, predicate)?.is_empty() {
                        provenance.inputs.retain(|input| !candidate.inputs.contains(input));
                    }
                }
                continue;
            }
            let mut thresholds: Vec<_> =
                conditions.iter().flat_map(|condition| &condition.thresholds).copied().collect();
            thresholds.sort_by(f64::total_cmp);
            thresholds.dedup();
            let values =
                predicate.map(|predicate| self.list_labels(column, &predicate)).transpose()?.flatten();
            filters.push(Filter { column: column.clone(), values, thresholds });
        }
        Ok(filters)
    }

    fn list_labels(&mut self, reference: &ColumnRef, predicate: &str) -> Result<Option<Vec<Cell>>> {
        if !self.catalog.find_column(reference).is_some_and(|(_, column)| column.is_label()) {
            return Ok(None);
        }
        let rows = format!("SELECT {} AS subject FROM {}", reference.column, reference.table);
        match self.select_values(&rows, predicate) {
            Ok(values) => Ok(Some(values).filter(|values| values.len() <= MAX_VALUE_COUNT)),
            // The query's other conditions excluded the rows that this one cannot be evaluated on.
            Err(error) if super::runtime::get_refusal(&error).is_some() => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn select_values(&mut self, rows: &str, predicate: &str) -> Result<Vec<Cell>> {
        let limit = MAX_VALUE_COUNT + 1;
        let sql = format!("SELECT DISTINCT subject FROM ({rows}) WHERE {predicate} LIMIT {limit}");
        if !self.values.contains_key(&sql) {
            let mut statement = self.db.prepare(&self.program.format_statement(&sql))?;
            let values =
                statement.query_map([], |row| row.get_ref(0).map(cell_of))?.collect::<Result<_>>()?;
            self.values.insert(sql.clone(), values);
        }
        Ok(self.values[&sql].clone())
    }
}

/// Returns SQL that is true for the values that pass `conditions` in any occurrence of the table, or `None` if
/// one occurrence has only conditions that depend on other columns.
fn format_predicate(conditions: &[&Condition]) -> Option<String> {
    let mut instances = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for Condition { read, predicate, branch, .. } in conditions {
        instances.entry(&read.instance).or_default().entry(*branch).or_default().extend(predicate.as_deref());
    }
    let conjoin =
        |predicates: Vec<&str>| (!predicates.is_empty()).then(|| format!("({})", predicates.join(" AND ")));
    let disjoin =
        |predicates: Vec<String>| (!predicates.is_empty()).then(|| format!("({})", predicates.join(" OR ")));
    let format_instance = |mut branches: BTreeMap<Option<usize>, Vec<&str>>| {
        let common = branches.remove(&None).unwrap_or_default();
        let alternatives = branches.into_values().map(conjoin).collect::<Option<_>>().and_then(disjoin);
        conjoin(common.into_iter().chain(alternatives.as_deref()).collect())
    };
    instances.into_values().map(format_instance).collect::<Option<_>>().and_then(disjoin)
}
