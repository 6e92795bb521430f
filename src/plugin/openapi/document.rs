//! Reading a description, and following the references inside it.

use std::ptr;

use anyhow::{Context, Error, Result, bail, ensure};
use percent_encoding::percent_decode_str;
use serde::de::DeserializeSeed;
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy};
use url::Url;

use super::spelling::{Respell, needs_respelling};
use super::text::{clean, text_of};
use crate::config::decode_text;

pub const LARGEST_DOCUMENT: usize = 32 << 20;
const MOST_YAML_NODES: usize = 4_000_000;
const MOST_OPERATIONS: usize = 20_000;
/// How much of a chain of `$ref`s and `allOf`s is read.
const MOST_PARTS: usize = 32;
const METHODS: [&str; 8] = ["get", "head", "post", "put", "patch", "delete", "options", "trace"];

pub struct Document {
    pub(super) root: Value,
    /// Where it was fetched from, which its servers may be relative to.
    pub(super) address: Option<Url>,
}

/// An object together with all that it takes in through `$ref` and `allOf`, nearest first.
#[derive(Clone)]
pub(super) struct Node<'a>(Vec<&'a Value>);

/// An operation where the description has it.
pub(super) struct Endpoint<'a> {
    pub method: &'static str,
    pub path: &'a str,
    pub node: Node<'a>,
    /// What the operations on its path share.
    pub item: Node<'a>,
}

impl Document {
    pub fn parse(bytes: &[u8], address: Option<Url>) -> Result<Self> {
        ensure!(bytes.len() <= LARGEST_DOCUMENT, "it is over {} MiB", LARGEST_DOCUMENT >> 20);
        let text = decode_text(bytes);
        let root = match text.trim_start().chars().next() {
            Some('{') => serde_json::from_str(&text).context("it is not valid JSON")?,
            Some('<') => bail!("it is a web page; give the JSON or YAML file that such a page links to"),
            _ => parse_yaml(&text).context("it cannot be read as YAML")?,
        };
        let version = text_of(root.get("openapi").unwrap_or(&root["swagger"]), 20);
        ensure!(
            matches!(version.split('.').next(), Some("2" | "3")),
            "it is not OpenAPI 3 or Swagger 2.0, which give that version under `openapi` or `swagger`"
        );
        Ok(Self { root, address })
    }

    pub(super) fn is_swagger(&self) -> bool {
        self.root.get("openapi").is_none()
    }

    pub(super) fn title(&self) -> String {
        Some(text_of(&self.root["info"]["title"], 80)).filter(|it| !it.is_empty()).unwrap_or("The API".into())
    }

    /// `unreadable` is told of each path that has to be skipped.
    pub(super) fn endpoints(&self, mut unreadable: impl FnMut(&str, Error)) -> Result<Vec<Endpoint<'_>>> {
        let mut endpoints = Vec::new();
        for (count, (path, item)) in entries(&self.root["paths"]).enumerate() {
            ensure!(count.max(endpoints.len()) < MOST_OPERATIONS, "it has over {MOST_OPERATIONS} operations");
            match self.node(item) {
                _ if path.starts_with("x-") => {}
                Ok(item) => endpoints.extend(METHODS.into_iter().filter_map(|method| {
                    let node = Node(vec![Some(item.get(method)).filter(|it| it.is_object())?]);
                    Some(Endpoint { method, path, node, item: item.clone() })
                })),
                Err(error) => unreadable(path, error),
            }
        }
        Ok(endpoints)
    }

    pub(super) fn node<'a>(&'a self, value: &'a Value) -> Result<Node<'a>> {
        let (mut parts, mut next) = (vec![value], 0);
        while let Some(&part) = parts.get(next) {
            let target = part["$ref"].as_str().map(|reference| self.target(reference)).transpose()?;
            for more in target.into_iter().chain(items(&part["allOf"])).take(MOST_PARTS - parts.len()) {
                if !parts.iter().any(|&known| ptr::eq(known, more)) {
                    parts.push(more);
                }
            }
            next += 1;
        }
        Ok(Node(parts))
    }

    fn target(&self, reference: &str) -> Result<&Value> {
        let Some(pointer) = reference.strip_prefix('#') else {
            bail!("it needs an outside $ref, which is never fetched; bundle the description into one file");
        };
        let found = self.root.pointer(&percent_decode_str(pointer).decode_utf8_lossy());
        found.with_context(|| format!("its $ref {reference:.100} points at nothing"))
    }

    /// The first response that means success.
    pub(super) fn success<'a>(&'a self, endpoint: &Endpoint<'a>) -> Option<Node<'a>> {
        let (_, response) =
            entries(endpoint.node.get("responses")).find(|(code, _)| code.starts_with('2'))?;
        self.node(response).ok()
    }
}

/// Reads YAML 1.2, in which `NO` and `007` are text. The parser bounds what aliases expand to.
fn parse_yaml(text: &str) -> Result<Value> {
    let create_options = || {
        serde_saphyr::options! {
            budget: serde_saphyr::budget! {
                max_nodes: MOST_YAML_NODES,
                max_events: 2 * MOST_YAML_NODES,
                enforce_alias_anchor_ratio: false,
            },
            duplicate_keys: DuplicateKeyPolicy::PassThrough,
            strict_booleans: true,
            leading_zero_numbers_as_strings: true,
            allow_numeric_underscores: false,
            null_as_string: true,
            non_finite_float_policy: NonFiniteFloatPolicy::AsString,
            with_snippet: false,
        }
    };
    let mut root = serde_saphyr::from_str_with_options(text, create_options())
        .map_err(|error| Error::msg(clean(&error.to_string(), 300)))?;
    if needs_respelling(&root) {
        // This fails only on a duplicate key whose values differ in structure. The first pass's values then stay.
        serde_saphyr::with_deserializer_from_str_with_options(text, create_options(), |yaml| {
            Respell { value: &mut root, is_string: false }.deserialize(yaml)
        })
        .ok();
    }
    Ok(root)
}

impl<'a> Node<'a> {
    /// Null if no part has it.
    pub fn get(&self, key: &str) -> &'a Value {
        self.0.iter().find_map(|part| part.get(key)).unwrap_or(&Value::Null)
    }

    pub fn all(&self, key: &'static str) -> impl Iterator<Item = &'a Value> {
        self.0.iter().filter_map(move |part| part.get(key))
    }

    /// The same for every reference to one definition, so that a cycle can be noticed.
    pub fn identity(&self) -> *const Value {
        let is_reference = self.0[0].get("$ref").is_some();
        *self.0.get(usize::from(is_reference)).unwrap_or(&self.0[0])
    }
}

impl Endpoint<'_> {
    /// Like `GET /rates`.
    pub fn line(&self) -> String {
        format!("{} {:.300}", self.method.to_uppercase(), self.path)
    }

    pub fn id(&self) -> Option<&str> {
        self.node.get("operationId").as_str().filter(|id| (1..=200).contains(&id.trim().len()))
    }

    /// What `--operation` takes.
    pub fn label(&self) -> String {
        self.id().map_or_else(|| self.line(), str::to_owned)
    }

    /// What it does, in the description's words.
    pub fn purpose(&self, longest: usize) -> String {
        let [summary, description] =
            ["summary", "description"].map(|key| text_of(self.node.get(key), longest));
        let summary = summary.trim_end_matches('.');
        match description.as_str() {
            "" => summary.to_owned(),
            _ if description.to_lowercase().starts_with(&summary.to_lowercase()) => description,
            _ => clean(&format!("{summary}. {description}"), longest),
        }
    }
}

/// Nothing, if it is not a list.
pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Nothing, if it is not an object.
pub(super) fn entries(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}
