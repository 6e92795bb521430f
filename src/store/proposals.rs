use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use rusqlite::Row;

use super::folder::lock_folder;
use super::{Store, new_id};
use crate::config::remove_folder;
use crate::record::{Proposal, ProposalState, Request};

impl Store {
    pub fn propose(
        &self,
        request: Request,
        baseline: Option<Request>,
        asker: Option<(&str, &str)>,
    ) -> Result<Proposal> {
        let (conversation, model) =
            asker.map(|(conversation, model)| (conversation.into(), model.into())).unzip();
        let proposal = Proposal {
            id: new_id(),
            created_at: Timestamp::now(),
            state: ProposalState::Pending,
            conversation,
            model,
            request,
            baseline,
            passes: Vec::new(),
            built: None,
            failure: None,
        };
        let body = serde_json::to_string(&proposal)?;
        self.write(|db| {
            Ok(db.execute("INSERT INTO proposals (id, body) VALUES (?, ?)", [&proposal.id, &body])?)
        })?;
        Ok(proposal)
    }

    /// Held while a proposal is built or changed.
    pub fn lock_proposal(&self, proposal: &Proposal) -> Result<File> {
        lock_folder(&self.work_folder(proposal), &format!("proposal {}", proposal.id))
    }

    /// Where Build works on a proposal's plugin.
    pub fn staging_folder(&self, proposal: &Proposal) -> PathBuf {
        self.work_folder(proposal).join(&proposal.request.plugin)
    }

    /// Deletes the work on every proposal that is closed, so also what a killed process left.
    pub fn discard_finished_work(&self) -> Result<()> {
        for folder in fs::read_dir(self.builds()).into_iter().flatten().flatten() {
            if let Ok(proposal) = self.proposal(&folder.file_name().to_string_lossy())
                && !proposal.state.is_open()
            {
                self.discard_work(&proposal)?;
            }
        }
        Ok(())
    }

    pub(super) fn discard_work(&self, proposal: &Proposal) -> Result<()> {
        remove_folder(&self.work_folder(proposal))
    }

    fn work_folder(&self, proposal: &Proposal) -> PathBuf {
        self.builds().join(&proposal.id)
    }

    fn builds(&self) -> PathBuf {
        self.folders.home.join("builds")
    }

    pub fn proposal(&self, prefix: &str) -> Result<Proposal> {
        let id = self.full_id("proposals", prefix, "alala proposal list")?;
        let sql = "SELECT body FROM proposals WHERE id = ?";
        self.read(|db| db.query_row_and_then(sql, [id], |row| self.proposal_in(row)))
    }

    /// The newest first.
    pub fn proposals(&self) -> Result<Vec<Proposal>> {
        self.all("SELECT body FROM proposals ORDER BY rowid DESC", [], |row| self.proposal_in(row))
    }

    pub fn open_proposals_for(&self, plugin: &str) -> Result<Vec<Proposal>> {
        let mut proposals = self.proposals()?;
        proposals.retain(|it| it.state.is_open() && it.request.plugin == plugin);
        Ok(proposals)
    }

    pub(super) fn proposals_of(&self, conversation: &str) -> Result<Vec<Proposal>> {
        let sql = "SELECT body FROM proposals WHERE json_valid(body) AND body ->> 'conversation' = ?";
        self.all(sql, [conversation], |row| self.proposal_in(row))
    }

    fn proposal_in(&self, row: &Row) -> Result<Proposal> {
        serde_json::from_str(&row.get::<_, String>(0)?).ok().with_context(|| self.damaged())
    }

    /// Changes a proposal, unless someone else has since it was read.
    pub fn change_proposal(&self, read: &Proposal, change: impl FnOnce(&mut Proposal)) -> Result<Proposal> {
        self.write(|db| {
            let mut proposal = self.proposal(&read.id)?;
            ensure!(
                proposal == *read,
                "proposal {0} changed after it was shown; see `alala proposal show {0}`",
                read.id
            );
            change(&mut proposal);
            let body = serde_json::to_string(&proposal)?;
            db.execute("UPDATE proposals SET body = ? WHERE id = ?", [&body, &read.id])?;
            Ok(proposal)
        })
    }
}
