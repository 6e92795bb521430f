use anyhow::Result;
use clap::{Args, Subcommand, value_parser};
use jiff::tz::TimeZone;
use serde_json::json;

use super::ask::cancel_on_interrupt;
use super::output::{self, DIM, Output, Styled};
use super::results;
use super::setup::choose_model;
use super::terminal::Terminal;
use crate::agent::Terms;
use crate::app::{App, Ask, json_events};
use crate::record::{Entry, Tally, Transcript};
use crate::render::steps::describe_review;
use crate::render::{TextTable, spend_line};
use crate::store::{Summary, Tables};

#[derive(Subcommand)]
pub enum Command {
    /// List conversations, the latest first
    List(Listing),
    /// Show a conversation's questions, calls and answers
    Show { id: String },
    /// Find conversations whose questions or answers have all these words
    Search {
        #[arg(required = true)]
        text: Vec<String>,
        #[command(flatten)]
        listing: Listing,
    },
    /// Have a model summarise a conversation, and send that from now on; the record stays whole
    Compact {
        id: String,
        /// The model to use, as provider/model or group/ID
        #[arg(long, short)]
        model: Option<String>,
    },
    /// Copy a conversation, to take it another way
    Fork { id: String },
    /// Delete a conversation with its tables and stored replies
    Delete { id: String },
}

#[derive(Args)]
pub struct Listing {
    /// List at most this many
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u32).range(1..))]
    limit: u32,
}

pub async fn run(app: &App, command: Command, out: Output) -> Result<()> {
    let store = app.store()?;
    match command {
        Command::List(Listing { limit }) => {
            let all = store.conversations(limit)?;
            out.result(&all, || print_list("Question", all.iter().map(|it| (it, &it.title)).collect(), limit))
        }
        Command::Search { text, listing: Listing { limit } } => {
            let hits = store.search(&text.join(" "), limit)?;
            out.result(&hits, || {
                print_list("Match", hits.iter().map(|hit| (&hit.conversation, &hit.excerpt)).collect(), limit)
            })
        }
        Command::Show { id } => {
            let id = store.conversation_id(&id)?;
            let transcript = store.transcript(&id)?;
            let usage = json_events::spend(transcript.tally().conversation);
            out.result(&json!({"id": id, "entries": transcript.entries(), "usage": usage}), || {
                print_transcript(&transcript, &mut store.tables(&id))
            })
        }
        Command::Compact { id, model } => {
            let mut conversation = store.resume(&id)?;
            let model = choose_model(app, model.as_deref()).await?;
            let (user, cancel) = (&Terminal::new(out), &cancel_on_interrupt()?);
            let with = Ask { model: &model, terms: Terms::default(), user, cancel, fresh: false };
            app.compact(&mut conversation, with).await
        }
        Command::Fork { id } => {
            let id = store.conversation_id(&id)?;
            let fork = store.fork(&id)?;
            out.result(&json!({"id": fork, "forked_from": id}), || output::say(&fork))
        }
        Command::Delete { id } => {
            let id = store.conversation_id(&id)?;
            app.delete_conversation(&id)?;
            out.result(&json!({"deleted": id}), || output::say(&format!("Deleted {id}.")))
        }
    }
}

fn print_list(heading: &str, rows: Vec<(&Summary, &String)>, limit: u32) -> Result<()> {
    if rows.is_empty() {
        return output::say("No conversations.");
    }
    let mut table = TextTable::new(["ID", "Updated", heading]);
    rows.iter().for_each(|(summary, text)| table.push([&summary.id, &updated(summary), text]));
    output::table(&table)?;
    if rows.len() == limit as usize {
        output::progress(Styled::new(&DIM, "There may be more; raise --limit."));
    }
    Ok(())
}

/// With what tells a fork from its original, which has the same title.
pub fn updated(summary: &Summary) -> String {
    let time =
        summary.updated_at.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string();
    if summary.forked_from.is_some() { time + " (fork)" } else { time }
}

pub fn print_transcript(transcript: &Transcript, tables: &mut Tables) -> Result<()> {
    let mut calls = Vec::new().into_iter();
    let mut tally = Tally::default();
    for entry in transcript.entries() {
        tally.count(entry);
        match entry {
            Entry::User(message) => output::line(results::question(&message.text))?,
            Entry::Assistant(reply) => calls = reply.calls().collect::<Vec<_>>().into_iter(),
            Entry::Tool(result) => {
                calls
                    .next()
                    .map(results::call_line)
                    .into_iter()
                    .chain(results::result_line(result))
                    .map(output::fit)
                    .try_for_each(output::line)?;
            }
            Entry::Proposed(id) => {
                output::say(&format!("Proposed a plugin; see `alala proposal show {id}`.\n"))?
            }
            Entry::Answer(answer) => {
                output::say("")?;
                results::print_answer(answer, transcript, tables)?;
                output::line(Styled::new(
                    &DIM,
                    &format!("Answered by {} · {}", answer.model, spend_line(&tally.turn)),
                ))?;
                output::say("")?;
            }
            Entry::Compaction(compaction) => output::line(results::compaction_line(compaction))?,
            Entry::Built(spend) => {
                output::line(Styled::new(&DIM, &format!("Build · {}", spend_line(spend))))?
            }
            Entry::Review(review) => output::line(output::fit(Styled::new(&DIM, &describe_review(review))))?,
            Entry::Draft(draft) => results::print_draft(draft)?,
            Entry::Host(_) | Entry::Chart(_) | Entry::Attempt(_) | Entry::Offered(_) => {}
        }
    }
    output::line(Styled::new(&DIM, &format!("In all: {}", spend_line(&tally.conversation))))
}
