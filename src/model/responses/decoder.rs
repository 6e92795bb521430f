//! Builds a reply from the events of a stream. Deltas are shown, but a finished item has the last
//! word. In `opaque`, reasoning keeps the item to send back, and other parts their `id` and `phase`.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::event::{Content, Event, Item, Response};
use crate::model::Sink;
use crate::model::draft::{Draft, Voice, parse_event};
use crate::model::failure::{Cause, Failure};
use crate::model::json::{Loose, present, text_in};
use crate::model::wire::{Decoder, Flow};
use crate::record::{Reply, Speaker, Stop};

const BETWEEN_SUMMARIES: &str = "\n\n";

#[derive(Default)]
pub struct ResponsesDecoder {
    draft: Draft,
    refused: bool,
}

impl Decoder for ResponsesDecoder {
    fn event(&mut self, data: &str, progress: &mut Sink<'_>) -> Result<Flow, Failure> {
        let Some(event) = parse_event::<Event>(data, false)? else { return Ok(Flow::KeepAlive) };
        // Not by the item's id, which some servers change from event to event.
        let index = event.output_index.unwrap_or_default();
        let (kind, delta) = (text_in(event.kind), text_in(event.delta));
        match kind.strip_prefix("response.").unwrap_or(&kind) {
            "output_text.delta" | "refusal.delta" => self.draft.write(index, Voice::Aloud, &delta, progress),
            "function_call_arguments.delta" => {
                self.draft.write_call(index, progress, |call| call.arguments.push_str(&delta))
            }
            "function_call_arguments.done" => {
                self.read_call(index, &Item { arguments: event.arguments, ..Item::default() }, progress);
            }
            "reasoning_summary_text.delta" | "reasoning_text.delta" => {
                self.draft.write(index, Voice::Thought, &delta, progress);
            }
            "reasoning_summary_part.added" => {
                if !self.draft.passage(index, Voice::Thought).text.is_empty() {
                    self.draft.write(index, Voice::Thought, BETWEEN_SUMMARIES, progress);
                }
            }
            "output_item.added" => self.start_item(index, &event.item.unwrap_or_default(), progress),
            "output_item.done" => self.end_item(index, &event.item.unwrap_or_default(), progress),
            ending @ ("completed" | "incomplete") => {
                self.end(*event.response.unwrap_or_default(), ending == "completed", progress);
                return Ok(Flow::Done);
            }
            "failed" => {
                return Err(match event.response.and_then(|response| response.error) {
                    Some(error) => Failure::of_event(error.json()),
                    None => Failure::new(Cause::Busy, "it failed and gave no reason"),
                });
            }
            kind if kind == "error" || event.error.is_some() => return Err(Failure::of_event(data)),
            "created" => {}
            _ => return Ok(Flow::KeepAlive),
        }
        Ok(Flow::More)
    }

    fn finish(self: Box<Self>, speaker: Speaker) -> Result<Reply, Failure> {
        self.draft.finish(speaker)
    }
}

impl ResponsesDecoder {
    fn start_item(&mut self, index: u64, item: &Item<'_>, progress: &mut Sink<'_>) {
        self.draft.close(index);
        match &*text_in(item.kind) {
            "function_call" => self.read_call(index, item, progress),
            "reasoning" => _ = self.draft.passage(index, Voice::Thought),
            _ => {}
        }
    }

    fn end_item(&mut self, index: u64, item: &Item<'_>, progress: &mut Sink<'_>) {
        let content = texts(&item.content);
        match &*text_in(item.kind) {
            "function_call" => self.read_call(index, item, progress),
            "message" => {
                self.refused |= item.content.iter().flatten().any(|content| content.refusal.is_some());
                let opaque = present([("id", item.id), ("phase", item.phase)]);
                self.end_passage(index, Voice::Aloud, content.concat(), opaque, progress);
            }
            "reasoning" => {
                let summary = texts(&item.summary);
                let mut opaque = present([
                    ("type", item.kind),
                    ("id", item.id),
                    ("encrypted_content", item.encrypted_content),
                ]);
                opaque["summary"] =
                    summary.iter().map(|text| json!({"type": "summary_text", "text": text})).collect();
                let text = if summary.is_empty() { content } else { summary }.join(BETWEEN_SUMMARIES);
                self.end_passage(index, Voice::Thought, text, opaque, progress);
            }
            _ => {}
        }
        self.draft.close(index);
    }

    /// Takes the fields that are there, since some servers give each in one event only.
    fn read_call(&mut self, index: u64, item: &Item<'_>, progress: &mut Sink<'_>) {
        self.draft.write_call(index, progress, |call| {
            for (field, given) in [
                (&mut call.id, item.call_id),
                (&mut call.name, item.name),
                (&mut call.arguments, item.arguments),
            ] {
                if let Some(given) = given.and_then(Loose::text_or_json) {
                    *field = given.into();
                }
            }
            if item.id.is_some() {
                call.opaque = present([("id", item.id)]);
            }
        });
    }

    fn end_passage(
        &mut self,
        index: u64,
        voice: Voice,
        whole: String,
        opaque: Value,
        progress: &mut Sink<'_>,
    ) {
        let passage = self.draft.passage(index, voice);
        *passage.opaque = opaque;
        match whole.strip_prefix(passage.text.as_str()) {
            Some(unseen) => self.draft.write(index, voice, unseen, progress),
            None if whole.is_empty() => {}
            None => *passage.text = whole,
        }
    }

    fn end(&mut self, response: Response<'_>, completed: bool, progress: &mut Sink<'_>) {
        if self.draft.is_empty() {
            response.output.iter().flatten().for_each(|item| self.end_item(0, item, progress));
        }
        self.draft.usage = response.usage.map(Into::into).unwrap_or_default();
        self.draft.stop =
            Some(match response.incomplete_details.and_then(|details| details.reason?.text()) {
                Some(reason) if reason == "max_output_tokens" => Stop::Length,
                Some(reason) => Stop::Other(reason.into()),
                None if !completed => Stop::Length,
                None if self.refused => Stop::Other("refusal".into()),
                None => Stop::Finished,
            });
    }
}

fn texts<'a>(list: &Option<Vec<Content<'a>>>) -> Vec<Cow<'a, str>> {
    list.iter().flatten().filter_map(|content| content.text.or(content.refusal)?.text()).collect()
}
