//! The request that has the model review the figures that the rules cannot decide.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use serde_json::Value;

use super::Turn;
use crate::agent::Event;
use crate::config::Thinking;
use crate::evidence::{Assessment, Review};
use crate::model::{Controls, ModelError, Request, ToolChoice};
use crate::record::{Answer, Entry, Message, Reply, ReviewRecord};
use crate::store::Conversation;

/// In tokens, reasoning included.
const MAX_OUTPUT: u32 = 16_000;
/// In bytes. A review is not cached, so this bounds its cost in a large window.
const MAX_REQUEST_LENGTH: usize = 120_000;
/// Labels and cell names take more tokens than prose.
const BYTES_PER_TOKEN: usize = 2;
/// Allows two quick retries, and no wait for a rate limit.
const MAX_RETRY_DELAY: Duration = Duration::from_millis(1400);

impl Turn<'_> {
    /// Returns the assessed answer with what a review settles. A review that fails or is cancelled leaves
    /// the answer unchanged, so the only error is a failure to store its record.
    pub(super) async fn review_answer(
        &self,
        Assessment { mut answer, mut review }: Assessment,
        conversation: &mut Conversation,
    ) -> Result<Answer> {
        if review.is_empty() || !self.services.config.review {
            return Ok(answer);
        }
        let mut record = ReviewRecord { model: self.model.name().to_owned(), ..ReviewRecord::default() };
        if let Err(error) = self.run_review(&mut review, &mut answer, &mut record, conversation).await {
            self.events.emit(Event::Notice(&format!("the review confirmed no figure: {error:#}")));
            record.failure = Some(format!("{error:#}"));
        }
        conversation.append(Entry::Review(record.into()))?;
        Ok(answer)
    }

    /// Fills `record` as far as the review gets.
    async fn run_review(
        &self,
        review: &mut Review,
        answer: &mut Answer,
        record: &mut ReviewRecord,
        conversation: &mut Conversation,
    ) -> Result<()> {
        let (transcript, tables) = conversation.evidence();
        if self.terms.allow(self.model, transcript.tally().turn).is_err() {
            return Err(anyhow!(
                "the limit on cost allows no further request (--max-cost, or max_cost in config.toml)"
            ));
        }
        record.request =
            review.format_request(self.get_max_request_length(), transcript, tables)?.with_context(|| {
                format!("the request does not fit the context window of {}", self.model.name())
            })?;

        self.events.emit(Event::Stage("Reviewing the figures that the rules cannot decide"));
        let timeout = self.services.config.limits.review_seconds;
        let sent =
            tokio::time::timeout(timeout.duration(), self.send_review(&record.request, conversation.id()));
        let outcome = self.cancel.run_until_cancelled(sent).await.context("it was cancelled")?;
        let reply =
            outcome.map_err(|_| anyhow!("it timed out after {} s (limits.review_seconds)", timeout.0))??;

        (record.model, record.spend) = (reply.speaker.name(), reply.usage.into());
        let arguments = record.arguments.insert(extract_arguments(&reply));
        let (transcript, tables) = conversation.evidence();
        review.apply(arguments, answer, transcript, tables).context("the model's reply is unusable")
    }

    /// Forces the call of `submit_review`, unless the model or its provider cannot take that.
    async fn send_review(&self, text: &str, conversation_id: &str) -> Result<Reply, ModelError> {
        let tools = [Review::describe_tool()];
        let unforced = Request {
            system: Review::SYSTEM_PROMPT,
            tools: &tools,
            messages: &[Message::Host(text)],
            max_output: self.get_max_review_output(),
            conversation: conversation_id,
            thinking: self.terms.thinking,
            controls: Controls { max_retry_delay: Some(MAX_RETRY_DELAY), ..Controls::default() },
        };
        let controls = Controls { tool_choice: Some(ToolChoice::Named(&tools[0].name)), ..unforced.controls };
        // Providers refuse a forced call together with reasoning.
        let is_reasoning = self.terms.thinking.is_some_and(|level| level != Thinking::Off);
        if !is_reasoning && self.model.supports(controls) {
            match self.model.complete(Request { controls, ..unforced }, &mut |_| {}).await {
                Err(error) if is_about_tool_choice(&error) => {}
                outcome => return outcome,
            }
        }
        self.model.complete(unforced, &mut |_| {}).await
    }

    fn get_max_review_output(&self) -> u32 {
        MAX_OUTPUT.min(self.model.context_window() / 4)
    }

    /// Returns the bytes that the window leaves for the message.
    fn get_max_request_length(&self) -> usize {
        let input_tokens = self.model.context_window() - self.get_max_review_output();
        let tool = Review::describe_tool();
        let fixed_length =
            Review::SYSTEM_PROMPT.len() + tool.description.len() + tool.parameters.to_string().len();
        (input_tokens as usize * BYTES_PER_TOKEN).saturating_sub(fixed_length).min(MAX_REQUEST_LENGTH)
    }
}

fn is_about_tool_choice(error: &ModelError) -> bool {
    error.to_string().to_lowercase().replace('_', " ").contains("tool choice")
}

/// Returns the arguments of the reply's call or else, from its text, the JSON object that stands for them.
fn extract_arguments(reply: &Reply) -> String {
    if let Some(call) = reply.calls().next() {
        return call.arguments.clone();
    }
    let text = reply.text();
    parse_arguments(&text).map_or(text, |arguments| arguments.to_string())
}

/// Parses the first JSON object in `text`, which may be in a code fence or be a whole tool call.
fn parse_arguments(text: &str) -> Option<Value> {
    let mut values = serde_json::Deserializer::from_str(&text[text.find('{')?..]).into_iter::<Value>();
    let mut object = values.next()?.ok()?;
    Some(object.get_mut("arguments").map(Value::take).unwrap_or(object))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn arguments_are_found_in_plain_text() {
        for text in [
            r#"{"figures": []}"#,
            "Here it is:\n```json\n{\"figures\": []}\n```",
            r#"<tool_call>{"name": "submit_review", "arguments": {"figures": []}}</tool_call>"#,
        ] {
            assert_eq!(parse_arguments(text), Some(json!({"figures": []})), "{text}");
        }
        assert_eq!(parse_arguments("All {three} are right."), None);
    }
}
