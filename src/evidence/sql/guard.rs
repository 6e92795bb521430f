//! What a model's SQL may do, enforced by SQLite while the guard lives.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use anyhow::Result;
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use tokio_util::sync::CancellationToken;

use crate::config::Limits;

/// Small, so that little can be allocated between two looks at the memory.
const STEPS_BETWEEN_CHECKS: i32 = 200;
const LONGEST_VALUE: i32 = 4 << 20;

pub(super) struct Guard<'a> {
    db: &'a mut Connection,
    usual_length: i32,
    /// The tables that statements have been prepared to read.
    reads: Arc<Mutex<BTreeSet<String>>>,
    stopped: Arc<OnceLock<String>>,
}

impl<'a> Guard<'a> {
    pub fn new(
        db: &'a mut Connection,
        readable: HashSet<String>,
        limits: &Limits,
        cancelled: CancellationToken,
    ) -> Result<Self> {
        // Otherwise a mistyped "column" would silently be a string.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        let usual_length = db.set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE)?;
        let guard = Self { db, usual_length, reads: Arc::default(), stopped: Arc::default() };

        let reads = guard.reads.clone();
        guard.db.authorizer(Some(move |context: AuthContext<'_>| match context.action {
            AuthAction::Select | AuthAction::Recursive => Authorization::Allow,
            AuthAction::Function { function_name }
                if !matches!(function_name, "load_extension" | "fts3_tokenizer") =>
            {
                Authorization::Allow
            }
            AuthAction::Read { table_name, column_name } => {
                let table = table_name.to_ascii_lowercase();
                if readable.contains(&table) {
                    reads.lock().expect("no holder panics").insert(table);
                    return Authorization::Allow;
                }
                // Counting the rows of a WITH clause is reported as a read of no column in no database.
                let is_stored =
                    table.starts_with("sqlite_") || table.starts_with("pragma_") || table == "dbstat";
                let is_harmless = column_name.is_empty() && context.database_name.is_none() && !is_stored;
                if is_harmless || matches!(&*table, "json_each" | "json_tree") {
                    Authorization::Allow
                } else {
                    Authorization::Deny
                }
            }
            _ => Authorization::Deny,
        }))?;

        let (stopped, limits, start, used_before) =
            (guard.stopped.clone(), *limits, Instant::now(), memory_used());
        let watch = move || {
            let reason = if cancelled.is_cancelled() {
                "it was cancelled".to_owned()
            } else if start.elapsed() > limits.sql_seconds.duration() {
                format!("it ran for over {} s (limits.sql_seconds)", limits.sql_seconds.0)
            } else if memory_used().saturating_sub(used_before) > limits.sql_memory_mib.bytes() {
                over_memory(&limits)
            } else {
                return false;
            };
            stopped.set(reason).ok();
            true
        };
        guard.db.progress_handler(STEPS_BETWEEN_CHECKS, Some(watch))?;
        Ok(guard)
    }

    pub fn db(&self) -> &Connection {
        self.db
    }

    /// Returns the tables that the statements prepared since the last call read.
    pub fn take_read_tables(&self) -> BTreeSet<String> {
        std::mem::take(&mut self.reads.lock().expect("no holder panics"))
    }

    pub fn why_stopped(&self) -> Option<&String> {
        self.stopped.get()
    }
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        self.db.authorizer(None::<fn(AuthContext<'_>) -> Authorization>).ok();
        self.db.progress_handler(0, None::<fn() -> bool>).ok();
        self.db.set_limit(Limit::SQLITE_LIMIT_LENGTH, self.usual_length).ok();
    }
}

pub(super) fn over_memory(limits: &Limits) -> String {
    format!("it needed over {} MiB (limits.sql_memory_mib)", limits.sql_memory_mib.0)
}

fn memory_used() -> usize {
    // SAFETY: it only reads a counter, under SQLite's own lock.
    unsafe { rusqlite::ffi::sqlite3_memory_used() as usize }
}
