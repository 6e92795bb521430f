//! The size of the next request. Each message is weighed once, and the provider's own count
//! corrects the sum.

use super::tokens;
use crate::model::{Model, ToolDescription};
use crate::record::{Message, Part, Transcript};

#[derive(Default)]
pub(super) struct Gauge {
    tool_names: Vec<String>,
    /// The weight of the prompt and the tools.
    fixed: u64,
    counted: usize,
    all: Weight,
    before_last_reply: Weight,
    /// By what share the model's tokenizer has been seen to pass our weights.
    excess: f64,
}

#[derive(Clone, Copy, Default)]
struct Weight {
    total: u64,
    /// Only some providers are sent this part again.
    reasoning: u64,
}

impl Gauge {
    pub fn offer(&mut self, prompt: &str, tools: &[ToolDescription]) {
        let names = || tools.iter().map(|tool| &tool.name);
        if self.fixed == 0 || !names().eq(&self.tool_names) {
            self.tool_names = names().cloned().collect();
            self.fixed = tokens::of_message(Message::Host(prompt)) + tokens::of_tools(tools);
        }
    }

    /// In the model's tokens.
    pub fn read(&mut self, transcript: &Transcript, model: &Model) -> u64 {
        transcript.messages().into_iter().skip(self.counted).for_each(|message| self.count(message));
        let before = self.fixed + self.before_last_reply.total;
        // Some servers count only what was not cached, or what they did not cut.
        let plausible = (before - self.before_last_reply.reasoning) / 2..=before * 4;
        let reply = transcript.last_reply_on_this_prefix().filter(|reply| model.includes(&reply.speaker));
        match reply.map(|reply| reply.usage.input).filter(|reported| plausible.contains(reported)) {
            Some(reported) => {
                self.excess = (reported as f64 / before as f64 - 1.0).max(0.0);
                reported + self.in_tokens(self.last_step())
            }
            None => self.in_tokens(self.fixed + self.all.total),
        }
    }

    fn count(&mut self, message: Message<'_>) {
        if let Message::Assistant(reply) = message {
            self.before_last_reply = self.all;
            for part in &reply.parts {
                if let Part::Reasoning { text, .. } = part {
                    self.all.reasoning += tokens::of_text(text);
                }
            }
        }
        self.all.total += tokens::of_message(message);
        self.counted += 1;
    }

    /// For when the messages are no longer the ones that were counted.
    pub fn forget_messages(&mut self) {
        (self.counted, self.all, self.before_last_reply) = Default::default();
    }

    pub fn fixed(&self) -> u64 {
        self.fixed
    }

    /// The weight of the last reply and all that follows it.
    pub fn last_step(&self) -> u64 {
        self.all.total - self.before_last_reply.total
    }

    pub fn in_tokens(&self, weight: u64) -> u64 {
        (weight as f64 * (1.0 + self.excess)) as u64
    }

    pub fn in_weight(&self, tokens: u64) -> u64 {
        (tokens as f64 / (1.0 + self.excess)) as u64
    }
}
