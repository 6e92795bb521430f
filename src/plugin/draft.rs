use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::{Catalogue, Registered, check_grants, check_keys_stay, check_plugin_name, check_visible};
use crate::net::{Reach, reach};
use crate::record::{Grants, Method, Origin, OriginGrant, Request, SecretGrant};

const MOST_DOCS: usize = 10;

/// A request for a plugin as a model or a person first words it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Draft {
    pub plugin: String,
    pub capability: String,
    pub reason: String,
    pub docs_urls: Vec<Url>,
    pub origins: Vec<Origin>,
    /// For each of `origins`, beside GET.
    pub methods: Vec<Method>,
    pub secrets: Vec<DraftSecret>,
    pub failing_source: Option<u32>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct DraftSecret {
    pub name: String,
    /// By default the first origin.
    pub origin: Option<Origin>,
    pub header: Option<String>,
    pub prefix: Option<String>,
    pub query: Option<String>,
    pub signup_url: Option<String>,
}

impl Draft {
    /// The JSON Schema properties with which a model asks for grants.
    pub fn grant_properties() -> Value {
        let text = json!({"type": "string"});
        let list = |about: &str| json!({"type": "array", "items": text, "description": about});
        let like = |example: &str| json!({"type": "string", "description": format!("Like {example}")});
        let secret = json!({
            "type": "object",
            "properties": {
                "name": like("api_key"),
                "header": like("X-Api-Key"),
                "prefix": like("Bearer"),
                "query": like("apikey"),
                "signup_url": {"type": "string", "description": "Where to get one"},
            },
            "required": ["name"],
        });
        json!({
            "origins": list("Like https://api.example.org"),
            "docs_urls": list("The API's documentation"),
            "methods": list("Only if GET is not enough"),
            "secrets": {"type": "array", "items": secret, "description": "API keys, each sent in a header or query"},
        })
    }

    /// An installed plugin's name, or a near miss of it, makes this an edit that keeps its grants.
    /// Gives the request and, for an edit, what the plugin holds now.
    pub fn into_request(self, catalogue: &Catalogue) -> Result<(Request, Option<Request>)> {
        check_plugin_name(&self.plugin)?;
        let found = catalogue.find(&self.plugin);
        let (plugin, grants) = match found {
            Some(installed) => (installed.name.clone(), installed.open()?.manifest.grants),
            None => (self.plugin.clone(), Grants::default()),
        };
        ensure!(
            !grants.stands_alone(),
            "{plugin} reads what the user names and cannot be edited; choose another name"
        );
        ensure!(
            !found.is_some_and(|installed| installed.listing.needs_cargo),
            "{plugin} uses libraries that Build does not have and cannot be edited; choose another name"
        );
        let held =
            Request { plugin, replaces: found.map(Registered::as_replaced), grants, ..Request::default() };
        let request = self.widen(held.clone())?;
        check_keys_stay(&held.grants, &request.grants)?;
        Ok((request, held.is_edit().then_some(held)))
    }

    /// Adds this draft's grants and documentation to a request, and replaces the words that it has.
    pub fn widen(self, mut request: Request) -> Result<Request> {
        let grants = &mut request.grants;
        for url in &self.origins {
            if grants.origins.iter().all(|grant| grant.url != *url) {
                grants.origins.push(OriginGrant { url: url.clone(), methods: Method::only_get() });
            }
        }
        for grant in
            grants.origins.iter_mut().filter(|it| self.origins.is_empty() || self.origins.contains(&it.url))
        {
            grant.methods.extend(&self.methods);
            grant.methods.sort();
            grant.methods.dedup();
        }
        for secret in self.secrets {
            // Models repeat the keys that a plugin has, which is no request to move them.
            let is_repeated = |known: &SecretGrant| {
                let on_its_host = |origin: &Origin| origin.same_host(&known.origin);
                known.name == secret.name
                    && (&secret.origin, &secret.header, &secret.query) == (&None, &None, &None)
                    && (self.origins.is_empty() || self.origins.iter().any(on_its_host))
            };
            if grants.secrets.iter().any(is_repeated) {
                continue;
            }
            let first = self.origins.first().or(grants.origins.first().map(|grant| &grant.url));
            let secret = secret.into_grant(first)?;
            grants.secrets.retain(|known| known.name != secret.name);
            grants.secrets.push(secret);
        }
        for url in self.docs_urls {
            if !request.docs_urls.contains(&url) {
                request.docs_urls.push(url);
            }
        }
        for (new, old) in [(self.capability, &mut request.capability), (self.reason, &mut request.reason)] {
            if !new.trim().is_empty() {
                *old = new.trim().to_owned();
            }
        }
        request.failing_source = self.failing_source.or(request.failing_source);
        check(&request)?;
        Ok(request)
    }
}

impl DraftSecret {
    fn into_grant(self, first_origin: Option<&Origin>) -> Result<SecretGrant> {
        let filled = |text: Option<String>| text.filter(|text| !text.is_empty());
        let origin = self.origin.or(first_origin.cloned()).context("a key needs an origin to go to")?;
        let (mut header, mut prefix, query) = (filled(self.header), filled(self.prefix), filled(self.query));
        if header.is_none() && query.is_none() {
            (header, prefix) = (Some("Authorization".to_owned()), prefix.or(Some("Bearer".to_owned())));
        }
        // A scheme such as `Bearer` is always followed by a space, which is easy to leave out.
        let prefix =
            prefix.map(|it| if it.ends_with(|c: char| c.is_ascii_alphabetic()) { it + " " } else { it });
        Ok(SecretGrant {
            optional: false,
            name: self.name,
            origin,
            header,
            prefix,
            query,
            signup_url: filled(self.signup_url),
        })
    }
}

fn check(request: &Request) -> Result<()> {
    check_visible("the capability", &request.capability, 2000)?;
    check_visible("the reason", &request.reason, 2000)?;
    ensure!(!request.grants.origins.is_empty(), "name at least one origin, like https://api.example.org");
    ensure!(request.docs_urls.len() <= MOST_DOCS, "name at most {MOST_DOCS} documentation URLs");
    for url in &request.docs_urls {
        check_visible("a documentation URL", url.as_str(), 500)?;
        let is_web =
            matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none();
        ensure!(is_web && reach(url) != Reach::Forbidden, "{url} cannot be a documentation URL");
    }
    check_grants(&request.grants)
}
