use async_trait::async_trait;
use axum::Json;
use axum::extract::State;
use maud::html;
use serde::Deserialize;

use super::plugins::Key;
use super::{sheet, steps};
use crate::config::Secret;
use crate::model::{KeyState, Setup};
use crate::render::{grouped, price_words};
use crate::web::reply::{Replied, Reply};
use crate::web::site::Shared;

/// Showing a page downloads nothing, and starts nothing unless the user chose it.
struct Quietly {
    may_start: bool,
}

const LOOKING: &Quietly = &Quietly { may_start: false };

#[async_trait]
impl Setup for Quietly {
    fn notice(&self, _: &str) {}

    fn may_start(&self) -> bool {
        self.may_start
    }

    async fn may_download(&self, _: &str) -> bool {
        false
    }

    fn download_progress(&self, _: u64, _: u64) {}
}

pub async fn page(State(site): Shared) -> Replied {
    let content = html! {
        h2 { "Model" }
        div data-load="/models/list" { p.activity { span.spinner {} "Looking for models" } }
        form.row data-post="/models/use" {
            input.grows name="model" required placeholder="Another, as provider/model" aria-label="Model";
            button { "Use" }
        }
        h2 { "Providers' keys" }
        p.hint { "A key is kept in a file that only you can read, and is never shown again. One in the environment comes first." }
        @for key in site.app()?.provider_keys()? {
            form.entry data-post="/models/key" {
                p.grows {
                    b { (key.provider) } " "
                    @match key.state {
                        KeyState::InEnvironment => span.badge.installed { "in the environment" },
                        KeyState::Stored => span.badge.installed { "set" },
                        KeyState::Missing => {},
                    }
                    small { (key.variable) }
                }
                input type="hidden" name="name" value=(key.provider);
                @if key.state != KeyState::InEnvironment {
                    div.row {
                        @if key.state == KeyState::Stored {
                            button type="button" data-post="/models/key" name="name" value=(key.provider) data-confirm="Forget this key?" { "Forget" }
                        }
                        (steps::key_field("key", &key.variable))
                        button { "Save" }
                    }
                }
            }
        }
    };
    Ok(sheet("Model and keys", html! {}, content))
}

pub async fn list(State(site): Shared) -> Replied {
    let app = site.app()?;
    let (current, available) = tokio::join!(app.model(None, LOOKING), app.models());
    let name = current.as_ref().ok().map(|model| model.name());
    Ok(Reply::Shows(html! {
        @match &current {
            Ok(model) => p.hint { "New questions go to " b { (model.name()) } "." },
            Err(_) if app.config.model.is_none() && available.models.is_empty() => p.prompt {
                "No model is running. Save a provider's key below, or install Ollama and ask a question to get a local model."
            },
            Err(error) => (steps::notice(&format!("{error:#}"))),
        }
        div.choices {
            @for model in &available.models {
                button data-post="/models/use" name="model" value=(model.name) aria-pressed=(name == Some(&model.name)) {
                    b { (model.name) }
                    small {
                        @if let Some(window) = model.context_window { "Window: " (grouped(window)) " · " }
                        "Price of a million tokens: " (price_words(model))
                    }
                }
            }
        }
        @for problem in &available.problems { (steps::notice(problem)) }
    }))
}

pub async fn current(State(site): Shared) -> Replied {
    let app = site.app()?;
    let name = match &app.config.model {
        Some(name) => Some(name.clone()),
        None => app.model(None, LOOKING).await.ok().map(|model| model.name().to_owned()),
    };
    Ok(Reply::Shows(name.map_or(html! { span.caveat { "Choose a model" } }, |name| html! { (name) })))
}

#[derive(Deserialize)]
pub struct Chosen {
    model: String,
}

pub async fn choose(State(site): Shared, Json(Chosen { model }): Json<Chosen>) -> Replied {
    site.app()?.use_model(&model, &Quietly { may_start: true }).await?;
    Ok(Reply::Done)
}

pub async fn set_key(State(site): Shared, Json(Key { name, key }): Json<Key>) -> Replied {
    site.app()?.set_provider_key(&name, key.as_deref().map(Secret::new).transpose()?.as_ref())?;
    Ok(Reply::Done)
}
