//! What goes back to the client: chunks as they come, or one object at the end.

use std::io::Write;
use std::mem::take;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::Poll;

use axum::Json;
use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::Refusal;
use super::parameters::Parameters;
use crate::record::Spend;

/// Shared by the work that makes a reply and the response that carries it.
#[derive(Clone)]
pub struct Completion(Arc<Mutex<State>>);

struct State {
    /// The fields that every chunk, and the whole, begins with.
    envelope: Value,
    streams: bool,
    include_usage: bool,
    /// A chunk up to its delta. Empty until the first one.
    opening: String,
    unsent: Vec<u8>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Delta<'a> {
    Content(&'a str),
    ReasoningContent(&'a str),
    ToolCalls([Value; 1]),
}

/// A reply that is whole.
pub struct Ending {
    /// For a client that does not stream.
    pub message: Value,
    pub finish_reason: &'static str,
    pub spend: Spend,
    pub warnings: Vec<String>,
}

pub fn new_id(prefix: &str) -> String {
    format!("{prefix}{:024x}", fastrand::u128(..1 << 96))
}

impl Completion {
    pub fn new(parameters: &Parameters) -> Self {
        let &Parameters { stream: streams, include_usage, ref model, .. } = parameters;
        let object = if streams { "chat.completion.chunk" } else { "chat.completion" };
        let created = Timestamp::now().as_second();
        let envelope =
            json!({"id": new_id("chatcmpl-"), "object": object, "created": created, "model": model});
        let state = State { envelope, streams, include_usage, opening: String::new(), unsent: Vec::new() };
        Self(Arc::new(state.into()))
    }

    /// For the member of a group that answers.
    pub fn set_model(&self, name: &str) {
        self.state().envelope["model"] = name.into();
    }

    /// Does nothing for a client that does not stream.
    pub fn send(&self, delta: Delta<'_>) {
        let mut state = self.state();
        if state.streams {
            state.begin();
            state.delta(&delta);
        }
    }

    /// The response itself drives `work`, so a slow client slows it and one that leaves drops it.
    /// The status waits for the first delta: until then a failure is an ordinary error.
    pub async fn respond(
        self,
        work: impl Future<Output = Result<Ending, Refusal>> + Send + 'static,
    ) -> Result<Response, Refusal> {
        if !self.state().streams {
            let ending = work.await?;
            return Ok(Json(self.state().whole(ending)).into_response());
        }
        let mut work = Some(Box::pin(work));
        let mut chunks = stream::poll_fn(move |context| {
            let polled = work.as_mut().map(|work| work.as_mut().poll(context));
            let mut state = self.state();
            if let Some(Poll::Ready(outcome)) = polled {
                work = None;
                match outcome {
                    Ok(ending) => state.end(ending),
                    Err(refusal) if state.opening.is_empty() => return Poll::Ready(Some(Err(refusal))),
                    Err(refusal) => state.event(&refusal.body()),
                }
            }
            match take(&mut state.unsent) {
                bytes if !bytes.is_empty() => Poll::Ready(Some(Ok(bytes))),
                _ if work.is_some() => Poll::Pending,
                _ => Poll::Ready(None),
            }
        });
        let first = chunks.next().await.transpose()?;
        let body = Body::from_stream(stream::iter(first.map(Ok)).chain(chunks));
        Ok(([(CONTENT_TYPE, "text/event-stream")], body).into_response())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("no holder panics")
    }
}

impl State {
    fn begin(&mut self) {
        if self.opening.is_empty() {
            let mut fields = self.envelope.to_string();
            fields.pop();
            self.opening = format!(r#"data: {fields},"choices":[{{"index":0,"finish_reason":null,"delta":"#);
            self.delta(&json!({"role": "assistant"}));
        }
    }

    fn delta(&mut self, delta: &impl Serialize) {
        self.unsent.reserve(self.opening.len() + 128);
        self.unsent.extend_from_slice(self.opening.as_bytes());
        serde_json::to_writer(&mut self.unsent, delta).expect("writing to memory does not fail");
        self.unsent.extend_from_slice(b"}]}\n\n");
    }

    fn event(&mut self, data: &Value) {
        write!(self.unsent, "data: {data}\n\n").expect("writing to memory does not fail");
    }

    fn end(&mut self, Ending { finish_reason, spend, warnings, .. }: Ending) {
        self.begin();
        let choice = json!({"index": 0, "finish_reason": finish_reason, "delta": {}});
        self.event(&self.object(json!([choice]), None, &warnings));
        if self.include_usage {
            self.event(&self.object(json!([]), Some(spend), &[]));
        }
        self.unsent.extend_from_slice(b"data: [DONE]\n\n");
    }

    fn whole(&self, Ending { message, finish_reason, spend, warnings }: Ending) -> Value {
        let choice = json!({"index": 0, "finish_reason": finish_reason, "message": message});
        self.object(json!([choice]), Some(spend), &warnings)
    }

    fn object(&self, choices: Value, spend: Option<Spend>, warnings: &[String]) -> Value {
        let mut object = self.envelope.clone();
        object["choices"] = choices;
        if let Some(Spend { input, output, cache_read, .. }) = spend {
            object["usage"] = json!({
                "prompt_tokens": input,
                "completion_tokens": output,
                "total_tokens": input.saturating_add(output),
                "prompt_tokens_details": {"cached_tokens": cache_read},
            });
        }
        if !warnings.is_empty() {
            object["warnings"] = warnings.into();
        }
        object
    }
}
