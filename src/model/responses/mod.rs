//! OpenAI's Responses protocol, used without storing anything at the provider.

mod decoder;
mod event;
mod request;

use reqwest::{Client, RequestBuilder};

use self::decoder::ResponsesDecoder;
use self::request::Body;
use super::controls::{Controls, Parameter, first_used};
use super::provider::Provider;
use super::wire::{Decoder, Prompt, Wire};

pub struct Responses;

impl Wire for Responses {
    fn name(&self) -> &'static str {
        "openai-responses"
    }

    fn lacks(&self, _: &Provider, controls: Controls<'_>) -> Option<Parameter> {
        first_used([("stop", !controls.stop.is_empty())])
    }

    fn request(&self, client: &Client, provider: &Provider, prompt: &Prompt<'_>) -> RequestBuilder {
        provider.with_bearer(prompt.post(
            client,
            provider.url("responses"),
            &Body::new(prompt, provider.preset),
        ))
    }

    fn decoder(&self, _: &Prompt<'_>) -> Box<dyn Decoder> {
        Box::<ResponsesDecoder>::default()
    }
}
