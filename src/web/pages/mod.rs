//! The parts of the page, and what its forms and buttons do. A GET changes nothing.

mod composer;
mod conversations;
mod icon;
mod models;
mod notes;
mod plugins;
mod proposal;
mod source;
pub mod steps;
mod table;
mod thread;

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::{Method, StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use maud::{Html, html};
use tokio::runtime::Handle;

pub use self::icon::Icon;
use super::reply::Reply;
use super::site::Site;
use super::{events, uploads};

pub fn routes() -> Router<Arc<Site>> {
    Router::new()
        .route("/home", get(composer::home))
        .route("/events", get(events::follow))
        .route("/uploads", post(uploads::receive))
        .route("/messages", post(composer::send))
        .route("/conversations", get(conversations::list))
        .route("/c/{id}", get(thread::page))
        .route("/c/{id}/stop", post(composer::stop))
        .route("/c/{id}/respond", post(composer::respond))
        .route("/c/{id}/rename", post(conversations::rename))
        .route("/c/{id}/star", post(conversations::star))
        .route("/c/{id}/fork", post(conversations::fork))
        .route("/c/{id}/delete", post(conversations::delete))
        .route("/c/{id}/export/{format}", get(conversations::export))
        .route("/c/{id}/steps", get(thread::build_steps))
        .route("/c/{id}/sources/{number}", get(source::panel))
        .route("/c/{id}/replies/{digest}", get(source::reply))
        .route("/c/{id}/replies/{digest}/whole", get(source::whole_reply))
        .route("/c/{id}/tables/{name}", get(table::page))
        .route("/proposals/{id}/approve", post(proposal::approve))
        .route("/proposals/{id}/amend", post(proposal::amend))
        .route("/proposals/{id}/decline", post(proposal::decline))
        .route("/plugins", get(plugins::list))
        .route("/plugins/{name}", get(plugins::page))
        .route("/plugins/{name}/file", get(plugins::file))
        .route("/plugins/{name}/key", post(plugins::set_key))
        .route("/plugins/{name}/{action}", post(plugins::change))
        .route("/models", get(models::page))
        .route("/models/list", get(models::list))
        .route("/models/current", get(models::current))
        .route("/models/use", post(models::choose))
        .route("/models/key", post(models::set_key))
        .route("/notes", get(notes::page).post(notes::add))
        .route("/notes/{id}/delete", post(notes::delete))
        .layer(from_fn(serve))
}

/// Runs a handler on a thread of its own, since most wait for the disk. It takes nothing that a
/// plain form could send.
async fn serve(request: Request, next: Next) -> Response {
    let kind = request.headers().get(header::CONTENT_TYPE).map_or(&[][..], |kind| kind.as_bytes());
    let is_from_script = kind.starts_with(b"application/json") || kind == b"application/octet-stream";
    if request.method() == Method::POST && !is_from_script {
        return (StatusCode::UNSUPPORTED_MEDIA_TYPE, "send application/json").into_response();
    }
    let runtime = Handle::current();
    let handled = tokio::task::spawn_blocking(move || runtime.block_on(next.run(request))).await;
    handled.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

/// A page that is not a conversation.
fn sheet(title: &str, actions: Html, content: Html) -> Reply {
    Reply::Shows(html! {
        header.bar { h1 { (title) } (actions) }
        div #scroller { div.sheet { (content) } }
    })
}

/// A labelled list, such as a plugin's grants.
fn fields(fields: &[(&str, String)]) -> Html {
    html! {
        dl.facts { @for (label, text) in fields { dt.caveat[label.starts_with("NEW") || *label == "Caution"] { (label) } dd { (text) } } }
    }
}

/// Fetched when it is opened.
fn folded(summary: Html, path: &str) -> Html {
    html! { details.fold { summary { (summary) } div data-load=(path) {} } }
}

/// The start of a text that may be too long for a page.
fn excerpt(bytes: &[u8]) -> Html {
    const MOST_BYTES: usize = 200_000;
    html! {
        pre.raw tabindex="0" { (crate::config::decode_text(&bytes[..bytes.len().min(MOST_BYTES)])) }
        @if bytes.len() > MOST_BYTES { p.hint { "These are the first " (MOST_BYTES / 1000) " kB." } }
    }
}
