//! The request's body, written straight from the borrowed conversation.

use serde::Serialize;
use serde_json::{Value, json};

use crate::model::history::{AssistantTurn, Piece, Turn};
use crate::model::json::Joined;
use crate::model::presets::Preset;
use crate::model::thinking::{Dial, NO_EFFORT, Setting};
use crate::model::wire::Prompt;
use crate::model::{ToolChoice, ToolDescription};

const SMALLEST_OUTPUT_CAP: u32 = 16;

#[derive(Serialize)]
pub struct Body<'a> {
    model: &'a str,
    stream: bool,
    store: bool,
    max_output_tokens: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_p: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parallel_tool_calls: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<Reasoning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    include: Option<[&'static str; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_cache_key: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    instructions: &'a str,
    input: Vec<Item<'a>>,
}

impl<'a> Body<'a> {
    pub fn new(prompt: &Prompt<'a>, preset: &'static Preset) -> Self {
        let dial = Dial::of(preset, prompt.model);
        let reasoning = match dial.at(prompt.thinking) {
            Some(Setting::Effort(effort)) => {
                Some(Reasoning { effort, summary: (effort != NO_EFFORT).then_some("auto") })
            }
            _ => None,
        };
        let mut input = Vec::with_capacity(3 * prompt.turns.len());
        for turn in prompt.turns {
            match turn {
                Turn::User { preface, text } => {
                    let content = [Content::InputText { text: Joined(preface, text) }];
                    input.push(Item::Message { role: "user", id: None, status: None, phase: None, content });
                }
                Turn::Assistant(turn) => add_reply(turn, &mut input),
            }
        }
        let controls = prompt.controls;
        Self {
            model: prompt.model,
            stream: true,
            store: false,
            max_output_tokens: prompt.max_output.max(SMALLEST_OUTPUT_CAP),
            temperature: controls.temperature,
            top_p: controls.top_p,
            tool_choice: controls.tool_choice.map(|choice| match choice {
                ToolChoice::None => json!("none"),
                ToolChoice::Required => json!("required"),
                ToolChoice::Named(name) => json!({"type": "function", "name": name}),
            }),
            parallel_tool_calls: controls.single_call.then_some(false),
            reasoning,
            include: (dial.may_think() && !preset.quirks.no_include)
                .then_some(["reasoning.encrypted_content"]),
            prompt_cache_key: prompt.cache_key(preset.quirks),
            tools: prompt
                .tools
                .iter()
                .map(|tool| Tool { tool, strict: controls.is_strict(&tool.name) })
                .collect(),
            instructions: prompt.system,
            input,
        }
    }
}

/// An item's id ties it to the reasoning before it, so ids and reasoning go back together or not
/// at all. Reasoning needs its ciphertext, since nothing is stored, and an item after it.
fn add_reply<'a>(turn: &'a AssistantTurn<'a>, input: &mut Vec<Item<'a>>) {
    let linked = turn.pieces().all(|piece| match piece {
        Piece::Reasoning { opaque, .. } => opaque["encrypted_content"].is_string(),
        _ => true,
    });
    let id = |opaque: &'a Value| opaque["id"].as_str().filter(|_| linked);
    input.extend(turn.pieces().filter_map(|piece| match piece {
        Piece::Reasoning { opaque, .. } => linked.then_some(Item::Whole(opaque)),
        Piece::Text { text, opaque } => (!text.is_empty() || id(opaque).is_some()).then(|| Item::Message {
            role: "assistant",
            id: id(opaque),
            status: Some("completed"),
            phase: opaque["phase"].as_str(),
            content: [Content::OutputText { text, annotations: [] }],
        }),
        Piece::Call { call, opaque } => Some(Item::FunctionCall {
            id: id(opaque),
            call_id: &call.id,
            name: &call.recorded.name,
            arguments: call.arguments.get(),
        }),
    }));
    while input.pop_if(|last| matches!(last, Item::Whole(_))).is_some() {}
    input.extend(
        turn.calls.iter().map(|call| Item::FunctionCallOutput { call_id: &call.id, output: call.result }),
    );
}

#[derive(Serialize)]
struct Reasoning {
    effort: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    #[serde(flatten)]
    tool: &'a ToolDescription,
    /// Left unsaid, it is turned on, and optional parameters come back filled with blanks.
    strict: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        status: Option<&'static str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        phase: Option<&'a str>,
        content: [Content<'a>; 1],
    },
    FunctionCall {
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a str>,
        call_id: &'a str,
        name: &'a str,
        arguments: &'a str,
    },
    FunctionCallOutput {
        call_id: &'a str,
        output: &'a str,
    },
    /// Reasoning, as it came.
    #[serde(untagged)]
    Whole(&'a Value),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Content<'a> {
    InputText { text: Joined<'a> },
    OutputText { text: &'a str, annotations: [(); 0] },
}
