//! A description as a short list of operations, for a model that is to write a plugin from it.

use anyhow::Result;
use serde_json::Value;

use super::document::{Document, Endpoint, Node, entries, items};
use super::text::{clean, text_of};
use super::{keys, pages, parameters, schema, servers};

const LONGEST: usize = 2 << 20;
const MOST_FIELDS: usize = 80;
const MOST_DEPTH: usize = 6;

/// Those that only read come first.
pub fn outline(document: &Document) -> Result<String> {
    let mut skipped = String::new();
    let mut endpoints =
        document.endpoints(|path, error| skipped += &format!("\n{}: {error}\n", clean(path, 200)))?;
    endpoints.sort_by_key(|endpoint| endpoint.method != "get");
    let mut text = format!("An OpenAPI description, in brief. {}\n", pages::about(document));
    text.extend(servers::main(document, &endpoints).map(|server| format!("Server: {server}\n")));
    for (done, endpoint) in endpoints.iter().enumerate() {
        if text.len() > LONGEST {
            return Ok(format!("{text}\n{} more operations are not shown.", endpoints.len() - done));
        }
        text += &format!("\n{} {}\n", clean(&endpoint.line(), 300), endpoint.purpose(300));
        text.extend(details(document, endpoint).iter().map(|line| format!("  {line}\n")));
    }
    Ok(text + &skipped)
}

fn details(document: &Document, endpoint: &Endpoint) -> Vec<String> {
    let shape = |schema| Shape { document, open: Vec::new(), fields: 0 }.of(schema);
    let mut lines = match keys::required(document, endpoint) {
        Ok(keys) => keys.iter().map(|key| format!("Key: in {key}")).collect(),
        Err(error) => vec![format!("Key: {error}")],
    };
    match parameters::of(document, endpoint) {
        Ok(all) => lines.extend(all.iter().map(|it| {
            let need = if it.is_required() { ", required" } else { "" };
            let repeats =
                it.style(document).1 && document.node(it.schema()).is_ok_and(|it| it.get("type") == "array");
            let (list, about) =
                (if repeats { ", repeated" } else { "" }, text_of(it.node.get("description"), 200));
            format!("{} ({}{need}{list}): {} {about}", it.name, it.location, shape(it.schema()))
                .trim_end()
                .into()
        })),
        Err(error) => lines.push(format!("Parameters: {error}")),
    }
    let body = document.node(endpoint.node.get("requestBody")).ok();
    for (label, message) in [("Body", body), ("Reply", document.success(endpoint))] {
        lines
            .extend(message.as_ref().and_then(schema_of).map(|schema| format!("{label}: {}", shape(schema))));
    }
    lines
}

fn schema_of<'a>(message: &Node<'a>) -> Option<&'a Value> {
    let content = entries(message.get("content")).take(32).min_by_key(|(kind, _)| !kind.contains("json"));
    content.and_then(|(_, content)| content.get("schema")).or(message.all("schema").next())
}

/// Writes a schema like `{rates: [{day: date, value: number}]}`.
struct Shape<'a> {
    document: &'a Document,
    open: Vec<*const Value>,
    fields: usize,
}

impl<'a> Shape<'a> {
    fn of(&mut self, schema: &'a Value) -> String {
        self.fields += 1;
        let Ok(node) = self.document.node(schema) else { return "unknown".into() };
        if self.fields > MOST_FIELDS || self.open.len() == MOST_DEPTH || self.open.contains(&node.identity())
        {
            return "…".into();
        }
        self.open.push(node.identity());
        let shape = self.of_node(&node);
        self.open.pop();
        shape
    }

    fn of_node(&mut self, node: &Node<'a>) -> String {
        let (kinds, choices) = (schema::types(node), items(node.get("enum")));
        if kinds == ["array"] {
            return format!("[{}]", self.of(node.get("items")));
        }
        if !choices.is_empty() {
            let shown = choices.iter().take(20).map(|choice| text_of(choice, 40));
            return shown.chain((choices.len() > 20).then(|| "…".into())).collect::<Vec<_>>().join("|");
        }
        if let Some(branches) = node.all("anyOf").chain(node.all("oneOf")).next() {
            return items(branches).iter().take(4).map(|it| self.of(it)).collect::<Vec<_>>().join(" or ");
        }
        if kinds != ["object"] {
            let format = Some(text_of(node.get("format"), 20)).filter(|it| it.starts_with("date"));
            return format
                .unwrap_or_else(|| if kinds.is_empty() { "any".into() } else { kinds.join(" or ") });
        }
        let others = node.all("additionalProperties").filter(|it| it.is_object()).map(|it| ("*", it));
        let mut fields = Vec::new();
        for (name, field) in node.all("properties").flat_map(entries).chain(others) {
            if self.fields >= MOST_FIELDS {
                fields.push("…".into());
                break;
            }
            fields.push(format!("{}: {}", clean(name, 60), self.of(field)));
        }
        format!("{{{}}}", fields.join(", "))
    }
}
