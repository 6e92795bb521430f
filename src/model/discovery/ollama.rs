//! Finding, loading and downloading a model with Ollama.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::time::{Instant, sleep, timeout};

use super::api::Api;
use super::launch::{self, ROOMY_WINDOW};
use super::{NotStarted, Search, Served};
use crate::model::provider::Provider;

/// Small enough for a laptop, good at calling tools, and it does not think aloud first.
const STARTER: &str = "qwen3:4b-instruct";
const STARTER_SIZE: &str = "2.5 GB";
const START_WAIT: Duration = Duration::from_secs(30);
const MAX_STATUS_LINE_BYTES: usize = 64 << 10;

pub struct Ollama<'a> {
    api: Api<'a>,
    search: &'a Search<'a>,
}

#[derive(Deserialize)]
struct List {
    models: Option<Vec<Listed>>,
}

#[derive(Deserialize)]
struct Listed {
    name: String,
    /// Set for a model that runs in Ollama's cloud.
    remote_host: Option<String>,
    /// Set for a model that is loaded.
    context_length: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    capabilities: Option<Vec<String>>,
    template: String,
    parameters: String,
    model_info: Option<Map<String, Value>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PullStatus {
    status: String,
    error: Option<String>,
    digest: Option<String>,
    completed: u64,
    total: u64,
}

impl<'a> Ollama<'a> {
    pub fn new(provider: &'a Provider, search: &'a Search<'a>) -> Result<Self> {
        Ok(Self { api: Api::new(provider)?, search })
    }

    pub async fn is_running(&self) -> bool {
        list(&self.api, "api/tags").await.is_some()
    }

    /// Starts the installed Ollama, if there is one, and waits until it answers.
    pub async fn start(&self) -> Result<bool> {
        let url = &self.api.provider.base_url;
        let Some(program) = launch::find(url, self.search.environment) else { return Ok(false) };
        ensure!(self.search.setup.may_start(), NotStarted);
        let mut server = launch::serve(program, url, self.search.environment)?;
        let process = server.id().unwrap_or_default();
        let deadline = Instant::now() + START_WAIT;
        loop {
            let gave_up = server.try_wait()?.is_some() || Instant::now() > deadline;
            if self.is_running().await {
                self.search
                    .setup
                    .notice(&format!("Started Ollama (process {process}), which keeps running."));
                return Ok(true);
            }
            ensure!(!gave_up, "Ollama did not start at {url}; run `ollama serve` to see why");
            sleep(Duration::from_millis(50)).await;
        }
    }

    pub async fn named(&self, id: &str) -> Result<Served> {
        if let Some(details) = details(&self.api, id).await {
            return Ok(self.served(id, &details).await);
        }
        let installed = list(&self.api, "api/tags").await.unwrap_or_default();
        let names: Vec<_> = installed.iter().map(|model| model.name.as_str()).collect();
        let others =
            if names.is_empty() { String::new() } else { format!(", or use one of {}", names.join(", ")) };
        bail!("Ollama has no model {id:?}; get it with `ollama pull {id}`{others}")
    }

    /// The newest installed model that calls tools. One in the cloud is never chosen unasked.
    pub async fn tool_model(&self) -> Option<Served> {
        let installed = list(&self.api, "api/tags").await.unwrap_or_default();
        for model in installed.iter().filter(|model| model.remote_host.is_none()) {
            if let Some(details) = details(&self.api, &model.name).await.filter(Details::calls_tools) {
                return Some(self.served(&model.name, &details).await);
            }
        }
        None
    }

    pub async fn tool_model_or_download(&self) -> Result<Served> {
        if let Some(served) = self.tool_model().await {
            return Ok(served);
        }
        ensure!(
            self.search
                .setup
                .may_download(&format!("the model {STARTER} ({STARTER_SIZE}) with Ollama"))
                .await,
            "Ollama has no model that can call tools. Either get one with `ollama pull {STARTER}` ({STARTER_SIZE}),\n\
             or set a vendor's key, such as OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY,\n\
             or add your own server under [providers] in config.toml."
        );
        let advice =
            || format!("cannot download {STARTER}; check the network, then run `ollama pull {STARTER}`");
        self.pull(STARTER).await.with_context(advice)?;
        self.named(STARTER).await
    }

    async fn pull(&self, id: &str) -> Result<()> {
        let request = self.api.request("api/pull", Some(&json!({"model": id})));
        let mut response = timeout(self.patience(), request.send()).await??;
        let mut layers = BTreeMap::new();
        let mut pending = Vec::new();
        loop {
            let chunk = timeout(self.patience(), response.chunk()).await??;
            pending.extend_from_slice(chunk.as_deref().unwrap_or(b"\n"));
            let whole = pending.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
            for line in serde_json::Deserializer::from_slice(&pending[..whole]).into_iter() {
                match line? {
                    PullStatus { error: Some(error), .. } => bail!(error),
                    PullStatus { status, .. } if status == "success" => return Ok(()),
                    PullStatus { digest: Some(digest), completed, total, .. } => {
                        layers.insert(digest, (completed, total));
                        let add = |sum: (u64, u64), layer: &(u64, u64)| {
                            (sum.0.saturating_add(layer.0), sum.1.saturating_add(layer.1))
                        };
                        let (done, total) = layers.values().fold((0, 0), add);
                        self.search.setup.download_progress(done, total);
                    }
                    _ => {}
                }
            }
            pending.drain(..whole);
            ensure!(chunk.is_some() && pending.len() <= MAX_STATUS_LINE_BYTES, "the download broke off");
        }
    }

    async fn served(&self, id: &str, details: &Details) -> Served {
        let window = match self.api.provider.window.or(details.own_window()) {
            Some(window) => Some(window),
            None => self.default_window(id).await,
        };
        Served { id: id.into(), window }
    }

    /// The server's default depends on its settings and memory, and shows only on a loaded model.
    async fn default_window(&self, id: &str) -> Option<u32> {
        if self.search.setup.may_start() {
            let load = self.api.request("api/generate", Some(&json!({"model": id, "stream": false})));
            load.timeout(self.patience()).send().await.ok()?;
        }
        let is_it = |model: &Listed| model.name == id || model.name.strip_suffix(":latest") == Some(id);
        let window = list(&self.api, "api/ps").await?.into_iter().find(is_it)?.context_length?;
        if window < ROOMY_WINDOW / 2 {
            self.search.setup.notice(&format!(
                "Ollama gives {id} only {window} tokens of context. For longer work, restart it with \
                 OLLAMA_CONTEXT_LENGTH={ROOMY_WINDOW}."
            ));
        }
        Some(window)
    }

    fn patience(&self) -> Duration {
        self.search.config.limits.model_silence_seconds.duration()
    }
}

/// The installed models that call tools, with the windows that show without loading one.
pub async fn tool_models(api: &Api<'_>) -> Vec<Served> {
    let (installed, loaded) = (list(api, "api/tags").await, list(api, "api/ps").await);
    let mut models = Vec::new();
    for Listed { name, .. } in installed.into_iter().flatten() {
        if let Some(details) = details(api, &name).await.filter(Details::calls_tools) {
            let running = || loaded.iter().flatten().find(|model| model.name == name)?.context_length;
            models.push(Served { window: details.own_window().or_else(running), id: name });
        }
    }
    models
}

async fn list(api: &Api<'_>, path: &str) -> Option<Vec<Listed>> {
    Some(api.ask::<List>(path, None).await?.models.unwrap_or_default())
}

async fn details(api: &Api<'_>, id: &str) -> Option<Details> {
    api.ask("api/show", Some(&json!({"model": id}))).await
}

impl Details {
    /// Older versions list no capabilities.
    fn calls_tools(&self) -> bool {
        match &self.capabilities {
            Some(capabilities) => capabilities.iter().any(|capability| capability == "tools"),
            None => self.template.contains(".Tools"),
        }
    }

    /// The `num_ctx` of its Modelfile, which Ollama lowers to what the model was trained for.
    fn own_window(&self) -> Option<u32> {
        let asked: u32 =
            self.parameters.lines().find_map(|line| line.strip_prefix("num_ctx")?.trim().parse().ok())?;
        let info = self.model_info.as_ref();
        let trained = info.and_then(|info| {
            let key = format!("{}.context_length", info.get("general.architecture")?.as_str()?);
            u32::try_from(info.get(&key)?.as_u64()?).ok()
        });
        Some(trained.map_or(asked, |trained| asked.min(trained)))
    }
}
