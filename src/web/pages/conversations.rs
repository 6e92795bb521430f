//! The list of conversations, and what can be done with a whole one.

use axum::Json;
use axum::extract::{Path, Query, State};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use maud::{Html, html};
use serde::Deserialize;

use super::Icon;
use crate::app::Export;
use crate::record::Transcript;
use crate::store::Summary;
use crate::web::reply::{Replied, Reply};
use crate::web::site::{Shared, Site};

const FIRST_LISTED: u32 = 40;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Listing {
    search: String,
    limit: u32,
}

pub async fn list(State(site): Shared, Query(Listing { search, limit }): Query<Listing>) -> Replied {
    let (store, limit) = (site.store()?, limit.max(FIRST_LISTED));
    let more = |count: usize| {
        html! {
            @if count == limit as usize { button.link data-limit=(limit.saturating_mul(4)) { "Show more" } }
        }
    };
    if !search.trim().is_empty() {
        let hits = store.search(&search, limit)?;
        return Ok(Reply::Shows(html! {
            @if hits.is_empty() { p.hint { "No question or answer has these words." } }
            @for hit in &hits { (link(&site, &hit.conversation, Some(&hit.excerpt))) }
            (more(hits.len()))
        }));
    }
    let (starred, latest, zone) = (store.starred()?, store.conversations(limit)?, TimeZone::system());
    let day = |time: Timestamp| time.to_zoned_datetime(zone.clone()).date();
    let today = day(Timestamp::now());
    let heading = |it: &Summary| match (today - day(it.updated_at)).get_days() {
        ..=0 => "Today",
        1 => "Yesterday",
        2..=7 => "In the past week",
        _ => "Earlier",
    };
    let others = latest.iter().filter(|it| !it.starred).map(|it| (heading(it), it));
    let all: Vec<_> = starred.iter().map(|it| ("Starred", it)).chain(others).collect();
    Ok(Reply::Shows(html! {
        @if all.is_empty() { p.hint { "Your conversations will be listed here." } }
        @for group in all.chunk_by(|a, b| a.0 == b.0) {
            h2 { (group[0].0) }
            @for (_, it) in group { (link(&site, it, None)) }
        }
        (more(latest.len()))
    }))
}

fn link(site: &Site, Summary { id, title, forked_from, .. }: &Summary, excerpt: Option<&String>) -> Html {
    let asks = site.turns.running(id).map(|turn| turn.state().question.is_some());
    html! {
        a id={ "to-" (id) } href={ "/c/" (id) } title=(title) {
            span.title { (title) }
            @match asks {
                Some(true) => span.warning { "needs you" },
                Some(false) => span.spinner role="img" aria-label="running" {},
                None => @if forked_from.is_some() { span.badge { "fork" } },
            }
            @if let Some(excerpt) = excerpt.filter(|it| *it != title) { small { (excerpt) } }
        }
    }
}

/// The title, with all that can be done. A conversation has no summary until it is stored.
pub fn bar(summary: Option<&Summary>, transcript: &Transcript) -> Html {
    let Some(Summary { id, title, starred, .. }) = summary else {
        return html! { header.bar { h1 { "New conversation" } } };
    };
    let path = |action: &str| format!("/c/{id}/{action}");
    let mut formats = vec![("html", "Report"), ("md", "Markdown")];
    if transcript.tables().next().is_some() {
        formats.extend([("xlsx", "All tables"), ("csv", "The last table cited")]);
    }
    html! {
        header.bar {
            h1 { (title) }
            button #star.quiet data-post=(path("star")) name="starred" value=(!starred) aria-pressed=(starred) aria-label="Star" title="Star" { (Icon::Star) }
            @if transcript.answers().next().is_some() {
                details #export.menu {
                    summary.button.quiet aria-label="Export" { (Icon::Download) span { "Export" } }
                    div {
                        @for (format, name) in formats {
                            button data-download={ (path("export")) "/" (format) } { (name) small { "." (format) } }
                        }
                    }
                }
            }
            details #more.menu {
                summary.button.quiet aria-label="Rename, fork or delete" title="Rename, fork or delete" { (Icon::More) }
                div {
                    form.row data-post=(path("rename")) {
                        input name="title" value=(title) required maxlength="200" aria-label="Title";
                        button { "Rename" }
                    }
                    button data-post=(path("fork")) { "Fork" small { "Go on in a copy" } }
                    button.danger data-post=(path("delete")) data-confirm="Delete this conversation with its tables, files and stored replies?" { "Delete" }
                }
            }
        }
    }
}

#[derive(Deserialize)]
pub struct Renamed {
    title: String,
}

pub async fn rename(State(site): Shared, Path(id): Path<String>, Json(to): Json<Renamed>) -> Replied {
    let (store, id) = site.find(&id)?;
    store.rename(&id, &to.title)?;
    site.turns.list_changed();
    Ok(Reply::Done)
}

#[derive(Deserialize)]
pub struct Starred {
    starred: String,
}

pub async fn star(State(site): Shared, Path(id): Path<String>, Json(to): Json<Starred>) -> Replied {
    let (store, id) = site.find(&id)?;
    store.set_starred(&id, to.starred.parse()?)?;
    site.turns.list_changed();
    Ok(Reply::Done)
}

pub async fn fork(State(site): Shared, Path(id): Path<String>) -> Replied {
    let (store, id) = site.find(&id)?;
    check_is_idle(&site, &id)?;
    let fork = store.fork(&id)?;
    site.turns.list_changed();
    Ok(Reply::Goes(format!("/c/{fork}")))
}

pub async fn delete(State(site): Shared, Path(id): Path<String>) -> Replied {
    let (_, id) = site.find(&id)?;
    check_is_idle(&site, &id)?;
    site.app()?.delete_conversation(&id)?;
    site.turns.forget(&id);
    Ok(Reply::Goes("/".into()))
}

fn check_is_idle(site: &Site, id: &str) -> anyhow::Result<()> {
    anyhow::ensure!(site.turns.running(id).is_none(), "a turn is running; wait for it, or stop it");
    Ok(())
}

#[derive(Deserialize)]
pub struct Part {
    table: Option<String>,
    /// Of a chart or an answer.
    number: Option<usize>,
}

pub async fn export(
    State(site): Shared,
    Path((id, format)): Path<(String, String)>,
    Query(Part { table, number }): Query<Part>,
) -> Replied {
    let part = table.iter().cloned().chain(number.map(|it| it.to_string())).map(|it| format!("-{it}"));
    let name = format!("alala-{id}{}.{format}", part.collect::<String>());
    let what = Export::by_extension(&format, table, number)?;
    let mut bytes = Vec::new();
    site.app()?.read_conversation(&id)?.export(&what, &mut bytes)?;
    Ok(Reply::Download { name, content_type: "application/octet-stream", bytes })
}
