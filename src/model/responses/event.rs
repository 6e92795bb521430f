//! One event of the stream, borrowed from its text. Any field may be absent or null.

use serde::Deserialize;

use crate::model::json::Loose;
use crate::record::Usage;

#[derive(Deserialize)]
pub struct Event<'a> {
    #[serde(borrow, rename = "type")]
    pub kind: Option<Loose<'a>>,
    pub output_index: Option<u64>,
    pub delta: Option<Loose<'a>>,
    pub arguments: Option<Loose<'a>>,
    pub item: Option<Box<Item<'a>>>,
    pub response: Option<Box<Response<'a>>>,
    pub error: Option<Loose<'a>>,
}

#[derive(Default, Deserialize)]
pub struct Item<'a> {
    #[serde(borrow, rename = "type")]
    pub kind: Option<Loose<'a>>,
    pub id: Option<Loose<'a>>,
    pub call_id: Option<Loose<'a>>,
    pub name: Option<Loose<'a>>,
    pub arguments: Option<Loose<'a>>,
    pub phase: Option<Loose<'a>>,
    pub content: Option<Vec<Content<'a>>>,
    pub summary: Option<Vec<Content<'a>>>,
    pub encrypted_content: Option<Loose<'a>>,
}

#[derive(Deserialize)]
pub struct Content<'a> {
    #[serde(borrow)]
    pub text: Option<Loose<'a>>,
    pub refusal: Option<Loose<'a>>,
}

#[derive(Default, Deserialize)]
pub struct Response<'a> {
    #[serde(borrow)]
    pub output: Option<Vec<Item<'a>>>,
    pub incomplete_details: Option<Incomplete<'a>>,
    pub error: Option<Loose<'a>>,
    pub usage: Option<Counts>,
}

#[derive(Deserialize)]
pub struct Incomplete<'a> {
    #[serde(borrow)]
    pub reason: Option<Loose<'a>>,
}

#[derive(Deserialize)]
pub struct Counts {
    input_tokens: Option<u64>,
    input_tokens_details: Option<InputDetails>,
    output_tokens: Option<u64>,
}

#[derive(Default, Deserialize)]
struct InputDetails {
    cached_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
}

impl From<Counts> for Usage {
    fn from(counts: Counts) -> Self {
        let details = counts.input_tokens_details.unwrap_or_default();
        Self {
            input: counts.input_tokens.unwrap_or_default(),
            cache_read: details.cached_tokens.unwrap_or_default(),
            cache_write: details.cache_write_tokens.unwrap_or_default(),
            output: counts.output_tokens.unwrap_or_default(),
            cost: None,
        }
    }
}
