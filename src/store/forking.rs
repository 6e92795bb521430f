//! Copying a conversation with its evidence, so that either can go on or be deleted alone.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::params;

use super::files::kept_in;
use super::{Store, entries, new_id};
use crate::config::remove_folder;

impl Store {
    pub fn fork(&self, id: &str) -> Result<String> {
        let fork = new_id();
        let _locks = (self.lock(id)?, self.lock(&fork)?);
        let copied = self.copy_evidence(id, &fork).and_then(|()| self.copy_entries(id, &fork));
        if copied.is_err() {
            remove_folder(&self.folder(&fork)).ok();
        }
        copied.with_context(|| format!("cannot fork {id}"))?;
        Ok(fork)
    }

    fn copy_evidence(&self, id: &str, fork: &str) -> Result<()> {
        self.tables(id).copy_to(&self.tables(fork))?;
        self.replies(id).link_into(&self.replies(fork))?;
        self.link_files(id, fork)
    }

    fn copy_entries(&self, id: &str, fork: &str) -> Result<()> {
        let (own_files, forks_files) = (kept_in(id), kept_in(fork));
        let copies: Vec<(String, i64, Option<String>)> = self.all(
            "SELECT body, checksum, created_at, (SELECT text FROM search WHERE rowid = entries.id)
             FROM entries WHERE conversation = ? ORDER BY id",
            [id],
            |row| Ok((entries::body(row, id)?.replace(&own_files, &forks_files), row.get(2)?, row.get(3)?)),
        )?;
        self.write(|db| {
            db.execute(
                "INSERT INTO conversations (id, title, runtime, forked_from, updated_at)
                 SELECT ?1, title, runtime, id, ?2 FROM conversations WHERE id = ?3",
                params![fork, Timestamp::now().as_millisecond(), id],
            )?;
            copies
                .iter()
                .try_for_each(|(body, time, text)| entries::insert(db, fork, *time, body, text.as_deref()))
        })
    }
}
