//! Argument schemas with nothing in them that a model does not need.

use schemars::generate::SchemaSettings;
use schemars::transform::transform_subschemas;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

type Keywords = Map<String, Value>;

const CHOICES: [&str; 2] = ["anyOf", "oneOf"];

/// A tool's description and the schema of its arguments.
pub fn describe(generate: fn(&mut SchemaGenerator) -> Schema) -> (String, Value) {
    let mut generator =
        SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true).into_generator();
    let mut schema = generate(&mut generator);
    // Only recursive types cannot be inlined.
    let definitions = generator.take_definitions(false);
    if !definitions.is_empty() {
        schema.insert("$defs".into(), definitions.into());
    }
    // A unit struct takes no arguments.
    if schema.get("type").is_some_and(|kind| kind == "null") {
        schema.insert("type".into(), "object".into());
    }
    compact(&mut schema);
    let description = schema.ensure_object().shift_remove("description");
    (description.as_ref().and_then(Value::as_str).unwrap_or_default().into(), schema.into())
}

fn compact(schema: &mut Schema) {
    transform_subschemas(&mut compact, schema);
    let keywords = schema.ensure_object();
    keywords.shift_remove("title");
    drop_null(keywords);
    merge_constants(keywords);
    if let Some(Value::String(description)) = keywords.get_mut("description") {
        *description = description.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    match keywords.get("type").and_then(Value::as_str) {
        Some("integer" | "number") => _ = keywords.shift_remove("format"),
        Some("object") => refuse_unknown(keywords),
        _ => {}
    }
}

/// `Option<T>` becomes `T`: being left out of `required` says it all.
fn drop_null(keywords: &mut Keywords) {
    if keywords.get("default").is_some_and(Value::is_null) {
        keywords.shift_remove("default");
    }
    if let Some(Value::Array(values)) = keywords.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Array(kinds)) = keywords.get_mut("type") {
        kinds.retain(|kind| kind != "null");
        if kinds.len() == 1 {
            keywords["type"] = kinds.remove(0);
        }
    }
    if let Some(Value::Array(choices)) = keywords.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
        if let [Value::Object(only)] = choices.as_mut_slice() {
            let only = std::mem::take(only);
            keywords.shift_remove("anyOf");
            for (keyword, value) in only {
                match (keywords.get_mut(&keyword), value) {
                    (Some(Value::String(outer)), Value::String(inner)) if keyword == "description" => {
                        *outer = format!("{outer} {inner}");
                    }
                    (Some(_), _) => {}
                    (None, value) => _ = keywords.insert(keyword, value),
                }
            }
        }
    }
}

/// A choice between documented strings becomes an `enum`, with their docs in its description.
fn merge_constants(keywords: &mut Keywords) {
    let Some(Value::Array(choices)) = keywords.get("oneOf") else { return };
    let mut values = Vec::new();
    let mut docs: Vec<_> =
        keywords.get("description").and_then(Value::as_str).map(String::from).into_iter().collect();
    for choice in choices {
        match (&choice["const"], &choice["enum"]) {
            (Value::String(name), _) => {
                values.push(json!(name));
                docs.extend(choice["description"].as_str().map(|doc| format!("{name}: {doc}")));
            }
            (_, Value::Array(names)) => values.extend_from_slice(names),
            _ => return,
        }
    }
    keywords.shift_remove("oneOf");
    keywords.insert("type".into(), "string".into());
    keywords.insert("enum".into(), values.into());
    if !docs.is_empty() {
        keywords.insert("description".into(), docs.join(" ").into());
    }
}

fn refuse_unknown(keywords: &mut Keywords) {
    // A flattened enum shares its object with the struct around it, so neither knows every property.
    if let Some(keyword) = CHOICES.into_iter().find(|keyword| keywords.contains_key(*keyword)) {
        let choices = keywords[keyword].as_array_mut().into_iter().flatten();
        for choice in choices.filter_map(Value::as_object_mut) {
            choice.shift_remove("additionalProperties");
        }
    } else if !keywords.contains_key("additionalProperties") {
        keywords.entry("properties").or_insert(json!({}));
        keywords.insert("additionalProperties".into(), false.into());
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::describe;
    use crate::prelude::*;

    #[derive(Serialize, JsonSchema)]
    #[serde(rename_all = "lowercase")]
    enum Step {
        Day,
        /// From Monday.
        Week,
    }

    #[derive(Serialize, JsonSchema)]
    enum Order {
        Up,
        Down,
    }

    #[derive(Serialize, JsonSchema)]
    struct Place {
        title: f64,
    }

    /// Fetches a series,
    /// whole.
    #[derive(Serialize, JsonSchema)]
    struct Series {
        /// Its code.
        format: String,
        #[serde(default)]
        limit: Option<i32>,
        /// How often.
        step: Option<Step>,
        order: Option<Order>,
        place: Option<Place>,
        filters: BTreeMap<String, String>,
    }

    #[test]
    fn schemas_are_compact() {
        let (description, schema) = describe(Series::json_schema);
        assert_eq!(description, "Fetches a series, whole.");
        assert_eq!(
            schema,
            json!({
                "type": "object",
                "properties": {
                    "format": {"type": "string", "description": "Its code."},
                    "limit": {"type": "integer"},
                    "step": {
                        "type": "string",
                        "enum": ["day", "week"],
                        "description": "How often. week: From Monday.",
                    },
                    "order": {"type": "string", "enum": ["Up", "Down"]},
                    "place": {
                        "type": "object",
                        "properties": {"title": {"type": "number"}},
                        "required": ["title"],
                        "additionalProperties": false,
                    },
                    "filters": {"type": "object", "additionalProperties": {"type": "string"}},
                },
                "required": ["format", "filters"],
                "additionalProperties": false,
            })
        );
        // The documented names are the ones that serde uses.
        assert_eq!(json!([Step::Day, Step::Week]), schema["properties"]["step"]["enum"]);
        assert_eq!(json!([Order::Up, Order::Down]), schema["properties"]["order"]["enum"]);
    }
}
