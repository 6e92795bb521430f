//! Asking a model within its window. That is kept here and not left to the server, since some
//! servers cut a long request without a word.

use std::borrow::Cow;
use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::gauge::Gauge;
use super::summary::Summariser;
use super::{Event, Events, Terms, Toolbox, cut, tokens};
use crate::model::{Controls, Model, Progress, Request};
use crate::record::{Entry, Reply, Transcript};
use crate::store::Conversation;

const MOST_OVERFLOWS: u32 = 3;
const LONGEST_NOTE: u64 = 4000;
/// Enough for a result's heading, a few rows and the rule for citing.
const SHORTEST_RESULT: u64 = 300;

pub struct Context<'a> {
    model: &'a Model,
    prompt: &'a str,
    max_output: u32,
    terms: Terms,
    /// The model's, until its provider refuses a request that should have fitted.
    window: u64,
    gauge: Gauge,
    /// The warnings that were given, without their numbers, which change from step to step.
    warnings: HashSet<String>,
}

impl<'a> Context<'a> {
    pub fn new(model: &'a Model, prompt: &'a str, max_output: u32, terms: Terms) -> Self {
        let window = model.context_window().into();
        Self { model, prompt, max_output, terms, window, gauge: Gauge::default(), warnings: HashSet::new() }
    }

    pub(super) async fn ask(
        &mut self,
        conversation: &mut Conversation,
        tools: &mut dyn Toolbox,
        events: &dyn Events,
    ) -> Result<Reply> {
        let mut size = self.size(conversation.transcript(), tools);
        if size > self.limit() {
            size = self.make_room(conversation, size, events).await?;
        }
        let mut overflows = 0;
        loop {
            let transcript = conversation.transcript();
            self.terms.allow(self.model, transcript.tally().turn)?;
            let request = Request {
                system: self.prompt,
                tools: tools.offered(),
                messages: &transcript.messages(),
                max_output: self.output_cap(size),
                conversation: conversation.id(),
                thinking: self.terms.thinking,
                controls: Controls::default(),
            };
            let mut relay = |progress: Progress<'_>| match progress {
                Progress::Warning(text) if !self.warnings.insert(text.replace(char::is_numeric, "")) => {}
                _ => Event::of(progress).into_iter().for_each(|it| events.emit(it)),
            };
            let error = match self.model.complete(request, &mut relay).await {
                Err(error) if error.is_overflow() && overflows < MOST_OVERFLOWS => error,
                reply => return Ok(reply?),
            };
            overflows += 1;
            let (refused_size, refused_cap) = (size, request.max_output);
            let guess = self.window.min((size * 3 / 4).max(2 * self.least_size(transcript)));
            self.window = error.window.map(u64::from).filter(|&stated| stated < self.window).unwrap_or(guess);
            tools.narrow(self.window as u32, conversation)?;
            let transcript = conversation.transcript();
            size = self.size(transcript, tools);
            // Some servers count the output cap against the window, so a lower one may be enough.
            let is_less = size < refused_size || self.output_cap(size) < refused_cap;
            if !is_less && !cut::can_drop(transcript, &transcript.question()) {
                return Err(error.into());
            }
            let reason = format!(
                "{} refused about {refused_size} tokens as too many, so less is sent (set its provider's context_window in config.toml)",
                self.model.name()
            );
            events.emit(Event::Retrying { reason: &reason, wait: Duration::ZERO });
            if !is_less || size > self.limit() {
                size = self.make_room(conversation, size, events).await?;
            }
        }
    }

    fn size(&mut self, transcript: &Transcript, tools: &dyn Toolbox) -> u64 {
        self.gauge.offer(self.prompt, tools.offered());
        self.gauge.read(transcript, self.model)
    }

    /// Cuts a result that would not fit even if all before its step were summarised.
    /// `calls_left` counts its own.
    pub(super) fn fit_result(&mut self, text: &mut String, calls_left: usize, transcript: &Transcript) {
        let size = self.gauge.read(transcript, self.model);
        let free = self.gauge.in_weight(self.limit().saturating_sub(size));
        let share = |room: u64| (room / calls_left as u64).saturating_sub(SHORTEST_RESULT / 10);
        if tokens::of_text(text) > share(free) {
            let freed = self.room_to_keep(transcript).saturating_sub(self.gauge.last_step());
            if let Cow::Owned(clipped) = tokens::clip(text, share(free.max(freed)).max(SHORTEST_RESULT)) {
                *text = clipped;
            }
        }
    }

    /// Gives the size of the request afterwards.
    async fn make_room(
        &mut self,
        conversation: &mut Conversation,
        size: u64,
        events: &dyn Events,
    ) -> Result<u64> {
        let transcript = conversation.transcript();
        let (least, question) = (self.least_size(transcript), transcript.question());
        ensure!(
            least <= self.hard_limit(),
            "the message is too long: with the prompt and tools it is about {least} tokens, and the window of {} is {}. \
             Shorten it, attach long text as a file, or use a larger window (its provider's context_window in config.toml)",
            self.model.name(),
            self.model.context_window()
        );
        if !cut::can_drop(transcript, &question) && size <= self.hard_limit() {
            return Ok(size);
        }
        self.terms.allow(self.model, transcript.tally().turn)?;
        let kept_from = cut::place(transcript, &question, self.room_to_keep(transcript));
        let note = self.note_size().min(self.gauge.in_weight(self.hard_limit() - least));
        self.replace(conversation, kept_from, question, note, events).await?;
        Ok(self.gauge.read(conversation.transcript(), self.model))
    }

    async fn replace(
        &mut self,
        conversation: &mut Conversation,
        kept_from: usize,
        question: Vec<usize>,
        note: u64,
        events: &dyn Events,
    ) -> Result<()> {
        let window = self.gauge.in_weight(self.window);
        let summariser =
            Summariser { model: self.model, events, conversation: conversation.id(), window, note };
        let compaction = summariser.compact(conversation.transcript(), kept_from, question).await;
        conversation.append(Entry::Compaction(compaction.clone().into()))?;
        events.emit(Event::Compacted(&compaction));
        self.gauge.forget_messages();
        Ok(())
    }

    /// The largest request that leaves a reply good room.
    fn limit(&self) -> u64 {
        self.window - u64::from(self.max_output).clamp(self.window / 10, self.window / 5)
    }

    /// The largest request that is sent at all.
    fn hard_limit(&self) -> u64 {
        let window = u64::from(self.model.context_window());
        window - window / 16
    }

    fn output_cap(&self, size: u64) -> u32 {
        let room = self.window.saturating_sub(size + size / 16).max(self.window / 32);
        room.min(self.max_output.into()) as u32
    }

    /// What no compaction takes away: the prompt, the tools and the question.
    fn least_size(&self, transcript: &Transcript) -> u64 {
        let question =
            transcript.question().into_iter().filter_map(|place| transcript.entries()[place].message());
        self.gauge.in_tokens(self.gauge.fixed() + question.map(tokens::of_message).sum::<u64>())
    }

    fn note_size(&self) -> u64 {
        self.gauge.in_weight(self.window / 6).min(LONGEST_NOTE)
    }

    fn room_to_keep(&self, transcript: &Transcript) -> u64 {
        let room = self.limit().saturating_sub(self.least_size(transcript));
        self.gauge.in_weight(room).saturating_sub(self.note_size())
    }
}

/// Replaces all that a model would be sent of a conversation with a summary.
pub async fn compact(conversation: &mut Conversation, model: &Model, events: &dyn Events) -> Result<()> {
    let transcript = conversation.transcript();
    ensure!(
        cut::can_drop(transcript, &[]),
        "there is nothing to compact: no message is newer than the summary"
    );
    let (mut context, end) = (Context::new(model, "", 0, Terms::default()), transcript.entries().len());
    context.replace(conversation, end, Vec::new(), context.note_size(), events).await
}
