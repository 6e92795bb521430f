//! Restores the spelling of unquoted YAML scalars in string schemas: the choice `1.10` is not `1.1`.
//!
//! Whether a scalar is a string depends on its schema's `type`, which may follow it. So a second pass
//! over the YAML is guided by the value that the first pass gave.

use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::document::items;

/// The keywords whose values are instances of their schema.
const INSTANCE_KEYWORDS: [&str; 4] = ["const", "default", "enum", "example"];

/// Returns whether `value` has a scalar that [`Respell`] would restore.
pub fn needs_respelling(value: &Value) -> bool {
    let is_unquoted = |instance: &Value| instance.is_number() || instance.is_boolean();
    match value {
        Value::Array(values) => values.iter().any(needs_respelling),
        Value::Object(fields) => {
            let mut instances = INSTANCE_KEYWORDS.iter().map(|&keyword| &value[keyword]);
            is_string_schema(value)
                && instances.any(|instance| is_unquoted(instance) || items(instance).iter().any(is_unquoted))
                || fields.values().any(needs_respelling)
        }
        _ => false,
    }
}

fn is_string_schema(schema: &Value) -> bool {
    let types = items(&schema["type"]);
    schema["type"] == "string"
        || types.contains(&"string".into()) && types.iter().all(|name| name == "string" || name == "null")
}

/// Reads the YAML of `value` again, and replaces its numbers and booleans with their text where `is_string`.
pub struct Respell<'a> {
    pub value: &'a mut Value,
    pub is_string: bool,
}

impl<'de> DeserializeSeed<'de> for Respell<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.value {
            Value::Object(_) => deserializer.deserialize_map(self),
            Value::Array(_) => deserializer.deserialize_seq(self),
            Value::Number(_) | Value::Bool(_) if self.is_string => {
                String::deserialize(deserializer).map(|text| *self.value = text.into())
            }
            _ => IgnoredAny::deserialize(deserializer).map(drop),
        }
    }
}

impl<'de> Visitor<'de> for Respell<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the structure that the first pass read")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let is_string_schema = is_string_schema(self.value);
        while let Some(key) = map.next_key::<String>()? {
            let is_string = is_string_schema && INSTANCE_KEYWORDS.contains(&key.as_str());
            let mut absent = Value::Null;
            map.next_value_seed(Respell {
                value: self.value.get_mut(&key).unwrap_or(&mut absent),
                is_string,
            })?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<(), A::Error> {
        for value in self.value.as_array_mut().into_iter().flatten() {
            sequence.next_element_seed(Respell { value, is_string: self.is_string })?;
        }
        while sequence.next_element::<IgnoredAny>()?.is_some() {}
        Ok(())
    }
}
