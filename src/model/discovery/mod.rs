//! Deciding which model answers.

mod api;
mod launch;
mod listing;
mod ollama;
mod servers;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use async_trait::async_trait;
use futures_util::future::select_ok;

use self::api::Api;
pub use self::listing::{Available, Listed};
use self::ollama::Ollama;
use super::keys::environment;
use super::presets::{LocalServer, PRESETS, Preset};
use super::provider::{Environment, Provider};
use super::routing::Routing;
use super::upstream::Upstream;
use super::{Model, ModelError};
use crate::config::{Config, Secrets};

/// It stands where a provider would in the name of a group.
const GROUP: &str = "group";
const NO_MODEL: &str = "no model was found. Either set a vendor's key, such as OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY,\n\
     or install Ollama (https://ollama.com/download) and ask again at a terminal to get a local model,\n\
     or add your own server under [providers] in config.toml.";

/// What `choose` ends with in place of starting Ollama, where it may not.
#[derive(Debug, thiserror::Error)]
#[error("Ollama is installed but not running")]
pub struct NotStarted;

/// How setting up a local model reaches the user.
#[async_trait]
pub trait Setup: Send + Sync {
    fn notice(&self, text: &str);

    /// Whether Ollama may be started, and a model loaded to learn its window.
    fn may_start(&self) -> bool {
        true
    }

    /// `what` names the download and its size, and completes "Download …?".
    async fn may_download(&self, what: &str) -> bool;

    /// In bytes. The total grows as further parts are found.
    fn download_progress(&self, done: u64, total: u64);
}

/// The model that is `wanted`, else the config's, else the first that is found. A named model
/// costs no request, unless it is on a local server that can tell its window.
pub async fn choose(
    config: &Config,
    secrets: &Secrets,
    cache: &Path,
    wanted: Option<&str>,
    setup: &dyn Setup,
) -> Result<Model> {
    Search { config, cache, setup, environment: &environment(secrets)? }.choose(wanted).await
}

pub async fn available(config: &Config, secrets: &Secrets) -> Available {
    match environment(secrets) {
        Ok(environment) => listing::list(config, &environment).await,
        Err(error) => Available { problems: vec![format!("{error:#}")], ..Available::default() },
    }
}

impl Model {
    /// Fails unless its server answers, or for a group any member's.
    pub async fn reach(&self) -> Result<()> {
        select_ok(self.upstreams.iter().map(|upstream| Box::pin(reach(upstream)))).await.map(drop)
    }
}

async fn reach(upstream: &Upstream) -> Result<()> {
    let reached = Api::new(&upstream.provider)?.reach().await;
    Ok(reached.map_err(|failure| ModelError::new(upstream, &failure, 1))?)
}

/// A provider, and its model unless that is left to the provider.
fn split(name: &str) -> (&str, Option<&str>) {
    let (provider, id) = name.trim().split_once('/').unwrap_or((name.trim(), ""));
    (provider, Some(id).filter(|id| !id.is_empty()))
}

fn has_key(preset: &Preset, config: &Config, environment: Environment<'_>) -> bool {
    let Some(usual) = &preset.key_variable else { return false };
    let own = config.providers.get(&preset.name).and_then(|own| own.api_key_env.as_ref());
    environment(own.unwrap_or(usual)).is_some()
}

pub struct Search<'a> {
    pub config: &'a Config,
    pub cache: &'a Path,
    pub setup: &'a dyn Setup,
    pub environment: Environment<'a>,
}

/// A model on a local server.
struct Served {
    id: String,
    window: Option<u32>,
}

impl Search<'_> {
    pub async fn choose(&self, wanted: Option<&str>) -> Result<Model> {
        match wanted.or(self.config.model.as_deref()).map(split) {
            Some((GROUP, id)) => self.group(id.unwrap_or_default()).await,
            Some((provider, id)) => self.named(provider, id).await.map(Model::from),
            None => self.discover().await.map(Model::from),
        }
    }

    /// A member that cannot be set up is left out.
    async fn group(&self, id: &str) -> Result<Model> {
        let group = self.config.groups.get(id).with_context(|| {
            let known: String =
                self.config.groups.keys().map(|id| format!(", or use {GROUP}/{id}")).collect();
            format!("there is no group {id:?}; add it under [groups] in config.toml{known}")
        })?;
        let setting = format!("groups.{id}.models in config.toml");
        ensure!(!group.models.is_empty(), "{setting} is empty; list models there as provider/model");
        ensure!(
            group.models.iter().all(|name| split(name).0 != GROUP),
            "{setting} cannot name a group; list its models"
        );
        let (name, mut members, mut problems) = (format!("{GROUP}/{id}"), Vec::new(), Vec::new());
        for member in &group.models {
            match self.member(member).await {
                Ok(upstream) => members.push(upstream),
                Err(error) => problems.push(format!("{member}: {error:#}")),
            }
        }
        ensure!(!members.is_empty(), "no model of {name} can be used:\n- {}", problems.join("\n- "));
        problems.iter().for_each(|problem| self.setup.notice(&format!("{name} goes on without {problem}")));
        Ok(Model::new(name, members, Some(Routing::new(id, group, self.cache))))
    }

    async fn member(&self, name: &str) -> Result<Upstream> {
        let (provider, id) = split(name);
        let member = self.named(provider, id).await?;
        // A local server that is down tells no window, and the small guess would bind the whole group.
        if member.provider.preset.server.is_some() && member.spec.window.is_none() {
            reach(&member).await?;
        }
        Ok(member)
    }

    /// A provider alone stands for its default model.
    async fn named(&self, name: &str, id: Option<&str>) -> Result<Upstream> {
        let provider = self.provider(name)?;
        let served = match (provider.preset.server, id) {
            (Some(LocalServer::Ollama), _) => {
                let ollama = Ollama::new(&provider, self)?;
                let url = &provider.base_url;
                ensure!(
                    ollama.is_running().await || ollama.start().await?,
                    "Ollama is not running at {url}; install it (https://ollama.com/download) or start it there"
                );
                match id {
                    Some(id) => ollama.named(id).await?,
                    None => ollama.tool_model_or_download().await?,
                }
            }
            (Some(server), Some(id)) => {
                let models = servers::models(server, &Api::new(&provider)?).await;
                Served { id: id.into(), window: servers::window_of(id, &models) }
            }
            (Some(server), None) => {
                let first = servers::models(server, &Api::new(&provider)?).await.into_iter().next();
                first.with_context(|| {
                    format!("{name} offers no model at {}; start it with one", provider.base_url)
                })?
            }
            (None, _) => {
                let id = id.or(provider.preset.default_model.as_deref());
                let id = id.with_context(|| format!("say which model of {name} to use, as {name}/MODEL"))?;
                Served { id: id.into(), window: None }
            }
        };
        self.model(provider, served)
    }

    async fn discover(&self) -> Result<Upstream> {
        if let Some(vendor) = PRESETS.iter().find(|preset| has_key(preset, self.config, self.environment)) {
            return self.named(&vendor.name, None).await;
        }

        let home = self.provider("ollama")?;
        let ollama = Ollama::new(&home, self)?;
        let running = ollama.is_running().await;
        if running && let Some(served) = ollama.tool_model().await {
            return self.model(home, served);
        }
        for preset in PRESETS.iter() {
            let Some(server @ (LocalServer::LlamaCpp | LocalServer::LmStudio)) = preset.server else {
                continue;
            };
            let provider = self.provider(&preset.name)?;
            if let Some(served) = servers::models(server, &Api::new(&provider)?).await.into_iter().next() {
                return self.model(provider, served);
            }
        }
        if !running && !ollama.start().await? {
            bail!(NO_MODEL);
        }
        let served = ollama.tool_model_or_download().await?;
        self.model(home, served)
    }

    fn provider(&self, name: &str) -> Result<Provider> {
        Provider::resolve(name, self.config, self.environment)
    }

    fn model(&self, provider: Provider, served: Served) -> Result<Upstream> {
        Upstream::new(provider, &served.id, served.window, self.config)
    }
}
