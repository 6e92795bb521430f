//! The request's body, written straight from the borrowed conversation.

use std::ops::Not;

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::NO_SIGNATURE;
use crate::model::history::{AssistantTurn, Piece, Turn};
use crate::model::json::Joined;
use crate::model::thinking::{Dial, NO_EFFORT, Setting};
use crate::model::wire::Prompt;
use crate::model::{ToolChoice, ToolDescription};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Body<'a> {
    generation_config: GenerationConfig<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_config: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<[Tools<'a>; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_instruction: Option<Content<'a>>,
    contents: Vec<Content<'a>>,
}

impl<'a> Body<'a> {
    pub fn new(prompt: &Prompt<'a>, dial: Dial) -> Self {
        let declare = |tool: &'a ToolDescription| Declaration {
            name: &tool.name,
            description: &tool.description,
            parameters_json_schema: &tool.parameters,
        };
        let tools = || [Tools { function_declarations: prompt.tools.iter().map(declare).collect() }];
        let mut contents = Vec::with_capacity(2 * prompt.turns.len());
        for turn in prompt.turns {
            match turn {
                Turn::User { preface, text } => contents.push(Content::user(Joined(preface, text))),
                Turn::Assistant(turn) => add_reply(turn, &mut contents),
            }
        }
        let controls = prompt.controls;
        let calling = controls.tool_choice.map(|choice| match choice {
            ToolChoice::None => json!({"mode": "NONE"}),
            ToolChoice::Required => json!({"mode": "ANY"}),
            ToolChoice::Named(name) => json!({"mode": "ANY", "allowedFunctionNames": [name]}),
        });
        Self {
            tool_config: calling.map(|calling| json!({"functionCallingConfig": calling})),
            generation_config: GenerationConfig {
                max_output_tokens: prompt.max_output,
                temperature: controls.temperature,
                top_p: controls.top_p,
                stop_sequences: controls.stop,
                thinking_config: thinking(prompt, dial),
            },
            tools: (!prompt.tools.is_empty()).then(tools),
            system_instruction: (!prompt.system.is_empty()).then(|| Content::user(prompt.system.into())),
            contents,
        }
    }
}

fn thinking(prompt: &Prompt<'_>, dial: Dial) -> Option<ThinkingConfig> {
    let (thinking_level, thinking_budget) = match dial.at(prompt.thinking) {
        Some(Setting::Effort(effort)) if effort == NO_EFFORT => (None, Some(0)),
        Some(Setting::Effort(effort)) => (Some(effort.as_str()), None),
        Some(Setting::Budget(budget)) => (None, Some(*budget)),
        _ if dial.is_known_to_think() => (None, None),
        _ => return None,
    };
    Some(ThinkingConfig { include_thoughts: thinking_budget != Some(0), thinking_level, thinking_budget })
}

/// All of a turn's calls go in one content, and as many responses, in the same order, in the next.
fn add_reply<'a>(turn: &'a AssistantTurn<'a>, contents: &mut Vec<Content<'a>>) {
    let (mut parts, mut responses) = (Vec::new(), Vec::new());
    for piece in turn.pieces() {
        match piece {
            Piece::Text { text, opaque } | Piece::Reasoning { text, opaque } => {
                let thought = matches!(piece, Piece::Reasoning { .. });
                let thought_signature = opaque["signature"].as_str();
                if thought_signature.is_some() || !thought {
                    parts.push(Part { data: Data::Text(text.into()), thought, thought_signature });
                }
            }
            Piece::Call { call, opaque } => {
                let (id, name) = (opaque["id"].as_str(), &*call.recorded.name);
                let unsigned =
                    responses.is_empty() && parts.iter().all(|part: &Part| part.thought_signature.is_none());
                let thought_signature = opaque["signature"].as_str().or(unsigned.then_some(NO_SIGNATURE));
                let data = Data::FunctionCall(Call { id, name, args: call.arguments });
                parts.push(Part { data, thought: false, thought_signature });
                let response =
                    if call.failed { Response::Error(call.result) } else { Response::Output(call.result) };
                responses.push(Part::plain(Data::FunctionResponse(Answer { id, name, response })));
            }
        }
    }
    match contents.last_mut() {
        // Calls must come straight after the user's turn.
        Some(last) if last.role == "model" => last.parts.append(&mut parts),
        _ => contents.push(Content { role: "model", parts }),
    }
    if !responses.is_empty() {
        contents.push(Content { role: "user", parts: responses });
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct GenerationConfig<'a> {
    max_output_tokens: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_p: Option<f64>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    stop_sequences: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_config: Option<ThinkingConfig>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ThinkingConfig {
    include_thoughts: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_level: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_budget: Option<u32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tools<'a> {
    function_declarations: Vec<Declaration<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Declaration<'a> {
    name: &'a str,
    description: &'a str,
    /// The older `parameters` takes only a subset of JSON Schema.
    parameters_json_schema: &'a Value,
}

#[derive(Serialize)]
struct Content<'a> {
    role: &'static str,
    parts: Vec<Part<'a>>,
}

impl<'a> Content<'a> {
    fn user(text: Joined<'a>) -> Self {
        Self { role: "user", parts: vec![Part::plain(Data::Text(text))] }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Part<'a> {
    #[serde(flatten)]
    data: Data<'a>,
    #[serde(skip_serializing_if = "Not::not")]
    thought: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    thought_signature: Option<&'a str>,
}

impl<'a> Part<'a> {
    fn plain(data: Data<'a>) -> Self {
        Self { data, thought: false, thought_signature: None }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Data<'a> {
    Text(Joined<'a>),
    FunctionCall(Call<'a>),
    FunctionResponse(Answer<'a>),
}

#[derive(Serialize)]
struct Call<'a> {
    /// Only one that Gemini gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    name: &'a str,
    args: &'a RawValue,
}

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    name: &'a str,
    response: Response<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Response<'a> {
    Output(&'a str),
    Error(&'a str),
}
