use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::sqlite::{connect, explain};
use crate::config::{Folders, cannot_write};

/// A release that changes what is stored appends a migration, if only an empty one. Their count
/// is the format's version.
const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];

const FILE: &str = "alala.db";
const CONVERSATIONS: &str = "conversations";
const IF_DAMAGED: &str =
    "move it away with any -wal file beside it, and then restore a backup or start afresh";

/// One connection to the database of conversations and proposals.
pub struct Store {
    db: Connection,
    pub(super) folders: Folders,
}

impl Store {
    pub fn open(folders: &Folders) -> Result<Self> {
        let file = folders.home.join(FILE);
        // SQLite would take it for a new one.
        let is_emptied = file.metadata().is_ok_and(|found| found.len() == 0)
            && folders.home.join(CONVERSATIONS).read_dir().is_ok_and(|mut all| all.next().is_some());
        ensure!(!is_emptied, "{} is empty; {IF_DAMAGED}", file.display());
        let db = open_and_migrate(&file).map_err(|error| explain(error, &file, IF_DAMAGED))?;
        Ok(Self { db, folders: folders.clone() })
    }

    /// Reads the whole database for damage.
    pub fn verify(&self) -> Result<()> {
        let verdict: String =
            self.read(|db| Ok(db.pragma_query_value(None, "quick_check", |row| row.get(0))?))?;
        ensure!(verdict == "ok", self.damaged());
        Ok(())
    }

    /// Reads every conversation and proposal, whose damage SQLite does not notice.
    pub fn verify_records(&self) -> Result<()> {
        let ids: Vec<String> = self.all("SELECT id FROM conversations", [], |row| Ok(row.get(0)?))?;
        ids.iter().try_for_each(|id| self.transcript(id).map(drop))?;
        self.proposals().map(drop)
    }

    pub(super) fn damaged(&self) -> String {
        format!("{} is damaged; {IF_DAMAGED}", self.folders.home.join(FILE).display())
    }

    pub(super) fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        work(&self.db).map_err(|error| {
            if error.is::<rusqlite::Error>() {
                // It may be damaged, and closing it would write its log into it.
                self.db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).ok();
            }
            explain(error, &self.folders.home.join(FILE), IF_DAMAGED)
        })
    }

    /// All or nothing, and with no other writer in between.
    pub(super) fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.read(|db| {
            let transaction = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
            let outcome = work(&transaction)?;
            transaction.commit()?;
            Ok(outcome)
        })
    }

    pub(super) fn folder(&self, conversation: &str) -> PathBuf {
        self.folders.home.join(CONVERSATIONS).join(conversation)
    }

    /// The one id in `table` that starts with `prefix`.
    pub(super) fn full_id(&self, table: &str, prefix: &str, listing: &str) -> Result<String> {
        let sql = format!("SELECT id FROM {table} WHERE id >= ?1 AND id < ?1 || '~' AND ?1 != '' LIMIT 2");
        let ids = self.all(&sql, [prefix.trim().to_ascii_lowercase()], |row| Ok(row.get(0)?))?;
        match <[String; 1]>::try_from(ids) {
            Ok([id]) => Ok(id),
            Err(ids) if ids.is_empty() => bail!("none of the {table} is called {prefix:?}; see `{listing}`"),
            Err(_) => bail!("several {table} start with {prefix:?}; give more of the id from `{listing}`"),
        }
    }

    /// Every row of a query.
    pub(super) fn all<T>(
        &self,
        sql: &str,
        parameters: impl rusqlite::Params,
        each: impl FnMut(&rusqlite::Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.read(|db| db.prepare(sql)?.query_and_then(parameters, each)?.collect())
    }
}

/// Eight characters that are easy to read out and type.
pub fn new_id() -> String {
    const ALPHABET: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";
    (0..8).map(|_| char::from(ALPHABET[fastrand::usize(..ALPHABET.len())])).collect()
}

fn open_and_migrate(file: &Path) -> Result<Connection> {
    let mut db = connect(file)?;
    // Closing a database would write its log into it, even one that is refused.
    db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    // Always on, since moving a row between pages would leave a copy that no delete reaches.
    db.pragma_update(None, "secure_delete", true)?;
    let migrations_due = |db: &Connection| {
        let version: i64 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
        match MIGRATIONS.get(version as usize..) {
            Some(due) => Ok(due),
            None => bail!("a newer Alala wrote {}; upgrade to read it", file.display()),
        }
    };
    if !migrations_due(&db)?.is_empty() {
        // SQLite does not wait for a lock when it switches to WAL, so first runs take turns here.
        let lock_file = file.with_extension("lock");
        let lock = File::create(&lock_file).map_err(cannot_write(&lock_file))?;
        lock.lock()?;
        let due = migrations_due(&db)?;
        db.pragma_update(None, "journal_mode", "WAL")?;
        let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        due.iter().try_for_each(|migration| transaction.execute_batch(migration))?;
        transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
        transaction.commit()?;
    }
    db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    Ok(db)
}
