//! Anthropic's Messages protocol.

use super::history::result;
use super::server::{Server, json_response, sse};
use super::vendors::items;
use super::*;
use crate::model::failure::Cause;
use crate::record::{Digest, Stop, Usage};

fn start(index: u8, block: Value) -> Value {
    json!({"type": "content_block_start", "index": index, "content_block": block})
}

fn more(index: u8, field: &str, value: &str) -> Value {
    json!({"type": "content_block_delta", "index": index, "delta": {field: value}})
}

fn tool_use(id: &str) -> Value {
    json!({"type": "tool_use", "id": id, "name": "ls", "input": {}})
}

fn stop(reason: &str) -> Value {
    json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 7}})
}

pub fn turn(signature: &str, number: usize) -> Vec<Value> {
    vec![
        start(0, json!({"type": "thinking", "thinking": "", "signature": ""})),
        more(0, "thinking", "hm"),
        more(0, "signature", signature),
        start(1, json!({"type": "text", "text": "Look"})),
        more(1, "text", "ing."),
        start(2, tool_use(&format!("toolu_{number}a"))),
        start(3, tool_use(&format!("toolu_{number}b"))),
        more(2, "partial_json", r#"{"n":"#),
        more(3, "partial_json", r#"{"n":1}"#),
        more(2, "partial_json", "1}"),
        stop("tool_use"),
        json!({"type": "message_stop"}),
    ]
}

async fn decode<const N: usize>(events: [Value; N]) -> Result<Reply, Failure> {
    decode_events(Protocol::Anthropic, events).await
}

#[tokio::test]
async fn f11_claudes_call_cut_before_its_arguments() {
    let calls = |reason| [start(0, tool_use("a")), start(1, tool_use("b")), stop(reason)];
    let cut = decode(calls("max_tokens")).await.unwrap();
    assert_eq!((calls_of(&cut), &cut.stop), (vec![("ls", "{}"), ("ls", "")], &Stop::Length));
    assert_eq!(calls_of(&decode(calls("tool_use")).await.unwrap()), [("ls", "{}"); 2]);
}

#[tokio::test]
async fn f19_claude_counts_input_at_the_start_and_without_the_cache() {
    let counts =
        json!({"input_tokens": 9, "cache_read_input_tokens": 100, "cache_creation_input_tokens": 20});
    let reply =
        decode([json!({"type": "message_start", "message": {"usage": counts}}), stop("end_turn")]).await;
    assert_eq!(
        reply.unwrap().usage,
        Usage { input: 129, cache_read: 100, cache_write: 20, output: 7, cost: None }
    );
}

#[tokio::test]
async fn f24_claude_is_overloaded_inside_a_200() {
    let busy = json!({"type": "error", "error": {"type": "overloaded_error", "message": "busy"}});
    assert_eq!(decode([more(0, "text", "a"), busy, stop("end_turn")]).await.unwrap_err().cause, Cause::Busy);
}

#[tokio::test]
async fn f34_thinking_goes_back_unchanged_and_never_unsigned() {
    let signed = json!({"type": "thinking", "thinking": "", "signature": "s1s2"});
    let redacted = json!({"type": "redacted_thinking", "data": "x"});
    let events = [
        start(0, json!({"type": "thinking", "thinking": "", "signature": ""})),
        more(0, "signature", "s1"),
        more(0, "signature", "s2"),
        start(1, redacted.clone()),
        start(2, json!({"type": "text", "text": "\n\n"})),
        start(3, json!({"type": "thinking", "thinking": "unsigned"})),
        start(4, tool_use("a")),
        stop("tool_use"),
    ];
    let reply = reply_from("anthropic/big", events.map(event).concat()).await;
    let record = [Message::Host("List"), Message::Assistant(&reply)];
    let own = body_for("anthropic/big", request(&record)).await;
    assert_eq!(own["messages"][1]["content"], json!([signed, redacted, tool_use("a")]));
    assert_eq!(own["messages"][2]["content"][0]["is_error"], true);
    assert_eq!(
        body_for("anthropic/other", request(&record)).await["messages"][1]["content"],
        json!([tool_use("a")])
    );
}

#[tokio::test]
async fn f36_thinking_that_is_bound_to_a_prefix_that_has_changed() {
    let server = Server::start(|request| {
        let body = &request.body;
        let signature =
            Digest::of_parts([body["system"].to_string().as_bytes(), body["tools"].to_string().as_bytes()])
                .to_string();
        let blocks = items(&body["messages"]).iter().flat_map(|message| items(&message["content"]));
        let stale = blocks.filter_map(|block| block.get("signature")).any(|given| *given != signature);
        if stale && body["thinking"]["block_binding"]["prefix_mismatch_behavior"] != "drop_block" {
            let message = "messages.1.content.0: Invalid `signature` in `thinking` block.";
            return json_response(
                400,
                json!({"error": {"type": "invalid_request_error", "message": message}}),
            );
        }
        sse(turn(&signature, request.number).into_iter().map(event).collect::<String>())
    })
    .await;
    for (name, warnings) in [("anthropic/claude-fable-5-1", 0), ("anthropic/unlisted", 1)] {
        let model = model_at(&server.url, name, "");
        let reply = greet(&model).await.0.unwrap();
        let record = [Message::Host("Hello"), Message::Assistant(&reply)];
        assert!(complete(&model, request(&record)).await.1.warnings.is_empty());
        let (next, seen) =
            complete(&model, Request { tools: &[tool("ls", json!({}))], ..request(&record) }).await;
        assert_eq!((&*next.unwrap().text(), seen.warnings.len()), ("Looking.", warnings));
    }
}

#[tokio::test]
async fn the_system_prompt_and_the_last_two_requests_are_marked_for_the_cache() {
    let reply =
        reply_from("anthropic/big", [start(0, tool_use("a")), stop("tool_use")].map(event).concat()).await;
    let answer =
        reply_from("anthropic/big", [more(0, "text", "One."), stop("end_turn")].map(event).concat()).await;
    let result = result("a", "ok");
    let record = [
        Message::Host("List"),
        Message::Assistant(&reply),
        Message::Tool(&result),
        Message::Assistant(&answer),
        Message::Host("More"),
    ];
    let body =
        body_for("anthropic/big", Request { tools: &[tool("ls", json!({}))], ..request(&record) }).await;
    let mark = json!({"type": "ephemeral"});
    let expected = json!({
        "model": "big", "stream": true, "max_tokens": MAX_OUTPUT,
        "tools": [{"name": "ls", "description": "A tool.", "input_schema": {"type": "object", "properties": {}}}],
        "system": [{"type": "text", "text": "Be brief.", "cache_control": mark}],
        "messages": [
            {"role": "user", "content": [{"type": "text", "text": "List"}]},
            {"role": "assistant", "content": [tool_use("a")]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "ok", "cache_control": mark}]},
            {"role": "assistant", "content": [{"type": "text", "text": "One."}]},
            {"role": "user", "content": [{"type": "text", "text": "More", "cache_control": mark}]},
        ],
    });
    assert_eq!(body, expected);
}
