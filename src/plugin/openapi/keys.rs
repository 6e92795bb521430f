//! Which keys an operation needs. Each becomes a secret grant, so that no model is asked for one.

use std::fmt;

use alala_types::openapi::Place;
use anyhow::{Result, bail, ensure};
use heck::ToSnakeCase;
use serde_json::Value;

use super::document::{Document, Endpoint, entries, items};
use super::naming::portable;
use super::parameters::Declared;
use super::text::{is_plain, text_of};
use crate::plugin::same_name;
use crate::record::{Origin, SecretGrant};

const MOST_READ: usize = 16;

#[derive(Clone, Debug)]
pub struct Key {
    place: Place,
    name: String,
    is_bearer: bool,
}

impl Key {
    pub fn is_at(&self, place: Place, name: &str) -> bool {
        self.place == place
            && if place == Place::Header { self.name.eq_ignore_ascii_case(name) } else { self.name == name }
    }

    /// Many descriptions list their key as an ordinary parameter.
    pub fn in_parameter(document: &Document, parameter: &Declared) -> Option<Self> {
        let place = parameter.place().filter(|place| *place != Place::Path)?;
        let name = parameter.name.to_lowercase().replace(['-', '_'], "");
        let about = text_of(parameter.node.get("description"), 200).to_lowercase();
        let is_key = match name.trim_start_matches('x') {
            "key" | "token" | "appid" => {
                ["api key", "api token", "access token", "access key"].iter().any(|it| about.contains(it))
            }
            name => SecretGrant::is_for_keys(name),
        };
        let guessed = is_key.then(|| Self { place, name: parameter.name.into(), is_bearer: false });
        declared(document).find(|key| key.is_at(place, parameter.name)).or(guessed)
    }

    fn of_scheme(document: &Document, scheme: &Value) -> Result<Self> {
        let scheme = document.node(scheme)?;
        let [kind, how] = ["type", "scheme"].map(|key| text_of(scheme.get(key), 30).to_lowercase());
        let name = scheme.get("name").as_str().filter(|name| !name.is_empty() && is_plain(name));
        let (place, name) = match (&*kind, &*how, scheme.get("in").as_str(), name) {
            ("apikey", _, Some("header"), Some(name)) => (Place::Header, name),
            ("apikey", _, Some("query"), Some(name)) => (Place::Query, name),
            ("http", "bearer", ..) => (Place::Header, "Authorization"),
            (_, _, place, _) => {
                let way = if kind == "http" { &how } else { place.unwrap_or(&kind) };
                bail!("it signs in by {way:.30}, and only a key in a header or the query is supported")
            }
        };
        Ok(Self { place, name: name.into(), is_bearer: kind == "http" })
    }

    pub fn distinct<'a>(keys: impl IntoIterator<Item = &'a Self>) -> Vec<Self> {
        keys.into_iter().fold(Vec::new(), |mut distinct, key| {
            distinct.extend((!distinct.contains(key)).then(|| key.clone()));
            distinct
        })
    }
}

/// A place holds one key.
impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.is_at(other.place, &other.name)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = if self.place == Place::Header { "header" } else { "query parameter" };
        write!(f, "the {place} {}{}", self.name, if self.is_bearer { ": Bearer" } else { "" })
    }
}

fn schemes(document: &Document) -> &Value {
    let root = &document.root;
    if document.is_swagger() { &root["securityDefinitions"] } else { &root["components"]["securitySchemes"] }
}

/// The supported keys among the description's security schemes.
pub fn declared(document: &Document) -> impl Iterator<Item = Key> {
    entries(schemes(document)).take(MOST_READ).filter_map(|(_, scheme)| Key::of_scheme(document, scheme).ok())
}

/// Of the ways in which an operation lets one sign in, the supported one with the fewest keys.
pub fn required(document: &Document, endpoint: &Endpoint) -> Result<Vec<Key>> {
    let ways =
        Some(endpoint.node.get("security")).filter(|it| it.is_array()).unwrap_or(&document.root["security"]);
    let key = |(name, _): (&str, _)| {
        let scheme = &schemes(document)[name];
        ensure!(scheme.is_object(), "its security scheme {name:.100} is not defined");
        Key::of_scheme(document, scheme)
    };
    let ways = items(ways).iter().take(MOST_READ).map(|way| entries(way).take(MOST_READ).map(key).collect());
    ways.min_by_key(|keys: &Result<Vec<_>>| keys.as_ref().map_or(usize::MAX, Vec::len))
        .unwrap_or(Ok(Vec::new()))
}

pub fn grants(keys: &[Key], server: &Origin) -> Vec<SecretGrant> {
    let mut grants = Vec::<SecretGrant>::new();
    for key in keys {
        let wanted = if keys.len() == 1 { "api_key".into() } else { key.name.to_snake_case() };
        let at = |place| (key.place == place).then(|| key.name.clone());
        grants.push(SecretGrant {
            optional: false,
            name: portable(&wanted, 40, |name| grants.iter().any(|grant| same_name(&grant.name, name))),
            origin: server.clone(),
            header: at(Place::Header),
            prefix: key.is_bearer.then(|| "Bearer ".into()),
            query: at(Place::Query),
            signup_url: None,
        });
    }
    grants
}
