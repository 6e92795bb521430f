//! Aggregate and window functions.

use sqlparser::ast::{DuplicateTreatment, Expr, Function, FunctionArgumentClause, FunctionArgumentList};

use super::arithmetic::reject_typed_operands;
use super::checks::Aggregation;
use super::provenance::extend_unique;
use super::select::format_key;
use super::value::{Markers, Meaning};
use super::windows::apply_window;
use super::{Compiler, DataType, Quotient, Result, Value, join_sql, reject_unsupported};
use crate::record::{DefectKind, Operation};

/// Returns the operation of the aggregate function `name`, or `None` if it is no aggregate.
pub(super) fn classify_aggregate(name: &str, argument_count: usize) -> Option<Operation> {
    Some(match name {
        "sum" | "total" => Operation::Sum,
        "avg" => Operation::Mean,
        "median" => Operation::Median,
        "min" if argument_count == 1 => Operation::Minimum,
        "max" if argument_count == 1 => Operation::Maximum,
        "count" => Operation::Count,
        "stddev" | "stdev" | "stddev_samp" | "stddev_pop" => Operation::Deviation,
        "variance" | "var_samp" | "var_pop" | "percentile" | "percentile_cont" | "corr" | "regr_slope" => {
            Operation::Other
        }
        _ if is_collecting(name) => Operation::Other,
        _ => return None,
    })
}

fn is_collecting(name: &str) -> bool {
    matches!(name, "group_concat" | "string_agg") || name.starts_with("json") && name.contains("_group_")
}

impl Compiler<'_> {
    /// Compiles a call of an aggregate, or of a function with no `operation` that works only over a window.
    pub(super) fn compile_aggregate(
        &mut self,
        name: &str,
        operation: Option<Operation>,
        arguments: &[&Expr],
        list: &FunctionArgumentList,
        function: &Function,
    ) -> Result<Value> {
        let arguments = self.compile_arguments(name, operation, arguments)?;
        let filter = function.filter.as_ref().map(|filter| self.compile_condition(filter)).transpose()?;
        let window = function.over.as_ref().map(|window| self.compile_window(window)).transpose()?;
        let is_distinct = list.duplicate_treatment == Some(DuplicateTreatment::Distinct);
        let order_by = match &list.clauses[..] {
            [] => String::new(),
            [FunctionArgumentClause::OrderBy(keys)] => self.compile_sort_keys(keys)?.1,
            [other, ..] => return reject_unsupported(other),
        };
        let suffix = filter.iter().map(|filter| format!(" FILTER (WHERE {})", filter.sql));
        let suffix = join_sql(suffix.chain(window.iter().map(|window| window.sql.clone())), "");
        let prefix = if is_distinct { "DISTINCT " } else { "" };
        let format = |sql: &[&str]| format!("{name}({prefix}{}{order_by}){suffix}", sql.join(", "));
        let mut value = Value::combine(&Vec::from_iter(&arguments), DataType::Real, format);
        value = describe_aggregate(value, name, operation, &arguments);

        let counted = arguments
            .first()
            .filter(|argument| argument.meaning.is_indicator && argument.provenance.conditions.is_empty());
        for predicate in filter.iter().chain(counted) {
            let conditions = self.list_branch_conditions(predicate);
            extend_unique(&mut value.provenance.conditions, &conditions);
        }
        if let Some(operation) = operation.filter(|_| !is_collecting(name)) {
            let partition = window
                .as_ref()
                .map(|window| window.partition.iter().map(|key| format_key(key).to_owned()).collect());
            let aggregation = Aggregation {
                operation,
                argument: arguments.first(),
                filter: filter.as_ref(),
                is_distinct,
                partition,
            };
            value.provenance.checks.extend(self.check_aggregation(&aggregation));
        }
        (value.has_aggregate, value.standalone, value.subtrahend) = (true, None, None);
        value.markers.row_keys.clear();
        value.bare_parts = arguments.iter().flat_map(|argument| argument.bare_parts.clone()).collect();
        match window {
            Some(window) => apply_window(&mut value, &window, operation),
            None => self.apply_group(&mut value, operation),
        }
        Ok(value)
    }

    fn compile_arguments(
        &mut self,
        name: &str,
        operation: Option<Operation>,
        arguments: &[&Expr],
    ) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let is_position = matches!((name, index), ("lag" | "lead" | "nth_value", 1) | ("count", _));
            let value = match is_position {
                true => self.ignore_constants(|compiler| compiler.compile_expression(argument))?,
                false => self.compile_expression(argument)?,
            };
            values.push(match operation {
                Some(Operation::Minimum | Operation::Maximum) => self.coerce_for_ranking(value)?,
                None | Some(Operation::Count) => value,
                Some(_) if is_collecting(name) => value,
                Some(_) => self.coerce_to_number(value)?,
            });
        }
        Ok(values)
    }

    /// Makes `value` describe a group of rows.
    fn apply_group(&mut self, value: &mut Value, operation: Option<Operation>) {
        let scope = self.get_scope();
        scope.has_aggregate = true;
        if matches!(operation, Some(Operation::Minimum | Operation::Maximum)) {
            scope.extremes.insert(value.sql.clone());
        }
        value.bare_parts.clear();
        // Neither marker calls min or max, which would change the row that bare columns come from.
        let Markers { level, unit, .. } = &mut value.markers;
        *level = level.take().map(|level| format!("avg({level})"));
        *unit = unit.take().map(|unit| format!("group_concat(DISTINCT {unit})"));
    }
}

fn describe_aggregate(
    mut value: Value,
    name: &str,
    operation: Option<Operation>,
    arguments: &[Value],
) -> Value {
    let first = arguments.first();
    let inner = first.map(|argument| argument.meaning.clone()).unwrap_or_default();
    let inner_type = first.map_or(DataType::Integer, |argument| argument.data_type);
    let is_count = operation == Some(Operation::Count)
        || operation == Some(Operation::Sum)
            && (inner.is_indicator || first.and_then(Value::get_number) == Some(1.0));
    let operation = if is_count { Some(Operation::Count) } else { operation };
    let mut meaning = Meaning {
        operation: operation.unwrap_or_default(),
        aggregate: inner.aggregate.or(operation),
        is_indicator: false,
        is_growth_factor: false,
        term_count: 1,
        ..inner.clone()
    };
    match name {
        _ if is_count => {
            let factor = if name == "count" { 1.0 } else { inner.factor };
            meaning = Meaning { quotient: Quotient::None, factor, unit: Some(String::new()), ..meaning };
            (value.data_type, value.markers.unit) = (DataType::Integer, None);
            value.provenance.counts_rows |= first.is_none();
            // A count does not depend on what the counted values are.
            value
                .provenance
                .defect
                .take_if(|defect| name == "count" && defect.kind == DefectKind::TypedValue);
            return Value { meaning, ..value };
        }
        "avg" if inner.is_indicator => meaning.quotient = Quotient::Plain,
        "sum" | "min" | "max" | "lag" | "lead" | "first_value" | "last_value" | "nth_value" => {
            value.data_type = inner_type
        }
        "row_number" | "rank" | "dense_rank" | "ntile" => {
            let operation = if name == "ntile" { Operation::Other } else { Operation::Rank };
            return Value {
                meaning: Meaning { operation, ..Meaning::default() },
                data_type: DataType::Integer,
                ..value
            };
        }
        "corr" | "percent_rank" | "cume_dist" => {
            meaning = Meaning { quotient: Quotient::Plain, factor: 1.0, unit: None, ..meaning }
        }
        "variance" | "var_samp" | "var_pop" | "regr_slope" => meaning.unit = None,
        _ if is_collecting(name) => value.data_type = DataType::Text,
        _ => {}
    }
    if meaning.unit.is_none() && meaning.quotient != Quotient::None {
        value.markers.unit = None;
    }
    let default = arguments.get(2).filter(|default| default.get_number() != Some(0.0));
    reject_typed_operands(
        Value { meaning, ..value },
        &Vec::from_iter(first.into_iter().chain(default)),
        "aggregates",
    )
}
