//! Making one simplified schema of several.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{MAX_REPEATED_BYTES, Schema};

/// Adds "one of these" to a schema, with `anyOf` only where nothing plainer will do.
pub fn add_alternatives(schema: &mut Schema, nested: Vec<Schema>) {
    let mut branches = Vec::new();
    for mut branch in nested {
        match take_alternatives(&mut branch) {
            Some(inner) => {
                branches.extend(inner);
                merge(schema, branch.shift_remove_entry("description").into_iter().collect());
            }
            None => branches.push(branch),
        }
    }
    branches.retain(|branch| branch.get("type").is_none_or(|kind| kind != "null"));
    branches.dedup();
    if branches.len() <= 1 {
        branches.into_iter().for_each(|only| merge(schema, only));
    } else if branches.iter().all(|branch| branch.contains_key("enum")) {
        // How a Rust enum with documented variants is written.
        let meaning = |branch: &Schema| {
            Some(format!("{}: {}", branch["enum"].get(0)?, branch.get("description")?.as_str()?))
        };
        describe(schema, &branches.iter().filter_map(meaning).collect::<Vec<_>>());
        let values = branches.iter().filter_map(|branch| branch["enum"].as_array()).flatten();
        schema.extend([("type".into(), "string".into()), ("enum".into(), values.cloned().collect())]);
    } else if schema.contains_key("properties") {
        merge_alternatives(schema, branches);
    } else {
        let shared = ["type", "items"].into_iter().filter_map(|key| schema.shift_remove_entry(key));
        let mut shared: Schema = shared.collect();
        let items =
            shared.shift_remove("items").filter(|items| items.to_string().len() <= MAX_REPEATED_BYTES);
        for branch in &mut branches {
            merge(branch, shared.clone());
            match branch.get("type").and_then(Value::as_str) {
                Some("array") => {
                    _ = branch.entry("items").or_insert_with(|| items.clone().unwrap_or(json!({})))
                }
                _ => _ = branch.shift_remove("items"),
            }
        }
        schema.insert("anyOf".into(), branches.into());
    }
}

pub fn take_alternatives(schema: &mut Schema) -> Option<Vec<Schema>> {
    schema.shift_remove("anyOf").map(into_schemas)
}

/// Makes one object of several: any branch's properties, and required only what all require.
pub fn merge_alternatives(object: &mut Schema, branches: Vec<Schema>) {
    let required =
        |branch: &Schema| branch.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let common = branches.iter().map(required).reduce(|mut common, next| {
        let next: HashSet<_> = next.iter().collect();
        common.retain(|name| next.contains(name));
        common
    });
    let mut variants = Schema::new();
    let all = branches.into_iter().filter_map(|mut branch| into_schema(branch.shift_remove("properties")?));
    for (name, property) in all.flatten() {
        if let Value::Array(known) = variants.entry(name).or_insert(json!([])) {
            known.push(property);
        }
    }
    let unite = |(name, variants)| {
        let mut property = Schema::new();
        add_alternatives(&mut property, into_schemas(variants));
        (name, property)
    };
    let mut united = Schema::from_iter([("properties".into(), variants.into_iter().map(unite).collect())]);
    united.extend(common.filter(|names| !names.is_empty()).map(|names| ("required".into(), names.into())));
    merge(object, united);
}

/// Makes `schema` also say what `other` says. Where they differ, `schema` wins.
pub fn merge(schema: &mut Schema, other: Schema) {
    for (key, value) in other {
        match (key.as_str(), schema.get_mut(&key), value) {
            ("properties", Some(Value::Object(known)), Value::Object(more)) => {
                more.into_iter().for_each(|(name, property)| _ = known.entry(name).or_insert(property));
            }
            ("required", Some(Value::Array(known)), Value::Array(mut more)) => {
                more.retain(|name| !known.contains(name));
                known.append(&mut more);
            }
            ("description", Some(Value::String(known)), Value::String(more)) if *known != more => {
                known.extend([" ", &more]);
            }
            (_, None, value) => _ = schema.insert(key, value),
            _ => {}
        }
    }
}

pub fn describe(schema: &mut Schema, hints: &[String]) {
    if !hints.is_empty() {
        merge(schema, Schema::from_iter([("description".into(), format!("({})", hints.join("; ")).into())]));
    }
}

fn into_schemas(list: Value) -> Vec<Schema> {
    let Value::Array(list) = list else { return Vec::new() };
    list.into_iter().filter_map(into_schema).collect()
}

fn into_schema(value: Value) -> Option<Schema> {
    if let Value::Object(schema) = value { Some(schema) } else { None }
}
