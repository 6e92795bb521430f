//! Operators on numbers: what their result means, and which typed numbers they may take.

use sqlparser::ast::{BinaryOperator, Expr};

use super::value::Meaning;
use super::{CompileError, Compiler, DataType, PeriodCount, Quotient, Result, Value};
use crate::evidence::sql::units::{is_close, is_conversion};
use crate::record::{Cell, Operation};

pub const INEXACT_REMAINDER: &str =
    "% cuts both its sides to whole numbers, so that 5.5 % 2 is 1. Write mod(a, b), which gives 1.5";

impl Compiler<'_> {
    pub(super) fn compile_negation(&mut self, operand: &Expr) -> Result<Value> {
        let operand = self.compile_number(operand)?;
        let mut value = operand.wrap(operand.data_type, |sql| format!("(- {sql})"));
        value.meaning = Meaning { operation: Operation::Other, is_indicator: false, ..value.meaning };
        Ok(value)
    }

    pub(super) fn compile_arithmetic(
        &mut self,
        left: &Expr,
        operator: &BinaryOperator,
        right: &Expr,
    ) -> Result<Value> {
        let (left, right) = (self.compile_expression(left)?, self.compile_expression(right)?);
        let is_integer = [&left, &right].iter().all(|operand| operand.data_type == DataType::Integer);
        if *operator == BinaryOperator::Modulo && !is_integer {
            return Err(CompileError::Refused(INEXACT_REMAINDER.to_owned()));
        }
        let has_date = [&left, &right].iter().any(|operand| operand.data_type == DataType::Date);
        if *operator == BinaryOperator::Minus
            && has_date
            && left.data_type.is_textual()
            && right.data_type.is_textual()
        {
            let format = |sql: &[&str]| format!("subtract_periods({}, {})", sql[0], sql[1]);
            let value = Value::combine(&[&left, &right], DataType::Real, format);
            return Ok(self.describe_sum(value, &left, &right, true));
        }
        let (left, right) = (self.coerce_to_number(left)?, self.coerce_to_number(right)?);
        let is_division = *operator == BinaryOperator::Divide;
        let data_type = if is_integer && !is_division { DataType::Integer } else { DataType::Real };
        // SQLite drops the remainder when it divides integers.
        let symbol = if is_division { "* 1.0 /".to_owned() } else { operator.to_string() };
        let mut value =
            Value::combine(&[&left, &right], data_type, |sql| format!("({} {symbol} {})", sql[0], sql[1]));
        if [&left, &right].iter().any(|operand| operand.data_type == DataType::Null) {
            return Ok(value);
        }
        value = match operator {
            BinaryOperator::Plus => self.describe_sum(value, &left, &right, false),
            BinaryOperator::Minus => self.describe_sum(value, &left, &right, true),
            BinaryOperator::Multiply => describe_product(value, &left, &right),
            BinaryOperator::Divide => describe_quotient(value, &left, &right),
            _ => reject_typed_operands(value, &[&left, &right], "takes a remainder with"),
        };
        if self.has_only_labels(&value) && value.meaning.operation == Operation::Copy {
            value.meaning.operation = Operation::Other;
        }
        Ok(value)
    }

    /// Whether every input is a label such as a year, which arithmetic turns into another label.
    pub(super) fn has_only_labels(&self, value: &Value) -> bool {
        let mut columns = value.provenance.inputs.iter().map(|input| self.catalog.find_column(input));
        !value.provenance.inputs.is_empty()
            && columns.all(|found| {
                found.is_some_and(|(_, column)| column.is_label() && column.kind != alala_types::Kind::Text)
            })
    }
}

fn describe_product(mut value: Value, left: &Value, right: &Value) -> Value {
    match (left.get_number(), right.get_number()) {
        (Some(number), None) => scale_value(value, right, left, number, "multiplies by"),
        (None, Some(number)) => scale_value(value, left, right, number, "multiplies by"),
        _ if right.meaning.is_indicator => select_by_indicator(value, left),
        _ if left.meaning.is_indicator => select_by_indicator(value, right),
        _ => {
            let meaning = &mut value.meaning;
            (meaning.operation, meaning.factor) =
                (Operation::Product, left.meaning.factor * right.meaning.factor);
            if left.meaning.quotient.max(right.meaning.quotient) != Quotient::None {
                meaning.quotient = Quotient::Mixed;
            }
            // Each row's unit is usually converted by the other factor.
            value.markers.unit = None;
            reject_typed_operands(value, &[left, right], "multiplies by")
        }
    }
}

/// Describes `operand * (condition)`.
fn select_by_indicator(value: Value, operand: &Value) -> Value {
    let mut value = value.inherit_meaning(operand);
    value.meaning.operation = Operation::Other;
    value
}

fn describe_quotient(mut value: Value, left: &Value, right: &Value) -> Value {
    let (numerator, denominator) = (&left.meaning, &right.meaning);
    if let Some(divisor) = right.get_number() {
        if numerator.operation == Operation::Addition && divisor == numerator.term_count as f64 {
            value.meaning = Meaning { operation: Operation::Mean, term_count: 1, ..numerator.clone() };
            return value;
        }
        if !is_conversion(divisor) && divisor.fract() == 0.0 && numerator.operation != Operation::Copy {
            let is_sum = numerator.operation == Operation::Sum;
            value.meaning = Meaning {
                operation: if is_sum { Operation::Mean } else { Operation::Other },
                ..numerator.clone()
            };
            value.provenance.period_counts.push(if is_sum {
                PeriodCount::Terms(divisor)
            } else {
                PeriodCount::Intervals(divisor)
            });
            return value;
        }
        value = scale_value(value, left, right, divisor.recip(), "divides by");
        if divisor != 1.0 {
            value.meaning.quotient = Quotient::Mixed;
        }
        return value;
    }
    let is_mean = numerator.operation == Operation::Sum && denominator.operation == Operation::Count;
    let has_product = |operand: &Value| {
        operand.meaning.operation == Operation::Product
            || operand.provenance.inputs.len() > 1
                && operand.meaning.operation == Operation::Sum
                && operand.meaning.unit.is_none()
    };
    let is_mixed = is_mean || has_product(left) || has_product(right);
    let meaning = &mut value.meaning;
    meaning.operation = match numerator.operation {
        Operation::Difference
            if left.subtrahend.as_ref().is_some_and(|sql| is_same_quantity(sql, &right.sql)) =>
        {
            Operation::RelativeChange
        }
        _ if is_mean => Operation::Mean,
        _ => Operation::Ratio,
    };
    meaning.quotient = numerator.quotient.max(denominator.quotient).max(if is_mixed {
        Quotient::Mixed
    } else {
        Quotient::Plain
    });
    meaning.factor = left.get_number().unwrap_or(numerator.factor) / denominator.factor;
    meaning.unit = numerator.unit.clone().filter(|_| is_mean);
    value.markers.unit = None;
    match left.get_number().is_some_and(is_conversion) {
        true => value,
        false => reject_typed_operands(value, &[left, right], "divides"),
    }
}

/// Whether `denominator` is `subtrahend`, apart from the guards that are usual in a denominator.
fn is_same_quantity(subtrahend: &str, denominator: &str) -> bool {
    let guarded = [
        subtrahend.to_owned(),
        format!("abs({subtrahend})"),
        format!("nullif({subtrahend}, 0)"),
        format!("CAST({subtrahend} AS REAL)"),
        format!("({subtrahend} * 1.0)"),
        format!("(1.0 * {subtrahend})"),
    ];
    guarded.iter().any(|sql| sql == denominator)
}

/// Describes `operand` times `factor`, which comes from the typed `constant`.
fn scale_value(value: Value, operand: &Value, constant: &Value, factor: f64, verb: &str) -> Value {
    let mut value = value.inherit_meaning(operand);
    if is_conversion(factor.abs()) {
        value.meaning.factor *= factor.abs();
    } else {
        value = reject_typed_operands(value, &[constant], verb);
    }
    if factor < 0.0 || !is_conversion(factor) {
        value.meaning.operation = Operation::Other;
    }
    value
}

/// Adds a defect if one of `operands` is a constant. `verb` says what the query does with it.
pub(super) fn reject_typed_operands(mut value: Value, operands: &[&Value], verb: &str) -> Value {
    let mut constants = operands.iter().filter_map(|operand| operand.constant.as_ref());
    if let Some(cell) = constants.find(|cell| **cell != Cell::Missing) {
        let noun = if cell.as_number().is_some() { "number" } else { "value" };
        value.provenance.add_typed_value(&format!("{verb} the typed {noun} {:.40}", cell.to_string()));
        (value.meaning.unit, value.meaning.quotient) = (None, Quotient::Mixed);
    }
    value
}

/// Describes `pow(base, exponent)`.
pub(super) fn describe_power(mut value: Value, base: &Value, exponent: &Value) -> Value {
    let is_ratio = base.meaning.quotient != Quotient::None && base.meaning.operation != Operation::Copy;
    (value.meaning.quotient, value.markers.unit) = (base.meaning.quotient, None);
    value.meaning.is_growth_factor =
        is_ratio && base.meaning.operation == Operation::Ratio && base.meaning.factor == 1.0;
    match exponent.get_number() {
        Some(power) if is_ratio && power.recip() >= 2.0 && is_close(power.recip(), power.recip().round()) => {
            value.provenance.period_counts.push(PeriodCount::Root(power.recip().round()));
            value
        }
        // Quarterly and monthly changes are annualised.
        Some(4.0 | 12.0) if is_ratio => value,
        Some(0.5 | 2.0 | 3.0) => {
            value.meaning.is_growth_factor = false;
            value
        }
        None if base.get_number() == Some(10.0) => value,
        _ => reject_typed_operands(value, &[base, exponent], "takes a power with"),
    }
}
