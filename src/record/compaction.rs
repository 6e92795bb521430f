use serde::{Deserialize, Serialize};

use super::Spend;

/// From here on a model is sent the `pinned` entries, the `note`, and the entries from `kept_from`
/// on. Entries are named by their place in the conversation, from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compaction {
    pub kept_from: usize,
    /// The question being worked on, where it lies before `kept_from`.
    pub pinned: Vec<usize>,
    /// Of all that came before `kept_from`, earlier summaries included.
    pub summary: String,
    /// The summary as it is sent, with the host's list of sources and files.
    pub note: String,
    /// The model that wrote the summary. With none, it is the host's digest.
    pub model: Option<String>,
    pub spend: Spend,
}
