//! Values that are one of several alternatives: `CASE`, `coalesce` and the columns of a compound.

use sqlparser::ast::{BinaryOperator, CaseWhen, Expr};

use super::arithmetic::reject_typed_operands;
use super::provenance::{Condition, extend_unique};
use super::value::{Meaning, Standalone};
use super::{Compiler, DataType, Quotient, Result, Value, join_sql, quote_text};
use crate::evidence::sql::units::{are_incompatible, is_close};
use crate::record::{Cell, Operation};

/// Describes a column that has the rows of each of `alternatives`. The caller sets its SQL.
pub(super) fn merge_alternatives(alternatives: &[&Value]) -> Value {
    let mut value =
        describe_choice(Value::combine(alternatives, DataType::Null, |_| String::new()), alternatives);
    value.standalone = merge_standalone(alternatives);
    let copied = alternatives[0].copied.as_ref();
    let is_same_column = |other: &&Value| {
        other
            .copied
            .as_ref()
            .zip(copied)
            .is_some_and(|(other, first)| other.name == first.name && other.kind == first.kind)
    };
    value.copied = copied.filter(|_| alternatives.iter().all(is_same_column)).cloned();
    let units: Vec<_> =
        alternatives.iter().filter_map(|alternative| alternative.meaning.unit.as_deref()).collect();
    if units.iter().any(|unit| are_incompatible(units[0], unit)) {
        value.markers.unit.get_or_insert_with(|| quote_text(units[0]));
    }
    value
}

fn merge_standalone(alternatives: &[&Value]) -> Option<Standalone> {
    let mut merged = alternatives[0].standalone.clone()?;
    for alternative in &alternatives[1..] {
        let other = alternative.standalone.as_ref().filter(|other| other.sql == merged.sql)?;
        extend_unique(&mut merged.subject, &other.subject);
    }
    Some(merged)
}

/// Whether `value` is NULL, 0 or 1, which stand for no value, or for a row that is counted.
fn is_filler(value: &Value) -> bool {
    value.data_type == DataType::Null || matches!(value.get_number(), Some(0.0 | 1.0))
}

/// Gives `value` the type and meaning that its `alternatives` have in common.
pub(super) fn describe_choice(mut value: Value, alternatives: &[&Value]) -> Value {
    value.data_type =
        alternatives.iter().fold(DataType::Null, |data_type, other| data_type.unify(other.data_type));
    let quantities: Vec<_> =
        alternatives.iter().copied().filter(|alternative| !is_filler(alternative)).collect();
    match &quantities[..] {
        [] => value.meaning.is_indicator = true,
        [only] if only.get_number() == Some(100.0) => {
            return Value {
                meaning: Meaning { is_indicator: true, factor: 100.0, ..Meaning::default() },
                ..value
            };
        }
        [first, others @ ..] => {
            let mut meaning = first.meaning.clone();
            for Value { meaning: other, .. } in others {
                if other.operation != meaning.operation {
                    meaning.operation = Operation::Other;
                }
                if other.quotient != meaning.quotient || !is_close(other.factor, meaning.factor) {
                    meaning = Meaning {
                        quotient: Quotient::Mixed,
                        aggregate: meaning.aggregate,
                        ..Meaning::default()
                    };
                }
                meaning.unit.take_if(|unit| Some(&*unit) != other.unit.as_ref());
                meaning.aggregate = meaning.aggregate.or(other.aggregate);
                meaning.is_indicator &= other.is_indicator;
            }
            value.meaning = meaning;
        }
    }
    value = reject_typed_operands(value, &quantities, "supplies");
    let is_typed = |alternative: &&Value| {
        matches!(alternative.constant, Some(Cell::Text(_)))
            || alternative.provenance.inputs.is_empty() && alternative.provenance.defect.is_some()
    };
    if value.data_type.is_textual() && quantities.iter().any(is_typed) { discard_label(value) } else { value }
}

/// Marks `value` as text that the query wrote, which names no fetched row.
pub(super) fn discard_label(mut value: Value) -> Value {
    (value.meaning, value.provenance.inputs) = Default::default();
    value
}

impl Compiler<'_> {
    pub(super) fn compile_case(
        &mut self,
        operand: Option<&Expr>,
        branches: &[CaseWhen],
        otherwise: Option<&Expr>,
    ) -> Result<Value> {
        let operand = operand.map(|operand| self.compile_expression(operand)).transpose()?;
        let mut compiled = Vec::new();
        for CaseWhen { condition, result } in branches {
            let condition = match &operand {
                Some(operand) => {
                    let candidate = self.compile_expression(condition)?;
                    self.compare_values(operand, &BinaryOperator::Eq, &candidate)?
                }
                None => self.compile_condition(condition)?,
            };
            compiled.push((condition, self.compile_expression(result)?));
        }
        let otherwise = match otherwise {
            Some(otherwise) => self.compile_expression(otherwise)?,
            None => self.evaluate_constant("NULL".to_owned())?,
        };
        Ok(self.describe_case(compiled, &otherwise))
    }

    fn describe_case(&mut self, mut branches: Vec<(Value, Value)>, otherwise: &Value) -> Value {
        let is_empty =
            |result: &Value| result.data_type == DataType::Null || result.get_number() == Some(0.0);
        let mut conditions = Vec::new();
        for (condition, result) in &mut branches {
            let mut own = self.list_branch_conditions(condition);
            // The rows that fail the condition contribute too.
            if !is_empty(otherwise) || is_empty(result) {
                own.iter_mut().for_each(|condition| condition.predicate = None);
            }
            conditions.extend(own);
            condition.provenance = condition.provenance.to_selector();
            condition.provenance.conditions.clear();
            // A chosen value is repeated if its own row is, whichever rows the condition reads.
            if !result.markers.row_keys.is_empty() {
                condition.markers = super::value::Markers::default();
            }
        }
        let operands: Vec<_> =
            branches.iter().flat_map(|(condition, result)| [condition, result]).chain([otherwise]).collect();
        let value = Value::combine(&operands, DataType::Null, |sql| {
            let (pairs, last) = sql.as_chunks();
            let whens = pairs.iter().map(|[condition, result]| format!("WHEN {condition} THEN {result}"));
            format!("CASE {} ELSE {} END", join_sql(whens, " "), last[0])
        });
        let results: Vec<_> = branches.iter().map(|(_, result)| result).chain([otherwise]).collect();
        let mut value = describe_choice(value, &results);
        extend_unique(&mut value.provenance.conditions, &conditions);
        value.provenance.conditionally_filled.extend(value.provenance.inputs.iter().cloned());
        value
    }

    /// Returns the conditions of `predicate` as one alternative among others.
    pub(super) fn list_branch_conditions(&mut self, predicate: &Value) -> Vec<Condition> {
        let branch = Some(self.allocate_id());
        predicate.list_conditions().into_iter().map(|condition| Condition { branch, ..condition }).collect()
    }
}
