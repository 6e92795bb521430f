//! A provider as the presets, the config and the environment together describe it.

use anyhow::{Context, Result, bail, ensure};
use reqwest::RequestBuilder;
use reqwest::header::HeaderValue;
use url::Url;

use super::keys::{is_usual_name, key_variable};
use super::presets::{LocalServer, PRESETS, Preset, UNKNOWN};
use crate::config::{Config, Protocol, Secret};
use crate::record::http_url;

/// Looks up an environment variable. A blank one counts as unset.
pub type Environment<'a> = &'a (dyn Fn(&str) -> Option<String> + Sync);

pub struct Provider {
    pub name: String,
    pub preset: &'static Preset,
    pub protocol: Protocol,
    pub base_url: Url,
    pub key_variable: Option<String>,
    pub key: Option<Secret>,
    /// The window that the config gives.
    pub window: Option<u32>,
}

impl Provider {
    pub fn resolve(name: &str, config: &Config, environment: Environment<'_>) -> Result<Self> {
        let preset = PRESETS.iter().find(|preset| preset.name == name);
        let own = config.providers.get(name);
        ensure!(preset.is_some() || own.is_some(), unknown_provider(name, config));
        let (preset, own) = (preset.unwrap_or(&UNKNOWN), own.cloned().unwrap_or_default());

        let setting = || format!("providers.{name}.base_url in config.toml");
        let ollama_host = environment("OLLAMA_HOST").filter(|_| preset.server == Some(LocalServer::Ollama));
        let mut base_url = match (&own.base_url, ollama_host, &preset.base_url) {
            (None, Some(host), _) => parse_base_url(&ollama_url(&host)).context("OLLAMA_HOST")?,
            (Some(url), ..) | (None, None, Some(url)) => parse_base_url(url).with_context(setting)?,
            (None, None, None) => {
                bail!("set {} to the address of its API, such as http://127.0.0.1:8080/v1", setting())
            }
        };
        if preset.server.is_some() && base_url.path() == "/" {
            base_url.set_path("/v1");
        }

        let key_variable = key_variable(preset, &own);
        let key =
            key_variable.as_deref().map(|variable| read_key(name, variable, environment)).transpose()?;
        let (protocol, window) = (own.protocol.unwrap_or(preset.protocol), own.context_window.map(u32::from));
        Ok(Self { name: name.into(), preset, protocol, base_url, key_variable, key, window })
    }

    pub fn with_bearer(&self, request: RequestBuilder) -> RequestBuilder {
        match &self.key {
            Some(key) => request.bearer_auth(key.expose()),
            None => request,
        }
    }

    pub fn with_key(&self, request: RequestBuilder, header: &'static str) -> RequestBuilder {
        let Some(mut key) = self.key.as_ref().and_then(|key| HeaderValue::from_str(key.expose()).ok()) else {
            return request;
        };
        key.set_sensitive(true);
        request.header(header, key)
    }

    /// A path below the base URL.
    pub fn url(&self, path: &str) -> Url {
        let mut url = self.base_url.clone();
        url.set_path(&format!("{}/{path}", self.base_url.path().trim_end_matches('/')));
        url
    }
}

fn unknown_provider(name: &str, config: &Config) -> String {
    let own = config.providers.keys().filter(|name| PRESETS.iter().all(|preset| preset.name != **name));
    let known: Vec<_> = own.chain(PRESETS.iter().map(|preset| &preset.name)).map(String::as_str).collect();
    format!(
        "there is no provider {name:?}; write the model as provider/model with one of {}, \
         or add the provider to config.toml",
        known.join(", ")
    )
}

fn read_key(provider: &str, variable: &str, environment: Environment<'_>) -> Result<Secret> {
    match environment(variable) {
        Some(key) if !key.trim().is_ascii() => bail!(
            "the key in {variable} has a character that no key has, such as a curly quote or an invisible one; \
             copy it again"
        ),
        Some(key) => Secret::new(&key).with_context(|| format!("check {variable}")),
        None if is_usual_name(variable) => {
            bail!("{provider} needs a key; set the environment variable {variable}")
        }
        // It is not quoted, as it may be the key itself.
        None => bail!(
            "providers.{provider}.api_key_env in config.toml names no variable that is set; \
             it takes the name of an environment variable, not the key"
        ),
    }
}

/// Errors do not quote the text, which may hold a key.
fn parse_base_url(text: &str) -> Result<Url> {
    let url = http_url(text.trim());
    let mut url = url.context("it is not a web address; write it like http://127.0.0.1:8080/v1")?;
    ensure!(
        url.username().is_empty()
            && url.password().is_none()
            && url.query().is_none()
            && url.fragment().is_none(),
        "it cannot hold a login, query or fragment; give a key with api_key_env"
    );
    let path = url.path().trim_end_matches('/').to_owned();
    let endpoints = ["/chat/completions", "/responses", "/messages"];
    url.set_path(endpoints.iter().find_map(|endpoint| path.strip_suffix(endpoint)).unwrap_or(&path));
    Ok(url)
}

/// Reads `OLLAMA_HOST` as Ollama does: every part is optional, and a scheme brings its own port.
fn ollama_url(variable: &str) -> String {
    let text = variable.trim().trim_matches(['"', '\'']).trim();
    let (scheme, rest, default_port) = match text.split_once("://") {
        Some(("https", rest)) => ("https", rest, 443),
        Some((scheme, rest)) => (scheme, rest, 80),
        None if text == "ollama.com" => ("https", text, 443),
        None => ("http", text, 11434),
    };
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (host, port) = match authority.rsplit_once(':') {
        Some((host, port)) if !host.contains(':') || host.ends_with(']') => (host, port.parse::<u16>().ok()),
        _ => (authority, None),
    };
    // A server that listens on every address is reached on loopback.
    let host = match host.trim_matches(['[', ']']) {
        "" | "0.0.0.0" => "127.0.0.1".into(),
        "::" => "[::1]".into(),
        host if host.contains(':') => format!("[{host}]"),
        host => host.into(),
    };
    let path = path.trim_end_matches('/').trim_end_matches("/v1");
    format!("{scheme}://{host}:{}{path}/v1", port.unwrap_or(default_port))
}
