//! Which server a plugin talks to. It has one, so that its keys go to one.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use url::Url;

use super::document::{Document, Endpoint, entries, items};
use super::text::text_of;
use crate::record::Origin;

const MOST_READ: usize = 16;

/// The description's own server, or else that of its first operation to name one.
pub fn main(document: &Document, endpoints: &[Endpoint]) -> Result<Origin> {
    let named = [&document.root["servers"]].into_iter().chain(endpoints.iter().map(own));
    let found = match named.map(items).find(|servers| !servers.is_empty()) {
        Some(servers) => best(servers.iter().map(|server| address(document, server))),
        None if document.is_swagger() => swagger(document),
        None => resolve(document, "/"),
    };
    found.context("it gives no full address for its server; pass one with --server")
}

/// That an operation which names its own servers is on this one too.
pub fn check(document: &Document, endpoint: &Endpoint, server: &Origin) -> Result<()> {
    let named = items(own(endpoint));
    ensure!(
        named.is_empty()
            || named.iter().take(MOST_READ).any(|it| address(document, it).as_ref() == Some(server)),
        "it is on another server; make a second plugin with --operation and --server"
    );
    Ok(())
}

fn own<'a>(endpoint: &Endpoint<'a>) -> &'a Value {
    Some(endpoint.node.get("servers")).filter(|it| !it.is_null()).unwrap_or(endpoint.item.get("servers"))
}

/// The first that is encrypted, or else the first.
fn best(origins: impl Iterator<Item = Option<Origin>>) -> Option<Origin> {
    origins.take(MOST_READ).flatten().min_by_key(|origin| origin.url().scheme() != "https")
}

fn address(document: &Document, server: &Value) -> Option<Origin> {
    let mut url = text_of(&server["url"], 300);
    for (name, variable) in entries(&server["variables"]).take(MOST_READ) {
        url = url.replacen(&format!("{{{name}}}"), &text_of(&variable["default"], 200), 4);
    }
    resolve(document, Some(&url).filter(|url| !url.contains('{'))?)
}

fn swagger(document: &Document) -> Option<Origin> {
    let [host, base] = ["host", "basePath"].map(|key| text_of(&document.root[key], 200));
    let base = base.trim_start_matches('/');
    if host.is_empty() {
        return resolve(document, &format!("/{base}"));
    }
    let schemes = items(&document.root["schemes"]);
    let is_plain = schemes.contains(&"http".into()) && !schemes.contains(&"https".into());
    resolve(document, &format!("{}://{host}/{base}", if is_plain { "http" } else { "https" }))
}

fn resolve(document: &Document, url: &str) -> Option<Origin> {
    let mut url = Url::options().base_url(document.address.as_ref()).parse(url).ok()?;
    url.set_query(None);
    url.as_str().parse().ok()
}
