//! What happens on the way to an answer, as every interface puts it.

use std::time::Duration;

use super::spend_line;
use crate::record::{Compaction, Outcome, ReviewRecord, ToolResult};

pub const REVISING: &str = "Some figures are not supported, so the model is asked again.";

pub fn retrying(reason: &str, wait: Duration) -> String {
    let when = if wait.is_zero() { String::new() } else { format!(" in {:.1} s", wait.as_secs_f32()) };
    format!("Trying again{when}: {reason}.")
}

pub fn compacted(compaction: &Compaction) -> String {
    let stand_in =
        compaction.model.as_ref().map_or("a digest".to_owned(), |model| format!("a summary by {model}"));
    format!("Compacted: the model now gets {stand_in} in place of earlier messages.")
}

pub fn describe_review(ReviewRecord { model, spend, failure, .. }: &ReviewRecord) -> String {
    let cost = if spend.requests > 0 { format!(" · {}", spend_line(spend)) } else { String::new() };
    match failure {
        None => format!("Figures reviewed by {model}{cost}"),
        Some(failure) => format!("The review by {model} confirmed nothing: {failure:.300}{cost}"),
    }
}

/// Build's `check` completes even when a gate fails.
pub fn went_wrong(result: &ToolResult, is_build: bool) -> bool {
    result.outcome != Outcome::Completed || (is_build && result.text.contains("\nFAIL"))
}

/// What a line of an edit's diff is.
pub enum DiffLine {
    File,
    Added,
    Removed,
    Context,
}

impl DiffLine {
    pub fn of(line: &str) -> Self {
        match line.as_bytes() {
            [b'+', b'+', b'+', ..] | [b'-', b'-', b'-', ..] => Self::File,
            [b'+', ..] => Self::Added,
            [b'-', ..] => Self::Removed,
            _ => Self::Context,
        }
    }
}
