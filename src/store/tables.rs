use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use super::TableSink;
use super::sqlite::{connect, explain};
use crate::config::cannot_write;
use crate::record::{Cell, StoredTable};

const IF_DAMAGED: &str = "restore its whole folder from a backup, or ask again in a new conversation";

/// The rows of one conversation's tables, in a database that holds nothing else. A row's number,
/// from 1, is its `rowid`.
pub struct Tables {
    /// None for a database that is gone once this value is.
    file: Option<PathBuf>,
    /// Opened on first use, and lent to the sink while a call runs.
    db: Option<Connection>,
}

impl Tables {
    pub(super) fn at(file: PathBuf) -> Self {
        Self { file: Some(file), db: None }
    }

    /// For calls outside any conversation.
    pub fn temporary() -> Self {
        Self { file: None, db: None }
    }

    /// Starts to receive the tables of one source. Unless the sink is kept, none of them is stored.
    pub fn sink(&mut self, source: u32) -> TableSink {
        TableSink::new(source, Self { file: self.file.clone(), db: self.db.take() })
    }

    /// Stores what the sink received, all or nothing.
    pub async fn keep(&mut self, sink: TableSink) -> Result<Vec<StoredTable>> {
        let (lent, tables) = sink.commit().await.context("cannot store the tables")?;
        *self = lent;
        Ok(tables)
    }

    /// Rows by their place, from 0.
    pub fn rows(&mut self, table: &StoredTable, range: Range<u64>) -> Result<Vec<Vec<Cell>>> {
        let sql = format!("SELECT * FROM {} WHERE rowid > ? AND rowid <= ? ORDER BY rowid", table.name);
        let bounds = [range.start, range.end].map(|bound| bound.min(table.row_count) as i64);
        let cells =
            |row: &rusqlite::Row| (0..table.columns.len()).map(|i| row.get_ref(i).map(cell_of)).collect();
        self.read(table, |db| Ok(db.prepare(&sql)?.query_map(bounds, cells)?.collect::<Result<_, _>>()?))
    }

    /// Every row in order, with only a page of them in memory.
    pub fn each_row(
        &mut self,
        table: &StoredTable,
        mut visit: impl FnMut(Vec<Cell>) -> Result<()>,
    ) -> Result<()> {
        const PAGE: u64 = 4096;
        (0..table.row_count)
            .step_by(PAGE as usize)
            .try_for_each(|start| self.rows(table, start..start + PAGE)?.into_iter().try_for_each(&mut visit))
    }

    /// Returns up to `max_count` of a column's distinct values, as text.
    pub fn list_distinct(
        &mut self,
        table: &StoredTable,
        column: &str,
        max_count: usize,
    ) -> Result<Vec<String>> {
        let sql = format!("SELECT DISTINCT {column} FROM {} LIMIT {max_count}", table.name);
        let read_text = |row: &rusqlite::Row| Ok(cell_of(row.get_ref(0)?).to_string());
        self.read(table, |db| Ok(db.prepare(&sql)?.query_map([], read_text)?.collect::<Result<_, _>>()?))
    }

    /// Does slow work on another thread. Its token is cancelled if this future is dropped.
    pub async fn with_connection<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Connection, CancellationToken) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (mut db, cancelled) = (self.take()?, CancellationToken::new());
        let _cancel_on_drop = cancelled.clone().drop_guard();
        let (outcome, db) = spawn_blocking(move || (work(&mut db, cancelled), db)).await?;
        self.db = Some(db);
        outcome.map_err(|error| self.explain(error))
    }

    /// Works on a table that the record says is there.
    pub(super) fn read<T>(
        &mut self,
        table: &StoredTable,
        work: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<T> {
        let file = self.file.clone().unwrap_or_default();
        self.with(|db| {
            work(db).or_else(|error| {
                let name = table.name.as_str();
                ensure!(
                    db.table_exists(None, name)?,
                    "{} has lost table {name}; {IF_DAMAGED}",
                    file.display()
                );
                Err(error)
            })
        })
    }

    pub(super) fn with<T>(&mut self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let db = self.take()?;
        work(self.db.insert(db)).map_err(|error| self.explain(error))
    }

    fn take(&mut self) -> Result<Connection> {
        self.db.take().map_or_else(|| self.open().map_err(|error| self.explain(error)), Ok)
    }

    fn open(&self) -> Result<Connection> {
        let Some(file) = &self.file else { return Ok(Connection::open("")?) };
        let db = connect(file)?;
        // The switch writes only to a new file, which has nothing to lose. Larger pages load and
        // sort with fewer system calls.
        db.pragma_update(None, "page_size", 16 << 10)?;
        db.execute_batch("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")?;
        Ok(db)
    }

    fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        match &self.file {
            Some(file) => explain(error, file, IF_DAMAGED),
            None => error,
        }
    }

    pub(super) fn sync(&mut self) -> Result<()> {
        match self.db {
            Some(_) => self.with(|db| Ok(db.execute_batch("PRAGMA wal_checkpoint")?)),
            None => Ok(()),
        }
    }

    pub(super) fn copy_to(&mut self, other: &Self) -> Result<()> {
        if let (Some(from), Some(to)) = (self.file.clone().filter(|file| file.exists()), &other.file) {
            // A checkpoint leaves everything in the one file.
            self.with(|db| Ok(db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?))?;
            self.db = None;
            std::fs::copy(from, to).map_err(cannot_write(to))?;
        }
        Ok(())
    }
}

pub fn cell_of(value: ValueRef<'_>) -> Cell {
    match value {
        ValueRef::Null => Cell::Missing,
        ValueRef::Integer(integer) => Cell::Integer(integer),
        ValueRef::Real(number) => Cell::Number(number),
        ValueRef::Text(text) | ValueRef::Blob(text) => Cell::Text(String::from_utf8_lossy(text).into_owned()),
    }
}
