//! The fetched columns and conditions behind a value.

use std::collections::BTreeSet;

use crate::record::{ColumnRef, Defect, DefectKind};

/// A fetched column in one occurrence of its table. The two sides of a self-join differ in `instance`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Read {
    pub instance: String,
    pub column: ColumnRef,
}

impl Read {
    pub(super) fn nest(&mut self, prefix: &str) {
        self.instance = format!("{prefix}/{}", self.instance);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub read: Read,
    /// SQL over a column named `subject`. `None` if the condition depends on anything else.
    pub predicate: Option<String>,
    pub thresholds: Vec<f64>,
    /// Conditions of different `CASE` branches and `FILTER`s are alternatives. Those with no branch all apply.
    pub branch: Option<usize>,
}

/// A typed number that is acceptable only as a number of periods.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PeriodCount {
    /// The `n` of `pow(b / a, 1 / n)`.
    Root(f64),
    /// The divisor of a change.
    Intervals(f64),
    /// The divisor of a sum.
    Terms(f64),
}

#[derive(Clone, Debug, Default)]
pub struct Provenance {
    pub inputs: Vec<ColumnRef>,
    /// Also the columns that only select among values.
    pub reads: BTreeSet<Read>,
    pub tables: BTreeSet<String>,
    pub conditions: Vec<Condition>,
    pub group_by: Vec<ColumnRef>,
    pub defect: Option<Defect>,
    /// Indices into `Program::checks`.
    pub checks: BTreeSet<usize>,
    pub period_counts: Vec<PeriodCount>,
    pub is_limited: bool,
    /// The inputs whose missing values are replaced by a typed number.
    pub filled: BTreeSet<ColumnRef>,
    /// The inputs whose missing values may be replaced.
    pub conditionally_filled: BTreeSet<ColumnRef>,
    pub counts_rows: bool,
}

impl Provenance {
    pub fn merge(&mut self, other: &Self) {
        extend_unique(&mut self.inputs, &other.inputs);
        extend_unique(&mut self.group_by, &other.group_by);
        extend_unique(&mut self.conditions, &other.conditions);
        extend_unique(&mut self.period_counts, &other.period_counts);
        self.reads.extend(other.reads.iter().cloned());
        self.tables.extend(other.tables.iter().cloned());
        self.checks.extend(&other.checks);
        self.filled.extend(other.filled.iter().cloned());
        self.conditionally_filled.extend(other.conditionally_filled.iter().cloned());
        self.defect = self.defect.take().or_else(|| other.defect.clone());
        self.is_limited |= other.is_limited;
        self.counts_rows |= other.counts_rows;
    }

    /// Distinguishes this occurrence of a subquery from the others.
    pub(super) fn nest(&mut self, prefix: &str) {
        let mut reads = Vec::from_iter(std::mem::take(&mut self.reads));
        let in_conditions = self.conditions.iter_mut().map(|condition| &mut condition.read);
        reads.iter_mut().chain(in_conditions).for_each(|read| read.nest(prefix));
        self.reads = reads.into_iter().collect();
    }

    /// Returns what remains of it in a value that it only selects or orders.
    pub(super) fn to_selector(&self) -> Self {
        Self {
            reads: self.reads.clone(),
            tables: self.tables.clone(),
            conditions: self.conditions.clone(),
            ..Self::default()
        }
    }

    /// Records that the query `action`s, as in "adds the typed number 5", unless it has a defect already.
    pub fn add_typed_value(&mut self, action: &str) {
        self.defect.get_or_insert_with(|| Defect {
            kind: DefectKind::TypedValue,
            message: format!("the query {action}; take every value from a fetched table"),
        });
    }
}

pub(super) fn extend_unique<T: Clone + PartialEq>(list: &mut Vec<T>, items: &[T]) {
    for item in items {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}
