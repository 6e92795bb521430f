//! Explore inside another program, with that program's own gate and event handler.
//!
//! `cargo run --example embed -- QUESTION [FILE]...`

use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;

use alala::{App, Ask, Decision, Event, Events, Folders, Interface, Settled, Terms, Unattended};
use anyhow::{Context, Result, bail};
use async_trait::async_trait;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

/// Logs every call, and lets none through that mentions salaries.
struct Auditor<W> {
    log: Mutex<W>,
}

impl<W: Write + Send> Events for Auditor<W> {
    fn emit(&self, event: Event<'_>) {
        // Models and sources write this text, and `{:?}` keeps it from driving a terminal.
        let line = match event {
            Event::ToolResult(result) => format!("{:?}: {:?}", result.tool, result.outcome),
            Event::Notice(notice) => format!("notice: {notice:?}"),
            _ => return,
        };
        writeln!(self.log.lock().expect("no writer panics"), "{line}").ok();
    }
}

#[async_trait]
impl<W: Write + Send> Interface for Auditor<W> {
    async fn gate(&self, _tool: &str, arguments: &Value) -> Decision {
        match arguments.to_string().to_lowercase().contains("salaries") {
            true => Decision::Block("salaries are confidential".into()),
            false => Decision::Allow,
        }
    }
}

pub async fn answer(
    folders: Folders,
    question: &str,
    files: &[PathBuf],
    log: impl Write + Send,
) -> Result<String> {
    let (app, auditor) = (App::open(folders)?, Auditor { log: Mutex::new(log) });
    let model = app.model(None, &Unattended(&auditor)).await?;
    let mut conversation = app.store()?.start();
    let (terms, cancel) = (Terms::of(&app.config), CancellationToken::new());
    let with = Ask { model: &model, terms, user: &auditor, cancel: &cancel, fresh: false };

    let Settled::Answered(answer) = app.ask(&mut conversation, question, files, with).await? else {
        bail!("the question needs a new plugin; see `alala proposal list`");
    };
    let checked = answer.figures.iter().filter(|figure| figure.status.is_checked()).count();
    Ok(format!("{:?}\n{checked} of {} figures are checked", answer.text, answer.figures.len()))
}

#[tokio::main]
async fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let question = arguments.next().context("usage: embed QUESTION [FILE]...")?;
    let files: Vec<_> = arguments.map(PathBuf::from).collect();
    println!("{}", answer(Folders::from_environment()?, &question, &files, std::io::stderr()).await?);
    Ok(())
}
