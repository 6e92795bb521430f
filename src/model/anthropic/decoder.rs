//! Builds a reply from the events of a stream. A thinking part keeps its `signature`, or the
//! `data` of a redacted one, in `opaque`.

use serde::Deserialize;
use serde_json::Value;

use crate::model::Sink;
use crate::model::draft::{Draft, Voice, parse_event};
use crate::model::failure::Failure;
use crate::model::json::{Loose, text_in};
use crate::model::wire::{Decoder, Flow};
use crate::record::{Reply, Speaker, Stop};

#[derive(Default)]
pub struct AnthropicDecoder {
    draft: Draft,
    uncached_input: u64,
}

impl Decoder for AnthropicDecoder {
    fn event(&mut self, data: &str, progress: &mut Sink<'_>) -> Result<Flow, Failure> {
        let Some(event) = parse_event::<Event>(data, self.draft.stop.is_some())? else {
            return Ok(Flow::KeepAlive);
        };
        let index = event.index.unwrap_or_default();
        match &*text_in(event.kind) {
            "content_block_delta" => self.extend(index, &event.delta.unwrap_or_default(), progress),
            "content_block_start" => self.start(index, &event.content_block.unwrap_or_default(), progress),
            "message_start" => self.count(event.message.and_then(|message| message.usage)),
            "message_delta" => {
                self.count(event.usage);
                if let Some(reason) = event.delta.and_then(|delta| delta.stop_reason?.text()) {
                    self.draft.stop = Some(stop_for(&reason));
                }
            }
            "message_stop" => {
                self.draft.stop.get_or_insert_default();
                return Ok(Flow::Done);
            }
            kind if kind == "error" || event.error.is_some() => return Err(Failure::of_event(data)),
            _ => return Ok(Flow::KeepAlive),
        }
        Ok(self.draft.flow())
    }

    fn finish(self: Box<Self>, speaker: Speaker) -> Result<Reply, Failure> {
        self.draft.finish(speaker)
    }
}

impl AnthropicDecoder {
    fn start(&mut self, index: u64, block: &Block<'_>, progress: &mut Sink<'_>) {
        self.draft.close(index);
        match &*text_in(block.kind) {
            "tool_use" => self.draft.write_call(index, progress, |call| {
                (call.id, call.name) = (text_in(block.id).into(), text_in(block.name).into());
                // An empty object only holds the place of the fragments to come.
                let given = block.input.map(Loose::json).filter(|input| input.contains(':'));
                call.arguments = given.unwrap_or_default().into();
            }),
            "redacted_thinking" => {
                *self.draft.passage(index, Voice::Thought).opaque =
                    Value::from_iter([("data", text_in(block.data))]);
            }
            _ => self.extend(index, block, progress),
        }
    }

    fn extend(&mut self, index: u64, delta: &Block<'_>, progress: &mut Sink<'_>) {
        self.draft.write(index, Voice::Aloud, &text_in(delta.text), progress);
        self.draft.write(index, Voice::Thought, &text_in(delta.thinking), progress);
        if let Some(fragment) = delta.partial_json.and_then(Loose::text) {
            self.draft.write_call(index, progress, |call| call.arguments.push_str(&fragment));
        }
        if let Some(fragment) = delta.signature.and_then(Loose::text) {
            match &mut self.draft.passage(index, Voice::Thought).opaque["signature"] {
                Value::String(signature) => signature.push_str(&fragment),
                absent => *absent = fragment.into(),
            }
        }
    }

    /// Counts are cumulative, and an event may hold only some of them.
    fn count(&mut self, counts: Option<Counts>) {
        let Some(counts) = counts else { return };
        let usage = &mut self.draft.usage;
        self.uncached_input = counts.input_tokens.filter(|&count| count > 0).unwrap_or(self.uncached_input);
        usage.cache_read = counts.cache_read_input_tokens.unwrap_or(usage.cache_read);
        usage.cache_write = counts.cache_creation_input_tokens.unwrap_or(usage.cache_write);
        usage.output = counts.output_tokens.unwrap_or(usage.output);
        usage.input = self.uncached_input.saturating_add(usage.cache_read).saturating_add(usage.cache_write);
    }
}

fn stop_for(reason: &str) -> Stop {
    match reason {
        "end_turn" | "tool_use" | "stop_sequence" => Stop::Finished,
        "max_tokens" | "model_context_window_exceeded" => Stop::Length,
        other => Stop::Other(other.into()),
    }
}

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(borrow, rename = "type")]
    kind: Option<Loose<'a>>,
    index: Option<u64>,
    content_block: Option<Box<Block<'a>>>,
    delta: Option<Block<'a>>,
    message: Option<Start>,
    usage: Option<Counts>,
    error: Option<Loose<'a>>,
}

/// The start of a block, or a delta of a block or of the message.
#[derive(Default, Deserialize)]
struct Block<'a> {
    #[serde(borrow, rename = "type")]
    kind: Option<Loose<'a>>,
    text: Option<Loose<'a>>,
    thinking: Option<Loose<'a>>,
    signature: Option<Loose<'a>>,
    data: Option<Loose<'a>>,
    id: Option<Loose<'a>>,
    name: Option<Loose<'a>>,
    input: Option<Loose<'a>>,
    partial_json: Option<Loose<'a>>,
    stop_reason: Option<Loose<'a>>,
}

#[derive(Deserialize)]
struct Start {
    usage: Option<Counts>,
}

#[derive(Deserialize)]
struct Counts {
    input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}
