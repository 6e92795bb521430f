//! The conversation as alternating messages of blocks.

use std::ops::Not;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::model::history::{AnsweredCall, Piece, Turn};
use crate::model::json::Joined;
use crate::model::wire::CacheMark;

#[derive(Serialize)]
pub struct Message<'a> {
    role: Role,
    content: Vec<Block<'a>>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Role {
    User,
    Assistant,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block<'a> {
    Text {
        text: Joined<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        cache_control: Option<CacheMark>,
    },
    Thinking {
        thinking: &'a str,
        signature: &'a str,
    },
    RedactedThinking {
        data: &'a str,
    },
    ToolUse {
        id: &'a str,
        name: &'a str,
        input: &'a RawValue,
    },
    ToolResult {
        tool_use_id: &'a str,
        content: &'a str,
        #[serde(skip_serializing_if = "Not::not")]
        is_error: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        cache_control: Option<CacheMark>,
    },
}

impl<'a> Block<'a> {
    pub fn cached(text: &'a str) -> Self {
        Self::Text { text: text.into(), cache_control: Some(CacheMark::Ephemeral) }
    }

    /// Blank text and unsigned thinking are refused, and so are left out.
    fn of(piece: Piece<'a>) -> Option<Self> {
        match piece {
            Piece::Text { text, .. } if text.trim().is_empty() => None,
            Piece::Text { text, .. } => Some(Self::Text { text: text.into(), cache_control: None }),
            Piece::Reasoning { text, opaque } => match opaque["data"].as_str() {
                Some(data) => Some(Self::RedactedThinking { data }),
                None => Some(Self::Thinking { thinking: text, signature: opaque["signature"].as_str()? }),
            },
            Piece::Call { call, .. } => {
                Some(Self::ToolUse { id: &call.id, name: &call.recorded.name, input: call.arguments })
            }
        }
    }

    fn result(call: &'a AnsweredCall<'a>) -> Self {
        Self::ToolResult {
            tool_use_id: &call.id,
            content: call.result,
            is_error: call.failed,
            cache_control: None,
        }
    }

    fn is_thinking(&self) -> bool {
        matches!(self, Self::Thinking { .. } | Self::RedactedThinking { .. })
    }
}

pub fn of<'a>(turns: &'a [Turn<'a>]) -> Vec<Message<'a>> {
    let mut messages: Vec<Message> = Vec::with_capacity(2 * turns.len());
    let mut add = |role, block| match messages.last_mut() {
        Some(last) if last.role == role => last.content.push(block),
        _ => messages.push(Message { role, content: vec![block] }),
    };
    for turn in turns {
        match turn {
            Turn::User { preface, text } => {
                add(Role::User, Block::Text { text: Joined(preface, text), cache_control: None });
            }
            Turn::Assistant(turn) => {
                turn.pieces().filter_map(Block::of).for_each(|block| add(Role::Assistant, block));
                turn.calls.iter().for_each(|call| add(Role::User, Block::result(call)));
            }
        }
    }
    // The last mark writes the cache. The one before finds the previous request's entry, which
    // the server would look for only twenty blocks back.
    for message in messages.iter_mut().rev().filter(|message| message.role == Role::User).take(2) {
        if let Some(Block::Text { cache_control, .. } | Block::ToolResult { cache_control, .. }) =
            message.content.last_mut()
        {
            *cache_control = Some(CacheMark::Ephemeral);
        }
    }
    messages
}

/// A thinking budget is refused amid tool calls that did not open with thinking, as after a change of model.
pub fn in_unthinking_tool_loop(turns: &[Turn<'_>]) -> bool {
    let replies = turns.iter().rev().filter_map(|turn| match turn {
        Turn::Assistant(turn) => Some(turn),
        Turn::User { .. } => None,
    });
    let opening = replies.take_while(|turn| !turn.calls.is_empty()).last();
    opening.and_then(|turn| turn.pieces().find_map(Block::of)).is_some_and(|block| !block.is_thinking())
}
