//! One event of the stream, borrowed from its text. Any field may be absent or null.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::model::json::Loose;
use crate::record::Usage;

#[derive(Deserialize)]
pub struct Chunk<'a> {
    #[serde(borrow)]
    pub choices: Option<Vec<Choice<'a>>>,
    pub usage: Option<Box<Counts>>,
    pub x_groq: Option<Groq>,
    pub error: Option<&'a RawValue>,
}

#[derive(Deserialize)]
pub struct Groq {
    pub usage: Option<Box<Counts>>,
}

#[derive(Deserialize)]
pub struct Choice<'a> {
    #[serde(borrow)]
    pub delta: Option<Delta<'a>>,
    pub finish_reason: Option<Loose<'a>>,
    pub usage: Option<Box<Counts>>,
}

#[derive(Deserialize)]
pub struct Delta<'a> {
    #[serde(borrow)]
    pub content: Option<Loose<'a>>,
    pub refusal: Option<Loose<'a>>,
    pub reasoning_content: Option<Loose<'a>>,
    pub reasoning: Option<Loose<'a>>,
    pub reasoning_text: Option<Loose<'a>>,
    pub reasoning_details: Option<Vec<Map<String, Value>>>,
    pub tool_calls: Option<Vec<CallFragment<'a>>>,
}

#[derive(Deserialize)]
pub struct CallFragment<'a> {
    pub index: Option<i64>,
    #[serde(borrow)]
    pub id: Option<Loose<'a>>,
    pub function: Option<FunctionFragment<'a>>,
    /// Where Gemini signs a call.
    pub extra_content: Option<Box<Value>>,
}

#[derive(Default, Deserialize)]
pub struct FunctionFragment<'a> {
    #[serde(borrow)]
    pub name: Option<Loose<'a>>,
    pub arguments: Option<Loose<'a>>,
}

/// An item of `content`, where Mistral sends it as a list.
#[derive(Deserialize)]
pub struct Block<'a> {
    #[serde(borrow)]
    pub text: Option<Loose<'a>>,
    pub thinking: Option<Vec<Block<'a>>>,
}

#[derive(Deserialize)]
pub struct Counts {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    total_tokens: Option<u64>,
    prompt_cache_hit_tokens: Option<u64>,
    cached_tokens: Option<u64>,
    prompt_tokens_details: Option<InputDetails>,
    /// OpenRouter's is a number of US dollars. Others put an object here.
    cost: Option<serde_json::Value>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct InputDetails {
    cached_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
}

impl Counts {
    /// The tokens that count against the output cap.
    pub fn capped_output(&self) -> Option<u64> {
        self.completion_tokens
    }

    /// Overwrites the counts that are present.
    pub fn update(&self, usage: &mut Usage) {
        let details = self.prompt_tokens_details.unwrap_or_default();
        let cached = details.cached_tokens.or(self.prompt_cache_hit_tokens).or(self.cached_tokens);
        // xAI and Gemini count reasoning only in the total.
        let rest =
            self.total_tokens.zip(self.prompt_tokens).and_then(|(total, input)| total.checked_sub(input));
        *usage = Usage {
            input: self.prompt_tokens.unwrap_or(usage.input),
            cache_read: cached.unwrap_or(usage.cache_read),
            cache_write: details.cache_write_tokens.unwrap_or(usage.cache_write),
            output: self.completion_tokens.max(rest).unwrap_or(usage.output),
            cost: self
                .cost
                .as_ref()
                .and_then(|cost| cost.as_f64())
                .filter(|cost| *cost >= 0.0)
                .or(usage.cost),
        };
    }
}
