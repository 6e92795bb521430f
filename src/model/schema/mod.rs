//! Rewrites a tool's JSON Schema in the subset that every provider takes, since one schema that is
//! refused fails every request. Arguments are still validated against the original.

mod combine;

use serde_json::{Map, Value, json};

use self::combine::{add_alternatives, describe, merge, merge_alternatives, take_alternatives};

type Schema = Map<String, Value>;

const MAX_DEPTH: usize = 32;
/// References stop being inlined after this many schemas, as they can multiply without end.
const MAX_SCHEMAS: usize = 2000;
/// A larger part is not quoted or copied, since each level of nesting would double it.
const MAX_REPEATED_BYTES: usize = 2000;
/// Local servers spell out a length as that many grammar rules.
const MAX_LENGTH_BOUND: u64 = 100;

pub fn simplify(parameters: &Value) -> Value {
    let mut simplifier = Simplifier { root: parameters, open: vec!["#"], visited: 0 };
    let mut root = simplifier.simplify(parameters, 0);
    if let Some(branches) = take_alternatives(&mut root) {
        merge_alternatives(&mut root, branches);
    }
    root.retain(|key, _| matches!(key.as_str(), "type" | "description" | "properties" | "required"));
    root.insert("type".into(), "object".into());
    root.entry("properties").or_insert(json!({}));
    root.into()
}

struct Simplifier<'a> {
    root: &'a Value,
    /// The references that are being inlined, to stop at a recursive one.
    open: Vec<&'a str>,
    visited: usize,
}

impl<'a> Simplifier<'a> {
    fn simplify(&mut self, schema: &'a Value, depth: usize) -> Schema {
        let mut simple = self.translate(schema, depth);
        if let Some(Value::Array(mut required)) = simple.shift_remove("required") {
            let known = |name: &str| simple.get("properties").is_some_and(|known| known.get(name).is_some());
            required.retain(|name| name.as_str().is_some_and(known));
            simple.extend((!required.is_empty()).then(|| ("required".into(), required.into())));
        }
        if simple.get("type").is_some_and(|kind| kind == "array") {
            simple.entry("items").or_insert(json!({}));
        }
        simple
    }

    /// Keeps the keywords that all know. What else helps the model moves into the description.
    fn translate(&mut self, schema: &'a Value, depth: usize) -> Schema {
        let (mut simple, mut hints, mut branches, mut bases) = (Schema::new(), vec![], vec![], vec![]);
        self.visited += 1;
        let depth = depth + 1;
        for (key, value) in schema.as_object().filter(|_| depth <= MAX_DEPTH).into_iter().flatten() {
            let mut keep = |key: &str, value: Value| _ = simple.insert(key.into(), value);
            match (key.as_str(), value) {
                ("type" | "description", Value::String(_)) | ("required", Value::Array(_)) => {
                    keep(key, value.clone())
                }
                ("minimum" | "maximum", Value::Number(_)) => keep(key, value.clone()),
                ("default", value) if !value.is_null() => keep(key, value.clone()),
                ("type", Value::Array(kinds)) => {
                    let names = kinds.iter().filter(|kind| kind.is_string());
                    branches.extend(names.map(|kind| Schema::from_iter([(key.clone(), kind.clone())])));
                }
                ("const", Value::String(_)) => keep("enum", json!([value])),
                ("enum", Value::Array(values))
                    if values.iter().all(|value| value.is_string() || value.is_null()) =>
                {
                    keep(key, values.iter().filter(|value| value.is_string()).cloned().collect());
                }
                ("minLength" | "maxLength" | "minItems" | "maxItems", _) => match value.as_u64() {
                    Some(..=MAX_LENGTH_BOUND) => keep(key, value.clone()),
                    _ => hints.push(format!("{key}: {value}")),
                },
                ("properties", Value::Object(properties)) => {
                    let simplify =
                        |(name, schema): (&String, _)| (name.clone(), self.simplify(schema, depth));
                    keep(key, properties.iter().map(simplify).collect());
                }
                ("items" | "prefixItems", Value::Array(places)) => {
                    let mut items = Schema::new();
                    add_alternatives(
                        &mut items,
                        places.iter().map(|place| self.simplify(place, depth)).collect(),
                    );
                    keep("items", items.into());
                }
                ("items", Value::Object(_)) => keep(key, self.simplify(value, depth).into()),
                ("additionalProperties", Value::Object(_)) => {
                    let values = Value::from(self.simplify(value, depth)).to_string();
                    hints.extend((values.len() <= MAX_REPEATED_BYTES).then(|| format!("values: {values}")));
                }
                ("anyOf" | "oneOf", Value::Array(all)) => {
                    branches = all.iter().map(|one| self.simplify(one, depth)).collect()
                }
                ("allOf", Value::Array(all)) => {
                    bases.extend(all.iter().map(|one| self.translate(one, depth)))
                }
                ("$ref", Value::String(reference)) => bases.push(self.inline(reference, depth)),
                // Formats such as `uint32` say nothing that the type does not.
                ("format", Value::String(format))
                    if ["int", "uint", "float", "double"].iter().any(|number| format.starts_with(number)) => {
                }
                ("pattern" | "format", Value::String(text)) => hints.push(format!("{key}: {text}")),
                ("const" | "enum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf", _) => {
                    hints.push(format!("{key}: {value}"));
                }
                _ => {}
            }
        }
        bases.into_iter().for_each(|base| merge(&mut simple, base));
        branches.extend(take_alternatives(&mut simple).into_iter().flatten());
        add_alternatives(&mut simple, branches);
        describe(&mut simple, &hints);
        simple
    }

    fn inline(&mut self, reference: &'a str, depth: usize) -> Schema {
        let pointer = reference.strip_prefix('#').map(percent_encoding::percent_decode_str);
        let target = pointer.and_then(|pointer| self.root.pointer(&pointer.decode_utf8_lossy()));
        let Some(target) = target else { return Schema::new() };
        if self.open.contains(&reference) || self.visited > MAX_SCHEMAS {
            let kind = target.get("type").filter(|kind| kind.is_string());
            return kind.map(|kind| ("type".into(), kind.clone())).into_iter().collect();
        }
        self.open.push(reference);
        let inlined = self.translate(target, depth);
        self.open.pop();
        inlined
    }
}
