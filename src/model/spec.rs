//! A model's size and price.

use super::provider::Provider;
use crate::config::{Config, Price};

#[derive(Clone, Copy)]
pub struct Spec {
    /// In tokens, where it is known and not guessed.
    pub window: Option<u32>,
    pub output_limit: Option<u32>,
    pub price: Option<Price>,
}

impl Spec {
    /// From the config, else the local server, else the presets.
    pub fn of(provider: &Provider, id: &str, served_window: Option<u32>, config: &Config) -> Self {
        let listed = provider.preset.models.get(id);
        let served_window = served_window.filter(|window| *window > 0);
        let own_price = || config.providers.get(&provider.name)?.prices.as_ref()?.of(id);
        // Ollama passes models that are so named on to its own paid service.
        let is_local = provider.preset.server.is_some() && !id.ends_with(":cloud") && !id.ends_with("-cloud");
        Self {
            window: provider.window.or(served_window).or(listed.map(|listed| listed.window)),
            output_limit: listed.map(|listed| listed.output),
            price: own_price().or_else(|| listed?.price).or(is_local.then(Price::default)),
        }
    }
}
