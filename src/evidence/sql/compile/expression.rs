//! Dispatches on the kind of expression, and compiles literals and subqueries.

use sqlparser::ast::{
    self, BinaryOperator, CastKind, CeilFloorKind, DateTimeField, Expr, Query, UnaryOperator,
};

use super::relation::Relation;
use super::value::{Meaning, Standalone};
use super::{Compiler, DataType, Result, Value, join_sql, quote_text, reject_unsupported};
use crate::evidence::reading::{Style, read};
use crate::record::Cell;
use crate::store::cell_of;

pub(super) fn strip_parentheses(mut expression: &Expr) -> &Expr {
    while let Expr::Nested(inner) = expression {
        expression = inner;
    }
    expression
}

impl Compiler<'_> {
    pub(super) fn compile_expression(&mut self, expression: &Expr) -> Result<Value> {
        let value = self.descend(|compiler| compiler.compile_node(expression))?;
        let is_typed = value.provenance.tables.is_empty()
            && value.bare_parts.is_empty()
            && value.standalone.as_ref().is_some_and(|standalone| standalone.subject.is_empty());
        if is_typed && value.constant.is_none() { self.evaluate_constant(value.sql) } else { Ok(value) }
    }

    pub(super) fn compile_expressions<'e>(
        &mut self,
        all: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<Vec<Value>> {
        all.into_iter().map(|expression| self.compile_expression(expression)).collect()
    }

    fn compile_node(&mut self, expression: &Expr) -> Result<Value> {
        const NO_FIELD: CeilFloorKind = CeilFloorKind::DateTimeField(DateTimeField::NoDateTime);
        match expression {
            Expr::Nested(inner) => self.compile_expression(inner),
            Expr::Identifier(name) => self.resolve_column(None, name),
            Expr::CompoundIdentifier(parts) if let [table, name] = &parts[..] => {
                self.resolve_column(Some(table), name)
            }
            Expr::Value(literal) => match &literal.value {
                ast::Value::Number(digits, false) => self.evaluate_constant(digits.clone()),
                ast::Value::SingleQuotedString(text) => self.evaluate_constant(quote_text(text)),
                ast::Value::Null => self.evaluate_constant("NULL".to_owned()),
                ast::Value::Boolean(truth) => {
                    self.ignore_constants(|compiler| compiler.evaluate_constant(u8::from(*truth).to_string()))
                }
                other => reject_unsupported(other),
            },
            Expr::UnaryOp { op: UnaryOperator::Plus, expr } => self.compile_expression(expr),
            Expr::UnaryOp { op: UnaryOperator::Minus, expr } => self.compile_negation(expr),
            Expr::BinaryOp { left, op: BinaryOperator::StringConcat, right } => {
                self.compile_concatenation(left, right)
            }
            Expr::BinaryOp {
                left,
                op:
                    op @ (BinaryOperator::Plus
                    | BinaryOperator::Minus
                    | BinaryOperator::Multiply
                    | BinaryOperator::Divide
                    | BinaryOperator::Modulo),
                right,
            } => self.compile_arithmetic(left, op, right),
            Expr::BinaryOp { left, op: op @ (BinaryOperator::Arrow | BinaryOperator::LongArrow), right } => {
                let operands = [&self.compile_expression(left)?, &self.compile_expression(right)?];
                Ok(Value::combine(&operands, DataType::Text, |sql| format!("({} {op} {})", sql[0], sql[1])))
            }
            Expr::Cast { kind: CastKind::Cast, expr, data_type, format: None } => {
                self.compile_cast(expr, &data_type.to_string())
            }
            Expr::Collate { expr, collation } => {
                let value = self.compile_expression(expr)?;
                let data_type =
                    if value.data_type.is_numeric() { value.data_type } else { DataType::Collated };
                Ok(value.wrap(data_type, |sql| format!("({sql} COLLATE {collation})")))
            }
            Expr::Case { operand, conditions, else_result, .. } => {
                self.compile_case(operand.as_deref(), conditions, else_result.as_deref())
            }
            Expr::Function(function) => self.compile_function(function),
            Expr::Ceil { expr, field } if *field == NO_FIELD => self.compile_call("ceil", &[expr]),
            Expr::Floor { expr, field } if *field == NO_FIELD => self.compile_call("floor", &[expr]),
            Expr::Substring { expr, substring_from, substring_for, .. } => {
                let arguments = [expr].into_iter().chain(substring_from).chain(substring_for);
                self.compile_call("substr", &arguments.map(|argument| &**argument).collect::<Vec<_>>())
            }
            Expr::Trim { expr, trim_where: None, trim_what: None, trim_characters } => {
                let arguments = [&**expr].into_iter().chain(trim_characters.iter().flatten());
                self.compile_call("trim", &arguments.collect::<Vec<_>>())
            }
            Expr::Tuple(items) => {
                let items = self.compile_expressions(items)?;
                Ok(Value::combine(&Vec::from_iter(&items), DataType::Null, |sql| {
                    format!("({})", join_sql(sql, ", "))
                }))
            }
            Expr::Subquery(query) => self.compile_subquery(query),
            _ => self.compile_predicate(expression),
        }
    }

    /// Returns the constant that `sql` evaluates to, and records its numbers as typed.
    pub(super) fn evaluate_constant(&mut self, sql: String) -> Result<Value> {
        let statement = self.program.format_statement(&format!("SELECT {sql}"));
        let mut value = Value::new(sql.clone(), DataType::Null);
        value.standalone = Some(Standalone { sql, subject: Vec::new() });
        // A row value has no single result.
        let Ok(cell) = self.db.query_one(&statement, [], |row| row.get_ref(0).map(cell_of)) else {
            return Ok(value);
        };
        (value.data_type, value.literals) = match &cell {
            Cell::Missing => (DataType::Null, Vec::new()),
            Cell::Integer(integer) => (DataType::Integer, vec![*integer as f64]),
            Cell::Number(number) => (DataType::Real, vec![*number]),
            Cell::Text(text) => {
                let numbers = read(&text[..text.floor_char_boundary(1000)], Style::Point);
                self.program.constants.extend(numbers.iter().map(|number| number.value));
                (DataType::Text, Vec::from_iter(text.parse().ok()))
            }
        };
        value.literals.retain(|number| number.is_finite());
        self.program.constants.extend(value.literals.iter().map(|number| number.abs()));
        Ok(Value { constant: Some(cell), ..value })
    }

    /// Returns the first column of `query` as a scalar.
    pub(super) fn compile_subquery(&mut self, query: &Query) -> Result<Value> {
        let outer_reference = std::mem::replace(&mut self.outermost_reference, usize::MAX);
        let Relation { sql, mut fields, rows, .. } = self.compile_query(query)?;
        let is_correlated = self.outermost_reference < self.scopes.len();
        self.outermost_reference = self.outermost_reference.min(outer_reference);
        if fields.is_empty() {
            return reject_unsupported("a subquery with no columns");
        }
        let (first, sql) = (fields.swap_remove(0).value, format!("({sql})"));
        let mut value = Value::new(sql.clone(), first.data_type);
        value.meaning = Meaning { is_indicator: false, ..first.meaning };
        value.provenance = first.provenance;
        value.provenance.merge(&rows.provenance);
        value.provenance.nest(&format!("subquery{}", self.allocate_id()));
        value.standalone = (!is_correlated).then_some(Standalone { sql, subject: Vec::new() });
        Ok(value)
    }
}
