//! The turns that run in the server, at most one to a conversation.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::{Context, Result, anyhow, ensure};
use futures_util::FutureExt;
use maud::html;
use tokio::runtime::Handle;
use tokio::sync::watch;

use super::pages::steps;
use super::turn::{Message, Stage, Turn};
use crate::agent::Terms;
use crate::app::{App, Approval, Ask, Cancelled, NotInstalled};
use crate::record::{Proposal, ProposalState};
use crate::store::Conversation;

const GO_ON_BUILDING: &str = "The work is kept. Approve again to go on with it, with this model or another.";

type Latest = HashMap<String, Arc<Turn>>;

#[derive(Default)]
pub struct Turns {
    /// By conversation. One that has ended stays for its afterword.
    latest: Mutex<Latest>,
    changes: watch::Sender<u64>,
}

enum Work {
    Ask(Message),
    Build(Box<Proposal>),
}

impl Turns {
    pub fn latest(&self, conversation: &str) -> Option<Arc<Turn>> {
        self.lock().get(conversation).cloned()
    }

    pub fn running(&self, conversation: &str) -> Option<Arc<Turn>> {
        running(&self.lock(), conversation).cloned()
    }

    /// Wakes at every change. Its number grows when the list of conversations may look different.
    pub fn watch(&self) -> watch::Receiver<u64> {
        self.changes.subscribe()
    }

    pub fn list_changed(&self) {
        self.changes.send_modify(|count| *count += 1);
    }

    pub fn forget(&self, conversation: &str) {
        self.lock().remove(conversation);
        self.list_changed();
    }

    /// Starts a turn, or hands the message to the one that runs. Gives the conversation's id.
    pub fn send(self: &Arc<Self>, app: Arc<App>, to: Option<&str>, message: Message) -> Result<String> {
        ensure!(!message.text.trim().is_empty(), "the question is empty");
        let mut latest = self.lock();
        if let Some(turn) = to.and_then(|id| running(&latest, id)) {
            turn.change(|state| state.queued.push(message));
            return Ok(turn.conversation.clone());
        }
        let store = app.store()?;
        // A first turn that found no model stored nothing.
        let to = to.filter(|id| !latest.contains_key(*id) || store.summary(id).is_ok());
        let conversation = match to {
            Some(id) => store.resume(id)?,
            None => store.start(),
        };
        Ok(self.start(&mut latest, app, conversation, Work::Ask(message)))
    }

    /// For a proposal that the user has seen as it is, and agreed to.
    pub fn approve(self: &Arc<Self>, app: Arc<App>, shown: Proposal) -> Result<String> {
        let id = shown.conversation.as_deref().context("approve it with `alala proposal approve`")?;
        let mut latest = self.lock();
        ensure!(running(&latest, id).is_none(), "its conversation is busy; wait for the turn, or stop it");
        let conversation = app.store()?.resume(id)?;
        Ok(self.start(&mut latest, app, conversation, Work::Build(shown.into())))
    }

    pub async fn stop_all(&self) {
        let mut changes = self.watch();
        loop {
            let mut all: Vec<_> = self.lock().values().cloned().collect();
            all.retain(|turn| !turn.state().has_ended());
            all.iter().for_each(|turn| turn.cancel.cancel());
            if all.is_empty() || changes.changed().await.is_err() {
                return;
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, Latest> {
        self.latest.lock().expect("no holder panics")
    }

    fn start(
        self: &Arc<Self>,
        latest: &mut Latest,
        app: Arc<App>,
        mut conversation: Conversation,
        work: Work,
    ) -> String {
        let id = conversation.id().to_owned();
        let turn = Arc::new(Turn::new(&id, conversation.transcript().entries().len(), self.changes.clone()));
        match &work {
            Work::Ask(Message { text, files }) => {
                turn.state().feed.push(steps::asked(text, files.iter().map(|file| &file.name)));
            }
            Work::Build(shown) => turn.state().approval = Some(Approval::given_to(shown)),
        }
        latest.insert(id.clone(), turn.clone());
        self.list_changed();

        // On a thread of its own, a turn's work with files and tables holds up no page.
        let (turns, runtime) = (self.clone(), Handle::current());
        tokio::task::spawn_blocking(move || {
            let outcome =
                runtime.block_on(AssertUnwindSafe(run(&app, &turn, &mut conversation, &work)).catch_unwind());
            let outcome = outcome.unwrap_or_else(|_| Err(anyhow!("Alala has a fault; see its terminal")));
            turns.end(app, &turn, conversation, work, outcome);
        });
        id
    }

    /// What is still queued follows in a new turn or, after a failure, is handed back.
    fn end(
        self: &Arc<Self>,
        app: Arc<App>,
        turn: &Turn,
        conversation: Conversation,
        work: Work,
        outcome: Result<()>,
    ) {
        let mut latest = self.lock();
        let mut state = turn.state();
        let mut queued = std::mem::take(&mut state.queued);
        (state.stage, state.question, state.feed) = (Stage::Ended, None, Default::default());
        match outcome {
            Ok(()) if !queued.is_empty() => {
                let id = self.start(&mut latest, app, conversation, Work::Ask(queued.remove(0)));
                let mut next = latest[&id].state();
                next.queued = queued;
                next.afterword.append(&mut state.afterword);
            }
            Ok(()) => drop(conversation),
            Err(error) => {
                let mut asked = None;
                match work {
                    Work::Ask(message) if conversation.transcript().entries().len() == turn.from => {
                        queued.insert(0, message)
                    }
                    Work::Ask(message) => asked = Some(message.text),
                    Work::Build(_) => {}
                }
                let remedies = html! {
                    @if let Some(text) = asked { button data-fill=(text) { "Ask again" } }
                    a.button href="/models" { "Model and keys" }
                };
                state.afterword.push(match error.downcast_ref::<NotInstalled>() {
                    Some(failed) => steps::failure(&failed.briefly(GO_ON_BUILDING), Some(remedies)),
                    None if error.is::<Cancelled>() => steps::remark("Stopped. What was finished is kept."),
                    None => steps::failure(&error, Some(remedies)),
                });
                state.afterword.extend(queued.iter().map(|it| steps::unsent(&it.text, !it.files.is_empty())));
                drop(conversation);
            }
        }
        self.list_changed();
    }
}

fn running<'a>(latest: &'a Latest, conversation: &str) -> Option<&'a Arc<Turn>> {
    latest.get(conversation).filter(|turn| !turn.state().has_ended())
}

async fn run(app: &App, turn: &Turn, conversation: &mut Conversation, work: &Work) -> Result<()> {
    let wanted = match work {
        Work::Ask(_) => None,
        // After a failure, the user may have chosen a better model.
        Work::Build(proposal) if proposal.state == ProposalState::Failed => None,
        Work::Build(proposal) => proposal.model.as_deref(),
    };
    let model = &turn.cancel.run_until_cancelled(app.model(wanted, turn)).await.ok_or(Cancelled)??;
    let with = Ask { model, terms: Terms::of(&app.config), user: turn, cancel: &turn.cancel, fresh: false };
    match work {
        Work::Ask(Message { text, files }) => {
            let kept = files.iter().map(|file| conversation.keep_file(&file.name, file.open()?));
            let paths = kept.collect::<Result<Vec<_>>>()?;
            app.ask(conversation, text, &paths, with).await.map(drop)
        }
        Work::Build(proposal) => app.pursue((**proposal).clone(), Some(conversation), with).await.map(drop),
    }
}
