use std::time::Duration;

use crate::model::Progress;
use crate::record::{Answer, Compaction, Proposal, Tally, ToolCall, ToolResult, Transcript};
use crate::store::Store;

/// What happens during a turn. All text in it is untrusted.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    Started {
        conversation: &'a str,
        model: &'a str,
    },
    /// The member of a group that is being asked.
    Routed(&'a str),
    Text(&'a str),
    Reasoning(&'a str),
    /// The request failed and will be sent again, so what it streamed is void.
    Retrying {
        reason: &'a str,
        wait: Duration,
    },
    Notice(&'a str),
    ToolCall(&'a ToolCall),
    ToolResult(&'a ToolResult),
    /// What the user typed during the turn is now part of it.
    Steered(&'a str),
    /// A draft has unsupported figures, and goes back to the model. Its text is void.
    Revising(&'a Answer),
    /// A coding pass starts. Until it ends, text and calls are Build's.
    Building {
        proposal: &'a Proposal,
        model: &'a str,
    },
    /// Work of the host's that takes a while.
    Stage(&'a str),
    Validated {
        passed: bool,
        report: &'a str,
    },
    /// `diff` is empty for a new plugin.
    Installed {
        plugin: &'a str,
        tools: &'a [String],
        diff: &'a str,
    },
    Compacted(&'a Compaction),
    /// Explore or Build has stopped, for whatever reason. It comes before the answer or proposal.
    Spent {
        tally: Tally,
        window: u32,
    },
    Proposal(&'a Proposal),
    Answer {
        conversation: &'a str,
        answer: &'a Answer,
        transcript: &'a Transcript,
        /// Has the tables that its charts name.
        store: &'a Store,
    },
}

impl<'a> Event<'a> {
    /// None for part of a call, which is shown once it is whole.
    pub(super) fn of(progress: Progress<'a>) -> Option<Self> {
        Some(match progress {
            Progress::Call { .. } => return None,
            Progress::Routed(model) => Self::Routed(model),
            Progress::Text(text) => Self::Text(text),
            Progress::Reasoning(text) => Self::Reasoning(text),
            Progress::Retrying { reason, wait } => Self::Retrying { reason, wait },
            Progress::Warning(text) => Self::Notice(text),
        })
    }
}

/// Told of everything that happens in a turn, as it happens.
pub trait Events: Send + Sync {
    fn emit(&self, event: Event<'_>);
}

impl<F: Fn(Event<'_>) + Send + Sync> Events for F {
    fn emit(&self, event: Event<'_>) {
        self(event);
    }
}
