//! Stored tables as sources: fetched ones, and the results of earlier queries.

use std::collections::BTreeSet;
use std::rc::Rc;

use alala_types::{Kind, PARENT_ROW, TOTAL_ROW};

use super::provenance::Read;
use super::relation::{Field, Relation, Rows};
use super::scope::Binding;
use super::value::{Markers, Standalone};
use super::{CompileError, Compiler, DataType, Provenance, Result, Value, join_sql};
use crate::evidence::sql::catalog::Input;
use crate::evidence::sql::units::add_declared_scale;
use crate::record::{ColumnRef, Operation, StoredColumn, StoredTable};

impl Compiler<'_> {
    pub(super) fn bind_stored_table(
        &mut self,
        name: &str,
        visible_name: String,
        alias: &str,
    ) -> Result<Binding> {
        let input = self
            .catalog
            .find_input(name)
            .ok_or_else(|| CompileError::Unresolved(format!("no such table: {name}")))?;
        self.program.uses_extensions |= !input.table.name.eq_ignore_ascii_case(name);
        self.program.tables.insert(input.table.name.clone());
        if input.query.is_none() {
            return Ok(bind_fetched_table(&input.table, visible_name, alias));
        }
        let mut binding = self.load_earlier_result(input)?.bind(Some(visible_name), alias)?;
        let table = binding.rows.provenance.tables.first().unwrap_or(&input.table.name);
        binding.row_number = Some(create_row_number(table, format!("{alias}.row_index"), alias));
        Ok(binding)
    }

    /// Returns a relation that reads the stored rows of `input`. Its fields and its probe form come from
    /// compiling the earlier query again.
    fn load_earlier_result(&mut self, input: &Input) -> Result<Relation> {
        let table = &input.table;
        if let Some(relation) = self.earlier_results.get(&table.name) {
            return Ok(relation.clone());
        }
        let columns = table
            .columns
            .iter()
            .enumerate()
            .map(|(index, column)| format!("{} AS c{index}", column.sql_name));
        let sql = format!("SELECT {}, rowid AS row_index FROM {}", join_sql(columns, ", "), table.name);
        let mut relation = match self.recompile_query(input) {
            Some(relation) => {
                let probe_sql =
                    format!("SELECT *, row_number() OVER () AS row_index FROM ({})", relation.probe_sql);
                let defined = self.define_relation(Relation { sql: sql.clone(), probe_sql, ..relation });
                Relation { sql, ..defined }
            }
            None => {
                self.program.reads_unanalysed = true;
                let create_field = |index| Field {
                    name: String::new(),
                    value: Value::new(format!("c{index}"), DataType::Null),
                };
                let fields = (0..table.columns.len()).map(create_field).collect();
                Relation { probe_sql: sql.clone(), sql, fields, rows: Rows::default() }
            }
        };
        for (Field { name, value }, column) in relation.fields.iter_mut().zip(&table.columns) {
            (*name, value.data_type) = (column.sql_name.clone(), get_data_type(column));
        }
        self.earlier_results.insert(table.name.clone(), relation.clone());
        Ok(relation)
    }

    fn recompile_query(&mut self, input: &Input) -> Option<Relation> {
        let query = input.query.as_ref()?;
        let analysis = query.analysis.as_ref()?;
        let (catalog, tables) = (self.catalog, self.program.tables.clone());
        let common_tables = std::mem::take(&mut self.common_tables);
        let uses_extensions = self.program.uses_extensions;
        self.catalog = catalog.restrict_to_before(input.source);
        let relation = self.detach(|compiler| compiler.compile_statement(&query.sql));
        (self.catalog, self.common_tables) = (catalog, common_tables);
        (self.program.tables, self.program.uses_extensions) = (tables, uses_extensions);

        let mut relation = relation.ok().filter(|relation| relation.fields.len() == analysis.len())?;
        for (Field { value, .. }, stored) in relation.fields.iter_mut().zip(analysis) {
            // Its checks have run already.
            (value.provenance.checks, value.provenance.period_counts) = Default::default();
            value.provenance.defect.clone_from(&stored.defect);
        }
        Some(relation)
    }

    /// Replaces the unit column of `value` by its unit, if that is the same in every row.
    pub(super) fn load_unit(&mut self, mut value: Value) -> Result<Value> {
        let Some(unit_column) = value.unit_column.take() else { return Ok(value) };
        if !self.uniform_units.contains_key(&unit_column) {
            let ColumnRef { table, column } = &unit_column;
            let mut statement = self
                .db
                .prepare(&format!("SELECT DISTINCT {column} FROM {table} WHERE {column} != '' LIMIT 2"))?;
            let units = statement.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
            self.uniform_units.insert(unit_column.clone(), units);
        }
        match &self.uniform_units[&unit_column][..] {
            [] => value.markers.unit = None,
            [only] => {
                let source =
                    value.provenance.inputs.first().and_then(|input| self.catalog.find_column(input));
                value.meaning.unit = source.map(|(table, column)| add_declared_scale(only, table, column));
                value.markers.unit = None;
            }
            _ => {}
        }
        Ok(value)
    }
}

fn bind_fetched_table(table: &StoredTable, name: String, alias: &str) -> Binding {
    let (row_key, row_level) = (format!("{alias}.rowid"), format_row_level(table, alias));
    let create_field = |(index, column): (usize, &StoredColumn)| {
        let mut value =
            create_read(&table.name, &column.sql_name, format!("{alias}.{}", column.sql_name), alias);
        value.data_type = get_data_type(column);
        value.meaning.operation = Operation::Copy;
        value.provenance.inputs = value.provenance.reads.iter().map(|read| read.column.clone()).collect();
        value.copied = Some(Rc::new(column.clone()));
        value.markers = Markers { row_keys: vec![row_key.clone()], level: row_level.clone(), unit: None };
        if column.is_total {
            value.markers.level = Some(format!("(4 + {})", row_level.as_deref().unwrap_or("0")));
        }
        if column.kind == Kind::Text || column.kind.is_numeric() && !column.is_label() {
            value.meaning.unit =
                Some(add_declared_scale(column.unit.as_deref().unwrap_or_default(), table, column));
            if let Some(unit_index) = table.unit_column(index).filter(|_| column.unit.is_none()) {
                let unit_name = &table.columns[unit_index].sql_name;
                value.markers.unit = Some(format!("nullif({alias}.{unit_name}, '')"));
                value.unit_column = Some(ColumnRef { table: table.name.clone(), column: unit_name.clone() });
            }
        }
        Field { name: column.sql_name.clone(), value }
    };
    let sql = format!("{} AS {alias}", table.name);
    let provenance = Provenance { tables: BTreeSet::from([table.name.clone()]), ..Provenance::default() };
    Binding {
        name: Some(name),
        probe_sql: sql.clone(),
        sql,
        fields: table.columns.iter().enumerate().map(create_field).collect(),
        row_number: Some(create_row_number(&table.name, row_key.clone(), alias)),
        row_key,
        rows: Rows { provenance, ..Rows::default() },
    }
}

/// Returns SQL that is 0 for a plain row, and another number for each kind of row that includes others.
fn format_row_level(table: &StoredTable, alias: &str) -> Option<String> {
    if let Some(column) = table.columns.iter().find(|column| column.is_row_type()) {
        let name = &column.sql_name;
        return Some(format!(
            "CASE {alias}.{name} WHEN '{TOTAL_ROW}' THEN 2 WHEN '{PARENT_ROW}' THEN 1 ELSE 0 END"
        ));
    }
    table.has_aggregate_areas().then(|| format!("({alias}.iso3 IS NULL)"))
}

impl StoredTable {
    /// Whether it is a statistical table in which a row with no `iso3` is an aggregate such as the world.
    pub(super) fn has_aggregate_areas(&self) -> bool {
        let find_column = |name: &str| self.columns.iter().find(|column| column.name == name);
        find_column("area").and(find_column("iso3")).is_some_and(|iso3| iso3.missing > 0)
    }
}

pub(super) fn create_read(table: &str, column: &str, sql: String, alias: &str) -> Value {
    let read = Read {
        instance: alias.to_owned(),
        column: ColumnRef { table: table.to_owned(), column: column.to_owned() },
    };
    let mut value = Value::new(sql.clone(), DataType::Integer);
    value.provenance.tables.insert(table.to_owned());
    value.provenance.reads.insert(read.clone());
    value.standalone = Some(Standalone { sql: "subject".to_owned(), subject: vec![read] });
    value.bare_parts = vec![sql];
    value
}

fn create_row_number(table: &str, sql: String, alias: &str) -> Value {
    create_read(table, "rowid", sql, alias)
}

fn get_data_type(column: &StoredColumn) -> DataType {
    match column.kind {
        Kind::Integer => DataType::Integer,
        Kind::Number => DataType::Real,
        Kind::Date => DataType::Date,
        Kind::Text | Kind::Passage | Kind::Unit | Kind::Flag => DataType::Text,
    }
}
