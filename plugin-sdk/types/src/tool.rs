use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Card;

/// What a plugin offers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub tools: Vec<ToolDescription>,
}

/// One tool, as the model sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolDescription {
    pub name: String,
    pub description: String,
    /// A JSON Schema of the arguments, whose root is an object.
    pub parameters: Value,
}

/// What a call returns beside its tables.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Output {
    /// What the model reads first: what was found, and anything it should know about it.
    pub text: String,
    /// The source's name in a list of sources. Its address always comes from the host's record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Who publishes the data, and under which licence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credit: Option<String>,
    /// Values for the card. Figures that an answer may cite belong in a table.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub data: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub card: Option<Card>,
}

impl Output {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    pub fn credit(self, credit: impl Into<String>) -> Self {
        Self { credit: Some(credit.into()), ..self }
    }

    pub fn data(self, data: Value) -> Self {
        Self { data, ..self }
    }

    pub fn card(self, blocks: impl Into<Card>) -> Self {
        Self { card: Some(blocks.into()), ..self }
    }
}
