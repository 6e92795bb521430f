//! Asks llama-server, LM Studio and vLLM what they serve.

use serde::Deserialize;

use super::Served;
use super::api::Api;
use crate::model::presets::LocalServer;

#[derive(Deserialize)]
struct List {
    data: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    id: String,
    #[serde(alias = "max_model_len")]
    loaded_context_length: Option<u32>,
    #[serde(rename = "type")]
    kind: Option<String>,
    state: Option<String>,
    capabilities: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Properties {
    default_generation_settings: Generation,
}

#[derive(Deserialize)]
struct Generation {
    n_ctx: Option<u32>,
}

/// The models that can chat, best first. There are none if the server is not there.
pub async fn models(server: LocalServer, api: &Api<'_>) -> Vec<Served> {
    let (path, shared_window) = match server {
        // Many programs use its port, and only llama-server answers this.
        LocalServer::LlamaCpp => match api.ask::<Properties>("props", None).await {
            Some(properties) => ("v1/models", properties.default_generation_settings.n_ctx),
            None => return Vec::new(),
        },
        LocalServer::LmStudio => ("api/v0/models", None),
        LocalServer::Vllm | LocalServer::Ollama => ("v1/models", None),
    };
    let mut models = api.ask::<List>(path, None).await.map(|list| list.data).unwrap_or_default();
    models.retain(|model| model.kind.as_deref() != Some("embeddings"));
    models.sort_by_key(|model| {
        let calls_tools = model.capabilities.iter().flatten().any(|capability| capability == "tool_use");
        (!calls_tools, model.state.as_deref() != Some("loaded"))
    });
    let served =
        |model: Listed| Served { id: model.id, window: model.loaded_context_length.or(shared_window) };
    models.into_iter().map(served).collect()
}

/// A server with one model answers with it under any name.
pub fn window_of(id: &str, models: &[Served]) -> Option<u32> {
    match models {
        [only] => only.window,
        _ => models.iter().find(|model| model.id == id)?.window,
    }
}
