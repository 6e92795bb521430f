//! Name resolution.

use std::collections::BTreeSet;

use sqlparser::ast::{Ident, NamedWindowDefinition};

use super::checks::PendingCheck;
use super::relation::{Field, Rows};
use super::{CompileError, Compiler, Result, Value};

/// One source of a `FROM` clause.
#[derive(Clone)]
pub(super) struct Binding {
    pub name: Option<String>,
    pub sql: String,
    pub probe_sql: String,
    pub fields: Vec<Field>,
    /// The value of `row`, for a stored table.
    pub row_number: Option<Value>,
    /// Identifies a row in the probe form.
    pub row_key: String,
    pub rows: Rows,
}

/// The state of one `SELECT`.
#[derive(Default)]
pub(super) struct Scope {
    pub bindings: Vec<Binding>,
    /// What `*` lists and unqualified names match, with one field for each column of a `USING`.
    pub fields: Vec<Field>,
    /// The select list, whose aliases the later clauses may use.
    pub outputs: Vec<Field>,
    pub windows: Vec<NamedWindowDefinition>,
    pub rows: Rows,
    /// The SQL of its calls of `min` and `max`.
    pub extremes: BTreeSet<String>,
    pub has_aggregate: bool,
    pub pending_checks: Vec<PendingCheck>,
}

impl Scope {
    pub fn find_binding(&self, name: &str) -> Option<&Binding> {
        let is_named =
            |binding: &&Binding| binding.name.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(name));
        self.bindings.iter().find(is_named)
    }

    fn find_column(&self, table: Option<&str>, name: &str) -> Result<Option<&Value>> {
        let (fields, bindings) = match table.map(|table| self.find_binding(table)) {
            None => (&self.fields, &self.bindings[..]),
            Some(Some(binding)) => (&binding.fields, std::slice::from_ref(binding)),
            Some(None) => return Ok(None),
        };
        let is_row = name.eq_ignore_ascii_case("row");
        let mut matches: Vec<_> = filter_fields(fields, name).collect();
        if matches.is_empty() && is_row {
            // `row` is a keyword, so this is the SQL name of a real column of that name.
            matches.extend(filter_fields(fields, "row_"));
        }
        if matches.is_empty()
            && (is_row || ["rowid", "oid", "_rowid_"].contains(&&*name.to_ascii_lowercase()))
        {
            matches.extend(bindings.iter().flat_map(|binding| &binding.row_number));
        }
        match matches[..] {
            [] => Ok(filter_fields(&self.outputs, name).next().filter(|_| table.is_none())),
            [only] => Ok(Some(only)),
            [first, ..] if bindings.len() == 1 => Ok(Some(first)),
            _ => Err(CompileError::Unresolved(format!("ambiguous column name: {name}"))),
        }
    }
}

pub(super) fn filter_fields<'a>(fields: &'a [Field], name: &str) -> impl Iterator<Item = &'a Value> {
    fields.iter().filter(move |field| field.name.eq_ignore_ascii_case(name)).map(|field| &field.value)
}

impl Compiler<'_> {
    pub(super) fn get_scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("expressions are compiled in a scope")
    }

    pub(super) fn resolve_column(&mut self, table: Option<&Ident>, name: &Ident) -> Result<Value> {
        self.program.uses_extensions |= name.value.eq_ignore_ascii_case("row");
        for index in (0..self.scopes.len()).rev() {
            let found = self.scopes[index].find_column(table.map(|table| &*table.value), &name.value)?;
            let Some(value) = found.cloned() else { continue };
            let mut value = self.load_unit(value)?;
            self.outermost_reference = self.outermost_reference.min(index);
            if index + 1 < self.scopes.len() {
                // In a correlated subquery it is a parameter, and no column.
                (value.markers, value.bare_parts, value.standalone) = Default::default();
                value.provenance.reads.clear();
            }
            return Ok(value);
        }
        let qualifier = table.map(|table| format!("{}.", table.value)).unwrap_or_default();
        Err(CompileError::Unresolved(format!("no such column: {qualifier}{}", name.value)))
    }
}
