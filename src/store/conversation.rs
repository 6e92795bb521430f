use std::fs::File;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use rusqlite::params;

use super::folder::lock_folder;
use super::{Replies, Store, Tables, entries, new_id};
use crate::record::{Entry, Transcript};

const TITLE_CHARACTERS: usize = 80;

/// A conversation that this process alone may add to, for as long as the value lives.
pub struct Conversation {
    id: String,
    runtime: &'static str,
    transcript: Transcript,
    store: Store,
    tables: Tables,
    replies: Arc<Replies>,
    /// None until it is stored, so that one which never is leaves no folder.
    lock: Option<File>,
}

impl Store {
    /// A new conversation, which is stored with its first entry.
    pub fn start(self) -> Conversation {
        self.hold(new_id(), "explore", None)
    }

    /// The record of a coding pass, which is read like a conversation but never listed or resumed.
    pub fn start_build(self) -> Conversation {
        self.hold(new_id(), "build", None)
    }

    pub fn resume(self, id: &str) -> Result<Conversation> {
        let id = self.conversation_id(id)?;
        let lock = self.lock(&id)?;
        let sql = "SELECT runtime = 'explore' FROM conversations WHERE id = ?";
        let can_go_on: bool = self.read(|db| Ok(db.query_one(sql, [&id], |row| row.get(0))?))?;
        ensure!(can_go_on, "{id} is the record of a build, and cannot go on");
        let mut conversation = self.hold(id, "explore", Some(lock));
        conversation.transcript = conversation.store.transcript(&conversation.id)?;
        Ok(conversation)
    }

    fn hold(self, id: String, runtime: &'static str, lock: Option<File>) -> Conversation {
        let (tables, replies) = (self.tables(&id), Arc::new(self.replies(&id)));
        Conversation { id, runtime, transcript: Transcript::default(), store: self, tables, replies, lock }
    }

    pub(super) fn lock(&self, id: &str) -> Result<File> {
        lock_folder(&self.folder(id), &format!("conversation {id}"))
    }
}

impl Conversation {
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn tables(&mut self) -> &mut Tables {
        &mut self.tables
    }

    /// Both at once, for work that reads the rows of recorded tables.
    pub fn evidence(&mut self) -> (&Transcript, &mut Tables) {
        (&self.transcript, &mut self.tables)
    }

    pub fn replies(&self) -> &Arc<Replies> {
        &self.replies
    }

    /// Stores an entry, which from then on survives a killed process.
    pub fn append(&mut self, entry: Entry) -> Result<()> {
        self.insert(&entry).context("cannot save the conversation")?;
        self.transcript.push(entry);
        if self.lock.is_none() {
            self.lock = Some(self.store.lock(&self.id)?);
        }
        Ok(())
    }

    /// Makes all that is stored so far survive a power cut, evidence before what refers to it.
    pub fn sync(&mut self) -> Result<()> {
        self.replies.sync()?;
        self.tables.sync()?;
        self.store.read(|db| {
            db.pragma_update(None, "synchronous", "FULL")?;
            db.execute(
                "UPDATE conversations SET updated_at = max(?, updated_at + 1) WHERE id = ?",
                params![Timestamp::now().as_millisecond(), self.id],
            )?;
            Ok(db.pragma_update(None, "synchronous", "NORMAL")?)
        })
    }

    fn insert(&self, entry: &Entry) -> Result<()> {
        let (now, body) = (Timestamp::now().as_millisecond(), serde_json::to_string(entry)?);
        // One that cannot be read back, such as JSON nested too deeply, would cost the whole conversation.
        serde_json::from_str::<Entry>(&body).context("its last step could not be read back")?;
        let searchable = entry.searchable_text().filter(|_| self.runtime == "explore");
        self.store.write(|db| {
            entries::insert(db, &self.id, now, &body, searchable)?;
            if let Entry::User(message) = entry {
                let title: String = message.text.trim().chars().take(TITLE_CHARACTERS).collect();
                db.execute(
                    "INSERT INTO conversations (id, title, runtime, updated_at) VALUES (?1, ?2, ?3, ?4)
                     ON CONFLICT DO UPDATE SET updated_at = ?4",
                    params![self.id, title, self.runtime, now],
                )?;
            }
            Ok(())
        })
    }
}

impl Drop for Conversation {
    /// Files may have been kept for a first message that was never stored.
    fn drop(&mut self) {
        if self.lock.is_none() && self.transcript.entries().is_empty() {
            std::fs::remove_dir_all(self.store.folder(&self.id)).ok();
        }
    }
}
