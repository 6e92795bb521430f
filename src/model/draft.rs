//! A reply while it streams in, for the protocols that send it as numbered blocks.

use std::collections::{BTreeMap, HashSet};
use std::iter;
use std::mem::discriminant;

use serde::Deserialize;
use serde_json::Value;

use super::failure::{Cause, Failure};
use super::history::PORTABLE_ID_LENGTH;
use super::wire::Flow;
use super::{Progress, Sink};
use crate::record::{Part, Reply, Speaker, Stop, ToolCall, Usage};

#[derive(Default)]
pub struct Draft {
    parts: Vec<Part>,
    /// Where in `parts` each block is that can still grow.
    open: BTreeMap<u64, usize>,
    pub usage: Usage,
    /// The terminal signal, once it has come.
    pub stop: Option<Stop>,
}

#[derive(Clone, Copy)]
pub enum Voice {
    Aloud,
    Thought,
}

/// A part of text or of reasoning.
pub struct Passage<'a> {
    pub text: &'a mut String,
    pub opaque: &'a mut Value,
}

impl Draft {
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Adds text to a block and shows it.
    pub fn write(&mut self, block: u64, voice: Voice, text: &str, progress: &mut Sink<'_>) {
        if !text.is_empty() {
            self.passage(block, voice).text.push_str(text);
            progress(match voice {
                Voice::Aloud => Progress::Text(text),
                Voice::Thought => Progress::Reasoning(text),
            });
        }
    }

    pub fn passage(&mut self, block: u64, voice: Voice) -> Passage<'_> {
        let (text, opaque) = (String::new(), Value::Null);
        let blank = match voice {
            Voice::Aloud => Part::Text { text, opaque },
            Voice::Thought => Part::Reasoning { text, opaque },
        };
        let place = self.place(block, blank);
        match &mut self.parts[place] {
            Part::Text { text, opaque } | Part::Reasoning { text, opaque } => Passage { text, opaque },
            Part::Call(_) => unreachable!("a part is of the kind asked for"),
        }
    }

    /// Changes a block's call and shows it.
    pub fn write_call(&mut self, block: u64, progress: &mut Sink<'_>, change: impl FnOnce(&mut ToolCall)) {
        let place = self.place(block, Part::Call(ToolCall::default()));
        let Part::Call(call) = &mut self.parts[place] else {
            unreachable!("a part is of the kind asked for")
        };
        change(call);
        progress(Progress::Call { place, call });
    }

    /// What comes under this number from now on is a new part.
    pub fn close(&mut self, block: u64) {
        self.open.remove(&block);
    }

    /// Where the block's part is, if it is of the same kind as `blank`, which otherwise is added for it.
    fn place(&mut self, block: u64, blank: Part) -> usize {
        let kind = discriminant(&blank);
        let known = self.open.get(&block).copied();
        let position = known.filter(|&at| discriminant(&self.parts[at]) == kind);
        position.unwrap_or_else(|| {
            self.open.insert(block, self.parts.len());
            self.parts.push(blank);
            self.parts.len() - 1
        })
    }

    pub fn flow(&self) -> Flow {
        if self.stop.is_some() { Flow::Whole } else { Flow::More }
    }

    pub fn finish(mut self, speaker: Speaker) -> Result<Reply, Failure> {
        let stop = self.stop.ok_or_else(Failure::ended_early)?;
        settle_calls(&mut self.parts, stop != Stop::Finished);
        Ok(Reply { speaker, parts: self.parts, stop, usage: self.usage })
    }
}

/// `None` for an event that is no part of the reply: a keep-alive, or noise after its end.
pub fn parse_event<'a, T: Deserialize<'a>>(data: &'a str, ended: bool) -> Result<Option<T>, Failure> {
    match serde_json::from_str(data) {
        Ok(event) => Ok(Some(event)),
        Err(_) if ended || !data.trim_start().starts_with('{') => Ok(None),
        // To skip it would leave a hole in the text or in a call's arguments.
        Err(error) => Err(Failure::new(Cause::Interrupted, format!("an unreadable event: {error}"))),
    }
}

/// Drops calls with no name, and gives the others an id of their own and arguments.
/// In a reply that was cut, a final call's lack of arguments means that they never came.
pub fn settle_calls(parts: &mut Vec<Part>, cut: bool) {
    let mut ids = HashSet::new();
    let mut left = parts.len();
    parts.retain_mut(|part| {
        left -= 1;
        let Part::Call(call) = part else { return true };
        while call.id.is_empty() || !ids.insert(call.id.clone()) {
            call.id = iter::repeat_with(fastrand::alphanumeric).take(PORTABLE_ID_LENGTH).collect();
        }
        if matches!(call.arguments.trim(), "" | "null" | "{}") {
            call.arguments = if cut && left == 0 { "" } else { "{}" }.into();
        }
        !call.name.is_empty()
    });
}
