//! Standing notes, such as "I work in euros", which Explore gets in each new conversation.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::Store;

/// They are in every request, so they must stay small beside the smallest window.
const MOST_CHARACTERS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Note {
    pub id: i64,
    pub text: String,
}

impl Store {
    pub fn notes(&self) -> Result<Vec<Note>> {
        self.all("SELECT id, text FROM notes ORDER BY id", [], |row| {
            Ok(Note { id: row.get(0)?, text: row.get(1)? })
        })
    }

    pub fn add_note(&self, text: &str) -> Result<Note> {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        ensure!(!text.is_empty(), "the note is empty");
        self.write(|db| {
            let used: usize = self.notes()?.iter().map(|note| note.text.chars().count()).sum();
            let fits = used + text.chars().count() <= MOST_CHARACTERS;
            ensure!(
                fits,
                "notes can come to {MOST_CHARACTERS} characters in all; shorten it, or delete another"
            );
            db.execute("INSERT INTO notes (text) VALUES (?)", [&text])?;
            Ok(Note { id: db.last_insert_rowid(), text })
        })
    }

    pub fn delete_note(&self, id: i64) -> Result<()> {
        let deleted = self.write(|db| Ok(db.execute("DELETE FROM notes WHERE id = ?", [id])?))?;
        ensure!(deleted == 1, "there is no note {id}");
        Ok(())
    }
}
