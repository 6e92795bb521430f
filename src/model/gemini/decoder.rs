//! Builds a reply from the events of a stream. A part keeps its `signature` in `opaque`, and a call
//! also its `id` if Gemini gave one.

use serde::Deserialize;

use crate::model::Sink;
use crate::model::draft::{Draft, Voice, parse_event};
use crate::model::failure::{Cause, Failure};
use crate::model::json::{Loose, present, text_in};
use crate::model::wire::{Decoder, Flow};
use crate::record::{Reply, Speaker, Stop};

/// Parts are not numbered: each continues the one before, if it can.
const LATEST: u64 = 0;

#[derive(Default)]
pub struct GeminiDecoder {
    draft: Draft,
    answered: bool,
}

impl Decoder for GeminiDecoder {
    fn event(&mut self, data: &str, progress: &mut Sink<'_>) -> Result<Flow, Failure> {
        if data.starts_with('[') && data.contains("\"error\"") {
            return Err(Failure::of_event(data));
        }
        let Some(event) = parse_event::<Event>(data, self.draft.stop.is_some())? else {
            return Ok(Flow::KeepAlive);
        };
        if event.error.is_some() {
            return Err(Failure::of_event(data));
        }
        if let Some(counts) = event.usage_metadata {
            self.count(&counts);
        }
        if let Some(reason) = event.prompt_feedback.and_then(|feedback| feedback.block_reason?.text()) {
            self.draft.stop = Some(Stop::Other(reason.into()));
            return Ok(Flow::Whole);
        }
        let Some(candidate) = event.candidates.into_iter().flatten().next() else {
            return Ok(Flow::KeepAlive);
        };
        for part in candidate.content.and_then(|content| content.parts).into_iter().flatten() {
            self.read_part(part, progress);
        }
        if let Some(reason) = candidate.finish_reason.and_then(Loose::text) {
            self.draft.stop = Some(match &*reason {
                "STOP" => Stop::Finished,
                "MAX_TOKENS" => Stop::Length,
                "MALFORMED_FUNCTION_CALL" | "UNEXPECTED_TOOL_CALL" => {
                    let detail = format!("{reason} {}", text_in(candidate.finish_message));
                    return Err(Failure::new(Cause::RejectedCall, detail));
                }
                other => Stop::Other(other.into()),
            });
        }
        Ok(self.draft.flow())
    }

    fn finish(self: Box<Self>, speaker: Speaker) -> Result<Reply, Failure> {
        if !self.answered && self.draft.stop == Some(Stop::Finished) {
            return Err(Failure::new(Cause::Interrupted, "it stopped with neither text nor a call"));
        }
        self.draft.finish(speaker)
    }
}

impl GeminiDecoder {
    /// A signature goes back on the part that bore it, so that part is joined to no other.
    fn read_part(&mut self, part: Part<'_>, progress: &mut Sink<'_>) {
        let signature = ("signature", part.thought_signature);
        let thought = part.thought.unwrap_or_default();
        let (voice, text) = (if thought { Voice::Thought } else { Voice::Aloud }, text_in(part.text));
        self.answered |= part.function_call.is_some() || !(thought || text.is_empty());
        if part.function_call.is_none() && part.thought_signature.is_none() {
            return self.draft.write(LATEST, voice, &text, progress);
        }
        self.draft.close(LATEST);
        self.draft.write(LATEST, voice, &text, progress);
        match part.function_call {
            Some(given) => self.draft.write_call(LATEST, progress, |call| {
                (call.id, call.name) = (text_in(given.id).into(), text_in(given.name).into());
                call.arguments = given.args.and_then(Loose::text_or_json).unwrap_or_default().into();
                call.opaque = present([("id", given.id), signature]);
            }),
            None => *self.draft.passage(LATEST, voice).opaque = present([signature]),
        }
        self.draft.close(LATEST);
    }

    /// Counts are cumulative, and an event may hold only some of them.
    fn count(&mut self, counts: &Counts) {
        let usage = &mut self.draft.usage;
        let output = [counts.candidates_token_count, counts.thoughts_token_count];
        usage.input = counts.prompt_token_count.unwrap_or(usage.input);
        usage.cache_read = counts.cached_content_token_count.unwrap_or(usage.cache_read);
        usage.output = output.into_iter().flatten().fold(0, u64::saturating_add).max(usage.output);
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event<'a> {
    #[serde(borrow)]
    candidates: Option<Vec<Candidate<'a>>>,
    prompt_feedback: Option<Feedback<'a>>,
    usage_metadata: Option<Counts>,
    error: Option<Loose<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Candidate<'a> {
    #[serde(borrow)]
    content: Option<Content<'a>>,
    finish_reason: Option<Loose<'a>>,
    finish_message: Option<Loose<'a>>,
}

#[derive(Deserialize)]
struct Content<'a> {
    #[serde(borrow)]
    parts: Option<Vec<Part<'a>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Part<'a> {
    #[serde(borrow)]
    text: Option<Loose<'a>>,
    thought: Option<bool>,
    thought_signature: Option<Loose<'a>>,
    function_call: Option<Call<'a>>,
}

#[derive(Deserialize)]
struct Call<'a> {
    #[serde(borrow)]
    id: Option<Loose<'a>>,
    name: Option<Loose<'a>>,
    args: Option<Loose<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Feedback<'a> {
    #[serde(borrow)]
    block_reason: Option<Loose<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Counts {
    prompt_token_count: Option<u64>,
    cached_content_token_count: Option<u64>,
    candidates_token_count: Option<u64>,
    thoughts_token_count: Option<u64>,
}
