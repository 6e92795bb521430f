use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::Status;
use super::models::ModelArguments;
use super::output::Output;
use super::setup::choose_model;
use super::terminal::Terminal;
use crate::app::{App, Ask, Cancelled};
use crate::plugin::Attachments;
use crate::store::{Conversation, Store};

#[derive(Args)]
pub struct Arguments {
    /// Standard input is not read: attach data with --file
    #[arg(required = true, allow_negative_numbers = true)]
    question: Vec<String>,
    #[command(flatten)]
    opening: Opening,
}

/// How a question or a chat begins.
#[derive(Args, Default, PartialEq)]
pub struct Opening {
    #[command(flatten)]
    pub asking: ModelArguments,
    /// Let the files plugin read this file or folder (can be repeated)
    #[arg(long, short, value_name = "PATH")]
    pub file: Vec<PathBuf>,
    /// Go on with the latest conversation
    #[arg(long = "continue", short = 'c', conflicts_with = "conversation")]
    latest: bool,
    /// Go on with this conversation
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    /// Fetch everything anew instead of using cached replies
    #[arg(long)]
    pub fresh: bool,
}

pub async fn run(app: &App, Arguments { question, opening }: Arguments, out: Output) -> Result<Status> {
    app.warm_up();
    let resumed = opening.open(app)?;
    let model = choose_model(app, opening.asking.model.as_deref()).await?;
    let mut conversation = resumed.map_or_else(|| app.store().map(Store::start), Ok)?;

    let (terminal, cancel) = (Terminal::new(out), cancel_on_interrupt()?);
    let with = Ask {
        model: &model,
        terms: opening.asking.terms(app),
        user: &terminal,
        cancel: &cancel,
        fresh: opening.fresh,
    };
    let settled = app.ask(&mut conversation, &question.join(" "), &opening.file, with).await;
    terminal.finish(settled)
}

impl Opening {
    /// Gives the conversation to go on with, if any.
    pub fn open(&self, app: &App) -> Result<Option<Conversation>> {
        // A mistyped path should not cost the wait for a model.
        self.file.iter().try_for_each(|file| Attachments::locate(file).map(drop))?;
        let id = match &self.conversation {
            Some(id) => id.clone(),
            None if self.latest => {
                let latest = app.store()?.conversations(1)?.pop();
                latest.context("there is no conversation to continue; leave out --continue")?.id
            }
            None => return Ok(None),
        };
        app.store()?.resume(&id).map(Some)
    }
}

/// It listens until it is cancelled, by Ctrl-C or otherwise.
pub fn cancel_on_interrupt() -> Result<CancellationToken> {
    let (cancel, mut interrupts) = (CancellationToken::new(), signal(SignalKind::interrupt())?);
    let token = cancel.clone();
    tokio::spawn(async move {
        token.run_until_cancelled(interrupts.recv()).await;
        token.cancel();
    });
    Ok(cancel)
}

pub async fn unless_interrupted<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let mut interrupts = signal(SignalKind::interrupt())?;
    tokio::select! {
        done = work => done,
        _ = interrupts.recv() => Err(Cancelled.into()),
    }
}
