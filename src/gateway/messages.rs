//! A client's messages, as plain data.

use std::collections::HashSet;

use serde_json::Value;

use super::Refusal;
use super::fields::Fields;
use crate::record::ToolCall;

pub enum Said {
    System(String),
    User(String),
    Assistant { text: String, calls: Vec<ToolCall> },
    Tool { call_id: String, text: String },
}

pub fn read(messages: Vec<Fields>) -> Result<Vec<Said>, Refusal> {
    let (mut all, mut unanswered) = (Vec::new(), HashSet::new());
    for mut message in messages {
        let said = read_one(&mut message)?;
        match &said {
            Said::Assistant { calls, .. } => unanswered = calls.iter().map(|call| call.id.clone()).collect(),
            Said::Tool { call_id, .. } if !unanswered.remove(call_id) => {
                let problem = "it answers no open call of the assistant's message before it";
                return Err(Refusal::invalid(&message.path("tool_call_id"), problem));
            }
            _ => {}
        }
        all.push(said);
    }
    if all.iter().any(|said| matches!(said, Said::User(text) if !text.trim().is_empty())) {
        Ok(all)
    } else {
        Err(Refusal::invalid("messages", "it needs a message from the user"))
    }
}

fn read_one(message: &mut Fields) -> Result<Said, Refusal> {
    let (role, text) = (message.required::<String>("role")?, content(message)?);
    for name in ["name", "audio", "function_call"] {
        // A result's name only repeats that of its call.
        if role != "tool" && message.value(name).is_some() {
            return Err(Refusal::unsupported(&message.path(name), "this gateway cannot honour it"));
        }
    }
    Ok(match role.as_str() {
        "system" | "developer" => Said::System(text),
        "user" => Said::User(text),
        "assistant" => {
            let calls = message.list("tool_calls")?.into_iter().map(call).collect::<Result<_, _>>()?;
            Said::Assistant { text, calls }
        }
        "tool" => Said::Tool { call_id: message.required("tool_call_id")?, text },
        _ => {
            let problem = "it must be system, developer, user, assistant or tool";
            return Err(Refusal::invalid(&message.path("role"), problem));
        }
    })
}

fn content(message: &mut Fields) -> Result<String, Refusal> {
    if !message.left.get("content").is_some_and(Value::is_array) {
        return Ok(message.optional("content")?.unwrap_or_default());
    }
    let text = |mut part: Fields| match part.required::<String>("type")?.as_str() {
        kind @ ("text" | "refusal") => part.required::<String>(kind),
        kind => Err(Refusal::unsupported(&part.path(kind), "only text is supported")),
    };
    Ok(message.list("content")?.into_iter().map(text).collect::<Result<Vec<_>, _>>()?.join("\n"))
}

fn call(mut call: Fields) -> Result<ToolCall, Refusal> {
    let mut function = call.function()?;
    let (name, arguments) = (function.required("name")?, function.required("arguments")?);
    Ok(ToolCall { id: call.required("id")?, name, arguments, opaque: Value::Null })
}
