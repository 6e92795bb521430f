//! Passes a request on to a model or a group, and its reply back.

use std::collections::{BTreeMap, HashMap};
use std::mem::take;
use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::Response;
use serde_json::{Value, json};

use super::completion::{Completion, Delta, Ending, new_id};
use super::memory::Memory;
use super::messages::Said;
use super::parameters::Parameters;
use super::{Gateway, Refusal};
use crate::app::App;
use crate::config::Thinking;
use crate::model::{Controls, Model, Progress, Request};
use crate::record::{Entry, Outcome, Part, Reply, Stop, ToolCall, ToolResult};

/// For a client that sets no cap, since some protocols need one.
const USUAL_MAX_OUTPUT: u32 = 32_768;

pub async fn answer(
    gateway: Arc<Gateway>,
    app: &Arc<App>,
    parameters: Parameters,
) -> Result<Response, Refusal> {
    let model = gateway.models.get(app, &parameters.model).await?;
    let completion = Completion::new(&parameters);
    let out = completion.clone();
    completion.respond(async move { forward(&model, &gateway.memory, parameters, &out).await }).await
}

async fn forward(
    model: &Model,
    memory: &Memory,
    mut given: Parameters,
    out: &Completion,
) -> Result<Ending, Refusal> {
    let (system, entries) = conversation(take(&mut given.messages), memory);
    let usual_cap = USUAL_MAX_OUTPUT.min(model.context_window() / 4);
    let request = Request {
        system: &system,
        tools: &given.tools,
        messages: &entries.iter().filter_map(Entry::message).collect::<Vec<_>>(),
        max_output: given.max_output.map_or(usual_cap, |(_, tokens)| tokens),
        conversation: given.cache_key.as_deref().unwrap_or_default(),
        thinking: given.thinking,
        controls: Controls {
            temperature: given.temperature,
            top_p: given.top_p,
            stop: &given.stop,
            tool_choice: given.tool_choice(),
            single_call: given.single_call,
            strict_tools: &given.strict_tools,
            must_think: given.thinking.is_some_and(|level| level != Thinking::Off),
            verbatim_schemas: true,
            irrevocable: given.stream,
            max_retry_delay: None,
        },
    };
    let (mut calls, mut warnings) = (Calls::default(), Vec::new());
    let mut relay = |progress: Progress<'_>| match progress {
        Progress::Routed(member) => out.set_model(member),
        Progress::Text(text) => out.send(Delta::Content(text)),
        Progress::Reasoning(text) => out.send(Delta::ReasoningContent(text)),
        Progress::Call { place, call } => calls.grow(place, call, out),
        Progress::Retrying { .. } => calls = Calls::default(),
        Progress::Warning(warning) => warnings.push(warning.to_owned()),
    };
    let reply = model.complete(request, &mut relay).await?;
    let ids = calls.finish(&reply, given.stream.then_some(out))?;
    let finish_reason = match reply.stop {
        Stop::Finished if ids.is_empty() => "stop",
        Stop::Finished => "tool_calls",
        Stop::Length => "length",
        Stop::Other(_) => "content_filter",
    };
    let ending =
        Ending { message: message(&reply, &ids), finish_reason, spend: reply.usage.into(), warnings };
    if !ids.is_empty() {
        memory.keep(&ids, reply);
    }
    Ok(ending)
}

/// The system prompt and the rest, with each remembered reply as its model wrote it.
fn conversation(messages: Vec<Said>, memory: &Memory) -> (String, Vec<Entry>) {
    let (mut system, mut entries, mut answered) = (Vec::new(), Vec::new(), HashMap::new());
    for said in messages {
        match said {
            Said::System(text) => system.push(text),
            Said::User(text) => entries.push(Entry::Host(text)),
            Said::Assistant { text, calls } => {
                let reply = memory.recall(&text, &calls).unwrap_or_else(|| {
                    let text = Part::Text { text, opaque: Value::Null };
                    let parts = [text].into_iter().chain(calls.iter().cloned().map(Part::Call));
                    Reply { parts: parts.collect(), ..Reply::default() }
                });
                let own = reply.calls().map(|call| (call.id.clone(), call.name.clone()));
                answered = calls.into_iter().map(|call| call.id).zip(own).collect();
                entries.push(Entry::Assistant(reply));
            }
            Said::Tool { call_id, text } => {
                entries.extend(answered.remove(&call_id).map(|(call_id, tool)| {
                    Entry::Tool(ToolResult { call_id, tool, outcome: Outcome::Completed, text, source: None })
                }))
            }
        }
    }
    (system.join("\n\n"), entries)
}

fn message(reply: &Reply, ids: &[String]) -> Value {
    let text = Some(reply.text()).filter(|text| !text.is_empty() || ids.is_empty());
    let mut message = json!({"role": "assistant", "content": text, "refusal": null});
    let thoughts = reply.parts.iter().filter_map(|part| match part {
        Part::Reasoning { text, .. } => Some(text.as_str()),
        _ => None,
    });
    if let Some(reasoning) = Some(thoughts.collect::<String>()).filter(|text| !text.is_empty()) {
        message["reasoning_content"] = reasoning.into();
    }
    if !ids.is_empty() {
        let calls = reply.calls().zip(ids);
        message["tool_calls"] = calls.map(|(call, id)| tool_call(id, &call.name, &call.arguments)).collect();
    }
    message
}

fn tool_call(id: &str, name: &str, arguments: &str) -> Value {
    json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}})
}

/// A reply's calls as far as the client has them, by their place in it.
#[derive(Default)]
struct Calls(BTreeMap<usize, Sent>);

struct Sent {
    index: usize,
    /// Our own, since providers repeat theirs or give none.
    id: String,
    arguments: String,
}

impl Calls {
    fn grow(&mut self, place: usize, call: &ToolCall, out: &Completion) {
        if call.name.is_empty() {
            return;
        }
        let index = self.0.len();
        let sent = self.0.entry(place).or_insert_with(|| {
            let id = new_id("call_");
            let mut opening = tool_call(&id, &call.name, "");
            opening["index"] = index.into();
            out.send(Delta::ToolCalls([opening]));
            Sent { index, id, arguments: String::new() }
        });
        // Until a key begins, it may turn out to be one of the ways to write no arguments.
        if call.arguments.contains('"') {
            sent.catch_up(&call.arguments, out);
        }
    }

    /// Sends what is left to a client that streams, and gives the ids in the reply's order.
    fn finish(mut self, reply: &Reply, stream: Option<&Completion>) -> Result<Vec<String>, Refusal> {
        if let Some(out) = stream {
            for (sent, call) in self.0.values_mut().zip(reply.calls()) {
                if !call.arguments.starts_with(&sent.arguments) {
                    let message =
                        "the model changed a call's arguments after streaming them; ask without `stream`";
                    return Err(Refusal::new(StatusCode::BAD_GATEWAY, message));
                }
                sent.catch_up(&call.arguments, out);
            }
        }
        Ok(self.0.into_values().map(|sent| sent.id).collect())
    }
}

impl Sent {
    fn catch_up(&mut self, arguments: &str, out: &Completion) {
        if let Some(more) = arguments.get(self.arguments.len()..).filter(|more| !more.is_empty()) {
            out.send(Delta::ToolCalls([json!({"index": self.index, "function": {"arguments": more}})]));
            self.arguments.push_str(more);
        }
    }
}
