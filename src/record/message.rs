use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Source;

/// What a model is shown of a conversation.
#[derive(Clone, Copy, Debug)]
pub enum Message<'a> {
    User(&'a UserMessage),
    /// The host's own words, sent in the user's role.
    Host(&'a str),
    Assistant(&'a Reply),
    Tool(&'a ToolResult),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UserMessage {
    /// The user's own words.
    pub text: String,
    /// What the host puts before them, such as the date. It is stored so that it never changes.
    #[serde(default)]
    pub preface: String,
    /// Files and folders granted from this message on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<PathBuf>,
    /// It was typed during a turn, and so does not start one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub steers: bool,
    /// Another program wrote it, so an address in it is not one that the user typed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub relayed: bool,
    /// The user's standing notes, on a conversation's first message.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// One whole turn of a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub speaker: Speaker,
    pub parts: Vec<Part>,
    pub stop: Stop,
    #[serde(default)]
    pub usage: Usage,
}

impl Reply {
    pub fn text(&self) -> String {
        let texts = self.parts.iter().filter_map(|part| match part {
            Part::Text { text, .. } => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }

    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.parts.iter().filter_map(|part| match part {
            Part::Call(call) => Some(call),
            _ => None,
        })
    }
}

/// Who wrote a reply. Opaque items go back to the same speaker only.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Speaker {
    pub protocol: String,
    pub provider: String,
    pub model: String,
}

impl Speaker {
    /// A program that calls tools itself. No request to a model lies behind its calls.
    pub fn client() -> Self {
        Self { protocol: "client".into(), ..Self::default() }
    }

    /// As `provider/model`.
    pub fn name(&self) -> String {
        format!("{}/{}", self.provider, self.model)
    }
}

/// A piece of a reply. `opaque` is whatever its protocol needs to send it back intact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Text {
        text: String,
        #[serde(default, skip_serializing_if = "Value::is_null")]
        opaque: Value,
    },
    Reasoning {
        text: String,
        #[serde(default, skip_serializing_if = "Value::is_null")]
        opaque: Value,
    },
    Call(ToolCall),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// Never empty and unique within its reply. Some providers repeat ids in later replies.
    pub id: String,
    pub name: String,
    /// JSON text as the model wrote it, which may be cut short or invalid.
    pub arguments: String,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub opaque: Value,
}

/// Why a model stopped. Whether tools run depends on its calls, not on this.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    #[default]
    Finished,
    /// It reached the output limit.
    Length,
    /// A filter, a refusal or a reason unknown to us, in the provider's word.
    Other(String),
}

/// Token counts. `input` includes the cached ones, and `output` includes reasoning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
    /// In US dollars, as the provider reported it or at the prices of the time. None if unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolResult {
    pub call_id: String,
    pub tool: String,
    pub outcome: Outcome,
    /// What the model reads. Unless the call completed, it says what went wrong.
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Box<Source>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Completed,
    Failed,
    Blocked,
    Interrupted,
}
