//! Conversions of text to numbers, truth values and dates, where SQLite's own would be wrong in silence.

use alala_types::Kind;
use sqlparser::ast::{Expr, OrderByExpr, OrderBySort};

use super::select::format_key;
use super::{Compiler, DataType, Result, Value, quote_text};
use crate::evidence::sql::runtime::{Decimal, parse_number};
use crate::record::{ColumnRef, Operation};

const SAMPLE_SIZE: usize = 1000;

/// What the first values of a text column look like.
#[derive(Clone, Copy, Default)]
pub(super) struct TextProfile {
    is_mostly_numbers: bool,
    has_decimal_commas: bool,
}

impl Compiler<'_> {
    /// Returns the profile that all the inputs of `value` have in common.
    fn profile_inputs(&mut self, value: &Value) -> Result<TextProfile> {
        let mut common: Option<TextProfile> = None;
        for input in &value.provenance.inputs {
            let profile = self.profile_column(input)?;
            let common = common.get_or_insert(profile);
            common.is_mostly_numbers &= profile.is_mostly_numbers;
            common.has_decimal_commas &= profile.has_decimal_commas;
        }
        Ok(common.unwrap_or_default())
    }

    fn profile_column(&mut self, input: &ColumnRef) -> Result<TextProfile> {
        if let Some(profile) = self.text_profiles.get(input) {
            return Ok(*profile);
        }
        let kind = self.catalog.find_column(input).map(|(_, column)| column.kind);
        if kind != Some(Kind::Text) {
            return Ok(TextProfile {
                is_mostly_numbers: kind.is_some_and(Kind::is_numeric),
                has_decimal_commas: false,
            });
        }
        let ColumnRef { table, column } = input;
        let sql =
            format!("SELECT substr({column}, 1, 80) FROM {table} WHERE {column} != '' LIMIT {SAMPLE_SIZE}");
        let sample: Vec<String> =
            self.db.prepare(&sql)?.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
        let count_numbers =
            |decimal| sample.iter().filter(|text| parse_number(text, decimal).is_some()).count();
        let (point_count, comma_count) = (count_numbers(Decimal::Point), count_numbers(Decimal::Comma));
        let profile = TextProfile {
            is_mostly_numbers: !sample.is_empty() && point_count.max(comma_count) * 2 >= sample.len(),
            has_decimal_commas: comma_count > point_count,
        };
        self.text_profiles.insert(input.clone(), profile);
        Ok(profile)
    }

    /// Whether `value` is text that would be ordered wrongly as text, with 9 above 100.
    pub(super) fn is_numeric_text(&mut self, value: &Value) -> Result<bool> {
        Ok(value.data_type == DataType::Text && self.profile_inputs(value)?.is_mostly_numbers)
    }

    /// Calls `function`, one of those that read text as a number, with the decimal separator of the column.
    pub(super) fn call_number_reader(&mut self, function: &str, value: &Value) -> Result<Value> {
        // A query that edits the text has chosen its separator.
        let has_commas =
            value.meaning.operation != Operation::Other && self.profile_inputs(value)?.has_decimal_commas;
        let name = value.provenance.inputs.first().map_or("the value", |input| &input.column);
        let arguments = format!("'{}', {}", if has_commas { ',' } else { '.' }, quote_text(name));
        Ok(value.wrap(DataType::Real, |sql| format!("{function}({sql}, {arguments})")))
    }

    /// Returns `value` as a number. The query fails if it reaches text that is no number.
    pub(super) fn coerce_to_number(&mut self, value: Value) -> Result<Value> {
        if !value.data_type.is_textual() {
            return Ok(value);
        }
        let number = self.call_number_reader("require_number", &value)?;
        if value.constant.is_some() { self.evaluate_constant(number.sql) } else { Ok(number) }
    }

    pub(super) fn compile_number(&mut self, expression: &Expr) -> Result<Value> {
        let value = self.compile_expression(expression)?;
        self.coerce_to_number(value)
    }

    /// Compiles an expression whose truth is tested, so that the text `true` is true.
    pub(super) fn compile_condition(&mut self, expression: &Expr) -> Result<Value> {
        self.compile_number(expression)
    }

    /// Returns `value` in a form that `min`, `max` and `<` order correctly.
    pub(super) fn coerce_for_ranking(&mut self, value: Value) -> Result<Value> {
        if self.is_numeric_text(&value)? { self.coerce_to_number(value) } else { Ok(value) }
    }

    pub(super) fn format_sort_key(&mut self, value: &Value, key: &OrderByExpr) -> Result<String> {
        let is_descending = key.options.sort == Some(OrderBySort::Desc);
        let sql = match self.is_numeric_text(value)? {
            // Text sorts after numbers, so it is harmless in an ascending order and would head a descending one.
            true => {
                self.call_number_reader(
                    if is_descending { "require_number" } else { "prefer_number" },
                    value,
                )?
                .sql
            }
            false => format_key(value).to_owned(),
        };
        Ok(format!("{sql}{}", key.options))
    }

    pub(super) fn compile_cast(&mut self, operand: &Expr, type_name: &str) -> Result<Value> {
        let (value, type_name) = (self.compile_expression(operand)?, type_name.to_ascii_uppercase());
        let has_any = |parts: &[&str]| parts.iter().any(|part| type_name.contains(part));
        if has_any(&["CHAR", "CLOB", "TEXT", "BLOB", "STRING"]) {
            let data_type = if value.data_type == DataType::Date { DataType::Date } else { DataType::Text };
            return Ok(value.wrap(data_type, |sql| format!("CAST({sql} AS TEXT)")));
        }
        if has_any(&["DATE", "TIME"]) {
            let (function, data_type) = match &*type_name {
                "DATE" => ("date", DataType::Date),
                "TIME" => ("time", DataType::Text),
                _ => ("datetime", DataType::Date),
            };
            return Ok(value.wrap(data_type, |sql| format!("{function}(period_start({sql}, 0))")));
        }
        let (target, data_type) =
            if has_any(&["INT"]) { ("INTEGER", DataType::Integer) } else { ("REAL", DataType::Real) };
        Ok(self.coerce_to_number(value)?.wrap(data_type, |sql| format!("CAST({sql} AS {target})")))
    }
}
