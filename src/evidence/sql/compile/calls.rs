//! Scalar functions.

use sqlparser::ast::{
    BinaryOperator, CaseWhen, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments,
};

use super::arithmetic::{describe_power, reject_typed_operands};
use super::choice::{describe_choice, discard_label};
use super::joins::get_identifier;
use super::{Compiler, DataType, Quotient, Result, Value, reject_unsupported};
use crate::record::Operation;

const MATH_FUNCTIONS: [&str; 17] = [
    "sqrt", "exp", "ln", "log", "log10", "log2", "sin", "cos", "tan", "asin", "acos", "atan", "atan2",
    "radians", "degrees", "mod", "sign",
];

fn create_call(name: &str, arguments: &[Value], data_type: DataType) -> Value {
    Value::combine(&Vec::from_iter(arguments), data_type, |sql| format!("{name}({})", sql.join(", ")))
}

impl Compiler<'_> {
    pub(super) fn compile_function(&mut self, function: &Function) -> Result<Value> {
        let name = get_identifier(&function.name)?.to_ascii_lowercase();
        let is_plain_name =
            name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
        if !is_plain_name || !function.within_group.is_empty() || function.null_treatment.is_some() {
            return reject_unsupported(function);
        }
        let list = match &function.args {
            FunctionArguments::List(list) => list,
            // Such as CURRENT_DATE.
            FunctionArguments::None => return self.evaluate_constant(name),
            FunctionArguments::Subquery(_) => return reject_unsupported(function),
        };
        let mut arguments = Vec::new();
        for argument in &list.args {
            match argument {
                FunctionArg::Unnamed(FunctionArgExpr::Expr(expression)) => arguments.push(expression),
                FunctionArg::Unnamed(FunctionArgExpr::Wildcard) if name == "count" => {}
                other => return reject_unsupported(other),
            }
        }
        match super::aggregate::classify_aggregate(&name, arguments.len()) {
            None if function.over.is_none() => self.compile_call(&name, &arguments),
            operation => self.compile_aggregate(&name, operation, &arguments, list, function),
        }
    }

    pub(super) fn compile_call(&mut self, name: &str, arguments: &[&Expr]) -> Result<Value> {
        match (name, arguments) {
            ("number", [text]) => {
                let text = self.compile_expression(text)?;
                if text.data_type.is_numeric() { Ok(text) } else { self.call_number_reader("number", &text) }
            }
            ("round" | "abs" | "floor" | "ceil" | "ceiling" | "trunc", [number, digits @ ..]) => {
                self.compile_rounding(name, number, digits)
            }
            ("iif" | "if", [condition, result, otherwise @ ..]) if otherwise.len() <= 1 => {
                let branch = CaseWhen { condition: (*condition).clone(), result: (*result).clone() };
                self.compile_case(None, &[branch], otherwise.first().copied())
            }
            ("coalesce" | "ifnull", [_, ..]) => {
                let alternatives = self.compile_expressions(arguments.iter().copied())?;
                let mut value = describe_choice(
                    create_call(name, &alternatives, DataType::Null),
                    &Vec::from_iter(&alternatives),
                );
                let is_typed = alternatives.iter().any(|alternative| alternative.get_number().is_some());
                let filled = if is_typed {
                    &mut value.provenance.filled
                } else {
                    &mut value.provenance.conditionally_filled
                };
                filled.extend(alternatives[0].provenance.inputs.iter().cloned());
                Ok(value)
            }
            ("min" | "max", [_, _, ..]) => {
                let values = self.compile_expressions(arguments.iter().copied())?;
                let values: Vec<_> =
                    values.into_iter().map(|value| self.coerce_for_ranking(value)).collect::<Result<_>>()?;
                let mut value =
                    describe_choice(create_call(name, &values, DataType::Null), &Vec::from_iter(&values));
                value.meaning.operation = if name == "min" { Operation::Minimum } else { Operation::Maximum };
                Ok(value)
            }
            ("nullif" | "trim" | "ltrim" | "rtrim" | "lower" | "upper", [_, ..]) => {
                let values = self.compile_expressions(arguments.iter().copied())?;
                let is_kept = name == "nullif" || values[0].data_type == DataType::Date;
                let mut value =
                    create_call(name, &values, if is_kept { values[0].data_type } else { DataType::Text });
                value.provenance.inputs.clone_from(&values[0].provenance.inputs);
                Ok(value.inherit_meaning(&values[0]))
            }
            ("pow" | "power", [base, exponent]) => {
                let values = [self.compile_number(base)?, self.compile_number(exponent)?];
                Ok(describe_power(create_call(name, &values, DataType::Real), &values[0], &values[1]))
            }
            _ if MATH_FUNCTIONS.contains(&name) => {
                let values: Vec<_> =
                    arguments.iter().map(|argument| self.compile_number(argument)).collect::<Result<_>>()?;
                let mut value = create_call(name, &values, DataType::Real);
                if values.iter().any(|value| value.meaning.quotient != Quotient::None) {
                    value.meaning.quotient = Quotient::Mixed;
                }
                let is_usual_base =
                    name == "log" && matches!(values.first().and_then(Value::get_number), Some(2.0 | 10.0));
                Ok(if is_usual_base {
                    value
                } else {
                    reject_typed_operands(value, &Vec::from_iter(&values), &format!("calls {name} with"))
                })
            }
            ("date" | "datetime" | "time" | "julianday" | "unixepoch", [_, ..]) => {
                self.compile_date_call(name, arguments, 0)
            }
            ("random", []) => {
                let mut value = Value::new("random()".to_owned(), DataType::Integer);
                value.provenance.add_typed_value("generates random numbers");
                Ok(value)
            }
            ("strftime", [_, _, ..]) => self.compile_date_call(name, arguments, 1),
            _ => self.compile_text_call(name, arguments),
        }
    }

    fn compile_rounding(&mut self, name: &str, number: &Expr, digits: &[&Expr]) -> Result<Value> {
        let mut values = vec![self.compile_number(number)?];
        values
            .extend(self.ignore_constants(|compiler| compiler.compile_expressions(digits.iter().copied()))?);
        let data_type = match name {
            "abs" => values[0].data_type,
            _ if digits.is_empty() => DataType::Integer,
            _ => DataType::Real,
        };
        let mut value = create_call(name, &values, data_type).inherit_meaning(&values[0]);
        // SQLite takes a negative number of digits for zero.
        if let Some(digits) =
            values.get(1).and_then(Value::get_number).filter(|digits| (-18.0..0.0).contains(digits))
        {
            let step = 10f64.powf(-digits.trunc());
            value = values[0].wrap(data_type, |sql| format!("(round({sql} / {step:.1}) * {step:.1})"));
        }
        value.literals.clone_from(&values[0].literals);
        Ok(value)
    }

    fn compile_date_call(&mut self, name: &str, arguments: &[&Expr], date_index: usize) -> Result<Value> {
        let mut values = self.compile_expressions(arguments.iter().copied())?;
        let modifier_count = values.len() - date_index - 1;
        values[date_index] =
            values[date_index].wrap(DataType::Date, |sql| format!("period_start({sql}, {modifier_count})"));
        let data_type = match (name, values[0].get_text()) {
            ("date" | "datetime", _) | ("strftime", Some("%Y" | "%Y-%m" | "%Y-%m-%d" | "%F")) => {
                DataType::Date
            }
            ("julianday" | "unixepoch", _) => DataType::Real,
            _ => DataType::Text,
        };
        Ok(create_call(name, &values, data_type))
    }

    /// Compiles a function that is not known to return a number.
    fn compile_text_call(&mut self, name: &str, arguments: &[&Expr]) -> Result<Value> {
        let values = self.compile_expressions(arguments.iter().copied())?;
        let data_type = if matches!(name, "length" | "instr") { DataType::Integer } else { DataType::Text };
        let mut value = create_call(name, &values, data_type);
        let inserted = match name {
            "substr" | "substring" | "instr" | "json_extract" => &values[..values.len().min(1)],
            "replace" if let [text, _, replacement] = &values[..] => {
                value.meaning.unit.clone_from(&text.meaning.unit);
                &[text.clone(), replacement.clone()]
            }
            "printf" | "format"
                if let [pattern, rest @ ..] = &values[..]
                    && pattern.get_text().is_some_and(has_only_placeholders) =>
            {
                rest
            }
            _ => &values,
        };
        Ok(reject_inserted_text(value, inserted))
    }

    pub(super) fn compile_concatenation(&mut self, left: &Expr, right: &Expr) -> Result<Value> {
        // `||` binds more tightly than these in SQLite, and not in the parser.
        if let Expr::BinaryOp {
            op: BinaryOperator::Multiply | BinaryOperator::Divide | BinaryOperator::Modulo,
            ..
        } = left
        {
            return reject_unsupported("|| after a product or quotient with no parentheses");
        }
        let operands = self.compile_expressions([left, right])?;
        let value = Value::combine(&Vec::from_iter(&operands), DataType::Text, |sql| {
            format!("({})", sql.join(" || "))
        });
        Ok(reject_inserted_text(value, &operands))
    }
}

/// Adds a defect if `value` includes typed letters or digits from one of `parts`.
fn reject_inserted_text(value: Value, parts: &[Value]) -> Value {
    let has_content = |part: &&Value| {
        part.constant.as_ref().is_some_and(|cell| cell.to_string().contains(char::is_alphanumeric))
    };
    match parts.iter().find(has_content) {
        Some(part) => discard_label(reject_typed_operands(value, &[part], "inserts")),
        None => value,
    }
}

/// Whether a `printf` pattern has no letters or digits outside its conversion specifications.
fn has_only_placeholders(pattern: &str) -> bool {
    let pattern = pattern.replace("%%", "");
    let mut pieces = pattern.split('%');
    let prefix = pieces.next();
    let suffixes = pieces.map(|piece| piece.split_once(char::is_alphabetic).map_or(piece, |(_, rest)| rest));
    !prefix.into_iter().chain(suffixes).any(|text| text.contains(char::is_alphanumeric))
}
