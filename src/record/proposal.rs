use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Digest, Grants, OriginGrant};

/// A plugin that someone wants written or changed, waiting for the user's word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub id: String,
    pub created_at: Timestamp,
    pub state: ProposalState,
    /// The conversation whose question it would answer, and the model that proposed it there.
    pub conversation: Option<String>,
    pub model: Option<String>,
    #[serde(flatten)]
    pub request: Request,
    /// What the user agreed to last time, or for an edit what the plugin holds. Anything beyond
    /// it is shown as new.
    #[serde(default)]
    pub baseline: Option<Request>,
    /// The record of each coding pass.
    #[serde(default)]
    pub passes: Vec<String>,
    /// What the last pass made. It is noted before the install, so that a kill between that and
    /// the change of state costs no second pass.
    #[serde(default)]
    pub built: Option<Digest>,
    /// Why the last pass installed nothing.
    #[serde(default)]
    pub failure: Option<String>,
}

/// What the user is asked to approve.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub plugin: String,
    /// Present for an edit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<Replaced>,
    pub capability: String,
    pub reason: String,
    pub docs_urls: Vec<Url>,
    pub grants: Grants,
    /// For an edit, the source in the conversation that came out wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failing_source: Option<u32>,
}

impl Request {
    pub fn is_edit(&self) -> bool {
        self.replaces.is_some()
    }
}

/// The plugin that an edit starts from, as it was when the edit was proposed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replaced {
    pub digest: Digest,
    /// From `plugin grant`. The new code gets them too.
    pub added_origins: Vec<OriginGrant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProposalState {
    Pending,
    /// A pass is running, or its process was killed.
    Building,
    Failed,
    Declined,
    Installed,
}

impl ProposalState {
    pub fn is_open(self) -> bool {
        !matches!(self, Self::Declined | Self::Installed)
    }
}

impl fmt::Display for ProposalState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
