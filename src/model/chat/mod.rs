//! OpenAI's Chat Completions protocol, as it and its many imitators speak it.

mod calls;
mod chunk;
mod decoder;
mod reasoning;
mod request;

use reqwest::{Client, RequestBuilder};

use self::decoder::ChatDecoder;
use super::controls::{Controls, Parameter, first_used};
use super::presets::LocalServer;
use super::provider::Provider;
use super::wire::{Decoder, Prompt, Wire};

pub struct Chat;

impl Wire for Chat {
    fn name(&self) -> &'static str {
        "openai-chat"
    }

    fn lacks(&self, provider: &Provider, controls: Controls<'_>) -> Option<Parameter> {
        // Ollama takes these and ignores them.
        first_used([
            ("tool_choice", controls.tool_choice.is_some()),
            ("parallel_tool_calls", controls.single_call),
            ("strict", !controls.strict_tools.is_empty()),
        ])
        .filter(|_| provider.preset.server == Some(LocalServer::Ollama))
    }

    fn request(&self, client: &Client, provider: &Provider, prompt: &Prompt<'_>) -> RequestBuilder {
        let body = request::body(prompt, provider.preset);
        provider.with_bearer(prompt.post(client, provider.url("chat/completions"), &body))
    }

    fn decoder(&self, prompt: &Prompt<'_>) -> Box<dyn Decoder> {
        Box::new(ChatDecoder::new(prompt.max_output))
    }
}
