//! Turns a recorded conversation into one that every provider accepts. The record is left alone,
//! and a message is always sent the same way, so that caches hit.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::json::as_object;
use crate::record::{Digest, Message, Outcome, Part, Reply, Speaker, ToolCall};

/// The one length of id that every provider takes.
pub const PORTABLE_ID_LENGTH: usize = 9;
const NO_RESULT: &str = "Error: the call was interrupted and has no result.";

pub enum Turn<'a> {
    User { preface: &'a str, text: &'a str },
    Assistant(AssistantTurn<'a>),
}

pub struct AssistantTurn<'a> {
    /// Its parts, if this very model wrote it. No other may see its reasoning and opaque items.
    pub own_parts: Option<&'a [Part]>,
    /// Empty rather than blank.
    pub text: Cow<'a, str>,
    pub calls: Vec<AnsweredCall<'a>>,
}

pub struct AnsweredCall<'a> {
    pub id: Cow<'a, str>,
    /// Always a JSON object.
    pub arguments: &'a RawValue,
    pub result: &'a str,
    pub failed: bool,
    pub recorded: &'a ToolCall,
}

/// A part of a turn as it may be sent. `opaque` is null unless it is the model's own.
#[derive(Clone, Copy)]
pub enum Piece<'a> {
    Text { text: &'a str, opaque: &'a Value },
    Reasoning { text: &'a str, opaque: &'a Value },
    Call { call: &'a AnsweredCall<'a>, opaque: &'a Value },
}

impl AssistantTurn<'_> {
    /// The model's own turn in the order that it wrote it, or else just the text and the calls.
    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let mut calls = self.calls.iter();
        let own = self.own_parts.unwrap_or_default().iter().filter_map(move |part| match part {
            Part::Text { text, opaque } => Some(Piece::Text { text, opaque }),
            Part::Reasoning { text, opaque } => Some(Piece::Reasoning { text, opaque }),
            Part::Call(ToolCall { opaque, .. }) => calls.next().map(|call| Piece::Call { call, opaque }),
        });
        let opaque = &Value::Null;
        let text = (!self.text.is_empty()).then_some(Piece::Text { text: &self.text, opaque });
        let plain = text.into_iter().chain(self.calls.iter().map(move |call| Piece::Call { call, opaque }));
        own.chain(self.own_parts.is_none().then_some(plain).into_iter().flatten())
    }
}

/// The ids that a provider takes for calls that it did not make.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CallIds {
    #[default]
    Plain,
    NineAlphanumerics,
}

impl Turn<'_> {
    pub fn bytes(&self) -> usize {
        let of_call =
            |call: &AnsweredCall| call.recorded.name.len() + call.arguments.get().len() + call.result.len();
        match self {
            Self::User { preface, text } => preface.len() + text.len(),
            Self::Assistant(turn) => turn.text.len() + turn.calls.iter().map(of_call).sum::<usize>(),
        }
    }
}

/// Pairs each call with exactly one result, and leaves out empty turns and results with no call.
pub fn repair<'a>(messages: &[Message<'a>], speaker: &Speaker, rule: CallIds) -> Vec<Turn<'a>> {
    let mut turns = Vec::with_capacity(messages.len());
    let mut ids = Ids { rule, taken: HashSet::with_capacity(messages.len() / 2) };
    let mut results = HashMap::new();
    for (position, message) in messages.iter().enumerate() {
        match *message {
            Message::User(user) => turns.extend(user_turn(&user.preface, &user.text)),
            Message::Host(text) => turns.extend(user_turn("", text)),
            Message::Tool(_) => {}
            Message::Assistant(reply) => {
                // Ids can repeat, so only the results before the next reply are this one's.
                results.clear();
                for later in &messages[position + 1..] {
                    match *later {
                        Message::Assistant(_) => break,
                        Message::Tool(result) => _ = results.insert(&*result.call_id, result),
                        _ => {}
                    }
                }
                let own = reply.speaker == *speaker;
                let answer = |call: &'a ToolCall| {
                    let result = results.get(&*call.id).copied();
                    AnsweredCall {
                        id: ids.for_wire(&call.id, own),
                        arguments: as_object(&call.arguments)
                            .or_else(|| as_object("{}"))
                            .expect("{} is an object"),
                        result: result.map_or(NO_RESULT, |result| &result.text),
                        failed: result.is_none_or(|result| result.outcome != Outcome::Completed),
                        recorded: call,
                    }
                };
                let (text, calls) = (text_of(reply), reply.calls().map(answer).collect::<Vec<_>>());
                if !text.is_empty() || !calls.is_empty() {
                    let own_parts = own.then_some(&*reply.parts);
                    turns.push(Turn::Assistant(AssistantTurn { own_parts, text, calls }));
                }
            }
        }
    }
    turns
}

/// For a provider that no longer accepts the reasoning and signatures that it gave.
pub fn forget_reasoning(turns: &mut [Turn<'_>]) {
    for turn in turns {
        if let Turn::Assistant(turn) = turn {
            turn.own_parts = None;
        }
    }
}

fn user_turn<'a>(preface: &'a str, text: &'a str) -> Option<Turn<'a>> {
    (!preface.trim().is_empty() || !text.trim().is_empty()).then_some(Turn::User { preface, text })
}

fn text_of(reply: &Reply) -> Cow<'_, str> {
    let mut whole = Cow::Borrowed("");
    for part in &reply.parts {
        if let Part::Text { text, .. } = part {
            whole += text.as_str();
        }
    }
    if whole.trim().is_empty() { Cow::Borrowed("") } else { whole }
}

struct Ids<'a> {
    rule: CallIds,
    taken: HashSet<Cow<'a, str>>,
}

impl<'a> Ids<'a> {
    /// A model gets its own ids back unchanged, since some read meaning into them.
    fn for_wire(&mut self, recorded: &'a str, own: bool) -> Cow<'a, str> {
        let mut id = Cow::Borrowed(recorded);
        while !own && (!self.accepts(&id) || self.taken.contains(&id)) {
            let hash = Digest::of_parts([id.as_bytes(), &(self.taken.len() as u64).to_le_bytes()]);
            id = Cow::Owned(format!("{hash:.PORTABLE_ID_LENGTH$}"));
        }
        self.taken.insert(id.clone());
        id
    }

    fn accepts(&self, id: &str) -> bool {
        let (lengths, signs) = match self.rule {
            CallIds::Plain => (1..=40, "_-"),
            CallIds::NineAlphanumerics => (PORTABLE_ID_LENGTH..=PORTABLE_ID_LENGTH, ""),
        };
        lengths.contains(&id.len()) && id.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
    }
}
