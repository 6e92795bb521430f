//! `WITH`, `SELECT`, `ORDER BY` and `LIMIT`.

use sqlparser::ast::{
    self, Cte, Distinct, Expr, GroupByExpr, LimitClause, OrderByExpr, OrderByKind, Query, Select, SelectItem,
    SelectItemQualifiedWildcardKind, SetExpr, WildcardAdditionalOptions,
};

use super::checks::Clauses;
use super::expression::strip_parentheses;
use super::provenance::extend_unique;
use super::relation::{Field, Ordering, Projection, Relation};
use super::scope::{Scope, filter_fields};
use super::{CompileError, Compiler, Result, Value, format_clause, reject_unsupported};
use crate::record::Operation;

/// The clauses that follow the last `SELECT` of a query.
#[derive(Clone, Copy, Default)]
pub(super) struct Tail<'a> {
    order_by: &'a [OrderByExpr],
    limit: Option<&'a LimitClause>,
}

impl Compiler<'_> {
    pub(super) fn compile_query(&mut self, query: &Query) -> Result<Relation> {
        let order_by = match query.order_by.as_ref().map(|order_by| &order_by.kind) {
            None => &[][..],
            Some(OrderByKind::Expressions(keys)) => keys,
            Some(OrderByKind::All(_)) => return reject_unsupported("ORDER BY ALL"),
        };
        if let Some(fetch) = &query.fetch {
            return reject_unsupported(fetch);
        }
        let (tail, visible_count) =
            (Tail { order_by, limit: query.limit_clause.as_ref() }, self.common_tables.len());
        let relation = self.descend(|compiler| {
            query
                .with
                .iter()
                .flat_map(|with| &with.cte_tables)
                .try_for_each(|table| compiler.declare_common_table(table))?;
            match &*query.body {
                SetExpr::Select(select) => compiler.compile_select(select, tail),
                body => {
                    compiler.compile_compound(body).and_then(|relation| compiler.apply_tail(relation, tail))
                }
            }
        });
        self.common_tables.truncate(visible_count);
        relation
    }

    fn declare_common_table(&mut self, Cte { alias, query, .. }: &Cte) -> Result<()> {
        let index = self.common_tables.len();
        self.common_tables.push((alias.name.value.clone(), None));
        let mut relation = self.detach(|compiler| compiler.compile_query(query))?;
        for (field, column) in relation.fields.iter_mut().zip(&alias.columns) {
            field.name.clone_from(&column.name.value);
        }
        self.common_tables[index].1 = Some(self.define_relation(relation));
        Ok(())
    }

    fn apply_tail(&mut self, relation: Relation, tail: Tail<'_>) -> Result<Relation> {
        if tail.order_by.is_empty() && tail.limit.is_none() {
            return Ok(relation);
        }
        let binding = relation.bind(None, &format!("r{}", self.scopes.len()))?;
        let (outputs, rows) = (binding.fields.clone(), binding.rows.clone());
        self.scopes.push(Scope { outputs, rows, ..Scope::default() });
        let tail = self.compile_tail(tail);
        let Scope { outputs, rows, .. } = self.scopes.pop().expect("it was pushed above");
        let (tail, Projection { list, probe_list, fields }) = (tail?, Projection::new(outputs));
        Ok(Relation {
            sql: format!("SELECT {list} FROM {}{tail}", binding.sql),
            probe_sql: format!("SELECT {probe_list} FROM {}{tail}", binding.probe_sql),
            fields,
            rows,
        })
    }

    pub(super) fn compile_select(&mut self, select: &Select, tail: Tail<'_>) -> Result<Relation> {
        if select.top.is_some()
            || select.qualify.is_some()
            || matches!(select.distinct, Some(Distinct::On(_)))
        {
            return reject_unsupported("TOP, QUALIFY or DISTINCT ON");
        }
        let (depth, outer_reference) =
            (self.scopes.len(), std::mem::replace(&mut self.outermost_reference, usize::MAX));
        let bindings = self.bind_sources(&select.from)?;
        self.scopes.push(Scope { bindings, windows: select.named_window.clone(), ..Scope::default() });
        let relation = self.compile_clauses(select, tail);
        self.scopes.truncate(depth);
        self.outermost_reference = self.outermost_reference.min(outer_reference);
        relation
    }

    fn compile_clauses(&mut self, select: &Select, tail: Tail<'_>) -> Result<Relation> {
        let first_check = self.program.checks.len();
        let (from, probe_from) = self.compile_joins(&select.from)?;
        let mut outputs = Vec::new();
        for item in &select.projection {
            outputs.extend(self.compile_item(item)?);
        }
        self.get_scope().outputs = outputs;
        let selection =
            select.selection.as_ref().map(|condition| self.compile_restriction(condition)).transpose()?;
        let keys = match &select.group_by {
            GroupByExpr::Expressions(keys, modifiers) if modifiers.is_empty() => {
                keys.iter().map(|key| self.compile_key(key)).collect::<Result<Vec<_>>>()?
            }
            other => return reject_unsupported(other),
        };
        let having =
            select.having.as_ref().map(|condition| self.compile_restriction(condition)).transpose()?;
        let is_grouped = self.get_scope().has_aggregate || !keys.is_empty();
        if is_grouped {
            self.get_scope().rows.ordering = None;
        }
        let has_own_ordering = !tail.order_by.is_empty();
        let tail = self.compile_tail(tail)?;

        let grouping =
            format_clause("WHERE", selection) + &format_clause("GROUP BY", keys.iter().map(format_key));
        let clauses = Clauses { probe_from, grouping, having };
        if is_grouped {
            self.apply_grouping(&keys);
        }
        self.finish_checks(&clauses, first_check);

        let is_distinct = select.distinct == Some(Distinct::Distinct);
        let Scope { mut outputs, mut rows, bindings, .. } = std::mem::take(self.get_scope());
        if is_grouped || is_distinct {
            outputs.iter_mut().for_each(|field| field.value.markers.row_keys.clear());
            rows.is_joined = false;
        }
        // An inherited ordering has the index of a field of the subquery.
        if let Some(ordering) = rows.ordering.as_mut().filter(|_| !has_own_ordering) {
            let key = ordering.field_index.map(|index| &bindings[0].fields[index].value.sql);
            ordering.field_index = outputs.iter().position(|field| Some(&field.value.sql) == key);
        }
        let Projection { list, probe_list, fields } = Projection::new(outputs);
        let Clauses { probe_from, grouping, having } = clauses;
        let keyword = if is_distinct { "SELECT DISTINCT" } else { "SELECT" };
        let rest = grouping + &format_clause("HAVING", having) + &tail;
        Ok(Relation {
            sql: format!("{keyword} {list}{from}{rest}"),
            probe_sql: format!("{keyword} {probe_list}{probe_from}{rest}"),
            fields,
            rows,
        })
    }

    fn compile_item(&mut self, item: &SelectItem) -> Result<Vec<Field>> {
        let is_plain = |options: &WildcardAdditionalOptions| options.to_string().is_empty();
        let fields = match item {
            SelectItem::ExprWithAlias { expr, alias } => {
                vec![Field { name: alias.value.clone(), value: self.compile_expression(expr)? }]
            }
            SelectItem::UnnamedExpr(expr) => {
                let name = match strip_parentheses(expr) {
                    Expr::Identifier(name) => name.value.clone(),
                    Expr::CompoundIdentifier(parts) => parts[parts.len() - 1].value.clone(),
                    _ => expr.to_string(),
                };
                vec![Field { name, value: self.compile_expression(expr)? }]
            }
            SelectItem::Wildcard(options) if is_plain(options) => self.get_scope().fields.clone(),
            SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(table), options)
                if is_plain(options) =>
            {
                let binding = self.get_scope().find_binding(super::joins::get_identifier(table)?);
                binding
                    .ok_or_else(|| CompileError::Unresolved(format!("no such table: {table}")))?
                    .fields
                    .clone()
            }
            other => return reject_unsupported(other),
        };
        fields
            .into_iter()
            .map(|Field { name, value }| Ok(Field { name, value: self.load_unit(value)? }))
            .collect()
    }

    /// Compiles a `WHERE`, `ON` or `HAVING` condition, and records it for the current rows.
    pub(super) fn compile_restriction(&mut self, condition: &Expr) -> Result<String> {
        let value = self.compile_condition(condition)?;
        let rows = &mut self.get_scope().rows;
        rows.add_conditions(value.list_conditions());
        rows.provenance.tables.extend(value.provenance.tables);
        Ok(value.sql)
    }

    /// Compiles a key of `GROUP BY` or `ORDER BY`, which may be the position of an output.
    fn compile_key(&mut self, key: &Expr) -> Result<Value> {
        let position = match strip_parentheses(key) {
            Expr::Value(ast::ValueWithSpan { value: ast::Value::Number(digits, _), .. }) => {
                digits.parse::<usize>().ok()
            }
            _ => None,
        };
        let Some(position) = position else { return self.compile_expression(key) };
        let output = self.get_scope().outputs.get(position.wrapping_sub(1)).map(|field| field.value.clone());
        output.ok_or_else(|| CompileError::Unresolved(format!("the select list has no column {position}")))
    }

    fn apply_grouping(&mut self, keys: &[Value]) {
        let mut columns = Vec::new();
        keys.iter().for_each(|key| extend_unique(&mut columns, &key.provenance.inputs));
        for Field { value, .. } in &mut self.get_scope().outputs {
            // The window of `sum(v) / sum(sum(v)) OVER ()` does not replace the grouping of its numerator.
            if !value.has_window || value.meaning.operation != Operation::Sum {
                value.provenance.group_by.clone_from(&columns);
            }
        }
        self.check_bare_columns(keys);
    }

    fn compile_tail(&mut self, Tail { order_by, limit }: Tail<'_>) -> Result<String> {
        let mut keys = Vec::new();
        for key in order_by {
            let output = match strip_parentheses(&key.expr) {
                Expr::Identifier(name) => {
                    filter_fields(&self.get_scope().outputs, &name.value).next().cloned()
                }
                _ => None,
            };
            let value = output.map_or_else(|| self.compile_key(&key.expr), Ok)?;
            if keys.is_empty() {
                let Scope { outputs, rows, .. } = self.get_scope();
                rows.ordering = Some(Ordering {
                    field_index: outputs.iter().position(|field| field.value.sql == value.sql),
                    fetched: value
                        .provenance
                        .inputs
                        .first()
                        .filter(|_| value.meaning.operation == Operation::Copy)
                        .cloned(),
                    is_descending: key.options.sort == Some(ast::OrderBySort::Desc),
                });
            }
            keys.push(self.format_sort_key(&value, key)?);
        }
        let (count, offset) = match limit {
            None => return Ok(format_clause("ORDER BY", keys)),
            Some(LimitClause::LimitOffset { limit, offset, .. }) => {
                (limit.as_ref(), offset.as_ref().map(|offset| &offset.value))
            }
            Some(LimitClause::OffsetCommaLimit { offset, limit }) => (Some(limit), Some(offset)),
        };
        self.get_scope().rows.provenance.is_limited = true;
        let mut compile_bound = |bound: Option<&Expr>, default: &str| match bound {
            Some(bound) => self.ignore_constants(|compiler| Ok(compiler.compile_expression(bound)?.sql)),
            None => Ok(default.to_owned()),
        };
        let (count, offset) = (compile_bound(count, "-1")?, compile_bound(offset, "0")?);
        Ok(format!("{} LIMIT {count} OFFSET {offset}", format_clause("ORDER BY", keys)))
    }
}

/// Returns the SQL of a grouping or sorting key. SQLite would take a constant for a position.
pub(super) fn format_key(key: &Value) -> &str {
    if key.constant.is_some() { "NULL" } else { &key.sql }
}
