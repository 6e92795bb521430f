//! Signs, in a reply that succeeded, that its server is set up wrongly.

use super::wire::Prompt;
use crate::record::{Part, Reply, Stop};

/// Twice what prose takes, so that no tokenizer gets near it.
const IMPLAUSIBLE_BYTES_PER_TOKEN: u64 = 8;
/// No window is smaller. A lower count is a placeholder.
const SMALLEST_WINDOW: u64 = 256;

/// What to say after the model's name.
pub fn about(reply: &Reply, prompt: &Prompt<'_>) -> Option<String> {
    let read = reply.usage.input;
    if (SMALLEST_WINDOW..prompt.bytes as u64 / IMPLAUSIBLE_BYTES_PER_TOKEN).contains(&read) {
        Some(format!(
            "read only {read} of about {} tokens, so its server cut the conversation; \
             raise the context length there (for Ollama, OLLAMA_CONTEXT_LENGTH)",
            prompt.bytes / 4
        ))
    } else if reply.parts.iter().all(says_nothing) && reply.stop == Stop::Finished {
        Some("sent an empty reply".into())
    } else if reply.calls().next().is_none() && holds_call_as_text(reply, prompt) {
        Some(
            "wrote a tool call as text, which is not run; check its server's chat template and tool parser"
                .into(),
        )
    } else {
        None
    }
}

fn says_nothing(part: &Part) -> bool {
    match part {
        Part::Text { text, .. } => text.is_empty(),
        Part::Reasoning { .. } => true,
        Part::Call(_) => false,
    }
}

fn holds_call_as_text(reply: &Reply, prompt: &Prompt<'_>) -> bool {
    reply.parts.iter().any(|part| {
        let Part::Text { text, .. } = part else { return false };
        let looks_like_one =
            text.trim_start().starts_with(['{', '[', '<', '`']) || text.contains("<tool_call>");
        looks_like_one && prompt.tools.iter().any(|tool| text.contains(&format!("\"{}\"", tool.name)))
    })
}
