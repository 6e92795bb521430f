//! Predicates: comparisons across types, pattern matching and logic.

use sqlparser::ast::{BinaryOperator, Expr, InTarget, UnaryOperator};

use super::{CompileError, Compiler, DataType, Result, Value, join_sql, quote_text, reject_unsupported};
use crate::evidence::sql::runtime::{Decimal, Period, parse_boolean, parse_number};
use crate::record::{ColumnRef, Operation};

/// Returns a predicate over `operands`, which select rows and are no inputs of a value.
fn create_predicate(operands: &[&Value], format: impl Fn(&[&str]) -> String) -> Value {
    let mut value = Value::combine(operands, DataType::Integer, |sql| format!("({})", format(sql)));
    value.provenance = value.provenance.to_selector();
    (value.meaning.is_indicator, value.markers.unit) = (true, None);
    value
}

fn conjoin(left: &Value, right: &Value) -> Value {
    let value = create_predicate(&[left, right], |sql| sql.join(" AND "));
    Value { conjuncts: Some([left.list_conditions(), right.list_conditions()].concat()), ..value }
}

fn negate_if(is_negated: bool, operand: Value) -> Value {
    if !is_negated {
        return operand;
    }
    let mut value = create_predicate(&[&operand], |sql| format!("NOT {}", sql[0]));
    // The conditions of a subquery now describe the rows that are excluded.
    value.provenance.conditions.iter_mut().for_each(|condition| condition.predicate = None);
    value
}

impl Compiler<'_> {
    pub(super) fn compile_predicate(&mut self, expression: &Expr) -> Result<Value> {
        use BinaryOperator::{And, Eq, Glob, Gt, GtEq, Is, IsNot, Lt, LtEq, NotEq, Or, Regexp};
        let test_value =
            |value: Value, test: &str| create_predicate(&[&value], |sql| format!("{} {test}", sql[0]));
        Ok(match expression {
            Expr::IsNull(operand) => test_value(self.compile_expression(operand)?, "IS NULL"),
            Expr::IsNotNull(operand) => test_value(self.compile_expression(operand)?, "IS NOT NULL"),
            Expr::IsTrue(operand) => test_value(self.compile_condition(operand)?, "IS TRUE"),
            Expr::IsNotTrue(operand) => test_value(self.compile_condition(operand)?, "IS NOT TRUE"),
            Expr::IsFalse(operand) => test_value(self.compile_condition(operand)?, "IS FALSE"),
            Expr::IsNotFalse(operand) => test_value(self.compile_condition(operand)?, "IS NOT FALSE"),
            Expr::IsDistinctFrom(left, right) => self.compile_comparison(left, &IsNot, right)?,
            Expr::IsNotDistinctFrom(left, right) => self.compile_comparison(left, &Is, right)?,
            Expr::UnaryOp { op: UnaryOperator::Not, expr } => negate_if(true, self.compile_condition(expr)?),
            Expr::BinaryOp { left, op: And, right } => {
                conjoin(&self.compile_condition(left)?, &self.compile_condition(right)?)
            }
            Expr::BinaryOp { left, op: Or, right } => {
                create_predicate(&[&self.compile_condition(left)?, &self.compile_condition(right)?], |sql| {
                    sql.join(" OR ")
                })
            }
            Expr::BinaryOp { left, op: op @ (Eq | NotEq | Lt | LtEq | Gt | GtEq | Is | IsNot), right } => {
                self.compile_comparison(left, op, right)?
            }
            Expr::BinaryOp { left, op: op @ (Glob | Regexp), right } => {
                self.compile_match(left, &op.to_string(), right, None)?
            }
            Expr::RLike { negated, expr, pattern, .. } => {
                negate_if(*negated, self.compile_match(expr, "REGEXP", pattern, None)?)
            }
            Expr::Like { negated, any: false, expr, pattern, escape_char } => {
                negate_if(*negated, self.compile_match(expr, "LIKE", pattern, escape_char.as_deref())?)
            }
            Expr::Between { expr, negated, low, high } => {
                let (lower, upper) =
                    (self.compile_comparison(expr, &GtEq, low)?, self.compile_comparison(expr, &LtEq, high)?);
                negate_if(*negated, conjoin(&lower, &upper))
            }
            Expr::In { expr, target: InTarget::List(items), negated, .. } => {
                negate_if(*negated, self.compile_in_list(expr, items)?)
            }
            Expr::In { expr, target: InTarget::Subquery(query), negated, .. } => {
                let (mut left, right) = (self.compile_expression(expr)?, self.compile_subquery(query)?);
                if left.data_type.is_textual() && right.data_type.is_numeric() {
                    left = self.call_number_reader("prefer_number", &left)?;
                }
                negate_if(*negated, create_predicate(&[&left, &right], |sql| sql.join(" IN ")))
            }
            Expr::Exists { subquery, negated } => negate_if(
                *negated,
                create_predicate(&[&self.compile_subquery(subquery)?], |sql| format!("EXISTS {}", sql[0])),
            ),
            other => return reject_unsupported(other),
        })
    }

    fn compile_match(
        &mut self,
        text: &Expr,
        operator: &str,
        pattern: &Expr,
        escape: Option<&Expr>,
    ) -> Result<Value> {
        let operands = self.compile_expressions([text, pattern].into_iter().chain(escape))?;
        Ok(create_predicate(&Vec::from_iter(&operands), |sql| {
            format!("{} {operator} {}", sql[0], sql[1..].join(" ESCAPE "))
        }))
    }

    fn compile_in_list(&mut self, operand: &Expr, items: &[Expr]) -> Result<Value> {
        let (left, items) = (self.compile_expression(operand)?, self.compile_expressions(items)?);
        let equalities: Vec<_> = items
            .iter()
            .map(|item| self.compare_values(&left, &BinaryOperator::Eq, item))
            .collect::<Result<_>>()?;
        let is_native = items
            .iter()
            .zip(&equalities)
            .all(|(item, equality)| equality.sql == format!("({} = {})", left.sql, item.sql));
        Ok(match is_native {
            true => create_predicate(&Vec::from_iter([&left].into_iter().chain(&items)), |sql| {
                format!("{} IN ({})", sql[0], join_sql(&sql[1..], ", "))
            }),
            false => create_predicate(&Vec::from_iter(&equalities), |sql| sql.join(" OR ")),
        })
    }

    fn compile_comparison(&mut self, left: &Expr, operator: &BinaryOperator, right: &Expr) -> Result<Value> {
        let (left, right) = (self.compile_expression(left)?, self.compile_expression(right)?);
        self.compare_values(&left, operator, &right)
    }

    pub(super) fn compare_values(
        &mut self,
        left: &Value,
        operator: &BinaryOperator,
        right: &Value,
    ) -> Result<Value> {
        use BinaryOperator::{Eq, Gt, GtEq, Lt, LtEq};
        if left.constant.is_some() && right.constant.is_none() {
            let mirrored = match operator {
                Lt => &Gt,
                LtEq => &GtEq,
                Gt => &Lt,
                GtEq => &LtEq,
                symmetric => symmetric,
            };
            return self.compare_values(right, mirrored, left);
        }
        let is_ordering = matches!(operator, Lt | LtEq | Gt | GtEq);
        if self.should_compare_periods(left, right, is_ordering)? {
            let format =
                |sql: &[&str]| format!("compare_periods({}, {}, '{operator}') {operator} 0", sql[0], sql[1]);
            return Ok(create_predicate(&[left, right], format));
        }
        let is_join_key = *operator == Eq
            && [left, right].iter().all(|operand| {
                operand.meaning.operation == Operation::Copy && !operand.bare_parts.is_empty()
            })
            && left.markers.row_keys != right.markers.row_keys;
        // SQLite converts between two columns itself, and can then index them.
        let is_native = is_join_key && left.copied.is_some() && right.copied.is_some();
        let (left, right) = match is_native {
            true => (left.clone(), right.clone()),
            false => {
                (self.align_operand(left, right, is_ordering)?, self.align_operand(right, left, is_ordering)?)
            }
        };
        let value = create_predicate(&[&left, &right], |sql| format!("{} {operator} {}", sql[0], sql[1]));
        Ok(Value { conjuncts: is_join_key.then(Vec::new), ..value })
    }

    /// Converts `operand` to the type that it needs for a comparison with `other`.
    fn align_operand(&mut self, operand: &Value, other: &Value, is_ordering: bool) -> Result<Value> {
        if !operand.data_type.is_textual() || other.data_type == DataType::Null {
            return Ok(operand.clone());
        }
        let literal = operand.get_text().or(other.get_text());
        if literal.is_some_and(|text| parse_boolean(text).is_some()) && other.data_type.is_textual() {
            return Ok(operand.wrap(DataType::Text, |sql| format!("lower({sql})")));
        }
        let is_numeric = other.data_type.is_numeric()
            || is_ordering
                && literal.is_none_or(|text| parse_number(text, Decimal::Point).is_some())
                && (operand.constant.is_some() || self.is_numeric_text(operand)?)
                && (other.constant.is_some() || self.is_numeric_text(other)?);
        match (is_numeric, is_ordering) {
            (false, _) => Ok(operand.clone()),
            (true, true) => self.coerce_to_number(operand.clone()),
            (true, false) => self.call_number_reader("prefer_number", operand),
        }
    }

    fn should_compare_periods(&mut self, left: &Value, right: &Value, is_ordering: bool) -> Result<bool> {
        let is_date = left.data_type == DataType::Date;
        let Some(literal) =
            right.constant.as_ref().map(ToString::to_string).filter(|literal| !literal.is_empty())
        else {
            let has_date = is_date || right.data_type == DataType::Date;
            return Ok(is_ordering
                && has_date
                && left.data_type.is_textual()
                && right.data_type.is_textual());
        };
        let is_period = Period::parse(&literal).is_some();
        let is_year = literal.len() == 4;
        let is_candidate =
            is_date || is_period && !is_year && (is_ordering || left.data_type == DataType::Integer);
        if !is_candidate || left.data_type == DataType::Collated {
            return Ok(false);
        }
        // A table with years and their quarters has a row for the year itself.
        if !(is_ordering && is_period)
            && left.copied.is_some()
            && self.contains_value(&left.provenance.inputs, &literal)?
        {
            return Ok(false);
        }
        if !is_period && is_date && literal.contains(|character: char| character.is_ascii_digit()) {
            return Err(CompileError::Refused(format!(
                "{literal:.40} is compared with dates, and is no ISO date. Write it as '2024', '2024-Q1', '2024-03' or '2024-03-31'"
            )));
        }
        Ok(is_period)
    }

    fn contains_value(&self, columns: &[ColumnRef], text: &str) -> Result<bool> {
        for ColumnRef { table, column } in columns {
            if self
                .db
                .prepare(&format!("SELECT 1 FROM {table} WHERE {column} = {}", quote_text(text)))?
                .exists([])?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
