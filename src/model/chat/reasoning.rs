//! Reasoning is no part of the protocol, so each provider has a field of its own for it. A stored
//! part remembers which, and OpenRouter's signed details, in `opaque`.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::model::presets::ReasoningReplay;
use crate::record::Part;

/// Reasoning as it arrives.
#[derive(Default)]
pub struct Reasoning {
    text: String,
    field: Option<&'static str>,
    details: Vec<Map<String, Value>>,
}

impl Reasoning {
    pub fn add(&mut self, field: Option<&'static str>, text: &str) {
        self.field = self.field.or(field);
        self.text.push_str(text);
    }

    /// Joins the fragments of one detail, since its signature covers the whole text.
    pub fn add_detail(&mut self, fragment: Map<String, Value>) {
        let continues = |last: &&mut Map<String, Value>| {
            !fragment.contains_key("data")
                && ["type", "index"].iter().all(|&key| last.get(key) == fragment.get(key))
        };
        let Some(detail) = self.details.last_mut().filter(continues) else {
            return self.details.push(fragment);
        };
        for (key, value) in fragment {
            match (key.as_str(), detail.get_mut(&key), value) {
                ("text" | "summary", Some(Value::String(text)), Value::String(more)) => text.push_str(&more),
                (_, _, value) if value.is_null() || value == "" => {}
                (_, _, value) => _ = detail.insert(key, value),
            }
        }
    }

    pub fn into_part(self) -> Option<Part> {
        let opaque = match (self.details.is_empty(), self.field) {
            (false, _) => Value::from_iter([("details", self.details)]),
            (true, Some(field)) => Value::from_iter([("field", field)]),
            (true, None) if self.text.is_empty() => return None,
            (true, None) => Value::Null,
        };
        Some(Part::Reasoning { text: self.text, opaque })
    }
}

/// The field, if any, that takes a model's reasoning back to it.
#[derive(Default)]
pub enum Replay<'a> {
    #[default]
    Nothing,
    Text {
        field: &'a str,
        text: &'a str,
    },
    Details(&'a Value),
}

impl<'a> Replay<'a> {
    pub fn of(own_parts: &'a [Part], rule: ReasoningReplay) -> Self {
        let reasoning = own_parts.iter().find_map(|part| match part {
            Part::Reasoning { text, opaque } => Some((text.as_str(), opaque)),
            _ => None,
        });
        let (text, opaque) = reasoning.unwrap_or(("", &Value::Null));
        match (rule, opaque.get("details"), opaque["field"].as_str()) {
            (ReasoningReplay::Required, ..) => Self::Text { field: "reasoning_content", text },
            (ReasoningReplay::Returned, Some(details), _) => Self::Details(details),
            (ReasoningReplay::Returned, None, Some(field)) => Self::Text { field, text },
            _ => Self::Nothing,
        }
    }
}

impl Serialize for Replay<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        match self {
            Self::Nothing => {}
            Self::Text { field, text } => fields.serialize_entry(field, text)?,
            Self::Details(details) => fields.serialize_entry("reasoning_details", details)?,
        }
        fields.end()
    }
}
