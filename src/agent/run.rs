use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;

use anyhow::{Context as _, Result, anyhow};
use serde_json::Value;

use super::{Budget, Context, Decision, Done, Event, Events, Gate, Toolbox};
use crate::plugin::Schema;
use crate::record::{Entry, Outcome, Part, Reply, Speaker, Stop, ToolCall, ToolResult};
use crate::store::Conversation;

pub struct Agent<'a> {
    pub context: Context<'a>,
    pub gate: &'a dyn Gate,
    pub events: &'a dyn Events,
    pub budget: Budget,
}

pub enum Ending {
    /// The model replied without calling a tool.
    Replied(Reply),
    /// A tool ended the run.
    EndedByTool,
}

/// Schemas, compiled when their tool is first called.
type Schemas = HashMap<String, Schema>;

/// A call that did not complete, and what the model is told.
type Refusal = (Outcome, String);

impl Agent<'_> {
    pub async fn run(&mut self, conversation: &mut Conversation, tools: &mut dyn Toolbox) -> Result<Ending> {
        let mut schemas = Schemas::new();
        loop {
            self.budget.take_step()?;
            let reply = self.context.ask(conversation, tools, self.events).await?;
            let (calls, was_cut): (Vec<_>, _) =
                (reply.calls().cloned().collect(), reply.stop == Stop::Length);
            if calls.is_empty() {
                conversation.append(Entry::Assistant(reply.clone()))?;
                return Ok(Ending::Replied(reply));
            }
            // Recorded before they run, so that a crash never repeats an effect.
            conversation.append(Entry::Assistant(reply))?;

            let mut ended = false;
            for (calls_left, call) in (1..=calls.len()).rev().zip(calls) {
                self.events.emit(Event::ToolCall(&call));
                let done = match ended {
                    true => Err((Outcome::Blocked, "an earlier call ended the turn".to_owned())),
                    false => self.execute(&call, was_cut, &mut schemas, conversation, tools).await,
                };
                ended |= done.as_ref().is_ok_and(|done| done.ends_run);
                let mut result = result_of(call, done);
                self.context.fit_result(&mut result.text, calls_left, conversation.transcript());
                finish(result, conversation, self.events)?;
            }
            if ended {
                return Ok(Ending::EndedByTool);
            }
            tools.after_calls(conversation)?;
        }
    }

    async fn execute(
        &mut self,
        call: &ToolCall,
        was_cut: bool,
        schemas: &mut Schemas,
        conversation: &mut Conversation,
        tools: &mut dyn Toolbox,
    ) -> Result<Done, Refusal> {
        let arguments = validate(call, was_cut, schemas, tools).map_err(failed)?;
        if let Some(reason) = self.budget.count_call(&call.name, &arguments) {
            return Err((Outcome::Blocked, reason));
        }
        let done = run_if_allowed(&call.name, arguments, self.gate, conversation, tools).await?;
        if done.changed_state {
            self.budget.forget_calls();
        }
        Ok(done)
    }
}

/// Takes a client's call through the same steps as a model's. Only the budget is left out, since a
/// client may well repeat itself.
pub async fn run_client_call(
    call: ToolCall,
    gate: &dyn Gate,
    events: &dyn Events,
    conversation: &mut Conversation,
    tools: &mut dyn Toolbox,
) -> Result<()> {
    let parts = vec![Part::Call(call.clone())];
    conversation.append(Entry::Assistant(Reply { speaker: Speaker::client(), parts, ..Reply::default() }))?;
    events.emit(Event::ToolCall(&call));
    let done = match validate(&call, false, &mut Schemas::new(), tools) {
        Ok(arguments) => run_if_allowed(&call.name, arguments, gate, conversation, tools).await,
        Err(error) => Err(failed(error)),
    };
    finish(result_of(call, done), conversation, events)
}

async fn run_if_allowed(
    tool: &str,
    arguments: Value,
    gate: &dyn Gate,
    conversation: &mut Conversation,
    tools: &mut dyn Toolbox,
) -> Result<Done, Refusal> {
    let needs_consent = tools.needs_consent(tool, &arguments, conversation.transcript());
    if let Decision::Block(reason) = gate.decide(tool, &arguments, needs_consent).await {
        return Err((Outcome::Blocked, reason));
    }
    tools.run(tool, arguments, conversation).await.map_err(failed)
}

fn failed(error: anyhow::Error) -> Refusal {
    (Outcome::Failed, format!("{error:#}"))
}

fn validate(call: &ToolCall, was_cut: bool, schemas: &mut Schemas, tools: &dyn Toolbox) -> Result<Value> {
    let tool = tools.find(&call.name).with_context(|| {
        let names: Vec<_> = tools.offered().iter().map(|tool| tool.name.as_str()).collect();
        format!("unknown tool {:.80}. The tools are: {}", call.name, names.join(", "))
    })?;
    let arguments =
        serde_json::from_str(&call.arguments).map_err(|error| match was_cut || error.is_eof() {
            true => anyhow!(
                "the call was cut off, perhaps at the output limit, so it did not run. Send a shorter one"
            ),
            false => anyhow!(
                "the arguments are not JSON ({error}), so the call did not run: {:.300}",
                call.arguments
            ),
        })?;
    match schemas.entry(call.name.clone()) {
        Slot::Occupied(known) => known.get().check(arguments),
        Slot::Vacant(unknown) => unknown.insert(Schema::compile(&tool.parameters)?).check(arguments),
    }
}

fn result_of(call: ToolCall, done: Result<Done, Refusal>) -> ToolResult {
    let (outcome, text, source) = match done {
        Ok(done) => (Outcome::Completed, done.text, done.source.map(Box::new)),
        Err((outcome, reason)) => (outcome, format!("{outcome:?}: {reason}"), None),
    };
    ToolResult { call_id: call.id, tool: call.name, outcome, text, source }
}

fn finish(result: ToolResult, conversation: &mut Conversation, events: &dyn Events) -> Result<()> {
    conversation.append(Entry::Tool(result))?;
    if let Some(Entry::Tool(result)) = conversation.transcript().entries().last() {
        events.emit(Event::ToolResult(result));
    }
    Ok(())
}

/// Records the calls that a cancelled or killed run left without a result.
pub fn close_open_calls(conversation: &mut Conversation, events: &dyn Events) -> Result<()> {
    let open: Vec<_> = conversation.transcript().open_calls().into_iter().cloned().collect();
    let reason = "the turn was stopped before this call finished, so it may or may not have had its effect";
    open.into_iter().try_for_each(|call| {
        finish(result_of(call, Err((Outcome::Interrupted, reason.to_owned()))), conversation, events)
    })
}
