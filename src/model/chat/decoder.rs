//! Builds a reply from the chunks of a stream.

use serde_json::Value;

use super::calls::Calls;
use super::chunk::{Block, Chunk, Counts, Delta};
use super::reasoning::Reasoning;
use crate::model::draft::{parse_event, settle_calls};
use crate::model::failure::{Cause, Failure};
use crate::model::json::Loose;
use crate::model::wire::{Decoder, Flow};
use crate::model::{Progress, Sink};
use crate::record::{Part, Reply, Speaker, Stop, Usage};

#[derive(Default)]
pub struct ChatDecoder {
    max_output: u64,
    text: String,
    reasoning: Reasoning,
    calls: Calls,
    usage: Usage,
    stop: Option<Stop>,
    refused: bool,
    reached_cap: bool,
    done: bool,
}

impl ChatDecoder {
    pub fn new(max_output: u32) -> Self {
        Self { max_output: max_output.into(), ..Self::default() }
    }

    fn read_delta(&mut self, delta: Delta<'_>, progress: &mut Sink<'_>) {
        let fields = [
            ("reasoning_content", delta.reasoning_content),
            ("reasoning", delta.reasoning),
            ("reasoning_text", delta.reasoning_text),
        ];
        if let Some((field, text)) =
            fields.into_iter().find_map(|(field, value)| Some((field, value?.text()?)))
        {
            self.think(Some(field), &text, progress);
        }
        delta.reasoning_details.into_iter().flatten().for_each(|detail| self.reasoning.add_detail(detail));
        match delta.content {
            Some(list) if list.json().starts_with('[') => self.read_blocks(list, progress),
            content => self.say(content, progress),
        }
        self.refused |= delta.refusal.and_then(Loose::text).is_some();
        self.say(delta.refusal, progress);
        delta.tool_calls.into_iter().flatten().for_each(|fragment| self.calls.add(fragment, progress));
    }

    fn read_blocks(&mut self, list: Loose<'_>, progress: &mut Sink<'_>) {
        for block in serde_json::from_str::<Vec<Block>>(list.json()).unwrap_or_default() {
            for thought in block.thinking.into_iter().flatten().filter_map(|thought| thought.text?.text()) {
                self.think(None, &thought, progress);
            }
            self.say(block.text, progress);
        }
    }

    fn say(&mut self, text: Option<Loose<'_>>, progress: &mut Sink<'_>) {
        if let Some(text) = text.and_then(Loose::text) {
            self.text.push_str(&text);
            progress(Progress::Text(&text));
        }
    }

    fn think(&mut self, field: Option<&'static str>, text: &str, progress: &mut Sink<'_>) {
        self.reasoning.add(field, text);
        progress(Progress::Reasoning(text));
    }

    fn count(&mut self, counts: Option<Box<Counts>>) {
        if let Some(counts) = counts {
            counts.update(&mut self.usage);
            self.reached_cap |= counts.capped_output() == Some(self.max_output);
        }
    }
}

impl Decoder for ChatDecoder {
    fn event(&mut self, data: &str, progress: &mut Sink<'_>) -> Result<Flow, Failure> {
        let data = data.trim_ascii();
        if data == "[DONE]" {
            self.done = true;
            return Ok(Flow::Done);
        }
        let Some(chunk) = parse_event::<Chunk>(data, self.stop.is_some())? else {
            return Ok(Flow::KeepAlive);
        };
        // OpenRouter follows a stop at the output cap with an error that says the same.
        if chunk.error.is_some() && self.stop != Some(Stop::Length) {
            return Err(Failure::of_event(data));
        }
        self.count(chunk.x_groq.and_then(|groq| groq.usage));
        self.count(chunk.usage);
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(Flow::KeepAlive) };
        self.count(choice.usage);
        if let Some(delta) = choice.delta {
            self.read_delta(delta, progress);
        }
        if let Some(reason) = choice.finish_reason.and_then(Loose::text) {
            let stop = stop_for(&reason)?;
            self.stop = self.stop.take().filter(|first| *first != Stop::Finished).or(Some(stop));
        }
        Ok(if self.stop.is_some() { Flow::Whole } else { Flow::More })
    }

    fn finish(self: Box<Self>, speaker: Speaker) -> Result<Reply, Failure> {
        let stop = match self.stop {
            None if !(self.done && self.calls.all_parse()) => return Err(Failure::ended_early()),
            // vLLM reports a call that it cut as a whole one.
            None | Some(Stop::Finished) if self.reached_cap => Stop::Length,
            None | Some(Stop::Finished) if self.refused => Stop::Other("refusal".into()),
            stop => stop.unwrap_or_default(),
        };
        let text = (!self.text.is_empty()).then_some(Part::Text { text: self.text, opaque: Value::Null });
        let mut parts =
            self.reasoning.into_part().into_iter().chain(text).chain(self.calls.into_parts()).collect();
        settle_calls(&mut parts, stop == Stop::Length);
        Ok(Reply { speaker, parts, stop, usage: self.usage })
    }
}

fn stop_for(reason: &str) -> Result<Stop, Failure> {
    match reason {
        "stop" | "tool_calls" | "function_call" | "end" | "eos" => Ok(Stop::Finished),
        "length" | "model_length" | "model_context_window_exceeded" => Ok(Stop::Length),
        "error" | "insufficient_system_resource" => {
            Err(Failure::new(Cause::Busy, format!("it stopped with {reason:?}")))
        }
        other => Ok(Stop::Other(other.into())),
    }
}
