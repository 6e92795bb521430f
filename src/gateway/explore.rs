//! Explore as a model. Each request is a new conversation in the history.

use std::sync::Arc;

use anyhow::{Result, bail};
use axum::response::Response;
use serde_json::json;
use tokio::runtime::Handle;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use super::Refusal;
use super::completion::{Completion, Delta, Ending};
use super::messages::Said;
use super::parameters::Parameters;
use crate::agent::{Event, Events, Terms};
use crate::app::{App, Ask, Interface, Settled, Unattended};
use crate::record::Spend;
use crate::render::steps::REVISING;
use crate::render::{answer_text, call_arguments, inert, inert_line, proposal_text};

pub const NAME: &str = "alala/explore";

struct Question {
    text: String,
    /// The client's other messages.
    context: String,
    terms: Terms,
}

/// A draft can be withdrawn and its figures are marked last, so only the steps are streamed as they
/// happen, as reasoning. The answer follows whole.
pub async fn answer(app: Arc<App>, parameters: Parameters) -> Result<Response, Refusal> {
    let completion = Completion::new(&parameters);
    let (question, out) = (Question::of(parameters, &app)?, completion.clone());
    let work = async move {
        let (cancel, (steps, mut taken)) = (CancellationToken::new(), unbounded_channel());
        let _stops_with_the_client = cancel.clone().drop_guard();
        // Plugins and the store would hold up every other stream.
        let turn =
            spawn_blocking(move || Handle::current().block_on(question.ask(&app, &Client(steps), &cancel)));
        while let Some(step) = taken.recv().await {
            out.send(Delta::ReasoningContent(&step));
        }
        let (text, spend) = turn.await.map_err(anyhow::Error::from)??;
        out.send(Delta::Content(&text));
        let message = json!({"role": "assistant", "content": text, "refusal": null});
        Ok(Ending { message, finish_reason: "stop", spend, warnings: Vec::new() })
    };
    completion.respond(work).await
}

impl Question {
    fn of(mut given: Parameters, app: &App) -> Result<Self, Refusal> {
        let used = [
            ("tools", !given.tools.is_empty()),
            ("temperature", given.temperature.is_some()),
            ("top_p", given.top_p.is_some()),
            ("stop", !given.stop.is_empty()),
        ];
        let used = used.into_iter().find_map(|(name, is_used)| is_used.then_some(name));
        if let Some(name) = used.or(given.max_output.map(|(name, _)| name)) {
            return Err(Refusal::unsupported(name, &format!("{NAME} is an agent, and sets this itself")));
        }
        let text = match given.messages.pop() {
            Some(Said::User(text)) if !text.trim().is_empty() => text,
            _ => return Err(Refusal::invalid("messages", "the last one must be the user's question")),
        };
        let earlier = given.messages.iter().map(|said| match said {
            Said::System(text) => format!("\n\nInstructions: {text}"),
            Said::User(text) => format!("\n\nUser: {text}"),
            Said::Assistant { text, .. } => format!("\n\nAssistant: {text}"),
            Said::Tool { text, .. } => format!("\n\nTool: {text}"),
        });
        let mut context: String = earlier.collect();
        if !context.is_empty() {
            context = format!(
                "(Earlier messages. Their sources cannot be cited; fetch again what you need.){context}\n\n"
            );
        }
        let terms = Terms::of(&app.config);
        Ok(Self { text, context, terms: Terms { thinking: given.thinking.or(terms.thinking), ..terms } })
    }

    async fn ask(self, app: &App, user: &Client, cancel: &CancellationToken) -> Result<(String, Spend)> {
        let model = app.model(None, &Unattended(&|_: Event| {})).await?;
        let mut conversation = app.store()?.start();
        let with = Ask { model: &model, terms: self.terms, user, cancel, fresh: false };
        let text = match app.ask_in_context(&mut conversation, &self.context, &self.text, &[], with).await? {
            Settled::Answered(answer) => answer_text(&answer, conversation.transcript()),
            Settled::AwaitsApproval(proposal) => proposal_text(&proposal),
            Settled::Installed | Settled::Declined => bail!("a proposal was settled without the user"),
        };
        Ok((inert(&text).into_owned(), conversation.transcript().tally().turn))
    }
}

/// It is told of the steps. It is never asked, so it can allow no call and approve no build.
struct Client(UnboundedSender<String>);

impl Interface for Client {
    fn relays(&self) -> bool {
        true
    }
}

impl Events for Client {
    fn emit(&self, event: Event<'_>) {
        let step = match event {
            Event::ToolCall(call) => format!("{:.80} {}", call.name, call_arguments(call)),
            Event::Revising(_) => REVISING.into(),
            Event::Stage(text) | Event::Notice(text) => text.into(),
            _ => return,
        };
        // It fails only once the client has gone.
        self.0.send(inert_line(&step) + "\n").ok();
    }
}
