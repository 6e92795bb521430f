use std::mem;

use alala_types::{Kind, TableSchema};
use anyhow::{Context, Result, bail, ensure};
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use tokio::task::{JoinHandle, spawn_blocking};

use super::Tables;
use super::metadata_limits::limit_metadata;
use super::sql_name::name_columns;
use crate::record::{Cell, StoredTable};

const MOST_TABLES: usize = 100;
/// SQLite's own limit.
const MOST_COLUMNS: usize = 2000;
/// Past this, rows are written on another thread while their producer makes more.
const WAITING_BYTES: usize = 1 << 20;
/// One statement for many rows saves most of the cost of an insert.
const CELLS_PER_INSERT: usize = 500;

/// Whole rows, one after another.
pub struct Batch {
    pub table: usize,
    pub cells: Vec<Cell>,
}

/// Receives the tables of one source into one transaction.
pub struct TableSink {
    source: u32,
    tables: Vec<StoredTable>,
    waiting: Vec<Batch>,
    waiting_bytes: usize,
    received_bytes: usize,
    writer: Option<Writer>,
    /// Has the writer while `writer` is empty.
    writing: Option<JoinHandle<Result<Writer>>>,
}

impl TableSink {
    pub(super) fn new(source: u32, database: Tables) -> Self {
        let writer = Some(Writer { database, created: Vec::new() });
        let (tables, waiting) = (Vec::new(), Vec::new());
        Self { source, tables, waiting, waiting_bytes: 0, received_bytes: 0, writer, writing: None }
    }

    pub fn received_bytes(&self) -> usize {
        self.received_bytes
    }

    pub fn create(&mut self, mut schema: TableSchema) -> Result<usize> {
        ensure!(self.tables.len() < MOST_TABLES, "a result can have at most {MOST_TABLES} tables");
        let width = schema.columns.len();
        ensure!((1..=MOST_COLUMNS).contains(&width), "a table has 1 to {MOST_COLUMNS} columns, not {width}");
        let name = match self.tables.len() {
            0 => format!("t{}", self.source),
            earlier => format!("t{}_{}", self.source, earlier + 1),
        };
        limit_metadata(&mut schema);
        let TableSchema { name: title, columns, caption, warnings, notes, origin } = schema;
        let columns = name_columns(columns);
        self.tables.push(StoredTable {
            name,
            title,
            columns,
            row_count: 0,
            incomplete: None,
            caption,
            warnings,
            notes,
            origin,
        });
        Ok(self.tables.len() - 1)
    }

    pub fn mark_incomplete(&mut self, table: usize, reason: String) -> Result<()> {
        self.tables.get_mut(table).context("there is no such table")?.incomplete = Some(reason);
        Ok(())
    }

    pub async fn append(&mut self, batch: Batch) -> Result<()> {
        let table = self.tables.get_mut(batch.table).context("there is no such table")?;
        let bytes = admit(table, &batch.cells)?;
        self.waiting.push(batch);
        self.received_bytes += bytes;
        self.waiting_bytes += bytes + size_of::<Batch>();
        if self.waiting_bytes >= WAITING_BYTES {
            let mut writer = self.take_writer().await?;
            let (new_tables, batches) =
                (self.tables[writer.created.len()..].to_vec(), mem::take(&mut self.waiting));
            self.writing = Some(spawn_blocking(move || writer.write(new_tables, &batches).map(|()| writer)));
            self.waiting_bytes = 0;
        }
        Ok(())
    }

    pub(super) async fn commit(mut self) -> Result<(Tables, Vec<StoredTable>)> {
        let mut writer = self.take_writer().await?;
        if !self.tables.is_empty() {
            writer.write(self.tables[writer.created.len()..].to_vec(), &self.waiting)?;
            writer.database.with(|db| Ok(db.execute_batch("COMMIT")?))?;
        }
        Ok((writer.database, self.tables))
    }

    async fn take_writer(&mut self) -> Result<Writer> {
        match self.writing.take() {
            Some(writing) => writing.await?,
            None => self.writer.take().context("earlier rows could not be stored"),
        }
    }
}

/// Checks rows against their table, adds them to its counts, and gives their size.
fn admit(table: &mut StoredTable, cells: &[Cell]) -> Result<usize> {
    let (title, width) = (&table.title, table.columns.len());
    ensure!(cells.len().is_multiple_of(width), "{} cells are not whole rows of table {title:?}", cells.len());
    let mut bytes = cells.len() * size_of::<u64>();
    for row in cells.chunks(width) {
        for (cell, column) in row.iter().zip(&mut table.columns) {
            match (cell, column.kind) {
                (Cell::Missing, _) => column.missing += 1,
                (Cell::Integer(n), Kind::Integer | Kind::Number) => {
                    column.largest = column.largest.max((*n as f64).abs())
                }
                (Cell::Number(n), Kind::Number) if n.is_finite() => {
                    column.largest = column.largest.max(n.abs())
                }
                (Cell::Text(text), kind) if !kind.is_numeric() => bytes += text.len(),
                (cell, kind) => {
                    let (name, cell) = (&column.name, format!("{cell:?}"));
                    bail!("column {name:?} of table {title:?} is {kind:?} and cannot hold {cell:.80}")
                }
            }
        }
        table.row_count += 1;
    }
    Ok(bytes)
}

struct Writer {
    database: Tables,
    created: Vec<StoredTable>,
}

impl Writer {
    fn write(&mut self, new_tables: Vec<StoredTable>, batches: &[Batch]) -> Result<()> {
        self.database.with(|db| {
            if db.is_autocommit() {
                db.execute_batch("BEGIN IMMEDIATE")?;
            }
            new_tables.iter().try_for_each(|table| create(db, table))?;
            self.created.extend(new_tables);
            batches.iter().try_for_each(|batch| insert(db, &self.created[batch.table], &batch.cells))
        })
    }
}

fn create(db: &Connection, StoredTable { name, columns, .. }: &StoredTable) -> Result<()> {
    let declarations = columns.iter().map(|column| match column.kind {
        Kind::Integer => format!("{} INTEGER", column.sql_name),
        Kind::Number => format!("{} REAL", column.sql_name),
        _ => format!("{} TEXT", column.sql_name),
    });
    let declarations = declarations.collect::<Vec<_>>().join(", ");
    // A process killed between storing a table and recording its source leaves the name taken.
    Ok(db.execute_batch(&format!("DROP TABLE IF EXISTS {name}; CREATE TABLE {name} ({declarations})"))?)
}

fn insert(db: &Connection, table: &StoredTable, cells: &[Cell]) -> Result<()> {
    let width = table.columns.len();
    let row = format!("({})", vec!["?"; width].join(","));
    let many = (CELLS_PER_INSERT / width).max(1);
    let (bulk, rest) = cells.split_at(cells.len() - cells.len() % (many * width));
    for (cells, rows) in [(bulk, many), (rest, 1)].into_iter().filter(|(cells, _)| !cells.is_empty()) {
        let sql = format!("INSERT INTO {} VALUES {}", table.name, vec![row.as_str(); rows].join(","));
        let mut statement = db.prepare_cached(&sql)?;
        for chunk in cells.chunks(rows * width) {
            statement.execute(rusqlite::params_from_iter(chunk.iter().map(value)))?;
        }
    }
    Ok(())
}

fn value(cell: &Cell) -> ValueRef<'_> {
    match cell {
        Cell::Missing => ValueRef::Null,
        Cell::Integer(integer) => ValueRef::Integer(*integer),
        Cell::Number(number) => ValueRef::Real(*number),
        Cell::Text(text) => ValueRef::Text(text.as_bytes()),
    }
}
