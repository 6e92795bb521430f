//! Where the user writes: the first page, and the box under a conversation.

use anyhow::{Context, Result, anyhow};
use axum::Json;
use axum::extract::{Path, State};
use maud::{Html, html};
use serde::Deserialize;

use super::Icon;
use crate::app::App;
use crate::web::reply::{Replied, Reply};
use crate::web::site::Shared;
use crate::web::turn::{Message, Response};

pub async fn home(State(site): Shared) -> Replied {
    let app = site.app()?;
    Ok(Reply::Shows(html! {
        div #scroller {
            div.welcome {
                h1 data-title="" { "What do you want to find out?" }
                p.hint { "Each figure in an answer is checked against what was really fetched, and opens its source." }
                (composer(&app, None, None))
                div.suggestions {
                    @for question in app.example_questions()?.iter().take(4) {
                        button data-fill=(question) { (question) }
                    }
                }
            }
        }
    }))
}

/// `running` is the conversation, if it has a turn to steer or stop.
pub fn composer(app: &App, running: Option<&str>, usage: Option<&str>) -> Html {
    let hint = if running.is_some() {
        "Add something, to steer the answer"
    } else {
        "Ask a question, or drop a file"
    };
    html! {
        form #composer data-most-mb=(app.config.limits.file_mb.get()) {
            div.box {
                div #files {}
                textarea #message rows="1" placeholder=(hint) aria-label="Message" {}
                div.tools {
                    button #attach.quiet type="button" aria-label="Attach a file" title="Attach a file" { (Icon::Clip) }
                    input #picker type="file" multiple hidden;
                    a.model href="/models" data-load="/models/current" title="Choose a model" {}
                    @if let Some(id) = running {
                        button #stop type="button" data-post={ "/c/" (id) "/stop" } { (Icon::Stop) "Stop" }
                    }
                    button #send.primary aria-label="Send" title="Send (Enter)" { (Icon::Send) }
                }
            }
            p.usage { (usage.unwrap_or_default()) }
        }
    }
}

#[derive(Deserialize)]
pub struct Sent {
    conversation: Option<String>,
    text: String,
    #[serde(default)]
    uploads: Vec<String>,
}

pub async fn send(State(site): Shared, Json(sent): Json<Sent>) -> Replied {
    let files = sent.uploads.iter().map(|id| site.uploads.claim(id)).collect::<Result<_>>()?;
    let id =
        site.turns.send(site.app()?, sent.conversation.as_deref(), Message { text: sent.text, files })?;
    Ok(Reply::Goes(format!("/c/{id}")))
}

pub async fn stop(State(site): Shared, Path(id): Path<String>) -> Replied {
    site.turns.running(&id).inspect(|turn| turn.cancel.cancel());
    Ok(Reply::Done)
}

pub async fn respond(State(site): Shared, Path(id): Path<String>, Json(response): Json<Response>) -> Replied {
    match site.turns.running(&id).context("that turn has ended")?.respond(response) {
        true => Ok(Reply::Done),
        false => Err(anyhow!("that question was answered already").into()),
    }
}
