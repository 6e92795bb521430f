//! A compiled subquery, and how its columns appear to the query around it.

use super::provenance::Condition;
use super::scope::Binding;
use super::value::{Markers, Value};
use super::{Compiler, DEFINITION_PREFIX, Provenance, Result, join_sql, reject_unsupported};
use crate::record::ColumnRef;

/// Subqueries that each read the previous one twice would otherwise grow exponentially.
const MAX_READ_COUNT: usize = 2000;
const MAX_SQL_LENGTH: usize = 4 << 20;

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub struct Ordering {
    /// The index of the field that is the key, if one is.
    pub field_index: Option<usize>,
    pub fetched: Option<ColumnRef>,
    pub is_descending: bool,
}

/// What applies to every row of a relation.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    /// Only `tables`, `conditions` and `is_limited` are set.
    pub provenance: Provenance,
    /// Whether a join may have repeated a fetched row.
    pub is_joined: bool,
    pub ordering: Option<Ordering>,
}

impl Rows {
    pub(super) fn add_conditions(&mut self, conditions: Vec<Condition>) {
        self.provenance.merge(&Provenance { conditions, ..Provenance::default() });
    }
}

/// A `SELECT` whose columns are named `c0`, `c1` and so on. The fields' markers name columns of `probe_sql`.
#[derive(Clone, Debug)]
pub struct Relation {
    pub sql: String,
    pub probe_sql: String,
    pub fields: Vec<Field>,
    pub rows: Rows,
}

/// The select lists of a relation in its two forms.
pub(super) struct Projection {
    pub list: String,
    pub probe_list: String,
    pub fields: Vec<Field>,
}

impl Projection {
    pub fn new(fields: Vec<Field>) -> Self {
        let expressions: Vec<_> = fields.iter().map(|field| field.value.sql.clone()).collect();
        let mut markers = Vec::new();
        let mut export_marker = |sql: &mut String| {
            let index = markers.iter().position(|known| known == sql).unwrap_or_else(|| {
                markers.push(sql.clone());
                markers.len() - 1
            });
            *sql = format!("m{index}");
        };
        let export_field = |(index, Field { name, value }): (usize, Field)| {
            let mut value = value.into_column();
            value.markers.iter_mut().for_each(&mut export_marker);
            let subtrahend = expressions.iter().position(|sql| Some(sql) == value.subtrahend.as_ref());
            value.subtrahend = subtrahend.map(|index| format!("c{index}"));
            value.sql = format!("c{index}");
            Field { name, value }
        };
        let fields = fields.into_iter().enumerate().map(export_field).collect();
        let format_list = |prefix: &str, all: &[String]| -> Vec<_> {
            all.iter().enumerate().map(|(index, sql)| format!("{sql} AS {prefix}{index}")).collect()
        };
        let list = format_list("c", &expressions);
        let probe_list = join_sql(list.iter().chain(&format_list("m", &markers)), ", ");
        Self { list: list.join(", "), probe_list, fields }
    }
}

impl Markers {
    fn iter_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.row_keys.iter_mut().chain(&mut self.level).chain(&mut self.unit)
    }
}

impl Relation {
    /// Makes it a source of a `FROM` clause, which the query calls `name` and the compiled SQL calls `alias`.
    pub(super) fn bind(self, name: Option<String>, alias: &str) -> Result<Binding> {
        let Self { sql, probe_sql, mut fields, mut rows } = self;
        let count_reads = |provenance: &Provenance| provenance.reads.len() + provenance.conditions.len();
        let provenances = fields.iter().map(|field| &field.value.provenance).chain([&rows.provenance]);
        if provenances.map(count_reads).max() > Some(MAX_READ_COUNT) || probe_sql.len() > MAX_SQL_LENGTH {
            return reject_unsupported("a query of this size");
        }
        let row_key = format!("{alias}.row_key");
        for Field { value, .. } in &mut fields {
            let names = value.markers.iter_mut().chain(&mut value.subtrahend).chain([&mut value.sql]);
            names.for_each(|name| *name = format!("{alias}.{name}"));
            if value.markers.row_keys.is_empty() {
                value.markers.row_keys.push(row_key.clone());
            }
            value.provenance.nest(alias);
            value
                .standalone
                .iter_mut()
                .flat_map(|standalone| &mut standalone.subject)
                .for_each(|read| read.nest(alias));
            (value.conjuncts, value.has_aggregate, value.has_window) = (None, false, false);
            (value.literals, value.bare_parts) = (Vec::new(), vec![value.sql.clone()]);
        }
        rows.provenance.nest(alias);
        Ok(Binding {
            name,
            sql: format!("({sql}) AS {alias}"),
            probe_sql: format!("(SELECT *, row_number() OVER () AS row_key FROM ({probe_sql})) AS {alias}"),
            fields,
            row_number: None,
            row_key,
            rows,
        })
    }
}

impl Compiler<'_> {
    /// Moves the SQL of `relation` into common table expressions, so that each use is a short reference.
    pub(super) fn define_relation(&mut self, relation: Relation) -> Relation {
        let name = format!("{DEFINITION_PREFIX}{}", self.allocate_id());
        self.program.definitions.push(format!("{name} AS ({})", relation.sql));
        self.program.definitions.push(format!("{name}_probe AS ({})", relation.probe_sql));
        Relation {
            sql: format!("SELECT * FROM {name}"),
            probe_sql: format!("SELECT * FROM {name}_probe"),
            ..relation
        }
    }
}
