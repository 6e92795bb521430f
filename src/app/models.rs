//! Which model answers.

use anyhow::{Context, Result, bail};

use super::App;
use crate::config::{Protocol, ProviderConfig, Secret, set_default_model, set_provider_url};
use crate::model::{self, Available, Model, ProviderKey, Setup};

/// The provider that `with_server` adds.
const OWN_SERVER: &str = "server";

impl App {
    /// `wanted` is a provider, `provider/model` or `group/ID`. With none, it is the default.
    pub async fn model(&self, wanted: Option<&str>, setup: &dyn Setup) -> Result<Model> {
        model::choose(&self.config, &self.secrets, &self.folders.cache, wanted, setup).await
    }

    /// What can be used now. Nothing is downloaded.
    pub async fn models(&self) -> Available {
        model::available(&self.config, &self.secrets).await
    }

    pub fn provider_keys(&self) -> Result<Vec<ProviderKey>> {
        model::provider_keys(&self.config, &self.secrets)
    }

    pub fn provider_key(&self, provider: &str) -> Result<ProviderKey> {
        let all = self.provider_keys()?;
        let names = all.iter().map(|it| it.provider.as_str()).collect::<Vec<_>>().join(", ");
        // What was typed may be the key itself, so it is not repeated.
        let found = all.into_iter().find(|it| it.provider == provider);
        found.with_context(|| format!("name a provider that takes a key: {names}"))
    }

    /// Stores the key that is used while the provider's variable is unset, or with None forgets it.
    pub fn set_provider_key(&self, provider: &str, key: Option<&Secret>) -> Result<()> {
        self.secrets.set_for_provider(&self.provider_key(provider)?.variable, key)
    }

    /// Makes a model that can be used the default of every `App` opened from now on.
    pub async fn use_model(&self, wanted: &str, setup: &dyn Setup) -> Result<Model> {
        let model = self.model(Some(wanted), setup).await?;
        set_default_model(&self.folders.config_file(), model.name())?;
        Ok(model)
    }

    /// Adds an OpenAI-compatible server to the config, if it lists a model, and gives an app that knows it.
    pub async fn with_server(&self, address: &str) -> Result<Self> {
        let (mut config, protocol) = (self.config.clone(), Some(Protocol::OpenaiChat));
        // Its models are looked for under `/v1`, so that is where questions must go.
        let base_url = &format!("{}/v1", address.trim_end_matches('/').trim_end_matches("/v1"));
        let provider =
            ProviderConfig { protocol, base_url: Some(base_url.clone()), ..ProviderConfig::default() };
        config.providers.insert(OWN_SERVER.into(), provider);
        let app = Self::with(config, self.folders.clone());
        if !app.models().await.models.iter().any(|it| it.name.split('/').next() == Some(OWN_SERVER)) {
            bail!(
                "no model is listed at {base_url}; give the whole address, with its scheme. A server that needs \
                 a key goes under [providers] in {}",
                self.folders.config_file().display()
            );
        }
        set_provider_url(&self.folders.config_file(), OWN_SERVER, base_url)?;
        Ok(app)
    }
}
