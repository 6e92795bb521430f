use anyhow::{Context, Result};
use axum::Json;
use axum::extract::{Path, Query, State};
use maud::{Html, html};
use serde::Deserialize;
use url::form_urlencoded::byte_serialize;

use super::{excerpt, fields, folded, sheet, steps};
use crate::app::App;
use crate::config::{Secret, decode_text};
use crate::plugin::{Plugin, Registered, Schema};
use crate::render::answer::draft_html;
use crate::render::{describe_grants, plugin_state, plural};
use crate::web::reply::{Replied, Reply};
use crate::web::site::Shared;

pub async fn list(State(site): Shared) -> Replied {
    let content = html! {
        p.hint { "All that Alala knows of the world comes through these. Ask for data that none has, and it proposes a new one." }
        div.tiles {
            @for plugin in &site.app()?.registry.catalogue()?.plugins {
                a href={ "/plugins/" (plugin.name) } {
                    div.row { b { (plugin.name) } (badge(plugin, plugin.verify().is_ok())) }
                    p { (plugin.listing.description) }
                    small { (plural(plugin.listing.tools.len(), "tool")) " · version " (plugin.listing.version) }
                }
            }
        }
    };
    Ok(sheet("Plugins", html! {}, content))
}

fn badge(plugin: &Registered, is_sound: bool) -> Html {
    let state = plugin_state(plugin, is_sound);
    html! { span.badge.(state) { (state) } }
}

pub async fn page(State(site): Shared, Path(name): Path<String>) -> Replied {
    let app = site.app()?;
    let catalogue = app.registry.catalogue()?;
    let registered = catalogue.get(&name)?;
    let (name, opened) = (&registered.name, registered.verify());
    let path = |action: &str| format!("/plugins/{name}/{action}");
    let content = html! {
        p.lead { (registered.listing.description) }
        div.row {
            (badge(registered, opened.is_ok()))
            span.hint.grows { "Version " (registered.listing.version) }
            @if registered.enabled { button data-post=(path("disable")) { "Disable" } } @else { button data-post=(path("enable")) { "Enable" } }
            @if registered.can_roll_back {
                button data-post=(path("rollback")) data-confirm={ "Go back to the other version of " (name) ", with its grants? Doing it again undoes it." } { "Roll back" }
            }
            @if !registered.is_bundled() {
                button.danger data-post=(path("remove")) data-confirm={ "Remove " (name) " with its source and keys?" } { "Remove" }
            }
        }
        @match &opened {
            Ok(plugin) => (details(&app, plugin)?),
            Err(error) => (steps::failure(error, None)),
        }
    };
    Ok(sheet(name, html! { a.button.quiet href="/plugins" { "All plugins" } }, content))
}

fn details(app: &App, plugin: &Plugin) -> Result<Html> {
    let (name, source, keys) = (plugin.name(), plugin.source()?, &plugin.manifest.grants.secrets);
    let key_path = format!("/plugins/{name}/key");
    Ok(html! {
        h2 { "What it may reach" }
        (fields(&describe_grants(&plugin.grants())))
        @if !keys.is_empty() { h2 { "Keys" } }
        @for grant in keys {
            @let is_set = app.secrets.get(name, grant)?.is_some();
            form.entry data-post=(key_path) {
                p.grows { (steps::key_words(grant)) " " span.badge.installed[is_set] { @if is_set { "set" } @else { "not set" } } }
                input type="hidden" name="name" value=(grant.name);
                div.row {
                    (steps::key_field("key", &grant.name))
                    button { "Save" }
                    @if is_set { button type="button" data-post=(key_path) name="name" value=(grant.name) data-confirm="Forget this key?" { "Forget" } }
                }
            }
        }
        h2 { "Tools" }
        @for tool in plugin.tools() {
            div.tool {
                code { b { (tool.name) } " " (Schema::compile(&tool.parameters)?.outline()) }
                p { (tool.description) }
            }
        }
        @if !plugin.manifest.examples.is_empty() { h2 { "Try" } }
        div.suggestions { @for example in &plugin.manifest.examples { button data-fill=(example) { (example) } } }
        @if let Some(readme) = source.get("README.md") { h2 { "README" } div.readme { (draft_html(&decode_text(readme))) } }
        h2 { "Source" }
        @for (path, bytes) in source.files() {
            @let address = format!("/plugins/{name}/file?path={}", byte_serialize(path.as_bytes()).collect::<String>());
            (folded(html! { code { (path) } " " small { (plural(bytes.len(), "byte")) } }, &address))
        }
    })
}

#[derive(Deserialize)]
pub struct File {
    path: String,
}

pub async fn file(
    State(site): Shared,
    Path(name): Path<String>,
    Query(File { path }): Query<File>,
) -> Replied {
    let source = site.app()?.registry.catalogue()?.get(&name)?.open()?.source()?;
    Ok(Reply::Shows(excerpt(source.get(&path).with_context(|| format!("{name} has no file {path:?}"))?)))
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Enable,
    Disable,
    Rollback,
    Remove,
}

pub async fn change(State(site): Shared, Path((name, action)): Path<(String, Action)>) -> Replied {
    let app = site.app()?;
    let name = app.registry.catalogue()?.get(&name)?.name.clone();
    match action {
        Action::Enable => app.registry.set_enabled(&name, true)?,
        Action::Disable => app.registry.set_enabled(&name, false)?,
        Action::Rollback => app.registry.roll_back(&name)?,
        Action::Remove => return Ok(app.remove_plugin(&name).map(|()| Reply::Goes("/plugins".into()))?),
    }
    Ok(Reply::Done)
}

/// With no key, the stored one is forgotten.
#[derive(Deserialize)]
pub struct Key {
    pub name: String,
    pub key: Option<String>,
}

pub async fn set_key(
    State(site): Shared,
    Path(plugin): Path<String>,
    Json(Key { name, key }): Json<Key>,
) -> Replied {
    let app = site.app()?;
    let plugin = app.registry.catalogue()?.get(&plugin)?.open()?;
    let grant =
        plugin.manifest.grants.secrets.iter().find(|it| it.name == name).context("it takes no such key")?;
    match key {
        Some(key) => app.secrets.set(plugin.name(), grant, &Secret::new(&key)?)?,
        None => drop(app.secrets.remove(plugin.name(), Some(&name))?),
    }
    Ok(Reply::Done)
}
