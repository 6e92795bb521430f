//! How every HTTP client is set up.

use std::env;
use std::time::Duration;

use anyhow::{Context, Result};
use reqwest::{ClientBuilder, NoProxy, Proxy, redirect};
use url::Url;

use super::{Reach, reach};
use crate::record::http_url;

const USER_AGENT: &str = concat!("alala/", env!("CARGO_PKG_VERSION"), " (a research agent run by its user)");
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

/// Starts a client for the origin of `url` and no other: proxy and trust store are chosen for it.
pub fn client_builder(url: &Url) -> Result<ClientBuilder> {
    Ok(builder(url, UserProxy::find(url, |name| env::var(name).ok())?))
}

pub(super) fn builder(url: &Url, proxy: Option<UserProxy>) -> ClientBuilder {
    // This fails only when a provider is installed already.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but is small and quick to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = ClientBuilder::new()
        .user_agent(USER_AGENT)
        .redirect(redirect::Policy::none())
        .referer(false)
        .connect_timeout(CONNECT_TIMEOUT)
        .no_proxy();
    // Loading the system's trust store is slow.
    if url.scheme() != "https" && !proxy.as_ref().is_some_and(|proxy| proxy.uses_tls) {
        builder = builder.tls_certs_only([]);
    }
    match proxy {
        Some(proxy) => builder.proxy(proxy.rule),
        None => builder,
    }
}

pub(super) struct UserProxy {
    rule: Proxy,
    uses_tls: bool,
}

impl UserProxy {
    /// Reads the usual variables. A local host is never asked through a proxy.
    pub fn find(url: &Url, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Self>> {
        if reach(url) != Reach::Public {
            return Ok(None);
        }
        let setting = |kind: &str| {
            let name = format!("{kind}_proxy");
            [name.clone(), name.to_ascii_uppercase()].into_iter().find_map(|name| {
                let value = variable(&name)?.trim().to_owned();
                (!value.is_empty()).then_some((name, value))
            })
        };
        let Some((name, value)) = setting(url.scheme()).or_else(|| setting("all")) else {
            return Ok(None);
        };
        // The value can hold a password, so the message leaves it out.
        let advice =
            || format!("{name} is not the address of an HTTP proxy; write it like http://proxy.example:3128");
        let address = if value.contains("://") { value } else { format!("http://{value}") };
        let address = http_url(&address);
        let address = address.with_context(advice)?;
        let uses_tls = address.scheme() == "https";
        let exceptions = setting("no").and_then(|(_, hosts)| NoProxy::from_string(&hosts));
        Ok(Some(Self { rule: Proxy::all(address).ok().with_context(advice)?.no_proxy(exceptions), uses_tls }))
    }
}
