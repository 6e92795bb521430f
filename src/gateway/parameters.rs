//! Reads a request. Every field is used, asks for nothing, or is refused by name.

use std::num::NonZeroU32;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Refusal;
use super::fields::Fields;
use super::messages::{self, Said};
use crate::config::Thinking;
use crate::model::{ToolChoice, ToolDescription};

pub struct Parameters {
    pub model: String,
    pub messages: Vec<Said>,
    pub stream: bool,
    pub include_usage: bool,
    pub thinking: Option<Thinking>,
    pub cache_key: Option<String>,
    pub tools: Vec<ToolDescription>,
    pub strict_tools: Vec<String>,
    pub single_call: bool,
    tool_choice: Option<Choice>,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub stop: Vec<String>,
    /// With the name that it was given under.
    pub max_output: Option<(&'static str, u32)>,
}

enum Choice {
    None,
    Required,
    Named(String),
}

#[derive(Default, Deserialize)]
struct StreamOptions {
    include_usage: Option<bool>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "it must be a string or a list of strings")]
enum Stop {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Effort {
    None,
    Minimal,
    Low,
    Medium,
    High,
    Xhigh,
}

impl Parameters {
    pub fn read(body: &[u8]) -> Result<Self, Refusal> {
        let mut fields = Fields::parse(body)?;
        let (tools, strict_tools) = tools(&mut fields)?;
        let stream_options: StreamOptions = fields.optional("stream_options")?.unwrap_or_default();
        let parameters = Self {
            model: fields.required("model")?,
            messages: messages::read(fields.list("messages")?)?,
            stream: fields.optional("stream")?.unwrap_or(false),
            include_usage: stream_options.include_usage.unwrap_or(false),
            thinking: fields.optional("reasoning_effort")?.map(|effort| match effort {
                Effort::None => Thinking::Off,
                Effort::Minimal | Effort::Low => Thinking::Low,
                Effort::Medium => Thinking::Medium,
                Effort::High | Effort::Xhigh => Thinking::High,
            }),
            cache_key: fields.optional("prompt_cache_key")?,
            single_call: fields.optional("parallel_tool_calls")? == Some(false) && !tools.is_empty(),
            tool_choice: tool_choice(fields.value("tool_choice"), &tools)?,
            tools,
            strict_tools,
            temperature: fields.number_up_to("temperature", 2.0)?,
            top_p: fields.number_up_to("top_p", 1.0)?,
            stop: match fields.optional("stop")? {
                Some(Stop::One(stop)) => vec![stop],
                Some(Stop::Several(stops)) => stops,
                None => Vec::new(),
            },
            max_output: max_output(&mut fields, "max_completion_tokens")?
                .or(max_output(&mut fields, "max_tokens")?),
        };
        match fields.left.iter().find(|(name, value)| !asks_nothing(name, value)) {
            Some((name, _)) => Err(Refusal::unsupported(name, "this gateway cannot honour it")),
            None => Ok(parameters),
        }
    }

    pub fn tool_choice(&self) -> Option<ToolChoice<'_>> {
        self.tool_choice.as_ref().map(|choice| match choice {
            Choice::None => ToolChoice::None,
            Choice::Required => ToolChoice::Required,
            Choice::Named(name) => ToolChoice::Named(name),
        })
    }
}

/// Whether it is a default that is spelled out, or a label that changes no reply.
fn asks_nothing(name: &str, value: &Value) -> bool {
    value.is_null()
        || match name {
            "user" | "safety_identifier" | "metadata" => true,
            "n" => *value == 1,
            "store" | "logprobs" => *value == false,
            "presence_penalty" | "frequency_penalty" | "top_logprobs" => value.as_f64() == Some(0.0),
            "logit_bias" => *value == json!({}),
            "response_format" => *value == json!({"type": "text"}),
            "modalities" => *value == json!(["text"]),
            "service_tier" => *value == "auto",
            _ => false,
        }
}

fn max_output(fields: &mut Fields, name: &'static str) -> Result<Option<(&'static str, u32)>, Refusal> {
    Ok(fields.optional::<NonZeroU32>(name)?.map(|tokens| (name, tokens.get())))
}

/// With the names of the strict ones.
fn tools(fields: &mut Fields) -> Result<(Vec<ToolDescription>, Vec<String>), Refusal> {
    let (mut tools, mut strict) = (Vec::new(), Vec::new());
    for mut tool in fields.list("tools")? {
        let mut function = tool.function()?;
        let name: String = function.required("name")?;
        strict.extend((function.optional("strict")? == Some(true)).then(|| name.clone()));
        let schema = function.optional::<Map<_, _>>("parameters")?.filter(|schema| !schema.is_empty());
        tools.push(ToolDescription {
            name,
            description: function.optional("description")?.unwrap_or_default(),
            parameters: schema.map_or_else(|| json!({"type": "object", "properties": {}}), Value::Object),
        });
    }
    strict.sort();
    Ok((tools, strict))
}

fn tool_choice(given: Option<Value>, tools: &[ToolDescription]) -> Result<Option<Choice>, Refusal> {
    let Some(given) = given else { return Ok(None) };
    let named = tools.iter().find(|tool| given["function"]["name"] == tool.name);
    match (given.as_str(), named) {
        (Some("auto"), _) => Ok(None),
        (Some("none"), _) => Ok((!tools.is_empty()).then_some(Choice::None)),
        (Some("required"), _) if !tools.is_empty() => Ok(Some(Choice::Required)),
        (_, Some(tool)) => Ok(Some(Choice::Named(tool.name.clone()))),
        _ => Err(Refusal::invalid(
            "tool_choice",
            "it must be auto or none, or else require or name one of `tools`",
        )),
    }
}
