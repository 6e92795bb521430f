//! Turns an OpenAPI or Swagger description into a plugin, with no model and no compiler.

mod component;
mod document;
mod keys;
mod naming;
mod operation;
mod outline;
mod pages;
mod parameters;
mod schema;
mod servers;
mod spelling;
#[cfg(test)]
mod tests;
mod text;

use std::collections::HashMap;
use std::num::NonZeroU32;

use alala_types::openapi::Api;
use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use wildmatch::WildMatch;

pub use self::component::is_converted;
use self::document::Endpoint;
pub use self::document::{Document, LARGEST_DOCUMENT};
use self::keys::Key;
use self::operation::Converted;
pub use self::outline::outline;
use self::text::clean;
use super::description::MOST_TOOLS;
use super::package::COMPONENT;
use super::{Manifest, Snapshot, manifest};
use crate::record::{Grants, Method, Origin, OriginGrant};

/// Operations can share large parts, so trying them all could take far longer than reading them did.
const MOST_TRIES: usize = 1000;
/// Descriptions do not state a rate limit in any standard way.
const REQUESTS_PER_MINUTE: u32 = 60;
const CACHE_SECONDS: u32 = 600;

#[derive(Default)]
pub struct Choices {
    pub name: String,
    /// Ids or paths, with `*` for anything. With none, all that are not deprecated.
    pub operations: Vec<String>,
    pub server: Option<Origin>,
}

pub struct Conversion {
    pub manifest: Manifest,
    pub api: Api,
    pub left_out: Vec<LeftOut>,
}

/// Operations or keys that the plugin lacks for one reason.
#[derive(Debug, Serialize)]
pub struct LeftOut {
    pub reason: String,
    pub names: Vec<String>,
}

impl Conversion {
    pub fn new(document: &Document, choices: &Choices) -> Result<Self> {
        let mut omissions = Omissions::default();
        let endpoints = choose(document.endpoints(|path, error| omissions.add(path, error))?, choices)?;
        let server = match &choices.server {
            Some(server) => server.clone(),
            None => servers::main(document, &endpoints)?,
        };
        let (mut kept, mut tries) = (Vec::<Converted>::new(), 0);
        for endpoint in &endpoints {
            let mut convert = || {
                ensure!(
                    endpoint.method == "get",
                    "only GET is converted, since other methods can change data"
                );
                ensure!(
                    endpoint.node.get("deprecated") != true || !choices.operations.is_empty(),
                    "deprecated; name it with --operation to have it anyway"
                );
                ensure!(
                    kept.len() < MOST_TOOLS && tries < MOST_TRIES,
                    "a plugin has at most {MOST_TOOLS} tools; choose with --operation, where * stands for anything"
                );
                tries += 1;
                if choices.server.is_none() {
                    servers::check(document, endpoint, &server)?;
                }
                Converted::new(document, endpoint, &choices.name, &kept)
            };
            match convert() {
                Ok(converted) => kept.push(converted),
                Err(error) => omissions.add(&endpoint.label(), error),
            }
        }
        if kept.is_empty() {
            let reasons =
                omissions.groups.iter().take(5).map(|it| format!("\n  {}: {}", it.names[0], it.reason));
            bail!("none of its operations can be converted{}", reasons.collect::<String>());
        }

        let keys = Key::distinct(kept.iter().flat_map(|it| &it.keys));
        let optional = kept.iter().flat_map(|it| &it.optional_keys).cloned().chain(keys::declared(document));
        for key in Key::distinct(&optional.collect::<Vec<_>>()).iter().filter(|key| !keys.contains(key)) {
            omissions.add(&key.to_string(), "no tool requires this key; to send it, add it to plugin.toml");
        }
        let api = Api {
            title: document.title(),
            credit: pages::credit(document),
            server: server.to_string(),
            operations: kept.into_iter().map(|it| it.operation).collect(),
        };
        let manifest = Manifest {
            name: choices.name.clone(),
            version: "0.1.0".into(),
            description: pages::about(document),
            examples: pages::examples(&api),
            requests_per_minute: NonZeroU32::new(REQUESTS_PER_MINUTE),
            requests_per_hour: Default::default(),
            cache_seconds: CACHE_SECONDS,
            grants: Grants {
                secrets: keys::grants(&keys, &server),
                origins: vec![OriginGrant { url: server, methods: Method::only_get() }],
                ..Grants::default()
            },
        };
        manifest.check()?;
        Ok(Self { manifest, api, left_out: omissions.groups })
    }

    /// The plugin's folder.
    pub fn files(&self) -> Result<Snapshot> {
        let mut files = Snapshot::default();
        files.insert(manifest::FILE, toml::to_string(&self.manifest)?.as_bytes())?;
        files.insert("README.md", pages::readme(self).as_bytes())?;
        files.insert(COMPONENT, &component::running(&self.api)?[..])?;
        Ok(files)
    }
}

fn choose<'a>(mut endpoints: Vec<Endpoint<'a>>, choices: &Choices) -> Result<Vec<Endpoint<'a>>> {
    let patterns: Vec<_> =
        choices.operations.iter().map(|it| WildMatch::new_case_insensitive(it.trim())).collect();
    let fits = |pattern: &WildMatch, endpoint: &Endpoint| {
        [&endpoint.label(), endpoint.path, &endpoint.line()].iter().any(|name| pattern.matches(name))
    };
    for (typed, pattern) in choices.operations.iter().zip(&patterns) {
        endpoints.iter().find(|endpoint| fits(pattern, endpoint)).with_context(|| {
            let nearest =
                endpoints.iter().map(Endpoint::label).min_by_key(|it| strsim::levenshtein(it, typed));
            format!("it has no operation {typed:?}; the nearest is {:?}", nearest.unwrap_or_default())
        })?;
    }
    endpoints
        .retain(|endpoint| patterns.is_empty() || patterns.iter().any(|pattern| fits(pattern, endpoint)));
    Ok(endpoints)
}

#[derive(Default)]
struct Omissions {
    groups: Vec<LeftOut>,
    /// Of each reason's group.
    places: HashMap<String, usize>,
}

impl Omissions {
    fn add(&mut self, name: &str, reason: impl std::fmt::Display) {
        let (name, reason) = (clean(name, 200), clean(&format!("{reason:#}"), 300));
        let place = *self.places.entry(reason).or_insert_with_key(|reason| {
            self.groups.push(LeftOut { reason: reason.clone(), names: Vec::new() });
            self.groups.len() - 1
        });
        self.groups[place].names.push(name);
    }
}
