use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use reqwest::header::HeaderName;
use serde::{Deserialize, Serialize};

use super::description::check_visible;
use super::names::{check_plugin_name, check_secret_name};
use crate::config::{decode_text, parse_toml};
use crate::net::{Reach, reach};
use crate::record::{Grants, Origin, SecretGrant};

pub(super) const FILE: &str = "plugin.toml";
const MOST_ORIGINS: usize = 32;

/// `plugin.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub name: String,
    pub version: String,
    pub description: String,
    /// Questions that it can answer, for users to try and for choosing which plugins to offer.
    #[serde(default)]
    pub examples: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub requests_per_minute: Option<NonZeroU32>,
    /// By origin, since one plugin's APIs can have different terms.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub requests_per_hour: BTreeMap<Origin, NonZeroU32>,
    #[serde(default)]
    pub cache_seconds: u32,
    #[serde(default)]
    pub grants: Grants,
}

impl Manifest {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        parse_toml(&decode_text(bytes), Path::new(FILE))
    }

    /// The rules for a manifest that is new to this machine.
    pub fn check(&self) -> Result<()> {
        check_plugin_name(&self.name)?;
        check_visible("the version", &self.version, 32)?;
        check_visible("the description", &self.description, 300)?;
        ensure!(self.examples.len() <= 10, "there are more than 10 examples");
        self.examples.iter().try_for_each(|example| check_visible("an example", example, 300))?;
        for origin in self.requests_per_hour.keys() {
            let overlaps = |granted: &Origin| granted.covers(origin) || origin.covers(granted);
            ensure!(
                self.grants.origins.iter().any(|grant| overlaps(&grant.url)),
                "`requests_per_hour` names {origin}, which is not among the granted origins"
            );
        }
        check_grants(&self.grants)
    }
}

/// The rules for grants, whether a manifest, a proposal or the user asks for them.
pub fn check_grants(grants: &Grants) -> Result<()> {
    ensure!(
        !grants.files || grants.origins.is_empty(),
        "no plugin may hold both files and origins, since it could send the files away"
    );
    ensure!(
        !grants.urls || !grants.files && grants.origins.is_empty(),
        "a plugin with `urls` holds nothing else, since each address is granted for one call"
    );
    ensure!(grants.origins.len() <= MOST_ORIGINS, "a plugin may hold at most {MOST_ORIGINS} origins");
    for grant in &grants.origins {
        let origin = &grant.url;
        check_visible("an origin", &origin.to_string(), 200)?;
        ensure!(
            reach(origin.url()) != Reach::Forbidden,
            "{origin} is a link-local or reserved address, which is never granted"
        );
        ensure!(!grant.methods.is_empty(), "{origin} has no methods; leave them out for GET");
    }
    for (place, secret) in grants.secrets.iter().enumerate() {
        check_secret_name(&secret.name)?;
        let repeated =
            grants.secrets[..place].iter().any(|other| super::same_name(&other.name, &secret.name));
        ensure!(!repeated, "two keys are called {}", secret.name);
        check_secret(secret, grants).with_context(|| format!("key {}", secret.name))?;
    }
    Ok(())
}

/// A key in the environment is found by its name alone, so a new version that kept the name would
/// send it to the new host. A stored one would be overwritten while the old version still needs it.
pub fn check_keys_stay(held: &Grants, wanted: &Grants) -> Result<()> {
    for SecretGrant { name, origin, .. } in &held.secrets {
        for other in wanted.secrets.iter().filter(|it| super::same_name(&it.name, name)) {
            ensure!(
                other.origin.same_host(origin),
                "the key {name} belongs to {origin}; a key for {} needs another name",
                other.origin
            );
        }
    }
    Ok(())
}

fn check_secret(secret: &SecretGrant, grants: &Grants) -> Result<()> {
    let granted = grants.origins.iter().any(|grant| grant.url.same_host(&secret.origin));
    ensure!(granted, "its origin {} is not among the granted ones", secret.origin);
    ensure!(
        secret.header.is_some() != secret.query.is_some(),
        "give either `header` or `query` to say where it goes"
    );
    ensure!(secret.prefix.is_none() || secret.header.is_some(), "`prefix` goes with `header`");
    if let Some(header) = &secret.header {
        ensure!(HeaderName::try_from(header).is_ok(), "{header:?} cannot name a header");
    }
    let texts = [&secret.prefix, &secret.query, &secret.signup_url];
    texts
        .into_iter()
        .flatten()
        .filter(|text| !text.is_empty())
        .try_for_each(|text| check_visible("it", text, 200))
}

#[test]
fn an_hourly_limit_is_for_a_granted_origin() {
    let check = |origin: &str| {
        let text = format!(
            "name = 'a'\nversion = '1'\ndescription = 'A'\nrequests_per_hour = {{'{origin}' = 60}}\n\
             [[grants.origins]]\nurl = 'https://a.test/v1'"
        );
        Manifest::parse(text.as_bytes()).unwrap().check()
    };
    check("https://a.test").and(check("https://a.test/v1/data")).unwrap();
    assert!(check("https://b.test").unwrap_err().to_string().contains("not among the granted"));
}
