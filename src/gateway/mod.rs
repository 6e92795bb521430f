//! OpenAI's Chat Completions API, answered by any model or group, or by Explore.

mod completion;
mod explore;
mod fields;
mod forward;
#[cfg(test)]
mod fuzz;
mod memory;
mod messages;
mod models;
mod parameters;
mod refusal;

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use self::memory::Memory;
use self::models::Models;
use self::parameters::Parameters;
pub use self::refusal::Refusal;
use crate::app::App;

pub const PATH: &str = "/v1";
const MAX_REQUEST_MIB: usize = 32;

struct Gateway {
    app: Box<dyn Fn() -> anyhow::Result<Arc<App>> + Send + Sync>,
    models: Models,
    memory: Memory,
}

/// What is served under `PATH`. `app` gives the app with the config as it is now.
pub fn routes(app: impl Fn() -> anyhow::Result<Arc<App>> + Send + Sync + 'static) -> Router {
    let gateway = Gateway { app: Box::new(app), models: Models::default(), memory: Memory::default() };
    let served = "this server has only GET /v1/models and POST /v1/chat/completions";
    Router::new()
        .route("/models", get(list))
        .route("/chat/completions", post(complete))
        .fallback(move || async move { Refusal::new(StatusCode::NOT_FOUND, served) })
        .method_not_allowed_fallback(
            move || async move { Refusal::new(StatusCode::METHOD_NOT_ALLOWED, served) },
        )
        .with_state(Arc::new(gateway))
}

async fn list(State(gateway): State<Arc<Gateway>>) -> Result<Json<Value>, Refusal> {
    let available = (gateway.app)()?.models().await;
    let names = available.models.iter().map(|model| model.name.as_str());
    let entry =
        |id: &str| json!({"id": id, "object": "model", "created": 0, "owned_by": id.split('/').next()});
    let data: Vec<_> = [explore::NAME].into_iter().chain(names).map(entry).collect();
    Ok(Json(json!({"object": "list", "data": data})))
}

async fn complete(State(gateway): State<Arc<Gateway>>, body: Body) -> Result<Response, Refusal> {
    let parameters = Parameters::read(&to_bytes(body, MAX_REQUEST_MIB << 20).await.map_err(|_| {
        let message = format!("the request broke off or is over {MAX_REQUEST_MIB} MiB; send a shorter one");
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, &message)
    })?)?;
    let app = (gateway.app)()?;
    if parameters.model == explore::NAME {
        explore::answer(app, parameters).await
    } else {
        forward::answer(gateway, &app, parameters).await
    }
}
