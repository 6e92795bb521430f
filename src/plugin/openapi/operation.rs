//! One operation as a tool.

use alala_types::openapi::{Operation, Parameter, Place, Style};
use alala_types::{Description, ToolDescription};
use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value, json};

use super::document::{Document, Endpoint, entries, items};
use super::keys::{self, Key};
use super::naming::{LONGEST_NAME, portable, words};
use super::parameters::{self, Declared};
use super::schema::Schemas;
use super::text::{clean, is_plain};
use crate::plugin::description;

const LONGEST_PURPOSE: usize = 600;
/// The characters that the descriptions of an operation's parameters share.
const WORDS: usize = 8000;

pub struct Converted {
    pub operation: Operation,
    pub keys: Vec<Key>,
    /// Keys that it takes but does not need.
    pub optional_keys: Vec<Key>,
}

#[derive(Default)]
struct Arguments {
    parameters: Vec<Parameter>,
    properties: Map<String, Value>,
    required: Vec<String>,
}

impl Converted {
    pub fn new(document: &Document, endpoint: &Endpoint, plugin: &str, others: &[Self]) -> Result<Self> {
        // A fragment only tells operations on one path apart.
        let path = endpoint.path.split('#').next().unwrap_or_default();
        ensure!(path.starts_with('/') && is_plain(path), "its path is not one that can be requested");
        ensure!(document.node(endpoint.node.get("requestBody"))?.get("required") != true, "it needs a body");
        let (mut keys, mut optional_keys) = (keys::required(document, endpoint)?, Vec::new());
        let declared = parameters::of(document, endpoint)?;
        let mut schemas = Schemas::new(document, (WORDS / declared.len().max(1)).min(400));
        let mut arguments = Arguments::default();
        for parameter in &declared {
            match (Key::in_parameter(document, parameter), parameter.place()) {
                (Some(key), _) if parameter.is_required() => keys.push(key),
                (Some(key), _) => optional_keys.push(key),
                (_, None) if parameter.is_required() => bail!("it needs a {:.20}", parameter.location),
                (_, Some(place)) if is_offered(parameter, path) => {
                    let schema = schemas.of_parameter(parameter.schema(), &parameter.node)?;
                    arguments.add(
                        parameter.name,
                        place,
                        parameter.style(document),
                        schema,
                        parameter.is_required(),
                    );
                }
                _ => {}
            }
        }
        for name in path.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)) {
            if !arguments.parameters.iter().any(|it| it.place == Place::Path && it.name == name) {
                arguments.add(
                    name,
                    Place::Path,
                    (Style::Delimited(','), false),
                    json!({"type": "string"}),
                    true,
                );
            }
        }

        let Arguments { parameters, properties, required } = arguments;
        let is_taken = |name: &str| others.iter().any(|other| other.operation.tool.name == name);
        let tool = ToolDescription {
            name: portable(&words(endpoint.id().unwrap_or(path)), LONGEST_NAME - 1 - plugin.len(), is_taken),
            description: format!("{} ({})", endpoint.purpose(LONGEST_PURPOSE), clean(&endpoint.line(), 200))
                .trim()
                .into(),
            parameters: json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false}),
        };
        description::check(plugin, &Description { tools: vec![tool.clone()] })?;
        let operation =
            Operation { tool, path: path.into(), accept: accept(document, endpoint)?, parameters };
        let converted = Self { operation, keys, optional_keys };
        // The broker adds each key to every request, over any parameter of that name.
        let clashes =
            |other: &Self| converted.hides_parameter_of(other) || other.hides_parameter_of(&converted);
        ensure!(
            !others.iter().any(clashes),
            "it and another operation use one name for a key and a parameter"
        );
        Ok(converted)
    }

    fn hides_parameter_of(&self, other: &Self) -> bool {
        self.keys.iter().any(|key| other.operation.parameters.iter().any(|it| key.is_at(it.place, &it.name)))
    }
}

impl Arguments {
    fn add(
        &mut self,
        name: &str,
        place: Place,
        (style, explode): (Style, bool),
        schema: Value,
        required: bool,
    ) {
        let argument = portable(name, LONGEST_NAME, |name| self.properties.contains_key(name));
        self.properties.insert(argument.clone(), schema);
        self.required.extend(required.then(|| argument.clone()));
        self.parameters.push(Parameter { name: name.into(), argument, place, style, explode });
    }
}

/// OpenAPI says to ignore these headers, and a path parameter needs its place.
fn is_offered(parameter: &Declared, path: &str) -> bool {
    match parameter.location {
        "header" => !["accept", "content-type"].contains(&&*parameter.name.to_lowercase()),
        "path" => path.contains(&format!("{{{}}}", parameter.name)),
        _ => true,
    }
}

/// The most useful of the media types that it can reply with.
fn accept(document: &Document, endpoint: &Endpoint) -> Result<String> {
    let produces = endpoint.node.all("produces").next().unwrap_or(&document.root["produces"]);
    let content = document.success(endpoint).map_or(&Value::Null, |response| response.get("content"));
    let offered =
        entries(content).map(|(kind, _)| kind).chain(items(produces).iter().filter_map(Value::as_str));
    let offered: Vec<_> = offered.take(32).filter(|kind| is_plain(kind)).collect();
    if offered.is_empty() {
        return Ok("application/json, */*;q=0.5".into());
    }
    let readable =
        ["application/json", "json", "csv", "*/*", "text/", "/xml", "+xml", "yaml", "octet-stream"];
    let best = readable.iter().find_map(|part| offered.iter().find(|kind| kind.contains(part)));
    Ok(best
        .with_context(|| format!("it replies with {}, which is neither data nor text", offered[0]))?
        .to_string())
}
