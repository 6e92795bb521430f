//! What a handler answers with.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use maud::Html;
use serde_json::json;

use crate::render::inert;

pub type Replied = Result<Reply, Refusal>;

pub enum Reply {
    /// A part of the page.
    Shows(Html),
    /// Something changed, so the page is fetched again.
    Done,
    Goes(String),
    Download {
        name: String,
        content_type: &'static str,
        bytes: Vec<u8>,
    },
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        match self {
            Self::Shows(markup) => {
                axum::response::Html(inert(&markup.into_string()).into_owned()).into_response()
            }
            Self::Done => Json(json!({})).into_response(),
            Self::Goes(path) => Json(json!({"go": path})).into_response(),
            Self::Download { name, content_type, bytes } => {
                let saved_as = [(header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\""))];
                ([(header::CONTENT_TYPE, content_type)], saved_as, bytes).into_response()
            }
        }
    }
}

/// An error's message, as plain text for the page to show.
pub struct Refusal(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (StatusCode::BAD_REQUEST, inert(&format!("{:#}", self.0)).into_owned()).into_response()
    }
}
