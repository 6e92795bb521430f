//! A parameter's schema as plain JSON Schema with no references, of bounded size.

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::document::{Document, Node, entries, items};
use super::naming::is_portable;
use super::text::{is_plain, text_of};

/// In one operation. Past these, a value may be anything, and the API judges it.
const MOST_SCHEMAS: usize = 400;
const MOST_DEPTH: usize = 5;
const MOST_CHOICES: usize = 100;
const TYPES: [&str; 6] = ["string", "integer", "number", "boolean", "array", "object"];

type Schema = Map<String, Value>;

pub struct Schemas<'a> {
    document: &'a Document,
    longest_text: usize,
    open: Vec<*const Value>,
    made: usize,
}

impl<'a> Schemas<'a> {
    pub fn new(document: &'a Document, longest_text: usize) -> Self {
        Self { document, longest_text, open: Vec::new(), made: 0 }
    }

    /// `parameter` has the better description and example, where it has them.
    pub fn of_parameter(&mut self, schema: &'a Value, parameter: &Node<'a>) -> Result<Value> {
        let mut schema = self.convert(schema, Some(parameter))?;
        if !schema.contains_key("anyOf") {
            schema.entry("type").or_insert("string".into());
        }
        Ok(schema.into())
    }

    fn convert(&mut self, source: &'a Value, parameter: Option<&Node<'a>>) -> Result<Schema> {
        let node = self.document.node(source)?;
        self.made += 1;
        let (kinds, mut schema) = (types(&node), Schema::new());
        match kinds[..] {
            [] => {}
            [kind] => _ = schema.insert("type".into(), kind.into()),
            _ => _ = schema.insert("type".into(), kinds.clone().into()),
        }
        schema.extend(bounds(&node));
        let listed = node.all("const").next().map_or(items(node.get("enum")), std::slice::from_ref);
        let choices = choices(listed, &kinds);

        let told = |key| parameter.map(|it| it.get(key)).filter(|it| !it.is_null()).unwrap_or(node.get(key));
        // Patterns are only shown: many that are published are wrong, or not of the kind that runs in linear time.
        let hints = ["default", "example", "format", "pattern"].map(|key| (key, text_of(told(key), 60)));
        let some = listed.iter().take(if choices.is_some() { 0 } else { 20 }).map(|it| text_of(it, 30));
        let hints = hints.into_iter().chain([("such as", some.collect::<Vec<_>>().join(", "))]);
        let hints = hints.filter(|(key, text)| !text.is_empty() && (*key != "format" || says_more(text)));
        let hints = hints.map(|(key, text)| format!("{key}: {text}")).collect::<Vec<_>>().join("; ");
        let about = text_of(told("description"), self.longest_text);
        let about = if hints.is_empty() { about } else { format!("{about} ({hints})").trim_start().into() };
        schema.extend((!about.is_empty()).then(|| ("description".into(), about.into())));

        if let Some(choices) = choices {
            if kinds.is_empty() {
                let kind = TYPES.into_iter().find(|kind| choices.iter().all(|it| is_of(it, kind)));
                schema.extend(kind.map(|kind| ("type".into(), kind.into())));
            }
            schema.insert("enum".into(), choices.into());
        } else if self.open.len() < MOST_DEPTH && !self.open.contains(&node.identity()) {
            self.open.push(node.identity());
            self.add_members(&node, &kinds, &mut schema)?;
            self.open.pop();
        }
        Ok(schema)
    }

    fn add_members(&mut self, node: &Node<'a>, kinds: &[&str], schema: &mut Schema) -> Result<()> {
        if kinds.contains(&"array")
            && let Some(items) = self.member(node.get("items"))?
        {
            schema.insert("items".into(), items.into());
        }
        let mut properties = Schema::new();
        for (name, property) in node.all("properties").flat_map(entries).take(MOST_SCHEMAS) {
            if is_portable(name)
                && let Some(property) = self.member(property)?
            {
                properties.entry(name).or_insert(property.into());
            }
        }
        if !properties.is_empty() {
            let required: Vec<_> = node.all("required").flat_map(items).take(MOST_SCHEMAS).collect();
            let required = properties.keys().filter(|name| required.iter().any(|it| it == name));
            schema.insert("required".into(), required.cloned().collect());
            schema.insert("properties".into(), properties.into());
        }
        // The branches of a `oneOf` may overlap once they are simplified.
        let branches = node.all("anyOf").chain(node.all("oneOf")).next().map_or(&[][..], items);
        let branches = branches.iter().take(MOST_SCHEMAS).filter(|branch| branch["type"] != "null");
        let branches: Option<Vec<_>> = branches.map(|branch| self.member(branch)).collect::<Result<_>>()?;
        if let Some(branches) = branches.filter(|it| !it.is_empty()) {
            schema.insert("anyOf".into(), json!(branches));
        }
        Ok(())
    }

    fn member(&mut self, source: &'a Value) -> Result<Option<Schema>> {
        (self.made < MOST_SCHEMAS).then(|| self.convert(source, None)).transpose()
    }
}

/// The types that a schema allows beside null.
pub fn types(node: &Node) -> Vec<&'static str> {
    let named = node.get("type");
    let is_named = |kind: &&str| named == kind || items(named).iter().take(8).any(|it| it == kind);
    let implied = [("properties", "object"), ("items", "array")].into_iter();
    let implied =
        implied.filter(|(key, _)| named.is_null() && !node.get(key).is_null()).map(|(_, kind)| kind);
    TYPES.into_iter().filter(is_named).chain(implied).collect()
}

fn bounds(node: &Node) -> Schema {
    let mut bounds = Schema::new();
    for (inclusive, exclusive) in [("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")] {
        // Before OpenAPI 3.1, the second is a flag on the first.
        let first = if node.get(exclusive) == true { exclusive } else { inclusive };
        let given = [(first, node.get(inclusive)), (exclusive, node.get(exclusive))].into_iter();
        bounds.extend(given.filter(|(_, it)| it.is_number()).map(|(key, it)| (key.into(), it.clone())));
    }
    for key in ["minLength", "maxLength", "minItems", "maxItems"] {
        bounds.extend(node.get(key).as_u64().map(|count| (key.into(), count.into())));
    }
    bounds
}

/// None if there are too many, or if they contradict the type, so that nothing would be valid.
fn choices(listed: &[Value], kinds: &[&str]) -> Option<Vec<Value>> {
    let choice = |value: &Value| match value {
        Value::Array(_) | Value::Object(_) => None,
        Value::String(text) if !is_plain(text) => None,
        _ if kinds.is_empty() || kinds.iter().any(|kind| is_of(value, kind)) => Some(value.clone()),
        // In YAML, the quotes are easily forgotten.
        _ => kinds.contains(&"string").then(|| value.to_string().into()),
    };
    let listed = Some(listed).filter(|listed| listed.len() <= MOST_CHOICES)?;
    let choices: Vec<_> = listed.iter().filter(|it| !it.is_null()).map(choice).collect::<Option<_>>()?;
    (!choices.is_empty()).then_some(choices)
}

fn is_of(value: &Value, kind: &str) -> bool {
    match kind {
        "string" => value.is_string(),
        "integer" => value.is_i64(),
        "number" => value.is_number(),
        _ => kind == "boolean" && value.is_boolean(),
    }
}

/// Whether a format says more than the type does.
fn says_more(format: &str) -> bool {
    !["int", "float", "double", "string", "number"].iter().any(|plain| format.starts_with(plain))
}
