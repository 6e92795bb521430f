use alala_types::Chart;
use serde::{Deserialize, Serialize};

use super::{Answer, Compaction, Message, Reply, ReviewRecord, Source, Spend, ToolResult, UserMessage};

/// One step of a conversation. Entries are only ever appended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    User(UserMessage),
    /// The host speaks to the model.
    Host(String),
    Assistant(Reply),
    Tool(ToolResult),
    /// What a plugin call had fetched when it failed. It has no number and cannot be cited.
    Attempt(Box<Source>),
    /// The plugins offered from here on. A change starts a new cached prefix at the provider.
    Offered(Vec<String>),
    /// A chart to show with the turn's answer.
    Chart(Chart),
    /// The turn ended with this proposal.
    Proposed(String),
    /// What a coding pass for this conversation took. Its steps are in a record of its own.
    Built(Spend),
    /// It starts a new cached prefix too.
    Compaction(Box<Compaction>),
    Review(Box<ReviewRecord>),
    /// The draft that a correction replaced with the answer in the next entry.
    Draft(Box<Answer>),
    Answer(Answer),
}

impl Entry {
    /// The part of the record that a model sees.
    pub fn message(&self) -> Option<Message<'_>> {
        match self {
            Self::User(message) => Some(Message::User(message)),
            Self::Host(text) => Some(Message::Host(text)),
            Self::Assistant(reply) => Some(Message::Assistant(reply)),
            Self::Tool(result) => Some(Message::Tool(result)),
            Self::Attempt(_)
            | Self::Chart(_)
            | Self::Offered(_)
            | Self::Proposed(_)
            | Self::Built(_)
            | Self::Compaction(_)
            | Self::Review(_)
            | Self::Draft(_)
            | Self::Answer(_) => None,
        }
    }

    pub fn reply(&self) -> Option<&Reply> {
        match self {
            Self::Assistant(reply) => Some(reply),
            _ => None,
        }
    }

    pub fn source(&self) -> Option<&Source> {
        match self {
            Self::Tool(result) => result.source.as_deref(),
            _ => None,
        }
    }

    /// What a search of the history looks at: questions and answers.
    pub fn searchable_text(&self) -> Option<&str> {
        match self {
            Self::User(UserMessage { text, .. }) | Self::Answer(Answer { text, .. }) => Some(text),
            _ => None,
        }
    }
}
