use std::path::PathBuf;

use anyhow::{Result, ensure};
use tokio_util::sync::CancellationToken;

use super::approval::check_is_open;
use super::policy::Policy;
use super::{App, Interface, Verdict};
use crate::agent::{Event, Terms, close_open_calls, compact};
use crate::explore::{Turn, TurnEnd, preface};
use crate::model::Model;
use crate::plugin::Attachments;
use crate::record::{Answer, Entry, Proposal, ProposalState, Spend, Transcript, UserMessage};
use crate::store::Conversation;

/// What a turn runs with.
#[derive(Clone, Copy)]
pub struct Ask<'a> {
    pub model: &'a Model,
    pub terms: Terms,
    pub user: &'a dyn Interface,
    pub cancel: &'a CancellationToken,
    /// Skip the HTTP cache.
    pub fresh: bool,
}

impl Ask<'_> {
    pub(super) fn report_spend(&self, transcript: &Transcript) {
        self.user.emit(Event::Spent { tally: transcript.tally(), window: self.model.context_window() });
    }
}

/// The error of a turn whose token was cancelled.
#[derive(Debug, thiserror::Error)]
#[error("stopped; what was finished is kept")]
pub struct Cancelled;

/// Where things stand when there is nothing more to do without the user.
#[derive(Debug)]
pub enum Settled {
    Answered(Answer),
    /// A proposal that no question was waiting for.
    Installed,
    Declined,
    AwaitsApproval(Box<Proposal>),
}

impl App {
    /// Adds the user's message to a conversation and runs Explore on it. If that proposes a plugin
    /// and the user approves, it is built and the question is asked again.
    pub async fn ask(
        &self,
        conversation: &mut Conversation,
        text: &str,
        files: &[PathBuf],
        with: Ask<'_>,
    ) -> Result<Settled> {
        self.ask_in_context(conversation, "", text, files, with).await
    }

    /// The same, with `context` shown to the model before the message.
    pub async fn ask_in_context(
        &self,
        conversation: &mut Conversation,
        context: &str,
        text: &str,
        files: &[PathBuf],
        with: Ask<'_>,
    ) -> Result<Settled> {
        ensure!(!text.trim().is_empty(), "the question is empty");
        with.terms.allow(with.model, Spend::default())?;
        let attachments = files.iter().map(|file| Attachments::locate(file)).collect::<Result<Vec<_>>>()?;
        close_open_calls(conversation, &|_: Event| {})?;
        let overview = self.describe_attachments(conversation.transcript(), &attachments, with).await;
        let preface = context.to_owned() + &preface(conversation.transcript(), &attachments) + &overview;
        let is_new = conversation.transcript().entries().is_empty();
        let notes = if is_new { conversation.store().notes()? } else { Vec::new() };
        let (text, notes) = (text.to_owned(), notes.into_iter().map(|note| note.text).collect());
        let message =
            UserMessage { text, preface, attachments, steers: false, relayed: with.user.relays(), notes };
        conversation.append(Entry::User(message))?;
        match self.explore(conversation, None, with).await? {
            TurnEnd::Answered(answer) => Ok(Settled::Answered(answer)),
            TurnEnd::Proposed(proposal) => self.pursue(*proposal, Some(conversation), with).await,
        }
    }

    /// Puts a proposal to the user and follows their word, through any further proposals.
    /// `conversation` is the one that it came from.
    pub async fn pursue(
        &self,
        mut proposal: Proposal,
        mut conversation: Option<&mut Conversation>,
        with: Ask<'_>,
    ) -> Result<Settled> {
        check_is_open(&proposal)?;
        loop {
            with.user.emit(Event::Proposal(&proposal));
            proposal =
                match with.cancel.run_until_cancelled(with.user.review(&proposal)).await.ok_or(Cancelled)? {
                    Verdict::Later => return Ok(Settled::AwaitsApproval(proposal.into())),
                    Verdict::Decline => return self.decline(&proposal).map(|_| Settled::Declined),
                    Verdict::Amend(amendment) => self.amend(&proposal, *amendment).unwrap_or_else(|error| {
                        with.user.emit(Event::Notice(&format!("not amended: {error:#}")));
                        proposal
                    }),
                    Verdict::Approve(approval) => {
                        ensure!(*approval.0 == proposal, "the approval is for another proposal");
                        self.build(approval, conversation.as_deref_mut(), with).await?
                    }
                };
            if proposal.state == ProposalState::Installed {
                let Some(conversation) = conversation.as_deref_mut() else { return Ok(Settled::Installed) };
                close_open_calls(conversation, &|_: Event| {})?;
                conversation.append(Entry::Host(ask_again(&proposal, conversation.transcript())))?;
                proposal = match self.explore(conversation, Some(&proposal.request.plugin), with).await? {
                    TurnEnd::Answered(answer) => return Ok(Settled::Answered(answer)),
                    TurnEnd::Proposed(next) => *next,
                };
            }
        }
    }

    /// Puts a summary in place of all that a model is sent of a conversation. The record stays whole.
    pub async fn compact(&self, conversation: &mut Conversation, with: Ask<'_>) -> Result<()> {
        close_open_calls(conversation, &|_: Event| {})?;
        with.cancel
            .run_until_cancelled(compact(conversation, with.model, with.user))
            .await
            .ok_or(Cancelled)??;
        conversation.sync()
    }

    async fn explore(
        &self,
        conversation: &mut Conversation,
        just_built: Option<&str>,
        with: Ask<'_>,
    ) -> Result<TurnEnd> {
        let Ask { model, terms, user, cancel, fresh } = with;
        user.emit(Event::Started { conversation: conversation.id(), model: model.name() });
        let gate = Policy { app: self, user };
        let turn = Turn {
            services: self.services(fresh)?,
            model,
            terms,
            gate: &gate,
            events: user,
            cancel,
            just_built,
        };
        let ended = turn.run(conversation).await.and_then(|end| Ok(end.ok_or(Cancelled)?));
        let saved = close_open_calls(conversation, user).and_then(|()| conversation.sync());
        with.report_spend(conversation.transcript());
        let end = ended?;
        saved?;
        if let TurnEnd::Answered(answer) = &end {
            user.emit(Event::Answer {
                conversation: conversation.id(),
                answer,
                transcript: conversation.transcript(),
                store: conversation.store(),
            });
        }
        Ok(end)
    }
}

/// The conversation may have moved on, so this repeats the question that led to the proposal.
fn ask_again(proposal: &Proposal, transcript: &Transcript) -> String {
    let before = transcript
        .entries()
        .iter()
        .take_while(|entry| !matches!(entry, Entry::Proposed(id) if *id == proposal.id));
    let questions = before.filter_map(|entry| match entry {
        Entry::User(message) if !message.steers => Some(message.text.as_str()),
        _ => None,
    });
    let (plugin, question) = (&proposal.request.plugin, questions.last().unwrap_or_default());
    format!(
        "(The user approved, and the plugin {plugin} is ready. Use its tools to answer their question.)\n{question}"
    )
}
