//! The request's body, written straight from the borrowed conversation.

use serde::Serialize;
use serde_json::{Value, json};

use super::messages::{self, Block, Message};
use crate::model::thinking::{Dial, NO_EFFORT, Setting};
use crate::model::wire::Prompt;
use crate::model::{Controls, ToolChoice, ToolDescription};

const SMALLEST_BUDGET: u32 = 1024;

#[derive(Serialize)]
pub struct Body<'a> {
    model: &'a str,
    stream: bool,
    max_tokens: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_p: Option<f64>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    stop_sequences: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<Thinking>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<OutputConfig>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<[Block<'a>; 1]>,
    messages: Vec<Message<'a>>,
}

impl<'a> Body<'a> {
    pub fn new(prompt: &Prompt<'a>, dial: Dial) -> Self {
        let (thinking, effort) = thinking(prompt, dial);
        let tool = |tool: &'a ToolDescription| Tool {
            name: &tool.name,
            description: &tool.description,
            input_schema: &tool.parameters,
        };
        let controls = prompt.controls;
        Self {
            model: prompt.model,
            stream: true,
            max_tokens: prompt.max_output,
            temperature: controls.temperature,
            top_p: controls.top_p,
            stop_sequences: controls.stop,
            tool_choice: tool_choice(controls),
            thinking,
            output_config: effort.map(|effort| OutputConfig { effort }),
            tools: prompt.tools.iter().map(tool).collect(),
            system: (!prompt.system.trim().is_empty()).then(|| [Block::cached(prompt.system)]),
            messages: messages::of(prompt.turns),
        }
    }

    pub fn drops_stale_thinking(&self) -> bool {
        matches!(self.thinking, Some(Thinking::Adaptive { block_binding: Some(_), .. }))
    }
}

fn tool_choice(controls: Controls<'_>) -> Option<Value> {
    let single = controls.single_call;
    Some(match controls.tool_choice {
        None if !single => return None,
        None => json!({"type": "auto", "disable_parallel_tool_use": single}),
        Some(ToolChoice::None) => json!({"type": "none"}),
        Some(ToolChoice::Required) => json!({"type": "any", "disable_parallel_tool_use": single}),
        Some(ToolChoice::Named(name)) => {
            json!({"type": "tool", "name": name, "disable_parallel_tool_use": single})
        }
    })
}

fn thinking(prompt: &Prompt<'_>, dial: Dial) -> (Option<Thinking>, Option<&'static str>) {
    let binding = Binding { prefix_mismatch_behavior: "drop_block" };
    let adaptive = Thinking::Adaptive {
        display: "summarized",
        block_binding: dial.is_bound_to_prefix().then_some(binding),
    };
    match dial.at(prompt.thinking) {
        Some(Setting::Effort(effort)) if effort == NO_EFFORT => (Some(Thinking::Disabled), None),
        Some(Setting::Effort(effort)) => (Some(adaptive), Some(effort)),
        Some(Setting::Budget(wanted)) => {
            // The budget comes out of the output cap, and the answer needs some too.
            let budget_tokens = (prompt.max_output / 4 * 3).min(*wanted);
            let possible =
                budget_tokens >= SMALLEST_BUDGET && !messages::in_unthinking_tool_loop(prompt.turns);
            (possible.then_some(Thinking::Enabled { budget_tokens }), None)
        }
        // These think unasked, but show it and forgive a changed prefix only when told to.
        _ => (dial.is_bound_to_prefix().then_some(adaptive), None),
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Thinking {
    Disabled,
    Enabled {
        budget_tokens: u32,
    },
    Adaptive {
        display: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        block_binding: Option<Binding>,
    },
}

#[derive(Serialize)]
struct Binding {
    prefix_mismatch_behavior: &'static str,
}

#[derive(Serialize)]
struct OutputConfig {
    effort: &'static str,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a Value,
}
