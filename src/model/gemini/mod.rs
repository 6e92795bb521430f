//! Google's own protocol for Gemini.

mod decoder;
mod request;

use reqwest::{Client, RequestBuilder};

use self::decoder::GeminiDecoder;
use self::request::Body;
use super::controls::{Controls, Parameter, first_used};
use super::provider::Provider;
use super::thinking::Dial;
use super::wire::{Decoder, Prompt, Wire};

/// What Gemini takes in place of a signature on a call that it did not make.
pub const NO_SIGNATURE: &str = "skip_thought_signature_validator";

pub struct Gemini;

impl Wire for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn lacks(&self, _: &Provider, controls: Controls<'_>) -> Option<Parameter> {
        first_used([
            ("parallel_tool_calls", controls.single_call),
            ("strict", !controls.strict_tools.is_empty()),
        ])
    }

    fn request(&self, client: &Client, provider: &Provider, prompt: &Prompt<'_>) -> RequestBuilder {
        // Google's own lists name a model with this prefix.
        let model = prompt.model.trim_start_matches("models/");
        let mut url = provider.url(&format!("models/{model}:streamGenerateContent"));
        url.set_query(Some("alt=sse"));
        let body = Body::new(prompt, Dial::of(provider.preset, model));
        provider.with_key(prompt.post(client, url, &body), "x-goog-api-key")
    }

    fn decoder(&self, _: &Prompt<'_>) -> Box<dyn Decoder> {
        Box::<GeminiDecoder>::default()
    }
}
