//! A source beside its conversation: its rows, how it came to be, and the raw replies.

use anyhow::Context;
use axum::extract::{Path, Query, State};
use maud::html;

use super::table::{View, browser};
use super::{Icon, excerpt, folded};
use crate::record::Digest;
use crate::render::{card, plural, report};
use crate::web::reply::{Replied, Reply};
use crate::web::site::Shared;

/// The view is for the table that it names.
pub async fn panel(
    State(site): Shared,
    Path((id, number)): Path<(String, u32)>,
    Query(view): Query<View>,
) -> Replied {
    let (store, id) = site.find(&id)?;
    let (transcript, mut tables, plain) = (store.transcript(&id)?, store.tables(&id), View::default());
    let source = transcript.source(number).with_context(|| format!("there is no source {number}"))?;
    let inputs = source.query.iter().flat_map(|query| &query.sources).filter_map(|&it| transcript.source(it));
    Ok(Reply::Shows(html! {
        header.bar {
            h2 { span { "[" (number) "]" } " " (source.title()) }
            button #close.quiet aria-label="Close the source" title="Close (Esc)" { (Icon::Close) }
        }
        div.content {
            p #claim hidden {}
            @if source.query.is_none() && !source.output.text.is_empty() { p.about { (source.output.text) } }
            @for table in &source.tables {
                (browser(&id, table, if table.name == view.table { &view } else { &plain }, &mut tables)?)
            }
            @if source.output.card.is_some() { (card::html(source, &mut tables, &store.replies(&id))?) }
            h3 { "Where it came from" }
            (report::facts_html(source))
            div.cited {
                @for input in inputs {
                    a href={ "#source-" (input.number) } data-source=(input.number) { b { span { "[" (input.number) "]" } " " (input.title()) } }
                }
            }
            @for (place, it) in (1..).zip(&source.exchanges) {
                @let name = html! { "Raw reply" @if source.exchanges.len() > 1 { " " (place) } " " small { (plural(it.size, "byte")) } };
                (folded(name, &format!("/c/{id}/replies/{}", it.sha256)))
            }
        }
    }))
}

pub async fn reply(State(site): Shared, Path((id, digest)): Path<(String, Digest)>) -> Replied {
    let (store, id) = site.find(&id)?;
    Ok(Reply::Shows(html! {
        (excerpt(&store.replies(&id).get(digest)?))
        button data-download={ "/c/" (id) "/replies/" (digest) "/whole" } { (Icon::Download) "Download the reply" }
    }))
}

/// Always as plain text, whatever its server called it.
pub async fn whole_reply(State(site): Shared, Path((id, digest)): Path<(String, Digest)>) -> Replied {
    let (store, id) = site.find(&id)?;
    let (name, bytes) = (format!("reply-{digest:.12}.txt"), store.replies(&id).get(digest)?);
    Ok(Reply::Download { name, content_type: "text/plain", bytes })
}
