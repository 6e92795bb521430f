//! `alala` on its own: a conversation in the terminal.

mod actions;
mod commands;
mod completion;
mod editor;
mod modes;
mod picking;
mod seat;
mod typing;
mod welcome;

use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::error::ErrorKind;
use tokio::signal::unix::{SignalKind, signal};

use self::commands::Command;
use self::modes::Modes;
use self::seat::Seat;
use self::typing::Typing;
use super::ask::{Opening, cancel_on_interrupt, unless_interrupted};
use super::output::{self, BOLD, DIM, Output, Styled, WARNING};
use super::{Status, prompt};
use crate::agent::Terms;
use crate::app::{App, Ask, Cancelled, NotInstalled, Settled};
use crate::model::Model;
use crate::record::Proposal;
use crate::render::{plural, standing};
use crate::store::Conversation;

struct Chat {
    app: Arc<App>,
    model: Model,
    terms: Terms,
    fresh: bool,
    /// None until its first question.
    conversation: Option<Conversation>,
    /// For the next question.
    files: Vec<PathBuf>,
    typing: Typing,
}

/// What takes the model a while.
enum Work {
    Question(String),
    Proposal(Box<Proposal>),
    Compaction,
}

pub async fn run(app: impl FnOnce() -> Result<App>, opening: Opening, out: Output) -> Result<Status> {
    if out.json || !prompt::is_interactive() || !output::can_redraw() {
        let message =
            "chat needs a terminal, and has no --json; use `alala ask QUESTION`, or see `alala --help`\n";
        clap::Error::raw(ErrorKind::MissingSubcommand, message).exit();
    }
    let (mut ended, mut hung_up) = (signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
    let _usual = Modes::save()?;
    tokio::select! {
        left = async { Chat::open(app()?, opening).await?.converse().await } => left.map(|()| Status::Done),
        _ = ended.recv() => Ok(Status::Interrupted),
        _ = hung_up.recv() => Ok(Status::Interrupted),
    }
}

impl Chat {
    async fn open(app: App, opening: Opening) -> Result<Self> {
        let conversation = opening.open(&app)?;
        output::line(
            Styled::new(&BOLD, "Alala")
                .and(&DIM, concat!(" ", env!("CARGO_PKG_VERSION"), " · /help lists commands")),
        )?;
        let (app, model) =
            unless_interrupted(welcome::find_model(app, opening.asking.model.as_deref())).await?;
        let mut chat = Self {
            terms: opening.asking.terms(&app),
            app: Arc::new(app),
            model,
            fresh: opening.fresh,
            conversation,
            files: opening.file,
            typing: Typing::default(),
        };
        match chat.conversation {
            Some(_) => chat.replay()?,
            None if chat.files.is_empty() => welcome::suggest_questions(&chat.app)?,
            None => {}
        }
        Ok(chat)
    }

    async fn converse(mut self) -> Result<()> {
        while let Some(line) = self.next_line().await? {
            let done = match commands::is_command(&line).then(|| commands::parse(&line)) {
                Some(Ok(Some(Command::Quit))) => break,
                Some(Ok(Some(command))) => self.obey(command).await,
                Some(other) => other.map(drop),
                None => self.work(Work::Question(line)).await,
            };
            if let Err(error) = done {
                // What was typed ahead counted on this going well.
                self.typing.unqueue();
                if error.is::<Cancelled>() {
                    output::line(Styled::new(&WARNING, "Stopped. What was finished is kept."))?;
                } else if let Some(failed) = error.downcast_ref::<NotInstalled>() {
                    say_error(
                        &failed.briefly(
                            "The work is kept. /build goes on with it, and /model changes the model.",
                        ),
                    )?;
                } else {
                    say_error(&error)?;
                }
            }
        }
        match self.conversation.filter(|it| !it.transcript().entries().is_empty()) {
            Some(it) => say_quietly(&format!("To go on: alala --conversation {}", it.id())),
            None => Ok(()),
        }
    }

    async fn next_line(&mut self) -> Result<Option<String>> {
        output::say("")?;
        if let Some(line) = self.typing.queued.pop_front() {
            output::line(super::results::question(&line))?;
            return Ok(Some(line));
        }
        loop {
            match editor::read(&self.app, &mem::take(&mut self.typing.line), self.status()).await? {
                Some(line) if line.is_empty() => {}
                line => return Ok(line),
            }
        }
    }

    fn status(&self) -> String {
        let tally = self.conversation.as_ref().map(|it| it.transcript().tally()).unwrap_or_default();
        let files =
            (!self.files.is_empty()).then(|| format!("{} to attach", plural(self.files.len(), "file")));
        let parts =
            [Some(self.model.name().to_owned()), standing(&tally, self.model.context_window()), files];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    async fn work(&mut self, work: Work) -> Result<()> {
        let cancel = cancel_on_interrupt()?;
        let _stop_listening = cancel.clone().drop_guard();
        let seat = Seat::take(mem::take(&mut self.typing))?;
        let Self { app, model, terms, fresh, conversation, files, .. } = self;
        let with = Ask { model, terms: *terms, user: &seat, cancel: &cancel, fresh: *fresh };
        seat.terminal.live.begin(if matches!(work, Work::Compaction) { "Summarising" } else { "Starting" });
        let settled = async {
            match work {
                Work::Question(text) => {
                    let conversation = match conversation {
                        Some(open) => open,
                        None => conversation.insert(app.store()?.start()),
                    };
                    app.ask(conversation, &text, &mem::take(files), with).await.map(Some)
                }
                Work::Proposal(it) => {
                    let asked_in = conversation.as_mut().filter(|_| it.conversation.is_some());
                    app.pursue(*it, asked_in, with).await.map(Some)
                }
                Work::Compaction => app.compact(actions::begun(conversation)?, with).await.map(|()| None),
            }
        };
        let settled = settled.await;
        let ended = seat.terminal.end();
        self.typing = seat.leave();
        match settled? {
            Some(Settled::Declined) => say_quietly("Declined. Nothing was built.")?,
            Some(Settled::AwaitsApproval(_)) => say_quietly("Nothing was built. /build shows it again.")?,
            _ => {}
        }
        ended
    }
}

fn say_error(error: &anyhow::Error) -> Result<()> {
    output::line(output::fit(output::error_line(&format!("{error:#}"))))
}

fn say_quietly(text: &str) -> Result<()> {
    output::line(output::fit(Styled::new(&DIM, text)))
}
