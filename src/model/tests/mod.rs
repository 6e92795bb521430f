//! A test named `fNN_…` covers a fault that real servers have shown.

mod anthropic;
mod calls;
mod discovery;
mod faults;
mod fuzz;
mod gemini;
mod history;
mod recordings;
mod responses;
mod round_trips;
mod schemas;
mod server;
mod streams;
mod switching;
mod thinking;
mod vendors;

use std::time::Duration;

use bytes::Bytes;
use futures_util::stream;
use serde_json::{Value, json};

use super::failure::Failure;
use super::history::Turn;
use super::provider::Provider;
use super::upstream::Upstream;
use super::wire::Prompt;
use super::{Model, ModelError, Progress, Request, ToolDescription, transport, wire};
use crate::config::{Config, Limits, Protocol};
use crate::record::{Message, Reply, Speaker};

const KEY: &str = "sk-test-0123456789";
const MAX_OUTPUT: u32 = 4000;
const DONE: &str = "data: [DONE]\n\n";

fn event(data: Value) -> String {
    format!("data: {data}\n\n")
}

fn delta(delta: Value) -> String {
    event(json!({"choices": [{"index": 0, "delta": delta}]}))
}

fn says(text: &str) -> String {
    delta(json!({"content": text}))
}

fn fragment(index: Option<i64>, id: Option<&str>, name: Option<&str>, arguments: &str) -> String {
    delta(
        json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]}),
    )
}

fn finish(reason: &str) -> String {
    event(json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}))
}

fn usage(usage: Value) -> String {
    event(json!({"choices": [], "usage": usage}))
}

fn calls_of(reply: &Reply) -> Vec<(&str, &str)> {
    reply.calls().map(|call| (&*call.name, &*call.arguments)).collect()
}

fn tool(name: &str, parameters: Value) -> ToolDescription {
    ToolDescription { name: name.into(), description: "A tool.".into(), parameters }
}

/// The progress of a request.
#[derive(Debug, Default)]
struct Seen {
    text: String,
    reasoning: String,
    waits: Vec<Duration>,
    reasons: Vec<String>,
    warnings: Vec<String>,
}

impl Seen {
    fn note(&mut self, progress: Progress<'_>) {
        match progress {
            Progress::Routed(_) | Progress::Call { .. } => {}
            Progress::Text(text) => self.text.push_str(text),
            Progress::Reasoning(text) => self.reasoning.push_str(text),
            Progress::Warning(text) => self.warnings.push(text.into()),
            Progress::Retrying { reason, wait } => {
                self.text.clear();
                self.waits.push(wait);
                self.reasons.push(reason.into());
            }
        }
    }
}

fn prompt<'a>(turns: &'a [Turn<'a>]) -> Prompt<'a> {
    Prompt {
        model: "",
        system: "",
        tools: &[],
        turns,
        max_output: MAX_OUTPUT,
        conversation: "",
        thinking: None,
        controls: Default::default(),
        bytes: 0,
    }
}

/// Decodes a body that arrives in these reads.
async fn decode_reads(reads: impl IntoIterator<Item = &[u8]>) -> (Result<Reply, Failure>, Seen) {
    decode_reads_as(Protocol::OpenaiChat, reads).await
}

async fn decode_events(
    protocol: Protocol,
    events: impl IntoIterator<Item = Value>,
) -> Result<Reply, Failure> {
    decode_reads_as(protocol, [events.into_iter().map(event).collect::<String>().as_bytes()]).await.0
}

async fn decode_reads_as(
    protocol: Protocol,
    reads: impl IntoIterator<Item = &[u8]>,
) -> (Result<Reply, Failure>, Seen) {
    let mut decoder = wire::of(protocol).decoder(&prompt(&[]));
    let body = stream::iter(reads.into_iter().map(|read| Ok(Bytes::copy_from_slice(read))));
    let mut seen = Seen::default();
    let read =
        transport::read_events(body, (&Limits::default()).into(), &mut *decoder, &mut |p| seen.note(p)).await;
    (read.and_then(|_| decoder.finish(Speaker::default())), seen)
}

async fn decode(events: &[String]) -> Result<Reply, Failure> {
    decode_reads(events.iter().map(String::as_bytes)).await.0
}

fn split_at_random<'a>(mut bytes: &'a [u8], random: &mut fastrand::Rng) -> Vec<&'a [u8]> {
    let longest = 1 << random.usize(..10);
    let mut reads = Vec::new();
    while !bytes.is_empty() {
        reads.extend(bytes.split_off(..random.usize(1..=longest).min(bytes.len())));
    }
    reads
}

/// A model at `url` with the quirks of the preset named, which retries with hardly a wait.
fn model_at(url: &str, name: &str, more_config: &str) -> Model {
    let (provider, id) = name.split_once('/').unwrap();
    let config =
        format!("[providers.{provider}]\nbase_url = '{url}/v1'\napi_key_env = 'TEST_KEY'\n{more_config}");
    let config: Config = toml::from_str(&config).unwrap();
    let provider =
        Provider::resolve(provider, &config, &|name| (name == "TEST_KEY").then(|| KEY.into())).unwrap();
    let mut model = Model::from(Upstream::new(provider, id, None, &config).unwrap());
    model.backoff.first_wait = Duration::from_millis(1);
    model
}

fn request<'a>(messages: &'a [Message<'a>]) -> Request<'a> {
    Request {
        system: "Be brief.",
        tools: &[],
        messages,
        max_output: MAX_OUTPUT,
        conversation: "c1",
        thinking: None,
        controls: Default::default(),
    }
}

async fn complete(model: &Model, request: Request<'_>) -> (Result<Reply, ModelError>, Seen) {
    let mut seen = Seen::default();
    let reply = model.complete(request, &mut |progress| seen.note(progress)).await;
    (reply, seen)
}

/// The body that the model named is sent.
async fn body_for(name: &str, request: Request<'_>) -> Value {
    let server = vendors::start().await;
    complete(&model_at(&server.url, name, ""), request).await.0.unwrap();
    server.last_body()
}

/// The reply of the model named, when this is its stream.
async fn reply_from(name: &str, stream: String) -> Reply {
    let server = server::Server::start(move |_| server::sse(stream.clone())).await;
    greet(&model_at(&server.url, name, "")).await.0.unwrap()
}

async fn greet(model: &Model) -> (Result<Reply, ModelError>, Seen) {
    complete(model, request(&[Message::Host("Hello")])).await
}

#[test]
fn models_and_their_futures_cross_threads() {
    fn is_send(_: &impl Send) {}
    let model = model_at("http://127.0.0.1:1", "lab/small", "");
    is_send(&&model);
    is_send(&greet(&model));
    assert_eq!(model.name(), "lab/small");
}
