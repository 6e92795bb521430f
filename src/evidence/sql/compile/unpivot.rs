//! `table UNPIVOT (value FOR label IN (a, b, first - last))`, which SQLite lacks.

use sqlparser::ast::{BinaryOperator, Expr, ExprWithAlias, NullInclusion, TableFactor};

use super::compound::{Arm, UNION_ALL, combine_arms};
use super::joins::get_alias;
use super::relation::{Field, Projection, Relation};
use super::scope::Binding;
use super::tables::create_read;
use super::{CompileError, Compiler, DataType, Result, quote_text, reject_unsupported};
use crate::record::{ColumnRef, Operation};

pub struct UnpivotedColumn {
    /// The SQL literal that labels its rows.
    pub label: String,
    pub inputs: Vec<ColumnRef>,
}

impl Compiler<'_> {
    pub(super) fn bind_unpivot(&mut self, source: &TableFactor, alias: &str) -> Result<Binding> {
        let TableFactor::Unpivot {
            table,
            value: Expr::Identifier(value_name),
            name,
            columns,
            null_inclusion,
            alias: written_alias,
        } = source
        else {
            return reject_unsupported(source);
        };
        self.program.uses_extensions = true;
        let wide = self.bind_source(table, "wide")?;
        let indices = list_field_indices(columns, &wide.fields)?;
        let mut fields = Vec::new();
        for Field { name, value } in wide.fields {
            fields.push(Field { name, value: self.load_unit(value)? });
        }
        let get_heading = |&index: &usize| {
            let Field { name, value } = &fields[index];
            value.copied.as_ref().map_or(name, |column| &column.name).as_str()
        };
        let is_integer = indices.iter().map(get_heading).all(|heading| heading.parse::<u32>().is_ok());
        let create_column = |index: &usize| UnpivotedColumn {
            label: if is_integer { get_heading(index).to_owned() } else { quote_text(get_heading(index)) },
            inputs: fields[*index].value.provenance.inputs.clone(),
        };
        let unpivoted: Vec<_> = indices.iter().map(create_column).collect();

        let label_column =
            ColumnRef { table: String::new(), column: format!("unpivot_{}", self.allocate_id()) };
        let kept =
            fields.iter().enumerate().filter(|(index, _)| !indices.contains(index)).map(|(_, field)| field);
        let create_arm = |(position, (&index, column)): (usize, (&usize, &UnpivotedColumn))| {
            let data_type = if is_integer { DataType::Integer } else { DataType::Text };
            let cast = format!("CAST({} AS {})", column.label, if is_integer { "INTEGER" } else { "TEXT" });
            let mut label = create_read(&label_column.table, &label_column.column, cast, "wide");
            (label.data_type, label.meaning.operation) = (data_type, Operation::Copy);
            label.provenance.tables.clear();
            let value = fields[index].value.clone();
            let condition = match null_inclusion {
                Some(NullInclusion::IncludeNulls) => String::new(),
                _ => format!(" WHERE {} IS NOT NULL", value.sql),
            };
            let added = [
                Field { name: name.value.clone(), value: label },
                Field { name: value_name.value.clone(), value },
            ];
            let Projection { list, probe_list, fields } =
                Projection::new(kept.clone().cloned().chain(added).collect());
            let relation = Relation {
                sql: format!("SELECT {list} FROM {}{condition}", wide.sql),
                probe_sql: format!("SELECT {probe_list} FROM {}{condition}", wide.probe_sql),
                fields,
                rows: wide.rows.clone(),
            };
            Arm { operator: if position == 0 { "" } else { UNION_ALL }, relation }
        };
        let relation = combine_arms(indices.iter().zip(&unpivoted).enumerate().map(create_arm).collect())?;
        self.program.unpivots.insert(label_column, unpivoted);
        relation.bind(get_alias(written_alias.as_ref())?.or(wide.name), alias)
    }
}

fn list_field_indices(columns: &[ExprWithAlias], fields: &[Field]) -> Result<Vec<usize>> {
    let find_field = |name: &Expr| match name {
        Expr::Identifier(name) => fields
            .iter()
            .position(|field| field.name.eq_ignore_ascii_case(&name.value))
            .ok_or_else(|| CompileError::Unresolved(format!("no such column: {}", name.value))),
        other => reject_unsupported(format_args!("{other} in UNPIVOT")),
    };
    let mut indices = Vec::new();
    for column in columns {
        match &column.expr {
            _ if column.alias.is_some() => {
                return reject_unsupported("an alias in UNPIVOT's list of columns");
            }
            Expr::BinaryOp { left, op: BinaryOperator::Minus, right } => {
                let (first, last) = (find_field(left)?, find_field(right)?);
                indices.extend(first.min(last)..=first.max(last));
            }
            name => indices.push(find_field(name)?),
        }
    }
    indices.sort_unstable();
    indices.dedup();
    Ok(indices)
}
