//! A compiled expression and what is known about it.

use std::rc::Rc;

use super::provenance::{Condition, Provenance, Read, extend_unique};
use crate::record::{Cell, ColumnRef, Operation, StoredColumn};

/// A `Standalone` can double in length with each subquery that it passes through.
const MAX_STANDALONE_LENGTH: usize = 40_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DataType {
    Null,
    Integer,
    Real,
    /// Text, or a value of unknown type.
    Text,
    /// Text with an explicit `COLLATE`, which is never ordered as numbers.
    Collated,
    Date,
}

impl DataType {
    pub(super) fn is_numeric(self) -> bool {
        matches!(self, Self::Integer | Self::Real)
    }

    pub(super) fn is_textual(self) -> bool {
        matches!(self, Self::Text | Self::Collated | Self::Date)
    }

    /// Returns the type of a value that is either `self` or `other`.
    pub(super) fn unify(self, other: Self) -> Self {
        match (self, other) {
            (Self::Null, known) | (known, Self::Null) => known,
            _ if self == other => self,
            _ if self.is_numeric() && other.is_numeric() => Self::Real,
            _ => Self::Text,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quotient {
    #[default]
    None,
    /// One quantity over another.
    Plain,
    /// A quotient among other steps.
    Mixed,
}

/// What a value means. Copying, rounding and casting keep all of it.
#[derive(Clone, Debug)]
pub struct Meaning {
    pub operation: Operation,
    pub aggregate: Option<Operation>,
    pub quotient: Quotient,
    /// The product of the typed numbers that it was multiplied by.
    pub factor: f64,
    /// Its unit before `factor`. Empty for a quantity with no stated unit, and `None` for a ratio.
    pub unit: Option<String>,
    /// Whether it is 1 for the rows that meet a condition, and otherwise 0 or NULL.
    pub is_indicator: bool,
    /// Whether it is `pow(b / a, 1 / n)`.
    pub is_growth_factor: bool,
    /// The number of terms of an `Addition`, and otherwise 1.
    pub term_count: usize,
}

impl Default for Meaning {
    fn default() -> Self {
        Self {
            operation: Operation::Other,
            aggregate: None,
            quotient: Quotient::None,
            factor: 1.0,
            unit: None,
            is_indicator: false,
            is_growth_factor: false,
            term_count: 1,
        }
    }
}

/// SQL, valid in the probe form only, that describes the fetched row behind a value.
#[derive(Clone, Debug, Default)]
pub struct Markers {
    /// One for each table occurrence that the value reads.
    pub row_keys: Vec<String>,
    /// Differs between totals, parents and plain rows.
    pub level: Option<String>,
    /// Present if the unit differs from row to row.
    pub unit: Option<String>,
}

/// The expression as SQL over a column named `subject`, which can run on the fetched table alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Standalone {
    pub sql: String,
    /// Empty if it is the same in every row.
    pub subject: Vec<Read>,
}

#[derive(Clone, Debug)]
pub struct Value {
    pub sql: String,
    pub data_type: DataType,
    pub meaning: Meaning,
    pub provenance: Provenance,
    pub markers: Markers,
    /// Its value, if it is typed and reads no table.
    pub constant: Option<Cell>,
    /// The fetched column that it is an unchanged copy of.
    pub copied: Option<Rc<StoredColumn>>,
    /// The column with its unit, until that is read.
    pub(super) unit_column: Option<ColumnRef>,
    pub(super) standalone: Option<Standalone>,
    /// The numbers typed in it.
    pub(super) literals: Vec<f64>,
    /// For a `Difference`, the SQL of what is subtracted.
    pub(super) subtrahend: Option<String>,
    /// The conditions of an `AND` or a join key, which replace those that `list_conditions` would derive.
    pub(super) conjuncts: Option<Vec<Condition>>,
    /// Whether it has an aggregate or a window function of the current `SELECT`.
    pub(super) has_aggregate: bool,
    pub(super) has_window: bool,
    /// Its largest subexpressions that read a column and have no aggregate.
    pub(super) bare_parts: Vec<String>,
}

impl Value {
    pub(super) fn new(sql: String, data_type: DataType) -> Self {
        Self {
            sql,
            data_type,
            meaning: Meaning::default(),
            provenance: Provenance::default(),
            markers: Markers::default(),
            constant: None,
            copied: None,
            unit_column: None,
            standalone: None,
            literals: Vec::new(),
            subtrahend: None,
            conjuncts: None,
            has_aggregate: false,
            has_window: false,
            bare_parts: Vec::new(),
        }
    }

    /// Returns an `Operation::Other` of `operands`, whose SQL `format` builds from theirs.
    pub(super) fn combine(
        operands: &[&Self],
        data_type: DataType,
        format: impl Fn(&[&str]) -> String,
    ) -> Self {
        let parts: Vec<_> = operands.iter().map(|operand| operand.sql.as_str()).collect();
        let mut value = Self::new(format(&parts), data_type);
        for operand in operands {
            value.provenance.merge(&operand.provenance);
            value.meaning.aggregate = value.meaning.aggregate.or(operand.meaning.aggregate);
            value.has_aggregate |= operand.has_aggregate;
            value.has_window |= operand.has_window;
            extend_unique(&mut value.literals, &operand.literals);
            extend_unique(&mut value.bare_parts, &operand.bare_parts);
            let markers = &mut value.markers;
            extend_unique(&mut markers.row_keys, &operand.markers.row_keys);
            markers.level = markers.level.take().or_else(|| operand.markers.level.clone());
            markers.unit = markers.unit.take().or_else(|| operand.markers.unit.clone());
        }
        if !value.has_aggregate && !value.bare_parts.is_empty() {
            value.bare_parts = vec![value.sql.clone()];
        }
        value.standalone = combine_standalone(operands, format);
        value
    }

    /// Returns the same quantity with the SQL that `format` builds from its own.
    pub(super) fn wrap(&self, data_type: DataType, format: impl Fn(&str) -> String) -> Self {
        Self::combine(&[self], data_type, |parts| format(parts[0])).inherit_meaning(self)
    }

    pub(super) fn inherit_meaning(self, operand: &Self) -> Self {
        Self { meaning: operand.meaning.clone(), subtrahend: operand.subtrahend.clone(), ..self }
    }

    pub(super) fn get_number(&self) -> Option<f64> {
        self.constant.as_ref()?.as_number()
    }

    pub(super) fn get_text(&self) -> Option<&str> {
        if let Some(Cell::Text(text)) = &self.constant { Some(text) } else { None }
    }

    /// Returns the conditions on fetched columns that hold where this value is true.
    pub(super) fn list_conditions(&self) -> Vec<Condition> {
        if let Some(conjuncts) = &self.conjuncts {
            return conjuncts.clone();
        }
        let (reads, predicate) = match &self.standalone {
            Some(Standalone { sql, subject }) => (subject.clone(), Some(sql)),
            None => (self.provenance.reads.iter().cloned().collect(), None),
        };
        let create_condition = |read| Condition {
            read,
            predicate: predicate.cloned(),
            thresholds: self.literals.clone(),
            branch: None,
        };
        reads.into_iter().map(create_condition).chain(self.provenance.conditions.clone()).collect()
    }

    /// Turns a constant into a value with a defect, as it becomes a column.
    pub(super) fn into_column(mut self) -> Self {
        match self.constant.take() {
            None | Some(Cell::Missing) => {}
            Some(cell) => {
                self.provenance
                    .add_typed_value(&format!("supplies the typed value {:.40}", cell.to_string()));
                (self.meaning, self.standalone) = (Meaning::default(), None);
            }
        }
        self
    }
}

fn combine_standalone(operands: &[&Value], format: impl Fn(&[&str]) -> String) -> Option<Standalone> {
    let all: Vec<_> = operands.iter().map(|operand| operand.standalone.as_ref()).collect::<Option<_>>()?;
    let mut subjects = all.iter().map(|operand| &operand.subject).filter(|subject| !subject.is_empty());
    let subject = subjects.next().cloned().unwrap_or_default();
    let sql = format(&all.iter().map(|operand| operand.sql.as_str()).collect::<Vec<_>>());
    (subjects.all(|other| *other == subject) && sql.len() <= MAX_STANDALONE_LENGTH)
        .then_some(Standalone { sql, subject })
}
