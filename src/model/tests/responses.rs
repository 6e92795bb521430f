//! OpenAI's Responses protocol.

use super::vendors::items;
use super::*;
use crate::model::failure::Cause;
use crate::record::Stop;

fn on(kind: &str, index: u8, field: &str, value: Value) -> Value {
    json!({"type": format!("response.{kind}"), "output_index": index, field: value})
}

fn done(index: u8, item: Value) -> Value {
    on("output_item.done", index, "item", item)
}

fn reasoning(ciphertext: Option<&str>) -> Value {
    json!({"type": "reasoning", "id": "rs_1", "encrypted_content": ciphertext, "summary": []})
}

fn message(text: &str) -> Value {
    let content = json!([{"type": "output_text", "text": text, "annotations": []}]);
    json!({"type": "message", "role": "assistant", "id": "msg_1", "status": "completed", "phase": "commentary", "content": content})
}

fn call(id: &str, arguments: &str) -> Value {
    json!({"type": "function_call", "id": format!("fc_{id}"), "call_id": id, "name": "ls", "arguments": arguments})
}

fn completed(output: Value) -> Value {
    json!({"type": "response.completed", "response": {"output": output}})
}

pub fn turn(signature: &str, number: usize) -> Vec<Value> {
    vec![
        done(0, reasoning(Some(signature))),
        on("output_text.delta", 1, "delta", json!("Look")),
        done(1, message("Looking.")),
        done(2, call(&format!("call_{number}a"), r#"{"n":1}"#)),
        done(3, call(&format!("call_{number}b"), r#"{"n":1}"#)),
        completed(json!([])),
    ]
}

async fn decode(events: Vec<Value>) -> Result<Reply, Failure> {
    decode_events(Protocol::OpenaiResponses, events).await
}

/// What `name` is sent of a reply that `openai/big` made of these items.
async fn replayed(name: &str, output: Value) -> Vec<Value> {
    let reply = reply_from("openai/big", event(completed(output))).await;
    let body = body_for(name, request(&[Message::Assistant(&reply)])).await;
    items(&body["input"]).iter().filter(|item| item["type"] != "function_call_output").cloned().collect()
}

#[tokio::test]
async fn f24_a_response_fails_inside_a_200() {
    let failed = |error| json!({"type": "response.failed", "response": {"error": error}});
    for (error, cause) in [
        (json!({"type": "error", "code": "rate_limit_exceeded", "message": "slow"}), Cause::Busy),
        (failed(json!({"code": "context_length_exceeded"})), Cause::Overflow),
        (failed(json!({"code": "invalid_prompt"})), Cause::Refused),
        (failed(Value::Null), Cause::Busy),
    ] {
        assert_eq!(decode(vec![done(0, message("a")), error]).await.unwrap_err().cause, cause);
    }
}

#[tokio::test]
async fn f29_data_in_one_place_only() {
    let (whole, bare) = (call("c", r#"{"n":1}"#), call("c", ""));
    let added = on("output_item.added", 0, "item", bare.clone());
    let arguments = |kind, field| on(kind, 0, field, whole["arguments"].clone());
    for events in [
        vec![done(0, whole.clone()), completed(json!([]))],
        vec![completed(json!([whole]))],
        vec![done(0, whole.clone()), completed(json!([whole]))],
        vec![
            added.clone(),
            arguments("function_call_arguments.delta", "delta"),
            done(0, bare),
            completed(json!([])),
        ],
        vec![added, arguments("function_call_arguments.done", "arguments"), completed(json!([]))],
    ] {
        assert_eq!(calls_of(&decode(events).await.unwrap()), [("ls", r#"{"n":1}"#)]);
    }
}

#[tokio::test]
async fn f30_an_incomplete_response() {
    for (reason, stop) in
        [("max_output_tokens", Stop::Length), ("content_filter", Stop::Other("content_filter".into()))]
    {
        let response = json!({"incomplete_details": {"reason": reason}, "usage": {"output_tokens": 16}});
        let reply = decode(vec![json!({"type": "response.incomplete", "response": response})]).await.unwrap();
        assert_eq!((reply.stop, reply.usage.output), (stop, 16));
    }
}

#[tokio::test]
async fn f40_reasoning_goes_back_with_its_ciphertext_or_not_at_all() {
    let sealed = json!([reasoning(Some("x")), message("a"), call("c", "{}")]);
    assert_eq!(replayed("openai/big", sealed.clone()).await, items(&sealed));
    let unsealed = replayed("openai/big", json!([reasoning(None), call("c", "{}")])).await;
    assert_eq!(unsealed, [json!({"type": "function_call", "call_id": "c", "name": "ls", "arguments": "{}"})]);

    let include = async |name| body_for(name, request(&[Message::Host("Hello")])).await["include"].take();
    assert_eq!(include("openai/gpt-5.4").await, json!(["reasoning.encrypted_content"]));
    assert_eq!(include("openai/gpt-4o").await, Value::Null);
}

#[tokio::test]
async fn f41_reasoning_and_the_item_after_it_stay_together() {
    assert_eq!(replayed("openai/big", json!([message("a"), reasoning(Some("x"))])).await, [message("a")]);
    assert!(replayed("openai/big", json!([reasoning(Some("x"))])).await.is_empty());
    let foreign = replayed("openai/other", json!([reasoning(Some("x")), call("c", "{}")])).await;
    assert_eq!((foreign.len(), foreign[0].get("id"), &foreign[0]["call_id"]), (1, None, &json!("c")));
}

#[tokio::test]
async fn f52_strict_is_turned_off() {
    let body = body_for("openai/big", Request { tools: &[tool("ls", json!({}))], ..request(&[]) }).await;
    let parameters = json!({"type": "object", "properties": {}});
    let expected = json!([{"type": "function", "name": "ls", "description": "A tool.", "parameters": parameters, "strict": false}]);
    assert_eq!(
        [&body["tools"], &body["prompt_cache_key"], &body["instructions"]],
        [&expected, &json!("c1"), &json!("Be brief.")]
    );
}

#[tokio::test]
async fn summaries_are_shown_once_and_apart() {
    let part = |text| {
        [
            on("reasoning_summary_part.added", 0, "part", json!({})),
            on("reasoning_summary_text.delta", 0, "delta", json!(text)),
        ]
    };
    let ending = [
        done(0, json!({"type": "reasoning", "summary": [{"text": "a"}, {"text": "b"}]})),
        completed(json!([])),
    ];
    let body: String = [part("a"), part("b"), ending].concat().into_iter().map(event).collect();
    assert_eq!(decode_reads_as(Protocol::OpenaiResponses, [body.as_bytes()]).await.1.reasoning, "a\n\nb");
}
