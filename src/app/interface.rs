use async_trait::async_trait;
use serde_json::Value;

use super::Verdict;
use crate::agent::{Decision, Event, Events};
use crate::config::Secret;
use crate::model::Setup;
use crate::record::{Proposal, SecretGrant};

/// The user's side of a turn. The defaults are for an interface that has nobody to ask.
#[async_trait]
pub trait Interface: Events {
    /// For a tool set to `ask`. None if nobody can be asked.
    async fn allows_call(&self, _tool: &str, _arguments: &Value) -> Option<bool> {
        None
    }

    /// The last word on every valid call that the config's rules and the user have allowed.
    async fn gate(&self, _tool: &str, _arguments: &Value) -> Decision {
        Decision::Allow
    }

    /// Whether its questions come from another program. An address in one is then not taken as the
    /// user's leave to fetch it.
    fn relays(&self) -> bool {
        false
    }

    /// Messages typed since the turn began, which steer it. Those that are never taken are the
    /// interface's to send as a follow-up.
    fn take_typed(&self) -> Vec<String> {
        Vec::new()
    }

    async fn review(&self, _proposal: &Proposal) -> Verdict {
        Verdict::Later
    }

    async fn provide_key(&self, _plugin: &str, _grant: &SecretGrant) -> Option<Secret> {
        None
    }

    /// Whether to install a plugin that failed no gate, but whose live check could not run.
    async fn accepts_untried(&self, _plugin: &str) -> bool {
        false
    }
}

/// Finds a model with nobody to ask, and so downloads none. What it has to say becomes [`Event::Notice`].
pub struct Unattended<'a>(pub &'a dyn Events);

#[async_trait]
impl Setup for Unattended<'_> {
    fn notice(&self, text: &str) {
        self.0.emit(Event::Notice(text));
    }

    async fn may_download(&self, _what: &str) -> bool {
        false
    }

    fn download_progress(&self, _done: u64, _total: u64) {}
}
