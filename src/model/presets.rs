//! What is known about providers before any config. The data is in `presets.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::history::CallIds;
use super::thinking::Setting;
use crate::config::{Price, Protocol};

/// In the order in which discovery tries them.
pub static PRESETS: LazyLock<Vec<Preset>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        provider: Vec<Preset>,
    }
    toml::from_str::<File>(include_str!("presets.toml")).expect("presets.toml is valid").provider
});

/// A provider of the user's own starts from this, and so gets the smallest request.
pub static UNKNOWN: LazyLock<Preset> = LazyLock::new(Preset::default);

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Preset {
    pub name: String,
    pub protocol: Protocol,
    pub base_url: Option<String>,
    pub key_variable: Option<String>,
    pub server: Option<LocalServer>,
    pub default_model: Option<String>,
    /// For a model whose window nothing tells.
    pub assumed_window: u32,
    pub models: BTreeMap<String, Listed>,
    /// For its models that have no `thinking` of their own.
    pub thinking: Option<Vec<Setting>>,
    pub quirks: Quirks,
}

impl Default for Preset {
    fn default() -> Self {
        Self {
            name: String::new(),
            protocol: Protocol::default(),
            base_url: None,
            key_variable: None,
            server: None,
            default_model: None,
            assumed_window: 32_768,
            models: BTreeMap::new(),
            thinking: None,
            quirks: Quirks::default(),
        }
    }
}

/// A program that users run themselves, and that can be asked about its models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LocalServer {
    Ollama,
    LlamaCpp,
    LmStudio,
    Vllm,
}

/// A model that the presets know.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Listed {
    /// In tokens, as is `output`.
    pub window: u32,
    pub output: u32,
    pub price: Option<Price>,
    pub thinking: Option<Vec<Setting>>,
    /// Its thinking is signed together with all that came before it.
    #[serde(default)]
    pub bound_thinking: bool,
}

/// How a provider departs from its protocol. What one demands, another refuses.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Quirks {
    /// It takes the output cap under this name and not as `max_tokens`.
    pub max_completion_tokens: bool,
    pub prompt_cache_key: bool,
    /// Its `anthropic/…` models cache only what is marked.
    pub claude_cache_marks: bool,
    /// On the Responses protocol, it refuses to be asked for encrypted reasoning.
    pub no_include: bool,
    /// It counts tokens unasked, and refuses to be asked.
    pub no_stream_options: bool,
    /// It refuses a user's message straight after a tool's result.
    pub no_user_after_tool: bool,
    /// It wants a thought signature on the first call of each turn.
    pub signed_calls: bool,
    /// For a server whose own default is too high for a small model to call tools reliably.
    pub temperature: Option<f64>,
    pub call_ids: CallIds,
    pub reasoning: ReasoningReplay,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReasoningReplay {
    #[default]
    Dropped,
    /// A model's own reasoning goes back as it came.
    Returned,
    /// Every assistant message has `reasoning_content`, if only an empty one.
    Required,
}
