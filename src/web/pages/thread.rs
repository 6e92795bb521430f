//! One conversation: its record, and then the turn that is running.

use anyhow::Result;
use axum::extract::{Path, State};
use jiff::Timestamp;
use maud::{Html, html};

use super::composer::composer;
use super::{Icon, conversations, proposal, steps};
use crate::evidence::MarkerFilter;
use crate::record::{Answer, Entry, Source, Spend, Tally, Transcript};
use crate::render::chart::Plot;
use crate::render::steps::{compacted, describe_review};
use crate::render::{answer, card, provenance, spend_line};
use crate::store::Store;
use crate::web::events::stamp;
use crate::web::reply::{Replied, Reply};
use crate::web::site::Shared;

pub async fn page(State(site): Shared, Path(id): Path<String>) -> Replied {
    let (app, store) = (site.app()?, site.store()?);
    let id = if site.turns.latest(&id).is_some() { id } else { store.conversation_id(&id)? };
    // The turn is looked at before the record. If it moves on between the two, so does its stamp.
    let (mut mark, mut version, mut usage, mut running_from) = (String::new(), 0, None, None);
    let ending = site.turns.latest(&id).map(|turn| {
        let state = turn.state();
        (mark, version, usage) = (stamp(&turn, state.stage), state.feed.version(), state.usage.clone());
        running_from = (!state.has_ended()).then_some(turn.from);
        html! {
            @if state.has_ended() {
                @for part in &state.afterword { (part) }
            } @else {
                div #blocks { (state.feed.since(0)) }
                div #foot role="status" { (state.foot()) }
            }
        }
    });
    let (transcript, is_running) = (store.transcript(&id)?, running_from.is_some());
    let record = Record { id: &id, store: &store, transcript: &transcript, is_running, is_build: false };
    let spent = transcript.tally().conversation;
    let usage = usage.or_else(|| (spent.input > 0).then(|| format!("In all: {}", spend_line(&spent))));
    Ok(Reply::Shows(html! {
        (conversations::bar(store.summary(&id).ok().as_ref(), &transcript))
        div #scroller {
            div #thread data-conversation=(id) data-stamp=(mark) data-version=(version) {
                (record.entries(running_from.unwrap_or(usize::MAX))?)
                (ending.unwrap_or_default())
            }
        }
        (composer(&app, is_running.then_some(&id), usage.as_deref()))
    }))
}

/// The record of a coding pass.
pub async fn build_steps(State(site): Shared, Path(id): Path<String>) -> Replied {
    let (store, id) = site.find(&id)?;
    let transcript = &store.transcript(&id)?;
    let record = Record { id: &id, store: &store, transcript, is_running: false, is_build: true };
    Ok(Reply::Shows(record.entries(usize::MAX)?))
}

struct Record<'a> {
    id: &'a str,
    store: &'a Store,
    transcript: &'a Transcript,
    is_running: bool,
    is_build: bool,
}

impl Record<'_> {
    fn entries(&self, count: usize) -> Result<Html> {
        let (mut page, mut tally, mut calls) = (String::new(), Tally::default(), Vec::new().into_iter());
        let (mut answers, mut charts) = (0, 0);
        for entry in self.transcript.entries().iter().take(count) {
            tally.count(entry);
            let part = match entry {
                Entry::User(_) if self.is_build => continue,
                Entry::User(message) if message.steers => steps::aside(&message.text, "You added"),
                Entry::User(message) => {
                    let names = message.attachments.iter().filter_map(|path| path.file_name());
                    steps::asked(&message.text, names.map(|name| name.to_string_lossy()))
                }
                Entry::Assistant(reply) => {
                    calls = reply.calls().collect::<Vec<_>>().into_iter();
                    if calls.len() == 0 && !self.is_build {
                        continue;
                    }
                    let mut filter = MarkerFilter::default();
                    let text = filter.push(&reply.text()).to_owned() + filter.finish();
                    answer::draft_html(&text)
                }
                Entry::Tool(result) => calls
                    .next()
                    .map(|call| steps::step(call, Some(result), self.is_build))
                    .unwrap_or_default(),
                // A fork can outlive the conversation that holds the proposal.
                Entry::Proposed(id) => {
                    self.store.proposal(id).map(|it| proposal::card(&it, self.is_running)).unwrap_or_default()
                }
                Entry::Compaction(it) => steps::remark(&compacted(it)),
                Entry::Answer(it) => {
                    (answers, charts) = (answers + 1, charts + it.charts.len());
                    self.answer(it, answers, charts - it.charts.len(), &tally.turn)?
                }
                Entry::Review(review) => steps::remark(&describe_review(review)),
                Entry::Host(_)
                | Entry::Draft(_)
                | Entry::Attempt(_)
                | Entry::Offered(_)
                | Entry::Chart(_)
                | Entry::Built(_) => continue,
            };
            page += &part.into_string();
        }
        Ok(Html::from_already_escaped(page))
    }

    fn answer(&self, it: &Answer, number: usize, earlier_charts: usize, spend: &Spend) -> Result<Html> {
        let Self { id, store, transcript, .. } = self;
        let (mut tables, sources) = (store.tables(id), transcript.with_inputs(&it.sources));
        let with_card = sources.iter().find(|source| it.charts.is_empty() && source.output.card.is_some());
        Ok(html! {
            article.reply {
                (answer::html(it))
                (answer::render_unchecked_figures(it))
                (answer::render_correction(it, transcript))
                @for (number, chart) in (earlier_charts + 1..).zip(&it.charts) {
                    @match Plot::in_conversation(chart, transcript, &mut tables).and_then(|plot| plot.inline()) {
                        Ok(picture) => figure.chart data-table=(chart.table.to_lowercase()) data-of=[transcript.table(&chart.table).map(|it| it.0.number)] {
                            (picture)
                            button.quiet data-download={ "/c/" (id) "/export/svg?number=" (number) } aria-label="Download the chart" title="Download the chart" { (Icon::Download) }
                        },
                        Err(error) => (steps::notice(&format!("A chart cannot be drawn: {error:#}"))),
                    }
                }
                @if let Some(source) = with_card { (card::html(source, &mut tables, &store.replies(id))?) }
                div.cited {
                    @for source in &sources {
                        a href={ "#source-" (source.number) } data-source=(source.number) {
                            b { span { "[" (source.number) "]" } " " (source.title()) }
                            small { (origin(source)) }
                        }
                    }
                }
                p.byline {
                    span { (it.model) @if spend.input > 0 { " · " (spend_line(spend)) } }
                    button.link data-copy=(it.text) { "Copy" }
                    @if !sources.is_empty() {
                        button.link data-download={ "/c/" (id) "/export/json?number=" (number) } title="A file that `alala rerun` runs again" { "Recipe" }
                    }
                }
            }
        })
    }
}

/// Where a source came from, with a file's name in place of its long path.
fn origin(source: &Source) -> String {
    let folder = source.files.first().and_then(|file| file.path.parent());
    let words = provenance(source, Timestamp::now());
    folder.map(|folder| words.replacen(&format!("{}/", folder.display()), "", 1)).unwrap_or(words)
}
