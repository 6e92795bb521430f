//! An operation's parameters, as either version of the format declares them.

use alala_types::openapi::{Place, Style};
use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::document::{Document, Endpoint, Node, entries, items};
use super::text::is_plain;

const MOST_PARAMETERS: usize = 200;

pub struct Declared<'a> {
    pub name: &'a str,
    /// Its `in`.
    pub location: &'a str,
    pub node: Node<'a>,
    source: &'a Value,
}

/// The operation's own, and those of its path that it does not override.
pub fn of<'a>(document: &'a Document, endpoint: &Endpoint<'a>) -> Result<Vec<Declared<'a>>> {
    let [shared, own] = [&endpoint.item, &endpoint.node].map(|node| items(node.get("parameters")));
    ensure!(shared.len() + own.len() <= MOST_PARAMETERS, "it has over {MOST_PARAMETERS} parameters");
    let mut all = Vec::<Declared>::new();
    for source in shared.iter().chain(own) {
        let node = document.node(source)?;
        let word = |key| {
            let word = node.get(key).as_str().filter(|word| !word.is_empty() && is_plain(word));
            word.with_context(|| format!("one of its parameters has no usable `{key}`"))
        };
        let (name, location) = (word("name")?, word("in")?);
        all.retain(|known| (known.name, known.location) != (name, location));
        all.push(Declared { name, location, node, source });
    }
    Ok(all)
}

impl<'a> Declared<'a> {
    /// None for a cookie or a body.
    pub fn place(&self) -> Option<Place> {
        match self.location {
            "path" => Some(Place::Path),
            "query" => Some(Place::Query),
            "header" => Some(Place::Header),
            _ => None,
        }
    }

    pub fn is_required(&self) -> bool {
        self.location == "path" || self.node.get("required") == true
    }

    pub fn schema(&self) -> &'a Value {
        // In Swagger, a parameter is its own schema.
        self.node.all("schema").next().or(self.content().map(|(_, it)| &it["schema"])).unwrap_or(self.source)
    }

    /// Its style, and whether it is exploded.
    pub fn style(&self, document: &Document) -> (Style, bool) {
        let named = self.node.get(if document.is_swagger() { "collectionFormat" } else { "style" }).as_str();
        let style = match named {
            _ if self.content().is_some_and(|(kind, _)| kind.contains("json")) => Style::Json,
            Some("ssv" | "spaceDelimited") => Style::Delimited(' '),
            Some("pipes" | "pipeDelimited") => Style::Delimited('|'),
            Some("tsv") => Style::Delimited('\t'),
            Some("label") => Style::Label,
            Some("matrix") => Style::Matrix,
            Some("deepObject") => Style::DeepObject,
            _ => Style::Delimited(','),
        };
        let is_form =
            !document.is_swagger() && self.location == "query" && named.is_none_or(|it| it == "form");
        (style, self.node.get("explode").as_bool().unwrap_or(is_form || named == Some("multi")))
    }

    fn content(&self) -> Option<(&'a str, &'a Value)> {
        entries(self.node.get("content")).next()
    }
}
