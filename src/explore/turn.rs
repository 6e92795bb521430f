use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use jiff::ZonedDateTime;
use tokio_util::sync::CancellationToken;

use super::streaming::WithoutMarkers;
use super::tools::{Conclusion, Tools};
use super::{Attendant, Services};
use crate::agent::{Agent, Budget, Context, Ending, Event, Events, Terms};
use crate::evidence::{Assessment, assess, correction};
use crate::model::Model;
use crate::plugin::Attachments;
use crate::record::{Answer, Entry, Proposal, Reply, Stop, Transcript};
use crate::store::Conversation;

/// The rule for citing is in each result instead: here, it stops small models from calling tools.
const PROMPT: &str = include_str!("prompt.txt");
const MAX_OUTPUT: u32 = 16_000;

/// Explore's work on the user's last message.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub services: Services<'a>,
    pub model: &'a Model,
    pub terms: Terms,
    pub gate: &'a dyn Attendant,
    pub events: &'a dyn Events,
    pub cancel: &'a CancellationToken,
    /// A plugin that was built for this question, and so must be offered.
    pub just_built: Option<&'a str>,
}

#[derive(Debug)]
pub enum TurnEnd {
    Answered(Answer),
    Proposed(Box<Proposal>),
}

/// Where one run of the loop ended.
enum StepEnd {
    /// `is_plain_reply` is false for text that a tool gave, which the model cannot be asked to correct.
    Assessed {
        assessment: Box<Assessment>,
        is_plain_reply: bool,
    },
    Proposed(Box<Proposal>),
}

impl Turn<'_> {
    /// Returns `None` if `cancel` stopped the model's work. Cancelling a review keeps its answer.
    pub async fn run(self, conversation: &mut Conversation) -> Result<Option<TurnEnd>> {
        let Self { services, model, terms, gate, events, cancel, .. } = self;
        let (catalogue, limits) = (services.registry.catalogue()?, services.config.limits);
        let mut tools = Tools::new(&self, &catalogue, conversation)?;
        let budget = Budget::new(limits.explore_steps, "explore_steps", limits.repeated_calls);
        let prompt = &prompt(conversation.transcript());
        let events = &WithoutMarkers::new(events);
        let mut agent =
            Agent { context: Context::new(model, prompt, MAX_OUTPUT, terms), gate, events, budget };

        let Some(first) = cancel.run_until_cancelled(step(&mut agent, &mut tools, conversation)).await else {
            return Ok(None);
        };
        let first = first?;
        events.flush();
        let is_correctable = matches!(first, StepEnd::Assessed { is_plain_reply: true, .. });
        let mut end = self.settle_step(first, conversation).await?;
        if let TurnEnd::Answered(draft) = &end
            && let Some(correction) = correction(draft).filter(|_| is_correctable && !cancel.is_cancelled())
        {
            events.emit(Event::Revising(draft));
            conversation.append(Entry::Host(correction))?;
            match cancel.run_until_cancelled(step(&mut agent, &mut tools, conversation)).await {
                None => return Ok(None),
                Some(Ok(second)) => {
                    events.flush();
                    let revised = self.settle_step(second, conversation).await?;
                    if matches!(&revised, TurnEnd::Answered(answer) if answer.text != draft.text) {
                        conversation.append(Entry::Draft(draft.clone().into()))?;
                    }
                    end = revised;
                }
                // The draft is still worth having, with its figures marked.
                Some(Err(error)) => {
                    events.emit(Event::Notice(&format!("the figures could not be corrected: {error:#}")))
                }
            }
        }
        conversation.append(match &end {
            TurnEnd::Answered(answer) => Entry::Answer(answer.clone()),
            TurnEnd::Proposed(proposal) => Entry::Proposed(proposal.id.clone()),
        })?;
        Ok(Some(end))
    }

    async fn settle_step(&self, end: StepEnd, conversation: &mut Conversation) -> Result<TurnEnd> {
        Ok(match end {
            StepEnd::Assessed { assessment, .. } => {
                TurnEnd::Answered(self.review_answer(*assessment, conversation).await?)
            }
            StepEnd::Proposed(proposal) => TurnEnd::Proposed(proposal),
        })
    }
}

/// Notes are those of the conversation's first message, so the prompt never changes within it.
fn prompt(transcript: &Transcript) -> String {
    match transcript.user_messages().next().map_or(&[][..], |first| &first.notes) {
        [] => PROMPT.to_owned(),
        notes => format!("{PROMPT}\nThe user's standing notes:\n- {}\n", notes.join("\n- ")),
    }
}

/// Runs the loop to its end, and applies the rules to its answer.
async fn step(
    agent: &mut Agent<'_>,
    tools: &mut Tools<'_>,
    conversation: &mut Conversation,
) -> Result<StepEnd> {
    let (conclusion, is_plain_reply) = match agent.run(conversation, tools).await? {
        Ending::Replied(reply) => (Conclusion::Answer(final_text(&reply, agent.events)?), true),
        Ending::EndedByTool => {
            (tools.conclusion.take().expect("a tool that ends the run concludes it"), false)
        }
    };
    let (transcript, tables) = conversation.evidence();
    Ok(match conclusion {
        Conclusion::Proposal(proposal) => StepEnd::Proposed(proposal),
        Conclusion::Answer(text) => {
            let model = transcript.last_reply().expect("an answer comes from a reply").speaker.name();
            StepEnd::Assessed {
                assessment: assess(&text, &model, transcript, tables)?.into(),
                is_plain_reply,
            }
        }
    })
}

fn final_text(reply: &Reply, events: &dyn Events) -> Result<String> {
    let text = reply.text().trim().to_owned();
    let cause = match &reply.stop {
        Stop::Finished => None,
        Stop::Length => Some("it reached its output limit".to_owned()),
        Stop::Other(reason) => Some(format!("its provider gave the reason {reason:?}")),
    };
    let because = cause.as_ref().map(|cause| format!(", because {cause}")).unwrap_or_default();
    ensure!(!text.is_empty(), "the model's reply was empty{because}; ask again, or try another model");
    if cause.is_some() {
        events.emit(Event::Notice(&format!("the model's answer may be cut short{because}")));
    }
    Ok(text)
}

/// What goes before a user's message. The date is here so that the system prompt never changes.
pub fn preface(transcript: &Transcript, attached: &[PathBuf]) -> String {
    let mut preface = format!("(Today is {}.", ZonedDateTime::now().date());
    let all = Attachments::new(transcript.attachments().chain(attached).cloned(), None);
    for path in attached {
        let kind = if path.is_dir() { "folder" } else { "file" };
        write!(preface, " Attached {kind}: {:?}.", all.name_of(path)).expect("a string takes any text");
    }
    // Without this, small models look everywhere but in the file.
    preface + if attached.is_empty() { ")\n" } else { " Look there first, with files_read.)\n" }
}
