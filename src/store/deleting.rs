//! Deleting a conversation, with every copy of its words.

use std::collections::HashSet;

use anyhow::Result;

use super::Store;
use crate::config::{remove_folder, rewrite};
use crate::record::Proposal;

/// How the terminal's editor writes a line break in its history.
const ESCAPED_BREAK: &str = r"<\n>";

impl Store {
    /// Removes a conversation with its tables and replies, and overwrites its text. Gives the
    /// proposals that went with it, which are those that no fork shows. The rows go last, so an
    /// interrupted delete can be run again.
    pub fn delete(&self, id: &str) -> Result<Vec<Proposal>> {
        let _lock = self.lock(id)?;
        self.leave_proposals_to_forks(id)?;
        let proposals = self.proposals_of(id)?;
        for proposal in &proposals {
            proposal.passes.iter().try_for_each(|pass| self.delete(pass).map(drop))?;
            self.discard_work(proposal)?;
        }
        remove_folder(&self.folder(id))?;
        self.forget_typed_lines(id)?;
        self.write(|db| {
            for sql in [
                "DELETE FROM search WHERE rowid IN (SELECT id FROM entries WHERE conversation = ?)",
                "DELETE FROM entries WHERE conversation = ?",
                "DELETE FROM proposals WHERE json_valid(body) AND body ->> 'conversation' = ?",
                "DELETE FROM conversations WHERE id = ?",
            ] {
                db.execute(sql, [id])?;
            }
            Ok(())
        })?;
        self.read(|db| Ok(db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?))?;
        Ok(proposals)
    }

    fn leave_proposals_to_forks(&self, id: &str) -> Result<()> {
        let sql =
            "SELECT conversation FROM entries WHERE body = json_object('proposed', ?1) AND conversation IN
                   (SELECT id FROM conversations WHERE forked_from IS NOT NULL AND id != ?2) LIMIT 1";
        for proposal in self.proposals_of(id)? {
            if let Some(fork) = self.all(sql, [&proposal.id, id], |row| Ok(row.get(0)?))?.pop() {
                self.change_proposal(&proposal, |it| it.conversation = Some(fork))?;
            }
        }
        Ok(())
    }

    fn forget_typed_lines(&self, id: &str) -> Result<()> {
        let file = self.folders.chat_history();
        if !file.exists() {
            return Ok(());
        }
        // Not through the transcript, since a damaged conversation can be deleted too.
        let sql = "SELECT body ->> '$.user.text' FROM entries WHERE conversation = ? AND json_valid(body)";
        let said = self.all(sql, [id], |row| Ok(row.get::<_, Option<String>>(0)?))?;
        let said: HashSet<_> = said.iter().flatten().map(|it| it.trim()).collect();
        rewrite(&file, |lines| {
            let is_other = |line: &&str| !said.contains(line.replace(ESCAPED_BREAK, "\n").trim());
            Ok(lines.unwrap_or_default().split_inclusive('\n').filter(is_other).collect())
        })
    }
}
