//! A turn as it happens.

use std::sync::Mutex;

use anyhow::Result;
use async_trait::async_trait;
use serde_json::Value;

use super::live::Live;
use super::output::{self, BOLD, DIM, Output, Styled, WARNING};
use super::{Status, prompt, proposal, results, secret};
use crate::agent::{Event, Events};
use crate::app::{Approval, Interface, NotInstalled, Settled, Verdict, json_events};
use crate::config::Secret;
use crate::record::{Proposal, SecretGrant};
use crate::render::steps::{REVISING, retrying};
use crate::render::tally_line;
use crate::render::terminal::markdown;

pub struct Terminal {
    json: bool,
    /// A pipe gets only the final answer, since what was streamed cannot be taken back.
    streams: bool,
    /// The chat shows its model and conversation itself.
    in_chat: bool,
    pub live: Live,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    building: bool,
    /// The member of a group that was last named.
    member: String,
    /// Of the last validation, so that it is not printed twice.
    report: String,
    /// What was spent, to print last.
    spent: Option<String>,
    approval: Option<Approval>,
    failure: Option<anyhow::Error>,
}

impl Terminal {
    pub fn new(out: Output) -> Self {
        let streams = !out.json && output::can_redraw();
        let live = if streams { Live::start() } else { Live::default() };
        Self { json: out.json, streams, in_chat: false, live, state: Mutex::default() }
    }

    pub fn in_chat() -> Self {
        let mut terminal = Self::new(Output { json: false });
        terminal.in_chat = true;
        terminal
    }

    /// Says yes once, without asking, to the proposal as it is now.
    pub fn approving(self, approval: Approval) -> Self {
        self.state.lock().expect("no holder panics").approval = Some(approval);
        self
    }

    /// Takes the spinner away, and prints what is left to say.
    pub fn end(&self) -> Result<()> {
        let mut state = self.state.lock().expect("no holder panics");
        self.live.end();
        if self.print_draft()? {
            note(Styled::new(&WARNING, "That was cut short, and its figures are not checked."));
        }
        if let Some(spent) = state.spent.take() {
            note(Styled::new(&DIM, &spent));
        }
        state.failure.take().map_or(Ok(()), Err)
    }

    /// Ends the turn, and gives the exit status.
    pub fn finish(&self, settled: Result<Settled>) -> Result<Status> {
        let ended = self.end();
        let settled = settled.map_err(|error| match error.downcast_ref::<NotInstalled>() {
            Some(failed) if !self.json => failed.briefly(&failed.commands()),
            _ => error,
        });
        Ok(match settled.and_then(|settled| ended.map(|()| settled))? {
            Settled::Answered(_) | Settled::Installed => Status::Done,
            Settled::Declined => {
                note(Styled::new(&DIM, "Declined. Nothing was built."));
                Status::Done
            }
            Settled::AwaitsApproval(it) => {
                proposal::print_next_step(&it);
                Status::AwaitsApproval
            }
        })
    }

    /// Makes the streamed text stay, and says whether there was any.
    fn print_draft(&self) -> Result<bool> {
        let lines = markdown(self.live.take_draft().whole(), output::size().1);
        if lines.is_empty() {
            return Ok(false);
        }
        output::line(Styled::plain("\n").then(Styled::lines(lines)).then(Styled::plain("\n"))).map(|()| true)
    }

    fn update_spinner(&self, event: Event<'_>) {
        match event {
            Event::Started { .. } | Event::Building { .. } => self.live.begin("Waiting for the model"),
            Event::ToolResult(_) | Event::Revising(_) | Event::Retrying { .. } => {
                self.live.relabel("Waiting for the model")
            }
            Event::Reasoning(_) => self.live.relabel("Thinking"),
            Event::Text(text) => {
                self.live.relabel("Writing");
                self.live.write(text);
            }
            Event::ToolCall(call) => self.live.relabel(&format!("Running {:.40}", call.name)),
            Event::Stage(_) | Event::Proposal(_) => self.live.relabel("Working"),
            _ => {}
        }
    }

    fn show(&self, event: Event<'_>, state: &mut State) -> Result<()> {
        if self.streams {
            self.update_spinner(event);
        }
        match event {
            Event::Text(_) | Event::Reasoning(_) => return Ok(()),
            Event::Routed(member) if member == state.member => return Ok(()),
            Event::Spent { tally, window } => {
                state.spent = (tally.turn.requests > 0).then(|| tally_line(&tally, window));
                return Ok(());
            }
            _ => {}
        }
        let _hidden = self.live.hide();
        match event {
            Event::Retrying { .. } | Event::Revising(_) | Event::Answer { .. } => {
                drop(self.live.take_draft())
            }
            // The answer that is being written may still follow.
            Event::Notice(_) => {}
            Event::Stage(_) if !state.building => {}
            _ => drop(self.print_draft()?),
        }
        match event {
            Event::Started { conversation, model } => {
                if std::mem::take(&mut state.building) {
                    note(Styled::default());
                }
                if !self.in_chat {
                    note(Styled::new(&DIM, &format!("{model} · conversation {conversation}")));
                }
            }
            Event::Routed(member) => {
                member.clone_into(&mut state.member);
                note(Styled::new(&DIM, &format!("Asking {member}")));
            }
            Event::Compacted(compaction) => note(results::compaction_line(compaction)),
            Event::Retrying { reason, wait } => note(Styled::new(&WARNING, &retrying(reason, wait))),
            Event::Revising(_) => note(Styled::new(&DIM, REVISING)),
            Event::Notice(text) => note(Styled::new(&WARNING, text)),
            Event::Building { proposal, model } => {
                (state.building, state.report) = (true, String::new());
                note(Styled::default());
                note(
                    Styled::new(&BOLD, &format!("Building {}", proposal.request.plugin))
                        .and(&DIM, &format!(" · {model}")),
                );
            }
            Event::Steered(text) => note(results::question(text)),
            Event::Stage(text) => note(Styled::new(&DIM, text)),
            Event::Validated { passed: false, report } if report == state.report => {
                note(results::report_lines("It fails in the same way.", false));
            }
            Event::Validated { passed, report } => {
                report.clone_into(&mut state.report);
                note(results::report_lines(report, passed));
            }
            Event::Installed { plugin, tools, diff } => {
                results::diff_lines(diff).for_each(output::progress);
                let undo = if diff.is_empty() {
                    String::new()
                } else {
                    format!(" · undo with `alala plugin rollback {plugin}`")
                };
                note(
                    Styled::new(&BOLD, &format!("Installed {plugin}"))
                        .and(&DIM, &format!(" · {}{undo}", tools.join(", "))),
                );
            }
            Event::ToolResult(result) if state.building => note(results::build_result_lines(result)),
            Event::ToolCall(call) => note(results::call_line(call)),
            Event::ToolResult(result) => results::result_line(result).into_iter().for_each(note),
            // The prompt that follows must never be seen without it.
            Event::Proposal(it) if prompt::is_interactive() && !self.streams => note(proposal::describe(it)),
            Event::Proposal(it) if self.streams => output::line(Styled::lines([
                Styled::default(),
                output::fit(proposal::describe(it)),
                Styled::default(),
            ]))?,
            Event::Proposal(it) => output::line(proposal::describe(it))?,
            Event::Answer { conversation, answer, transcript, store } => {
                if self.streams {
                    output::say("")?;
                }
                results::print_answer(answer, transcript, &mut store.tables(conversation))?;
            }
            Event::Text(_) | Event::Reasoning(_) | Event::Spent { .. } => {}
        }
        Ok(())
    }
}

fn note(text: Styled) {
    output::progress(output::fit(text));
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.live.end();
    }
}

impl Events for Terminal {
    fn emit(&self, event: Event<'_>) {
        let mut state = self.state.lock().expect("no holder panics");
        let shown =
            if self.json { output::json(&json_events::event(event)) } else { self.show(event, &mut state) };
        state.failure = state.failure.take().or(shown.err());
    }
}

#[async_trait]
impl Interface for Terminal {
    async fn allows_call(&self, tool: &str, arguments: &Value) -> Option<bool> {
        let _hidden = self.live.hide();
        prompt::confirm(&format!("Allow {tool} {arguments}?")).await
    }

    async fn review(&self, shown: &Proposal) -> Verdict {
        let _hidden = self.live.hide();
        let given = self.state.lock().expect("no holder panics").approval.take();
        match given {
            Some(approval) => Verdict::Approve(approval),
            None if self.json => Verdict::Later,
            None => proposal::ask_for_verdict(shown).await,
        }
    }

    async fn provide_key(&self, plugin: &str, grant: &SecretGrant) -> Option<Secret> {
        let _hidden = self.live.hide();
        let (plugin, grant) = prompt::is_interactive().then(|| (plugin.to_owned(), grant.clone()))?;
        tokio::task::spawn_blocking(move || secret::read_key(&plugin, &grant)).await.ok()?.ok()
    }

    async fn accepts_untried(&self, plugin: &str) -> bool {
        let _hidden = self.live.hide();
        prompt::confirm(&format!("{plugin} has not been tried against its API. Install it anyway?")).await
            == Some(true)
    }
}
