//! Google's protocol for Gemini.

use super::history::result;
use super::server::{Server, sse};
use super::*;
use crate::model::failure::Cause;
use crate::record::Stop;

fn parts(parts: Value) -> Value {
    json!({"candidates": [{"content": {"role": "model", "parts": parts}}]})
}

fn stop(reason: &str) -> Value {
    json!({"candidates": [{"finishReason": reason}]})
}

pub fn turn(signature: &str) -> Vec<Value> {
    let call = json!({"name": "ls", "args": {"n": 1}});
    vec![
        parts(json!([{"text": "hm", "thought": true}, {"text": "Look"}])),
        parts(json!([{"text": "ing."}, {"functionCall": call, "thoughtSignature": signature}])),
        parts(json!([{"functionCall": call}, {"text": ""}])),
        stop("STOP"),
    ]
}

#[tokio::test]
async fn f08_a_gemini_call_without_args() {
    let events = [parts(json!([{"functionCall": {"name": "now"}}])), stop("STOP")];
    assert_eq!(calls_of(&decode_events(Protocol::Gemini, events).await.unwrap()), [("now", "{}")]);
}

#[tokio::test]
async fn f24_gemini_fails_inside_a_200() {
    let error = json!({"error": {"code": 503, "status": "UNAVAILABLE"}});
    for error in [json!([error]), error] {
        let events = [parts(json!([{"text": "a"}])), error, stop("STOP")];
        assert_eq!(decode_events(Protocol::Gemini, events).await.unwrap_err().cause, Cause::Busy);
    }
}

#[tokio::test]
async fn f31_a_reason_with_no_content() {
    for (reason, words, attempts) in
        [("MALFORMED_FUNCTION_CALL", "MALFORMED_FUNCTION_CALL", 3), ("STOP", "neither text nor a call", 5)]
    {
        let server = Server::start(move |_| sse(event(stop(reason)))).await;
        let error = greet(&model_at(&server.url, "gemini/big", "")).await.0.unwrap_err().to_string();
        assert!(error.contains(words) && server.received().len() == attempts, "{error}");
    }
    for blocked in [stop("SAFETY"), json!({"promptFeedback": {"blockReason": "SAFETY"}})] {
        assert_eq!(
            decode_events(Protocol::Gemini, [blocked]).await.unwrap().stop,
            Stop::Other("SAFETY".into())
        );
    }
}

#[tokio::test]
async fn f45_signatures_stay_on_their_parts_and_a_turn_in_one_content() {
    let given = json!([
        {"text": "ab"},
        {"functionCall": {"id": "g1", "name": "ls", "args": {}}, "thoughtSignature": "s1"},
        {"functionCall": {"name": "ls", "args": {}}},
        {"text": "", "thoughtSignature": "s2"},
    ]);
    let stream = event(parts(given.clone())) + &event(stop("STOP"));
    let server = Server::start(move |_| sse(stream.clone())).await;
    let model = model_at(&server.url, "gemini/big", "");
    let reply = greet(&model).await.0.unwrap();
    let result = result("g1", "ok");
    let record = [Message::Host("List"), Message::Assistant(&reply), Message::Tool(&result)];
    complete(&model, request(&record)).await.0.unwrap();
    let contents = server.last_body()["contents"].take();
    assert_eq!(contents[1], json!({"role": "model", "parts": given}));
    let responses = &contents[2]["parts"];
    assert_eq!(
        responses[0]["functionResponse"],
        json!({"id": "g1", "name": "ls", "response": {"output": "ok"}})
    );
    assert!(responses[1]["functionResponse"]["response"]["error"].is_string());

    let foreign = body_for("gemini/other", request(&record)).await;
    let signatures = [1, 2].map(|place| foreign["contents"][1]["parts"][place]["thoughtSignature"].as_str());
    assert_eq!(signatures, [Some("skip_thought_signature_validator"), None]);
}

#[tokio::test]
async fn f48_schemas_go_as_json_schema() {
    let schema = json!({"type": "object", "properties": {"kind": {"const": "a"}}});
    let body = body_for("gemini/big", Request { tools: &[tool("ls", schema)], ..request(&[]) }).await;
    let declared = &body["tools"][0]["functionDeclarations"][0];
    assert_eq!(declared["parametersJsonSchema"]["properties"]["kind"]["enum"], json!(["a"]));
    assert_eq!(declared.get("parameters"), None);
}
