//! The `FROM` clause.

use sqlparser::ast::{
    BinaryOperator, JoinConstraint, JoinOperator, ObjectName, TableAlias, TableFactor, TableWithJoins,
};

use super::choice::merge_alternatives;
use super::relation::Field;
use super::scope::{Binding, filter_fields};
use super::{CompileError, Compiler, Result, Value, reject_unsupported};

pub(super) fn get_identifier(name: &ObjectName) -> Result<&str> {
    match &name.0[..] {
        [only] if let Some(identifier) = only.as_ident() => Ok(&identifier.value),
        _ => reject_unsupported(name),
    }
}

pub(super) fn get_alias(alias: Option<&TableAlias>) -> Result<Option<String>> {
    match alias {
        Some(alias) if !alias.columns.is_empty() => {
            reject_unsupported("a list of columns after a table's alias")
        }
        _ => Ok(alias.map(|alias| alias.name.value.clone())),
    }
}

impl Compiler<'_> {
    pub(super) fn bind_sources(&mut self, from: &[TableWithJoins]) -> Result<Vec<Binding>> {
        let depth = self.scopes.len();
        let sources = from.iter().flat_map(|source| {
            [&source.relation].into_iter().chain(source.joins.iter().map(|join| &join.relation))
        });
        // Equal subqueries get equal aliases, so that their SQL can be compared.
        sources
            .enumerate()
            .map(|(index, source)| self.bind_source(source, &format!("r{depth}_{index}")))
            .collect()
    }

    pub(super) fn bind_source(&mut self, source: &TableFactor, alias: &str) -> Result<Binding> {
        match source {
            TableFactor::Table { name, alias: written_alias, args: None, sample: None, .. } => {
                let name = get_identifier(name)?;
                let visible_name = get_alias(written_alias.as_ref())?.unwrap_or_else(|| name.to_owned());
                match self.common_tables.iter().rfind(|(known, _)| known.eq_ignore_ascii_case(name)) {
                    Some((_, Some(relation))) => relation.clone().bind(Some(visible_name), alias),
                    Some((_, None)) => reject_unsupported("a recursive WITH"),
                    None => self.bind_stored_table(name, visible_name, alias),
                }
            }
            TableFactor::Derived { subquery, alias: written_alias, lateral: false, sample: None } => {
                self.compile_query(subquery)?.bind(get_alias(written_alias.as_ref())?, alias)
            }
            TableFactor::Unpivot { .. } => self.descend(|compiler| compiler.bind_unpivot(source, alias)),
            other => reject_unsupported(other),
        }
    }

    /// Returns the `FROM` clause of the current scope and its probe form, and fills in the scope's fields.
    pub(super) fn compile_joins(&mut self, from: &[TableWithJoins]) -> Result<(String, String)> {
        let scope = self.get_scope();
        let bindings = scope.bindings.clone();
        for binding in &bindings {
            scope.rows.provenance.merge(&binding.rows.provenance);
            scope.rows.is_joined |= binding.rows.is_joined || bindings.len() > 1;
        }
        if let [only] = &bindings[..] {
            scope.rows.ordering.clone_from(&only.rows.ordering);
        }
        let operators = from.iter().flat_map(|source| {
            [None].into_iter().chain(source.joins.iter().map(|join| Some(&join.join_operator)))
        });
        let (mut sql, mut probe_sql) = (String::new(), String::new());
        for (operator, binding) in operators.zip(bindings) {
            let (keyword, constraint) = match operator {
                None => (if sql.is_empty() { " FROM" } else { "," }, &JoinConstraint::None),
                Some(JoinOperator::Join(constraint) | JoinOperator::Inner(constraint)) => {
                    (" JOIN", constraint)
                }
                Some(JoinOperator::CrossJoin(constraint)) => (" CROSS JOIN", constraint),
                Some(JoinOperator::Left(constraint) | JoinOperator::LeftOuter(constraint)) => {
                    (" LEFT JOIN", constraint)
                }
                Some(JoinOperator::Right(constraint) | JoinOperator::RightOuter(constraint)) => {
                    (" RIGHT JOIN", constraint)
                }
                Some(JoinOperator::FullOuter(constraint)) => (" FULL JOIN", constraint),
                Some(_) => return reject_unsupported("this kind of join"),
            };
            let keeps_right_rows = matches!(keyword, " RIGHT JOIN" | " FULL JOIN");
            let condition = self.compile_constraint(constraint, binding.fields, keeps_right_rows)?;
            let condition = if condition.is_empty() { condition } else { format!(" ON {condition}") };
            sql += &format!("{keyword} {}{condition}", binding.sql);
            probe_sql += &format!("{keyword} {}{condition}", binding.probe_sql);
        }
        Ok((sql, probe_sql))
    }

    /// Returns the condition that joins the source with `fields` to the earlier ones, which may be empty.
    fn compile_constraint(
        &mut self,
        constraint: &JoinConstraint,
        mut fields: Vec<Field>,
        keeps_right_rows: bool,
    ) -> Result<String> {
        let keys: Vec<_> = match constraint {
            JoinConstraint::None => Vec::new(),
            JoinConstraint::On(condition) => {
                self.get_scope().fields.extend(fields);
                return self.compile_restriction(condition);
            }
            JoinConstraint::Using(names) => {
                names.iter().map(|name| get_identifier(name).map(str::to_owned)).collect::<Result<_>>()?
            }
            JoinConstraint::Natural => {
                let earlier = &self.get_scope().fields;
                let names = fields.iter().map(|field| field.name.clone());
                names.filter(|name| filter_fields(earlier, name).next().is_some()).collect()
            }
            JoinConstraint::UsingAlias(..) => return reject_unsupported("an alias of USING"),
        };
        let mut equalities = Vec::new();
        for key in keys {
            let find_key = |fields: &[Field]| {
                let index = fields.iter().position(|field| field.name.eq_ignore_ascii_case(&key));
                index.ok_or_else(|| {
                    CompileError::Unresolved(format!("column {key} of USING is not in both tables"))
                })
            };
            let (left_index, right) =
                (find_key(&self.get_scope().fields)?, fields.remove(find_key(&fields)?).value);
            let left = self.get_scope().fields[left_index].value.clone();
            let equality = self.compare_values(&left, &BinaryOperator::Eq, &right)?;
            let scope = self.get_scope();
            scope.rows.add_conditions(equality.list_conditions());
            equalities.push(equality.sql);
            if keeps_right_rows {
                let sql = format!("coalesce({}, {})", left.sql, right.sql);
                let merged = merge_alternatives(&[&left, &right]);
                scope.fields[left_index].value = Value { bare_parts: vec![sql.clone()], sql, ..merged };
            }
        }
        self.get_scope().fields.extend(fields);
        Ok(equalities.join(" AND "))
    }
}
