//! The request's body, written straight from the borrowed conversation.

use std::sync::LazyLock;

use serde::Serialize;
use serde_json::{Value, json};

use super::reasoning::Replay;
use crate::model::gemini::NO_SIGNATURE;
use crate::model::history::{AnsweredCall, AssistantTurn, Turn};
use crate::model::json::Joined;
use crate::model::presets::{Preset, Quirks};
use crate::model::thinking::{Dial, Setting};
use crate::model::wire::{CacheMark, Prompt};
use crate::model::{ToolChoice, ToolDescription};

static UNSIGNED: LazyLock<Value> = LazyLock::new(|| json!({"google": {"thought_signature": NO_SIGNATURE}}));

pub fn body<'a>(prompt: &Prompt<'a>, preset: &'static Preset) -> Body<'a> {
    let (quirks, controls) = (preset.quirks, prompt.controls);
    let function = |tool: &'a ToolDescription| Declaration {
        tool,
        strict: controls.is_strict(&tool.name).then_some(true),
    };
    let (reasoning_effort, thinking) = match Dial::of(preset, prompt.model).at(prompt.thinking) {
        Some(Setting::Effort(effort)) => (Some(effort.as_str()), None),
        Some(Setting::Switch(on)) => (None, Some(if *on { Switch::Enabled } else { Switch::Disabled })),
        Some(Setting::Budget(_)) | None => (None, None),
    };
    Body {
        model: prompt.model,
        stream: true,
        stream_options: (!quirks.no_stream_options).then_some(StreamOptions { include_usage: true }),
        max_tokens: (!quirks.max_completion_tokens).then_some(prompt.max_output),
        max_completion_tokens: quirks.max_completion_tokens.then_some(prompt.max_output),
        prompt_cache_key: prompt.cache_key(quirks),
        reasoning_effort,
        thinking,
        temperature: controls.temperature.or(quirks.temperature),
        top_p: controls.top_p,
        stop: controls.stop,
        tool_choice: controls.tool_choice.map(|choice| match choice {
            ToolChoice::None => json!("none"),
            ToolChoice::Required => json!("required"),
            ToolChoice::Named(name) => json!({"type": "function", "function": {"name": name}}),
        }),
        parallel_tool_calls: controls.single_call.then_some(false),
        tools: prompt.tools.iter().map(|tool| Tool { function: function(tool) }).collect(),
        messages: messages(prompt, quirks),
    }
}

fn messages<'a>(prompt: &Prompt<'a>, quirks: Quirks) -> Vec<Message<'a>> {
    let mut messages = Vec::with_capacity(2 * prompt.turns.len() + 1);
    if !prompt.system.is_empty() {
        messages.push(Message::System { content: Content::Plain(prompt.system.into()) });
    }
    for turn in prompt.turns {
        match turn {
            Turn::User { preface, text } => {
                if quirks.no_user_after_tool && matches!(messages.last(), Some(Message::Tool { .. })) {
                    let reasoning = Replay::default();
                    messages.push(Message::Assistant {
                        content: Some("Noted."),
                        tool_calls: vec![],
                        reasoning,
                    });
                }
                messages.push(Message::User { content: Content::Plain(Joined(preface, text)) });
            }
            Turn::Assistant(turn) => {
                messages.push(assistant(turn, quirks));
                let result = |call: &'a AnsweredCall| Message::Tool {
                    tool_call_id: &call.id,
                    content: Content::Plain(call.result.into()),
                };
                messages.extend(turn.calls.iter().map(result));
            }
        }
    }
    if quirks.claude_cache_marks && prompt.model.starts_with("anthropic/") {
        messages.iter_mut().take(1).for_each(Message::mark_for_cache);
        messages.iter_mut().rev().take(1).for_each(Message::mark_for_cache);
    }
    messages
}

fn assistant<'a>(turn: &'a AssistantTurn<'a>, quirks: Quirks) -> Message<'a> {
    let call = |(position, call): (usize, &'a AnsweredCall)| {
        let own = Some(&call.recorded.opaque).filter(|opaque| turn.own_parts.is_some() && !opaque.is_null());
        Call {
            id: &call.id,
            function: Function { name: &call.recorded.name, arguments: call.arguments.get() },
            extra_content: own.or_else(|| (quirks.signed_calls && position == 0).then(|| &*UNSIGNED)),
        }
    };
    Message::Assistant {
        content: Some(&*turn.text).filter(|text| !text.is_empty()),
        tool_calls: turn.calls.iter().enumerate().map(call).collect(),
        reasoning: Replay::of(turn.own_parts.unwrap_or_default(), quirks.reasoning),
    }
}

#[derive(Serialize)]
pub struct Body<'a> {
    model: &'a str,
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_options: Option<StreamOptions>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_cache_key: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<Switch>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_p: Option<f64>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    stop: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parallel_tool_calls: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Switch {
    Enabled,
    Disabled,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    function: Declaration<'a>,
}

#[derive(Serialize)]
struct Declaration<'a> {
    #[serde(flatten)]
    tool: &'a ToolDescription,
    #[serde(skip_serializing_if = "Option::is_none")]
    strict: Option<bool>,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum Message<'a> {
    System {
        content: Content<'a>,
    },
    User {
        content: Content<'a>,
    },
    Assistant {
        content: Option<&'a str>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
        #[serde(flatten)]
        reasoning: Replay<'a>,
    },
    Tool {
        tool_call_id: &'a str,
        content: Content<'a>,
    },
}

impl Message<'_> {
    fn mark_for_cache(&mut self) {
        if let Self::System { content } | Self::User { content } | Self::Tool { content, .. } = self
            && let Content::Plain(text) = *content
        {
            *content = Content::Marked([MarkedText { text, cache_control: CacheMark::Ephemeral }]);
        }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Plain(Joined<'a>),
    Marked([MarkedText<'a>; 1]),
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "text")]
struct MarkedText<'a> {
    text: Joined<'a>,
    cache_control: CacheMark,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: &'a str,
    function: Function<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<&'a Value>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: &'a str,
}
