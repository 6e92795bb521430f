//! What a wire protocol has to provide.

use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, RequestBuilder};
use serde::Serialize;
use url::Url;

use super::anthropic::Anthropic;
use super::chat::Chat;
use super::controls::{Controls, Parameter};
use super::failure::Failure;
use super::gemini::Gemini;
use super::history::Turn;
use super::presets::Quirks;
use super::provider::Provider;
use super::responses::Responses;
use super::{Sink, ToolDescription};
use crate::config::{Protocol, Thinking};
use crate::record::{Reply, Speaker};

pub fn of(protocol: Protocol) -> &'static dyn Wire {
    match protocol {
        Protocol::OpenaiChat => &Chat,
        Protocol::OpenaiResponses => &Responses,
        Protocol::Anthropic => &Anthropic,
        Protocol::Gemini => &Gemini,
    }
}

/// A request with its history repaired, its schemas simplified and its output cap settled.
pub struct Prompt<'a> {
    pub model: &'a str,
    pub system: &'a str,
    pub tools: &'a [ToolDescription],
    pub turns: &'a [Turn<'a>],
    pub max_output: u32,
    pub conversation: &'a str,
    pub thinking: Option<Thinking>,
    pub controls: Controls<'a>,
    /// The size of all its text.
    pub bytes: usize,
}

impl<'a> Prompt<'a> {
    /// `body` is this prompt in a protocol's own form.
    pub fn post(&self, client: &Client, url: Url, body: &impl Serialize) -> RequestBuilder {
        // Room for escapes and framing, so that a long history is not copied as the buffer grows.
        let mut bytes = Vec::with_capacity(self.bytes + self.bytes / 4 + 256 * (self.turns.len() + 2));
        serde_json::to_writer(&mut bytes, body).expect("writing to memory does not fail");
        client.post(url).header(CONTENT_TYPE, "application/json").body(bytes)
    }

    pub fn cache_key(&self, quirks: Quirks) -> Option<&'a str> {
        Some(self.conversation).filter(|id| quirks.prompt_cache_key && !id.is_empty())
    }
}

/// Asks Claude to cache the prompt up to here.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum CacheMark {
    Ephemeral,
}

pub trait Wire: Send + Sync {
    /// As in the config and in a stored reply.
    fn name(&self) -> &'static str;

    /// One of these controls that it has no way to send.
    fn lacks(&self, provider: &Provider, controls: Controls<'_>) -> Option<Parameter>;

    fn request(&self, client: &Client, provider: &Provider, prompt: &Prompt<'_>) -> RequestBuilder;

    fn decoder(&self, prompt: &Prompt<'_>) -> Box<dyn Decoder>;
}

/// Builds one reply from the events of one response.
pub trait Decoder: Send {
    fn event(&mut self, data: &str, progress: &mut Sink<'_>) -> Result<Flow, Failure>;

    /// Fails unless the protocol's terminal signal came.
    fn finish(self: Box<Self>, speaker: Speaker) -> Result<Reply, Failure>;
}

/// What an event means for the stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// It was no part of the reply, so the model is still silent.
    KeepAlive,
    More,
    /// The reply is whole, though its token counts may follow.
    Whole,
    Done,
}
