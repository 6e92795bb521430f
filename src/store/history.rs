//! Finding, reading and naming stored conversations.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::Serialize;

use super::{Replies, Store, Tables};

const SUMMARIES: &str = "SELECT id, title, updated_at, forked_from, starred FROM conversations";

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub id: String,
    pub title: String,
    pub updated_at: Timestamp,
    pub forked_from: Option<String>,
    pub starred: bool,
}

/// A conversation that matches a search.
#[derive(Clone, Debug, Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub conversation: Summary,
    pub excerpt: String,
}

impl Store {
    pub fn conversation_id(&self, prefix: &str) -> Result<String> {
        self.full_id("conversations", prefix, "alala history list")
    }

    /// The most recently used first.
    pub fn conversations(&self, limit: u32) -> Result<Vec<Summary>> {
        let sql = format!("{SUMMARIES} WHERE runtime = 'explore' ORDER BY updated_at DESC LIMIT ?");
        self.all(&sql, [limit], summary)
    }

    pub fn starred(&self) -> Result<Vec<Summary>> {
        self.all(&format!("{SUMMARIES} WHERE starred ORDER BY updated_at DESC"), [], summary)
    }

    pub fn summary(&self, id: &str) -> Result<Summary> {
        self.read(|db| db.query_row_and_then(&format!("{SUMMARIES} WHERE id = ?"), [id], summary))
    }

    pub fn rename(&self, id: &str, title: &str) -> Result<()> {
        ensure!(!title.trim().is_empty(), "the title is empty");
        let sql = "UPDATE conversations SET title = substr(?, 1, 200) WHERE id = ?";
        self.write(|db| Ok(db.execute(sql, [title.trim(), id])?)).map(drop)
    }

    pub fn set_starred(&self, id: &str, starred: bool) -> Result<()> {
        let sql = "UPDATE conversations SET starred = ? WHERE id = ?";
        self.write(|db| Ok(db.execute(sql, (starred, id))?)).map(drop)
    }

    pub fn tables(&self, id: &str) -> Tables {
        Tables::at(self.folder(id).join("tables.db"))
    }

    pub fn replies(&self, id: &str) -> Replies {
        Replies::at(self.folder(id).join("replies"))
    }

    /// Conversations with a question or answer that holds every word, the best first.
    pub fn search(&self, words: &str, limit: u32) -> Result<Vec<Hit>> {
        // Quoted, the user's words are never query syntax.
        let quoted = words.split_whitespace().map(|word| format!("\"{}\"*", word.replace('"', "\"\"")));
        let query = quoted.collect::<Vec<_>>().join(" ");
        if query.is_empty() {
            return Ok(Vec::new());
        }
        // An excerpt is slow to make, so only the best get one. The `+` keeps that to one more scan.
        let sql = "WITH best AS MATERIALIZED (
                 SELECT conversation, entries.id AS entry, min(rank) AS score
                 FROM search(?1) JOIN entries ON entries.id = search.rowid
                 GROUP BY conversation ORDER BY score LIMIT ?2
             ), excerpts AS MATERIALIZED (
                 SELECT rowid AS entry, snippet(search, 0, '', '', '…', 16) AS excerpt
                 FROM search(?1) WHERE +rowid IN (SELECT entry FROM best)
             )
             SELECT id, title, updated_at, forked_from, starred, excerpt
             FROM best JOIN excerpts USING (entry) JOIN conversations ON id = conversation ORDER BY score";
        self.all(sql, params![query, limit], |row| {
            Ok(Hit { conversation: summary(row)?, excerpt: row.get(5)? })
        })
    }
}

fn summary(row: &Row) -> Result<Summary> {
    let updated_at = Timestamp::from_millisecond(row.get(2)?)?;
    Ok(Summary {
        id: row.get(0)?,
        title: row.get(1)?,
        updated_at,
        forked_from: row.get(3)?,
        starred: row.get(4)?,
    })
}
