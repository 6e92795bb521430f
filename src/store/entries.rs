//! The rows of a conversation. Each has a checksum, since SQLite would not notice a changed digit.

use anyhow::{Context, Result};
use flate2::Crc;
use rusqlite::{Connection, Row};

use super::Store;
use crate::record::Transcript;

impl Store {
    pub fn transcript(&self, id: &str) -> Result<Transcript> {
        let sql = "SELECT body, checksum FROM entries WHERE conversation = ? ORDER BY id";
        let entries =
            self.all(sql, [id], |row| serde_json::from_str(body(row, id)?).with_context(|| damaged(id)))?;
        Ok(entries.into_iter().collect())
    }
}

/// The JSON in a row that starts with a body and its checksum.
pub fn body<'a>(row: &'a Row, conversation: &str) -> Result<&'a str> {
    let (body, sum) = (row.get_ref(0)?.as_str().ok(), row.get(1).ok());
    body.filter(|body| sum == Some(checksum(body))).with_context(|| damaged(conversation))
}

pub fn insert(
    db: &Connection,
    conversation: &str,
    created_at: i64,
    body: &str,
    searchable: Option<&str>,
) -> Result<()> {
    let id = db
        .prepare_cached("INSERT INTO entries (conversation, created_at, body, checksum) VALUES (?, ?, ?, ?)")?
        .insert((conversation, created_at, body, checksum(body)))?;
    if let Some(text) = searchable {
        db.prepare_cached("INSERT INTO search (rowid, text) VALUES (?, ?)")?.execute((id, text))?;
    }
    Ok(())
}

fn checksum(body: &str) -> u32 {
    let mut crc = Crc::new();
    crc.update(body.as_bytes());
    crc.sum()
}

fn damaged(id: &str) -> String {
    format!("conversation {id} is damaged; restore a backup, or run `alala history delete {id}`")
}
