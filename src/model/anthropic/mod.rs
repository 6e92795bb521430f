//! Anthropic's Messages protocol.

mod decoder;
mod messages;
mod request;

use reqwest::{Client, RequestBuilder};

use self::decoder::AnthropicDecoder;
use self::request::Body;
use super::controls::{Controls, Parameter, first_used};
use super::provider::Provider;
use super::thinking::Dial;
use super::wire::{Decoder, Prompt, Wire};

pub struct Anthropic;

impl Wire for Anthropic {
    fn name(&self) -> &'static str {
        "anthropic"
    }

    fn lacks(&self, _: &Provider, controls: Controls<'_>) -> Option<Parameter> {
        first_used([("strict", !controls.strict_tools.is_empty())])
    }

    fn request(&self, client: &Client, provider: &Provider, prompt: &Prompt<'_>) -> RequestBuilder {
        let body = Body::new(prompt, Dial::of(provider.preset, prompt.model));
        let mut post = prompt.post(client, provider.url("messages"), &body);
        if body.drops_stale_thinking() {
            post = post.header("anthropic-beta", "thinking-binding-controls-2026-08-01");
        }
        provider.with_key(post, "x-api-key").header("anthropic-version", "2023-06-01")
    }

    fn decoder(&self, _: &Prompt<'_>) -> Box<dyn Decoder> {
        Box::<AnthropicDecoder>::default()
    }
}
