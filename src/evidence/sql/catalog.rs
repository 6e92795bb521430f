//! The tables that a query may read.

use crate::record::{ColumnRef, Query, Source, StoredColumn, StoredTable};

pub(super) struct Input {
    pub source: u32,
    pub table: StoredTable,
    /// The name that `query_tables` was asked to give it.
    pub alias: Option<String>,
    pub query: Option<Query>,
}

impl Input {
    pub fn new(source: &Source, table: &StoredTable) -> Self {
        let alias = source.get_table_alias().map(str::to_owned);
        Self { source: source.number, table: table.clone(), alias, query: source.query.clone() }
    }
}

/// Inputs in the order of their sources.
#[derive(Clone, Copy)]
pub(super) struct Catalog<'a>(pub &'a [Input]);

impl<'a> Catalog<'a> {
    /// Finds a table by its SQL name, or the latest one with the alias `name`.
    pub fn find_input(self, name: &str) -> Option<&'a Input> {
        let is_named = |input: &&Input| {
            input.alias.iter().chain([&input.table.name]).any(|known| known.eq_ignore_ascii_case(name))
        };
        self.0.iter().rfind(is_named)
    }

    pub fn find_column(self, reference: &ColumnRef) -> Option<(&'a StoredTable, &'a StoredColumn)> {
        let table = &self.find_input(&reference.table)?.table;
        Some((table, table.columns.iter().find(|column| column.sql_name == reference.column)?))
    }

    /// Returns the tables that there were when the query of `source` ran.
    pub fn restrict_to_before(self, source: u32) -> Self {
        Self(&self.0[..self.0.partition_point(|input| input.source < source)])
    }
}
