//! What each command does.

use anyhow::{Context, Result, ensure};

use super::commands::{self, Command};
use super::picking::{pick, pick_model};
use super::{Chat, Work, say_quietly};
use crate::cli::ask::unless_interrupted;
use crate::cli::output::{self, Output};
use crate::cli::setup::choose_model;
use crate::cli::{export, history, note, plugin, results};
use crate::plugin::Attachments;
use crate::render::plural;
use crate::store::{Conversation, Summary};

const TEXT: Output = Output { json: false };
const LISTED_CONVERSATIONS: u32 = 15;

impl Chat {
    pub(super) async fn obey(&mut self, command: Command) -> Result<()> {
        match command {
            Command::New => {
                self.conversation = None;
                say_quietly("This is a new conversation.")
            }
            Command::Resume { words } => unless_interrupted(self.resume(&words.join(" "))).await,
            Command::Fork => self.fork(),
            Command::Model { name } => unless_interrupted(self.change_model(name)).await,
            Command::Plugins { name: None } => plugin::inspect::list(&self.app, TEXT),
            Command::Plugins { name: Some(name) } => plugin::inspect::show(&self.app, &name, TEXT),
            Command::File { path } => {
                let file = Attachments::locate(&commands::path(&path.join(" ")))?;
                say_quietly(&format!("{} goes with your next question.", file.display()))?;
                self.files.extend((!self.files.contains(&file)).then_some(file));
                Ok(())
            }
            Command::Build { name, what, draft } => {
                let proposal = match name {
                    Some(name) => self.app.request(draft.asked_for(name, what.join(" ")))?,
                    None => {
                        self.app.waiting_proposal(self.conversation.as_ref().map(Conversation::id))?.context(
                            "no proposal is waiting; ask for a plugin with /build NAME WHAT --origin URL",
                        )?
                    }
                };
                self.work(Work::Proposal(proposal.into())).await
            }
            Command::Source { number } => self.show_source(number),
            Command::Export { file, options } => {
                let (id, path) = (begun(&mut self.conversation)?.id(), commands::path(&file));
                export::write(&self.app, id, &options.export(&path)?, &path, options.force, TEXT)
            }
            Command::Compact => self.work(Work::Compaction).await,
            Command::Note { command } => note::run(&self.app, command.unwrap_or(note::Command::List), TEXT),
            Command::Help => commands::print_help(),
            Command::Quit => Ok(()),
        }
    }

    pub(super) fn replay(&mut self) -> Result<()> {
        let (transcript, tables) = begun(&mut self.conversation)?.evidence();
        output::say("")?;
        history::print_transcript(transcript, tables)
    }

    async fn resume(&mut self, wanted: &str) -> Result<()> {
        let found = self.app.find_conversations(wanted, LISTED_CONVERSATIONS)?;
        let row = |it: &Summary| [it.title.clone(), history::updated(it)];
        let chosen = match &found[..] {
            [only] if !wanted.is_empty() => only,
            all => {
                ensure!(
                    !all.is_empty() || wanted.is_empty(),
                    "no conversation matches {wanted:?}; /resume lists them"
                );
                ensure!(!all.is_empty(), "there is no conversation yet");
                let Some(chosen) = pick("Conversation", all, row).await? else { return Ok(()) };
                chosen
            }
        };
        if self.conversation.as_ref().is_none_or(|open| open.id() != chosen.id) {
            self.conversation = Some(self.app.store()?.resume(&chosen.id)?);
        }
        self.replay()
    }

    fn fork(&mut self) -> Result<()> {
        let original = begun(&mut self.conversation)?.id().to_owned();
        // Copying takes the lock that an open conversation holds.
        self.conversation = None;
        let fork = self.app.store()?.fork(&original);
        self.conversation = Some(self.app.store()?.resume(fork.as_ref().unwrap_or(&original))?);
        say_quietly(&format!("This is a copy, {}. /resume {original} goes back.", fork?))
    }

    async fn change_model(&mut self, name: Option<String>) -> Result<()> {
        let name = match name {
            Some(name) => Some(name),
            None => pick_model(&self.app.models().await, Some(self.model.name())).await?,
        };
        let Some(name) = name else { return Ok(()) };
        self.model = choose_model(&self.app, Some(&name)).await?;
        say_quietly(&format!(
            "{0} answers now. `alala models use {0}` makes it the default.",
            self.model.name()
        ))
    }

    fn show_source(&mut self, number: Option<u32>) -> Result<()> {
        let (transcript, tables) = begun(&mut self.conversation)?.evidence();
        let count = transcript.sources().count();
        ensure!(count > 0, "this conversation has no source yet");
        let Some(number) = number else { return transcript.sources().try_for_each(results::print_source) };
        let source = transcript.source(number).with_context(|| {
            format!("there is no source {number}; this conversation has {}", plural(count, "source"))
        })?;
        results::print_source(source)?;
        output::say("")?;
        results::print_content(source, tables, "/export FILE.xlsx saves all")
    }
}

pub(super) fn begun(conversation: &mut Option<Conversation>) -> Result<&mut Conversation> {
    let begun = conversation.as_mut().filter(|it| !it.transcript().entries().is_empty());
    begun.context("this conversation is empty; ask something first, or /resume another")
}
