//! A proposal's card. Its forms carry the hash of what they showed, and hold for nothing else.

use std::str::FromStr;

use anyhow::{Result, anyhow, ensure};
use axum::Json;
use axum::extract::{Path, State};
use maud::{Html, html};
use serde::Deserialize;

use super::{fields, folded, steps};
use crate::app::{Amendment, check_is_open};
use crate::plugin::{Draft, DraftSecret};
use crate::record::{Digest, Method, Proposal, ProposalState};
use crate::render::{describe_proposal, inert_line};
use crate::web::reply::{Replied, Reply};
use crate::web::site::{Shared, Site};

fn digest(proposal: &Proposal) -> Digest {
    Digest::of(serde_json::to_vec(proposal).expect("its keys are strings"))
}

/// While its conversation is busy it can only be read.
pub fn card(proposal: &Proposal, is_busy: bool) -> Html {
    let Proposal { id, request, state, passes, failure, .. } = proposal;
    let (shown, path) = (digest(proposal).to_string(), |action: &str| format!("/proposals/{id}/{action}"));
    let mut described = describe_proposal(proposal);
    described.iter_mut().for_each(|(_, text)| *text = inert_line(text));
    let failure = failure.as_ref().filter(|_| *state == ProposalState::Failed && !is_busy);
    let is_open = state.is_open() && !is_busy;
    html! {
        section.proposal.open[is_open] aria-label="Proposal" {
            header {
                h3 { @if request.is_edit() { "Edit" } @else { "Build" } " the plugin " code { (request.plugin) } }
                @if !(is_busy && state.is_open()) { span.badge.(state.to_string()) { (state) } }
            }
            (fields(&described))
            @if let Some(why) = failure { div.step.failed { (steps::output(&format!("Last pass: {why}"), true)) } }
            @for (number, pass) in (1..).zip(passes).filter(|_| !(is_busy && *state == ProposalState::Building)) {
                (folded(html! { "Build's steps" @if passes.len() > 1 { ", pass " (number) } }, &format!("/c/{pass}/steps")))
            }
            @if *state == ProposalState::Installed { p.hint { a href={ "/plugins/" (request.plugin) } { "See its tools and source" } } }
            @if is_open {
                p.hint { "Nothing " @if failure.is_some() { "more " } "is fetched or built until you approve. The plugin can reach only what is listed here." }
                div.row {
                    button.primary data-post=(path("approve")) name="shown" value=(shown) { "Approve" @if failure.is_some() { " again" } }
                    button data-reveal={ "amend-" (id) } aria-expanded="false" { "Amend" }
                    button data-post=(path("decline")) name="shown" value=(shown) { "Decline" }
                }
                form.amend id={ "amend-" (id) } data-post=(path("amend")) hidden {
                    input type="hidden" name="shown" value=(shown);
                    (amend_fields(proposal))
                    div.row { button { "Save the changes" } }
                }
            }
        }
    }
}

fn amend_fields(Proposal { request, .. }: &Proposal) -> Html {
    let grants = &request.grants;
    let mut methods: Vec<_> =
        grants.origins.iter().flat_map(|it| &it.methods).filter(|it| **it != Method::Get).collect();
    methods.sort();
    methods.dedup();
    let removable = (grants.origins.iter().map(|it| it.url.to_string()))
        .chain(request.docs_urls.iter().map(ToString::to_string))
        .chain(methods.iter().map(ToString::to_string))
        .chain(grants.secrets.iter().map(|it| it.name.clone()));
    html! {
        label { "What it should do" textarea name="capability" rows="2" { (request.capability) } }
        label { "Add origins" input name="origins" placeholder="https://api.example.org"; }
        label { "Add documentation" input name="docs" placeholder="https://example.org/docs"; }
        label { "Add keys, by name" input name="keys" placeholder="api_key"; }
        fieldset {
            legend { "Take out" }
            @for item in removable { label { input type="checkbox" name="remove" value=(item); (item) } }
        }
    }
}

#[derive(Deserialize)]
pub struct Decided {
    shown: Digest,
}

fn as_shown(site: &Site, id: &str, shown: Digest) -> Result<Proposal> {
    let proposal = site.store()?.proposal(id)?;
    check_is_open(&proposal)?;
    ensure!(digest(&proposal) == shown, "the proposal changed after it was shown; read it again");
    Ok(proposal)
}

pub async fn approve(State(site): Shared, Path(id): Path<String>, Json(it): Json<Decided>) -> Replied {
    let conversation = site.turns.approve(site.app()?, as_shown(&site, &id, it.shown)?)?;
    Ok(Reply::Goes(format!("/c/{conversation}")))
}

pub async fn decline(State(site): Shared, Path(id): Path<String>, Json(it): Json<Decided>) -> Replied {
    site.app()?.decline(&as_shown(&site, &id, it.shown)?)?;
    Ok(Reply::Done)
}

#[derive(Deserialize)]
pub struct Amended {
    shown: Digest,
    capability: String,
    origins: String,
    docs: String,
    keys: String,
    #[serde(default)]
    remove: Vec<String>,
}

pub async fn amend(State(site): Shared, Path(id): Path<String>, Json(it): Json<Amended>) -> Replied {
    let secrets =
        list(&it.keys)?.into_iter().map(|name| DraftSecret { name, ..DraftSecret::default() }).collect();
    let (origins, docs_urls) = (list(&it.origins)?, list(&it.docs)?);
    let add = Draft { capability: it.capability, origins, docs_urls, secrets, ..Draft::default() };
    site.app()?.amend(&as_shown(&site, &id, it.shown)?, Amendment { add, remove: it.remove })?;
    Ok(Reply::Done)
}

fn list<T: FromStr<Err: std::fmt::Display>>(text: &str) -> Result<Vec<T>> {
    let items = text.split_whitespace().map(|item| item.trim_end_matches(','));
    items.map(|item| item.parse().map_err(|error| anyhow!("cannot add {item}: {error}"))).collect()
}
