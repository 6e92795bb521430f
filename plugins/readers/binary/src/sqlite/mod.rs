//! Reads the tables of a SQLite file as streams of typed rows. The C library cannot be built for this target.

mod btree;
mod definition;
mod profile;
mod record;
mod token;

use std::collections::HashSet;
use std::rc::Rc;

use alala_sdk::prelude::*;
use btree::Database;
use definition::{Affinity, TableDefinition};
use profile::ColumnProfile;

use crate::container::make_damage_error;
use crate::typed_table::{RowSource, RowVisitor, TypedTable};

const SCHEMA_ROOT_PAGE: u32 = 1;
/// The tables in which the full-text and R-tree modules keep the index of a virtual table.
const SHADOW_SUFFIXES: [&str; 10] =
    ["config", "data", "docsize", "idx", "node", "parent", "rowid", "segdir", "segments", "stat"];
const WAL_NOTE: &str = "The database is in WAL mode. Changes that are still in its -wal file are not read; \
                        to include them, ask the user for a copy made with VACUUM INTO.";

struct SchemaEntry {
    name: String,
    /// 0 for a view or a virtual table.
    root_page: u32,
    sql: String,
}

struct SqliteRows {
    database: Rc<Database>,
    root_page: u32,
    definition: TableDefinition,
}

/// Returns the ordinary tables. The notes about the whole file are those of the first.
pub fn read_sqlite(bytes: Vec<u8>) -> Result<Vec<TypedTable>> {
    let database = Rc::new(Database::open(bytes)?);
    // No page belongs to two tables, so one set bounds the work for the whole file.
    let mut visited_pages = HashSet::new();
    let (mut stored, computed): (Vec<_>, Vec<_>) =
        read_schema(&database, &mut visited_pages)?.into_iter().partition(|entry| entry.root_page != 0);
    let computed_names: HashSet<_> = computed.iter().map(|entry| &*entry.name).collect();
    let is_shadow =
        |(owner, suffix): (&str, &str)| computed_names.contains(owner) && SHADOW_SUFFIXES.contains(&suffix);
    stored.retain(|entry| {
        !entry.name.starts_with("sqlite_") && !entry.name.rsplit_once('_').is_some_and(is_shadow)
    });
    let mut tables = Vec::new();
    for SchemaEntry { name, root_page, sql } in stored {
        let definition =
            TableDefinition::parse(&sql).ok_or_else(|| make_sqlite_error("a table definition is invalid"))?;
        let rows = SqliteRows { database: Rc::clone(&database), root_page, definition };
        tables.push(rows.into_table(name, &mut visited_pages)?);
    }
    let Some(first) = tables.first_mut() else {
        ensure!(!database.is_in_wal_mode, "it has no tables. {WAL_NOTE}");
        bail!("it has no tables");
    };
    first.notes.extend(database.is_in_wal_mode.then(|| WAL_NOTE.to_owned()));
    if !computed.is_empty() {
        let names: Vec<_> = computed.iter().take(20).map(|entry| &*entry.name).collect();
        first.notes.push(format!("Views and virtual tables are left out, such as: {}.", names.join(", ")));
    }
    Ok(tables)
}

fn read_schema(database: &Database, visited_pages: &mut HashSet<u32>) -> Result<Vec<SchemaEntry>> {
    let mut entries = Vec::new();
    database.scan_tree(SCHEMA_ROOT_PAGE, visited_pages, &mut |_, payload| {
        if let [Cell::Text(kind), Cell::Text(name), _, Cell::Integer(root_page), Cell::Text(sql)] =
            &*record::decode_record(payload, database.encoding)?
            && (kind == "table" || kind == "view")
        {
            let root_page =
                u32::try_from(*root_page).map_err(|_| make_sqlite_error("a page number is invalid"))?;
            entries.push(SchemaEntry { name: name.to_string(), root_page, sql: sql.to_string() });
        }
        Ok(())
    })?;
    Ok(entries)
}

impl SqliteRows {
    /// Scans the rows for the kind of each column, since SQLite does not enforce the declared types.
    fn into_table(self, name: String, visited_pages: &mut HashSet<u32>) -> Result<TypedTable> {
        let mut profiles = vec![ColumnProfile::default(); self.definition.columns.len()];
        let mut row_count = 0;
        self.scan_pages(visited_pages, &mut |row| {
            profiles.iter_mut().zip(row).for_each(|(profile, cell)| profile.observe_cell(cell));
            row_count += 1;
            Ok(())
        })?;
        let (mut columns, mut notes) = (Vec::new(), Vec::new());
        for (column, profile) in self.definition.columns.iter().zip(profiles) {
            columns.push(Column::new(&*column.name, profile.find_kind()));
            notes.extend(profile.describe_mixture(&column.name));
        }
        for column in &self.definition.virtual_columns {
            notes.push(format!("Column {column:?} is left out, because it is computed and not stored."));
        }
        Ok(TypedTable { name, columns, row_count, notes, source: Box::new(self) })
    }

    fn scan_pages(&self, visited_pages: &mut HashSet<u32>, visit: &mut RowVisitor) -> Result<()> {
        self.database.scan_tree(self.root_page, visited_pages, &mut |row_id, payload| {
            let mut values = record::decode_record(payload, self.database.encoding)?;
            let mut row = Vec::with_capacity(self.definition.columns.len());
            for column in &self.definition.columns {
                let cell = match (values.get_mut(column.record_index), &column.default) {
                    _ if column.is_row_id => row_id.map_or(Cell::Missing, Cell::Integer),
                    (Some(value), _) => std::mem::take(value),
                    // The row is older than the column.
                    (None, Some(default)) => default.clone(),
                    (None, None) => bail!(
                        "the default of column {:?} is not a literal; ask the user for the table as CSV",
                        column.name
                    ),
                };
                row.push(match cell {
                    Cell::Integer(integer) if column.affinity == Affinity::Real => {
                        Cell::Number(integer as f64)
                    }
                    _ => cell,
                });
            }
            visit(&mut row)
        })
    }
}

impl RowSource for SqliteRows {
    fn scan_rows(&self, visit: &mut RowVisitor) -> Result<()> {
        self.scan_pages(&mut HashSet::new(), visit)
    }
}

fn make_sqlite_error(cause: &str) -> Error {
    make_damage_error("SQLite database", cause)
}
