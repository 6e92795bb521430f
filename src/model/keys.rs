//! Where a provider's key comes from: a variable or, while that is unset, the stored secrets.

use std::env;

use anyhow::Result;

use super::presets::{PRESETS, Preset, UNKNOWN};
use crate::config::{Config, ProviderConfig, Secrets};

pub struct ProviderKey {
    pub provider: String,
    pub variable: String,
    pub state: KeyState,
}

#[derive(Clone, Copy, PartialEq)]
pub enum KeyState {
    InEnvironment,
    Stored,
    Missing,
}

/// Every provider that takes a key, the user's own first.
pub fn provider_keys(config: &Config, secrets: &Secrets) -> Result<Vec<ProviderKey>> {
    let stored = secrets.of_providers()?;
    let own = config.providers.keys().filter(|name| PRESETS.iter().all(|preset| preset.name != **name));
    let all = own.map(|name| (name, &*UNKNOWN)).chain(PRESETS.iter().map(|preset| (&preset.name, preset)));
    let describe = |(provider, preset): (&String, _)| {
        let name = key_variable(preset, &config.providers.get(provider).cloned().unwrap_or_default())?;
        let state = match variable(&name) {
            Some(_) => KeyState::InEnvironment,
            None if stored.contains_key(&name) => KeyState::Stored,
            // What does not look like a variable may be the key itself, which is never shown.
            None if !is_usual_name(&name) => return None,
            None => KeyState::Missing,
        };
        Some(ProviderKey { provider: provider.clone(), variable: name, state })
    };
    Ok(all.filter_map(describe).collect())
}

/// A vendor's key goes to another address only if the config names it.
pub(super) fn key_variable(preset: &Preset, own: &ProviderConfig) -> Option<String> {
    own.api_key_env.clone().or_else(|| preset.key_variable.clone().filter(|_| own.base_url.is_none()))
}

pub(super) fn is_usual_name(variable: &str) -> bool {
    variable.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

pub(super) fn environment(secrets: &Secrets) -> Result<impl Fn(&str) -> Option<String> + Sync + use<>> {
    let stored = secrets.of_providers()?;
    Ok(move |name: &str| variable(name).or_else(|| Some(stored.get(name)?.expose().to_owned())))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}
