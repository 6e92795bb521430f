//! What can be used now, found without starting, loading or downloading anything.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use futures_util::future::join_all;
use serde::Serialize;

use super::api::Api;
use super::{GROUP, Served, has_key, ollama, servers};
use crate::config::{Config, Group, Price, Prices};
use crate::model::presets::{LocalServer, PRESETS};
use crate::model::provider::{Environment, Provider};
use crate::model::spec::Spec;

#[derive(Debug, Default, Serialize)]
pub struct Available {
    pub models: Vec<Listed>,
    /// Why each provider or group of the config that is left out cannot be used.
    pub problems: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub name: String,
    /// None where it would be a guess.
    pub context_window: Option<u32>,
    pub price: Option<Price>,
    /// For a group, those of its members that can be used.
    pub members: Vec<String>,
}

pub async fn list(config: &Config, environment: Environment<'_>) -> Available {
    let is_preset = |name: &&String| PRESETS.iter().any(|preset| preset.name == **name);
    let presets = PRESETS.iter().filter(|preset| {
        preset.server.is_some()
            || has_key(preset, config, environment)
            || config.providers.contains_key(&preset.name)
    });
    let names =
        config.providers.keys().filter(|name| !is_preset(name)).chain(presets.map(|preset| &preset.name));
    let mut available = Available::default();
    for found in join_all(names.map(|name| models_of(name, config, environment))).await {
        match found {
            Ok(models) => available.models.extend(models),
            Err(error) => available.problems.push(format!("{error:#}")),
        }
    }
    for (id, group) in &config.groups {
        match listed_group(id, group, &available.models) {
            Some(listed) => available.models.push(listed),
            None => available.problems.push(format!("no model of {GROUP}/{id} can be used")),
        }
    }
    available
}

async fn models_of(name: &str, config: &Config, environment: Environment<'_>) -> Result<Vec<Listed>> {
    let provider = Provider::resolve(name, config, environment)?;
    let (preset, api) = (provider.preset, Api::new(&provider)?);
    let unsized_model = |id: &str| Served { id: id.into(), window: None };
    let mut served = match preset.server {
        Some(LocalServer::Ollama) => ollama::tool_models(&api).await,
        Some(server) => servers::models(server, &api).await,
        None if preset.name.is_empty() => {
            ensure!(api.reach().await.is_ok(), "cannot reach {name} at {}", provider.base_url);
            let listed = servers::models(LocalServer::Vllm, &api).await;
            listed.iter().map(|model| unsized_model(&model.id)).collect()
        }
        None => preset.models.keys().map(|id| unsized_model(id)).collect(),
    };
    if preset.server.is_none() {
        let mut named = named_in(config, name);
        named.retain(|id| served.iter().all(|model| model.id != *id));
        served.extend(named.into_iter().map(unsized_model));
        ensure!(!served.is_empty(), "{name} lists no models; name one as {name}/MODEL");
    }
    served.sort_by_key(|model| Some(&model.id) != preset.default_model.as_ref());
    let listed = |model: Served| {
        let Spec { window, price, .. } = Spec::of(&provider, &model.id, model.window, config);
        Listed { name: format!("{name}/{}", model.id), context_window: window, price, members: Vec::new() }
    };
    Ok(served.into_iter().map(listed).collect())
}

/// The provider's models that the config speaks of.
fn named_in<'a>(config: &'a Config, provider: &str) -> BTreeSet<&'a str> {
    let names = config.model.iter().chain(config.groups.values().flat_map(|group| &group.models));
    let ids = names.filter_map(|name| name.trim().strip_prefix(provider)?.strip_prefix('/'));
    let mut ids: BTreeSet<_> = ids.filter(|id| !id.is_empty()).collect();
    if let Some(Prices::Each(prices)) = config.providers.get(provider).and_then(|own| own.prices.as_ref()) {
        ids.extend(prices.keys().map(String::as_str));
    }
    ids
}

fn listed_group(id: &str, group: &Group, models: &[Listed]) -> Option<Listed> {
    let find = |member: &String| {
        let mut rests =
            models.iter().filter_map(|model| Some((model, model.name.strip_prefix(member.trim())?)));
        let is_provider = !member.contains('/');
        rests.find(|(_, rest)| ["", ":latest"].contains(rest) || (is_provider && rest.starts_with('/')))
    };
    let members: Vec<_> = group.models.iter().filter_map(find).map(|(model, _)| model).collect();
    let price = members.first()?.price;
    Some(Listed {
        name: format!("{GROUP}/{id}"),
        context_window: members.iter().map(|member| member.context_window).min()?,
        price: price.filter(|_| members.iter().all(|member| member.price == price)),
        members: members.iter().map(|member| member.name.clone()).collect(),
    })
}
