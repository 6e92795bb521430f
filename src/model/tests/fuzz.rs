//! What holds for any stream, error or schema.

use std::collections::HashSet;

use reqwest::StatusCode;

use super::vendors::is_portable_but_for_names;
use super::*;
use crate::config::Secret;
use crate::fuzz;
use crate::model::history::{CallIds, repair};
use crate::model::schema::simplify;
use crate::record::Entry;

/// However a stream is split it reads the same, and what it gives can be stored and sent back.
fn any_stream(protocol: Protocol, events: Vec<Value>, others: &[Value]) {
    let lines = |events: &[Value]| events.iter().map(|event| format!("{event}\n")).collect::<String>();
    let seeds = [lines(&events), lines(&events) + &lines(others)];
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let provider = Provider::resolve("ollama", &Config::default(), &|_| None).unwrap();
    let client = crate::net::client_builder(&provider.base_url).unwrap().build().unwrap();
    fuzz::run(&seeds, |input| {
        let events = input.split(|&byte| byte == b'\n').map(|line| [b"data: ", line, b"\n\n"].concat());
        let body = events.collect::<Vec<_>>().concat();
        let [whole, split] =
            [body.len(), 61].map(|size| runtime.block_on(decode_reads_as(protocol, body.chunks(size))).0);
        let Ok(reply) = whole else { return false };
        let split = split.unwrap();
        assert_eq!((reply.text(), calls_of(&reply)), (split.text(), calls_of(&split)));
        let ids: HashSet<_> = reply.calls().map(|call| &call.id).collect();
        assert_eq!(ids.len(), reply.calls().filter(|it| !it.id.is_empty() && !it.name.is_empty()).count());
        let stored = serde_json::to_string(&Entry::Assistant(reply.clone())).unwrap();
        assert_eq!(serde_json::from_str::<Entry>(&stored).unwrap(), Entry::Assistant(reply.clone()));

        let turns = repair(&[Message::Assistant(&reply)], &reply.speaker, CallIds::Plain);
        let sent = wire::of(protocol).request(&client, &provider, &prompt(&turns)).build().unwrap();
        serde_json::from_slice::<serde::de::IgnoredAny>(sent.body().unwrap().as_bytes().unwrap()).unwrap();
        true
    });
}

#[test]
fn fuzz_chat() {
    let delta = |delta| json!({"choices": [{"delta": delta}]});
    let function = json!({"name": "ls", "arguments": "{\"n\":"});
    let events = vec![
        delta(
            json!({"reasoning": "hm", "reasoning_details": [{"type": "reasoning.text", "index": 0, "text": "hm"}]}),
        ),
        delta(json!({"content": [{"text": "é", "thinking": [{"text": "so"}]}], "refusal": null})),
        delta(
            json!({"tool_calls": [{"index": 0, "id": "a", "function": function, "extra_content": {"data": "s"}}]}),
        ),
        delta(json!({"content": "Looking.", "tool_calls": [{"index": 0, "function": {"arguments": "1}"}}]})),
        json!({"choices": [{"finish_reason": "length"}], "usage": {"prompt_tokens": 9, "total_tokens": 12, "cost": 0.1}}),
    ];
    let counts = json!({"completion_tokens": 4000, "prompt_tokens_details": {"cached_tokens": 1}});
    any_stream(
        Protocol::OpenaiChat,
        events,
        &[json!({"error": {"code": 502}, "x_groq": {"usage": counts}}), json!(["stop", "DONE"])],
    );
}

#[test]
fn fuzz_responses() {
    let others = json!([
        {"type": "response.incomplete", "response": {"incomplete_details": {"reason": "max_output_tokens"}, "output": [{"type": "message", "content": [{"refusal": "No."}]}]}},
        {"type": "response.failed", "response": {"error": {"code": "rate_limit"}}},
    ]);
    any_stream(Protocol::OpenaiResponses, responses::turn("s", 0), vendors::items(&others));
}

#[test]
fn fuzz_anthropic() {
    let others = json!([
        {"type": "content_block_start", "index": 9, "content_block": {"type": "redacted_thinking", "data": "x"}},
        {"type": "error", "error": {"type": "overloaded_error"}, "delta": {"stop_reason": "max_tokens"}},
    ]);
    any_stream(Protocol::Anthropic, anthropic::turn("s", 0), vendors::items(&others));
}

#[test]
fn fuzz_gemini() {
    let others = [
        json!({"promptFeedback": {"blockReason": "SAFETY"}}),
        json!(["error", "MAX_TOKENS", "MALFORMED_FUNCTION_CALL"]).to_string().into(),
    ];
    any_stream(Protocol::Gemini, gemini::turn("s"), &others);
}

#[test]
fn fuzz_provider_errors() {
    let seeds = [
        json!({"error": {"message": format!("Incorrect API key {KEY}"), "code": "401", "metadata": {"raw": "x"}}}),
        json!([{"error": {"code": 429, "details": [{"retryDelay": "1.5s"}], "detail": "resource_exhausted"}}]),
        json!({"message": "This model's maximum context length is 4,096 tokens", "status_code": 400, "code": "tool_use_failed"}),
    ];
    let key = Secret::new(KEY).unwrap();
    let model = model_at("http://127.0.0.1:1", "lab/small", "");
    fuzz::run(&seeds.map(|seed| seed.to_string()), |input| {
        let body = fuzz::text(input);
        let delay = body.rsplit('"').nth(1).and_then(|text| text.parse().ok());
        let headers = delay.map(|delay| (reqwest::header::RETRY_AFTER, delay)).into_iter().collect();
        for failure in
            [Failure::of_event(&body), Failure::of_response(StatusCode::BAD_REQUEST, &headers, &body)]
        {
            let failure = failure.made_safe(Some(&key));
            assert!(model.backoff.wait(&failure, 1).is_none_or(|wait| wait.as_secs() <= 60));
            let message = ModelError::new(&model.upstreams[0], &failure, 1).to_string();
            assert!(
                !message.contains(KEY)
                    && !message.contains(char::is_control)
                    && message.chars().count() < 800
            );
        }
        true
    });
}

#[test]
fn fuzz_schemas() {
    let list = json!({"items": {"$ref": "#/$defs/a"}, "anyOf": [{"type": "array", "minItems": 1}, {"type": "array", "maxItems": 500}]});
    let choice =
        json!({"oneOf": [{"const": "x", "description": "An x."}, {"enum": ["y", null]}], "default": "x"});
    let seeds = [
        json!({"type": "object", "properties": {"list": list, "tree": {"$ref": "#"}}, "required": ["list"], "$defs": {"a": choice}}),
        json!({"anyOf": [{"properties": {"a": {"type": ["integer", "null"], "minimum": 0}}, "required": ["a"]}, {"allOf": [{"properties": {"a": {"pattern": "x", "format": "date"}}}]}]}),
        json!({"properties": {"map": {"additionalProperties": {"type": "array", "prefixItems": [{"type": "string"}, true]}}}}),
    ];
    fuzz::run(&seeds.map(|seed| seed.to_string()), |input| {
        let Ok(schema) = serde_json::from_slice(input) else { return false };
        let simple = simplify(&schema);
        assert!(simple["type"] == "object" && is_portable_but_for_names(&simple), "{simple}");
        assert!(simple.to_string().len() < 100_000 + 100 * input.len());
        true
    });
}
