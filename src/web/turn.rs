//! The user's side of one turn, kept in the server so that any page can pick it up.

use std::sync::{Mutex, MutexGuard};

use async_trait::async_trait;
use maud::{Html, html};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

use super::feed::Feed;
use super::pages::steps;
use super::uploads::Upload;
use crate::agent::{Event, Events};
use crate::app::{Approval, Interface, Verdict};
use crate::config::Secret;
use crate::model::Setup;
use crate::record::{Proposal, SecretGrant, ToolCall};
use crate::render::steps::{REVISING, compacted, retrying};
use crate::render::{inert_json, tally_line};
use crate::store::new_id;

pub struct Turn {
    pub id: String,
    pub conversation: String,
    /// How many entries the conversation had before it.
    pub from: usize,
    pub cancel: CancellationToken,
    /// Told of every change. The number counts those that the list of conversations shows.
    changes: watch::Sender<u64>,
    state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub feed: Feed,
    pub stage: Stage,
    /// Sent during the turn, and not yet part of it.
    pub queued: Vec<Message>,
    /// What the record has no place for, and is shown until the next turn.
    pub afterword: Vec<Html>,
    pub usage: Option<String>,
    pub approval: Option<Approval>,
    pub question: Option<Question>,
    activity: String,
    open_call: Option<(usize, ToolCall)>,
    is_building: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Stage {
    /// Finding a model, or building a plugin. A new conversation is not stored yet.
    #[default]
    Starting,
    Answering,
    Ended,
}

pub struct Message {
    pub text: String,
    pub files: Vec<Upload>,
}

pub struct Question {
    id: String,
    form: Html,
    answer: oneshot::Sender<Option<String>>,
}

/// `yes` is missing for a no, and for a key it is the key.
#[derive(Deserialize)]
pub struct Response {
    question: String,
    yes: Option<String>,
}

impl Turn {
    pub fn new(conversation: &str, from: usize, changes: watch::Sender<u64>) -> Self {
        let (conversation, cancel) = (conversation.to_owned(), CancellationToken::new());
        Self { id: new_id(), conversation, from, cancel, changes, state: Mutex::default() }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder panics")
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let outcome = change(&mut self.state());
        self.changes.send_modify(|_| {});
        outcome
    }

    /// False if that is not the open question.
    pub fn respond(&self, Response { question, yes }: Response) -> bool {
        let open = self.state().question.take_if(|open| open.id == question);
        open.is_some_and(|open| open.answer.send(yes).is_ok())
    }

    async fn ask(&self, words: Html, yes: Html) -> Option<String> {
        let (id, (answer, answered)) = (new_id(), oneshot::channel());
        let form = steps::question(&self.conversation, &id, words, yes);
        self.state().question = Some(Question { id, form, answer });
        self.changes.send_modify(|count| *count += 1);
        let answer = self.cancel.run_until_cancelled(answered).await;
        self.changes.send_modify(|count| *count += 1);
        answer?.ok()?
    }

    async fn confirm(&self, words: Html, verb: &str) -> bool {
        self.ask(words, html! { button.primary name="yes" value="yes" { (verb) } }).await.is_some()
    }
}

impl State {
    pub fn has_ended(&self) -> bool {
        self.stage == Stage::Ended
    }

    /// What stands below the blocks: what is going on or being asked, and what waits its turn.
    pub fn foot(&self) -> Html {
        html! {
            @if let Some(question) = &self.question {
                (question.form)
            } @else {
                p.activity { span.spinner {} @if self.activity.is_empty() { "Working" } @else { (self.activity) } }
            }
            @for message in &self.queued { (steps::aside(&message.text, "Queued")) }
        }
    }

    fn show(&mut self, event: Event<'_>) {
        let block = match event {
            Event::Routed(model) => return self.activity = format!("Asking {model}"),
            Event::Started { model, .. } => {
                (self.stage, self.is_building) = (Stage::Answering, false);
                return self.activity = format!("Asking {model}");
            }
            Event::Reasoning(_) => return self.activity = "Thinking".into(),
            Event::Text(text) => {
                "Writing".clone_into(&mut self.activity);
                return self.feed.stream(text);
            }
            Event::ToolCall(call) => {
                self.activity = format!("Running {:.80}", call.name);
                let place = self.feed.push(steps::step(call, None, self.is_building));
                return self.open_call = Some((place, call.clone()));
            }
            Event::ToolResult(result) => {
                if let Some((place, call)) = self.open_call.take() {
                    self.feed.replace(place, steps::step(&call, Some(result), self.is_building));
                }
                return self.activity.clear();
            }
            Event::Spent { tally, window } => {
                return self.usage = (tally.turn.input > 0).then(|| tally_line(&tally, window));
            }
            // The page is drawn anew from the record when the turn ends.
            Event::Proposal(_) | Event::Answer { .. } => return,
            Event::Retrying { reason, wait } => {
                self.feed.void_draft();
                steps::notice(&retrying(reason, wait))
            }
            Event::Revising(_) => {
                self.feed.void_draft();
                steps::remark(REVISING)
            }
            Event::Notice(text) => {
                self.afterword.push(steps::notice(text));
                return self.feed.push_after_draft(steps::notice(text));
            }
            Event::Steered(text) => steps::aside(text, "You added"),
            Event::Building { proposal, model } => {
                self.is_building = true;
                self.activity.clear();
                html! { h3.phase { "Building " (proposal.request.plugin) " " small { (model) } } }
            }
            Event::Stage(text) if !self.is_building => {
                self.activity.clear();
                return self.feed.push_after_draft(steps::remark(text));
            }
            Event::Stage(text) => steps::remark(text),
            Event::Validated { passed, report } => steps::validation(passed, report),
            Event::Installed { plugin, tools, diff } => {
                self.afterword.extend(steps::diff(plugin, diff));
                html! {
                    h3.phase { "Installed " (plugin) " " small { (tools.join(", ")) } }
                    (steps::diff(plugin, diff).unwrap_or_default())
                }
            }
            Event::Compacted(it) => steps::remark(&compacted(it)),
        };
        self.feed.push(block);
    }
}

impl Events for Turn {
    fn emit(&self, event: Event<'_>) {
        self.change(|state| state.show(event));
        // By now a new conversation is stored, and so listed.
        if matches!(event, Event::Started { .. }) {
            self.changes.send_modify(|count| *count += 1);
        }
    }
}

#[async_trait]
impl Interface for Turn {
    async fn allows_call(&self, tool: &str, arguments: &Value) -> Option<bool> {
        let words =
            html! { p { "Allow " code { (tool) } "?" } pre { (inert_json(&format!("{arguments:#}"))) } };
        Some(self.confirm(words, "Allow").await)
    }

    /// One with files needs a turn of its own, and nothing overtakes it.
    fn take_typed(&self) -> Vec<String> {
        self.change(|state| {
            let count = state.queued.iter().take_while(|message| message.files.is_empty()).count();
            state.queued.drain(..count).map(|message| message.text).collect()
        })
    }

    /// A proposal waits in the store, where it outlasts the server. Approving it starts a new turn.
    async fn review(&self, _: &Proposal) -> Verdict {
        self.state().approval.take().map_or(Verdict::Later, Verdict::Approve)
    }

    async fn provide_key(&self, plugin: &str, grant: &SecretGrant) -> Option<Secret> {
        let words = html! { p { b { (plugin) } " needs a key: " (steps::key_words(grant)) } };
        let field = html! { (steps::key_field("yes", &grant.name)) button.primary { "Save and go on" } };
        loop {
            match Secret::new(&self.ask(words.clone(), field.clone()).await?) {
                Ok(key) => return Some(key),
                Err(error) => self.change(|state| state.feed.push(steps::notice(&error.to_string()))),
            };
        }
    }

    async fn accepts_untried(&self, plugin: &str) -> bool {
        self.confirm(
            html! { p { b { (plugin) } " has not been tried against its API." } },
            "Install it anyway",
        )
        .await
    }
}

#[async_trait]
impl Setup for Turn {
    fn notice(&self, text: &str) {
        self.emit(Event::Stage(text));
    }

    async fn may_download(&self, what: &str) -> bool {
        self.confirm(html! { p { "Download " (what) "?" } }, "Download").await
    }

    fn download_progress(&self, done: u64, total: u64) {
        self.change(|state| {
            state.activity = format!("Downloading: {} of {} MB", done / 1_000_000, total / 1_000_000)
        });
    }
}
