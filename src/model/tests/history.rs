//! What is sent back of earlier turns.

use std::collections::HashSet;

use super::server::{Server, sse};
use super::*;
use crate::record::{Outcome, Part, ToolCall, ToolResult, UserMessage};

const ON_CHAT: &str = "protocol = 'openai-chat'";

pub fn reply_by(name: &str, parts: impl IntoIterator<Item = Part>) -> Reply {
    let (provider, model) = name.split_once('/').unwrap();
    let speaker = Speaker { protocol: "openai-chat".into(), provider: provider.into(), model: model.into() };
    Reply { speaker, parts: parts.into_iter().collect(), ..Reply::default() }
}

pub fn call(id: &str, arguments: &str) -> Part {
    Part::Call(ToolCall {
        id: id.into(),
        name: "ls".into(),
        arguments: arguments.into(),
        opaque: Value::Null,
    })
}

pub fn text(text: &str) -> Part {
    Part::Text { text: text.into(), opaque: Value::Null }
}

pub fn result(id: &str, text: &str) -> ToolResult {
    ToolResult {
        call_id: id.into(),
        tool: "ls".into(),
        outcome: Outcome::Completed,
        text: text.into(),
        source: None,
    }
}

/// The messages that the model named is sent after the system prompt.
pub async fn sent_to(name: &str, messages: &[Message<'_>]) -> Vec<Value> {
    let server = Server::friendly().await;
    complete(&model_at(&server.url, name, ON_CHAT), request(messages)).await.0.unwrap();
    server.last_body()["messages"].as_array().unwrap()[1..].to_vec()
}

/// The reply of the model named, when its stream is this and then a call.
async fn streamed_by(name: &str, start: String) -> Reply {
    let body = start + &fragment(Some(0), Some("a"), Some("ls"), "{}") + &finish("tool_calls");
    let server = Server::start(move |_| sse(body.clone())).await;
    greet(&model_at(&server.url, name, ON_CHAT)).await.0.unwrap()
}

fn roles(messages: &[Value]) -> Vec<&str> {
    messages.iter().map(|message| message["role"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn f13_broken_arguments_are_not_replayed() {
    for (recorded, sent) in [(r#"{"a":"b"#, "{}"), ("", "{}"), ("[1]", "{}"), (r#"{"a": 1}"#, r#"{"a": 1}"#)]
    {
        let messages =
            sent_to("lab/small", &[Message::Assistant(&reply_by("lab/small", [call("a", recorded)]))]).await;
        assert_eq!(messages[0]["tool_calls"][0]["function"]["arguments"], sent);
    }
}

#[tokio::test]
async fn f32_orphan_calls_and_results() {
    let reply = reply_by("lab/small", [call("a", "{}"), call("b", "{}")]);
    let (stray, late) = (result("z", "stray"), result("b", "late"));
    let record =
        [Message::Tool(&stray), Message::Assistant(&reply), Message::Host("Stop"), Message::Tool(&late)];
    let messages = sent_to("lab/small", &record).await;
    assert_eq!(roles(&messages), ["assistant", "tool", "tool", "user"]);
    assert!(messages[1]["content"].as_str().unwrap().contains("interrupted"));
    assert_eq!(messages[2], json!({"role": "tool", "tool_call_id": "b", "content": "late"}));
}

#[tokio::test]
async fn f33_empty_turns_are_left_out() {
    let thought = Part::Reasoning { text: "hm".into(), opaque: Value::Null };
    let replies = [vec![], vec![text(" \n")], vec![thought], vec![text("a"), text("b")]];
    let replies = replies.map(|parts| reply_by("lab/small", parts));
    let messages = sent_to("lab/small", &replies.each_ref().map(Message::Assistant)).await;
    assert_eq!(messages, [json!({"role": "assistant", "content": "ab"})]);
}

#[tokio::test]
async fn f37_deepseek_wants_reasoning_back() {
    let own = streamed_by("deepseek/big", delta(json!({"reasoning_content": "hm"}))).await;
    let record = [Message::Assistant(&own)];
    assert_eq!(sent_to("deepseek/big", &record).await[0]["reasoning_content"], "hm");
    assert_eq!(sent_to("deepseek/other", &record).await[0]["reasoning_content"], "");
}

#[tokio::test]
async fn f38_extra_fields_go_only_where_they_are_wanted() {
    let server = Server::friendly().await;
    let reply = streamed_by("lab/small", delta(json!({"reasoning_content": "hm"}))).await;
    let user = UserMessage { text: "\"Why?\"".into(), preface: "Today. ".into(), ..UserMessage::default() };
    let record = [Message::User(&user), Message::Assistant(&reply), Message::Tool(&result("a", "ok"))];
    let asked = Request { tools: &[tool("ls", json!({}))], ..request(&record) };
    complete(&model_at(&server.url, "lab/small", ""), asked).await.0.unwrap();
    let function =
        json!({"name": "ls", "description": "A tool.", "parameters": {"type": "object", "properties": {}}});
    let call = json!({"type": "function", "id": "a", "function": {"name": "ls", "arguments": "{}"}});
    let expected = json!({
        "model": "small", "stream": true, "stream_options": {"include_usage": true}, "max_tokens": MAX_OUTPUT,
        "tools": [{"type": "function", "function": function}],
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Today. \"Why?\""},
            {"role": "assistant", "content": null, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "a", "content": "ok"},
        ],
    });
    assert_eq!(server.last_body(), expected);

    for (name, fields) in [
        ("ollama/small", "model stream stream_options max_tokens temperature messages"),
        ("mistral/small", "model stream max_tokens messages"),
        ("openai/small", "model stream stream_options max_completion_tokens prompt_cache_key messages"),
    ] {
        greet(&model_at(&server.url, name, ON_CHAT)).await.0.unwrap();
        assert!(
            server.last_body().as_object().unwrap().keys().eq(fields.split(' ')),
            "{}",
            server.last_body()
        );
    }
}

#[tokio::test]
async fn f39_fragments_of_signed_reasoning() {
    let piece = |key: &str, value| json!({"type": "reasoning.text", "index": 0, key: value});
    let sealed = |data| json!({"type": "reasoning.encrypted", "index": 1, "data": data});
    let details = [piece("text", "a"), piece("text", "b"), piece("signature", "s"), sealed("x"), sealed("y")];
    let stream = details.map(|detail| delta(json!({"reasoning_details": [detail]}))).concat();
    let reply = streamed_by("openrouter/big", stream).await;
    let joined = json!({"type": "reasoning.text", "index": 0, "text": "ab", "signature": "s"});
    let record = [Message::Assistant(&reply)];
    assert_eq!(
        sent_to("openrouter/big", &record).await[0]["reasoning_details"],
        json!([joined, sealed("x"), sealed("y")])
    );
    assert_eq!(sent_to("openrouter/other", &record).await[0].get("reasoning_details"), None);
}

#[tokio::test]
async fn f42_foreign_ids() {
    let reply = reply_by("lab/small", [call("call.1|x", "{}"), call("call_2", "{}")]);
    let record = [Message::Assistant(&reply), Message::Tool(&result("call.1|x", "ok"))];
    let messages = sent_to("mistral/small", &record).await;
    for (call, result) in messages[0]["tool_calls"].as_array().unwrap().iter().zip(&messages[1..]) {
        let id = call["id"].as_str().unwrap();
        assert!(
            id.len() == 9 && id.chars().all(|c| c.is_ascii_alphanumeric()) && result["tool_call_id"] == id
        );
    }
    assert_eq!(messages[1]["content"], "ok");
    assert_eq!(sent_to("groq/big", &record).await[2]["tool_call_id"], "call_2");
}

#[tokio::test]
async fn f43_a_user_message_after_a_result() {
    let reply = reply_by("lab/small", [call("a", "{}")]);
    let record = [Message::Assistant(&reply), Message::Host("Stop")];
    assert_eq!(roles(&sent_to("mistral/small", &record).await), ["assistant", "tool", "assistant", "user"]);
    assert_eq!(roles(&sent_to("lab/small", &record).await), ["assistant", "tool", "user"]);
}

#[tokio::test]
async fn f44_ids_that_repeat_or_carry_meaning() {
    let id = "functions.ls:0";
    let (reply, first, second) =
        (reply_by("moonshot/kimi", [call(id, "{}")]), result(id, "1"), result(id, "2"));
    let record = [
        Message::Assistant(&reply),
        Message::Tool(&first),
        Message::Assistant(&reply),
        Message::Tool(&second),
    ];
    let own = sent_to("moonshot/kimi", &record).await;
    assert_eq!([&own[1]["tool_call_id"], &own[3]["tool_call_id"]], [id, id]);
    let foreign = sent_to("groq/big", &record).await;
    assert_ne!(foreign[1]["tool_call_id"], foreign[3]["tool_call_id"]);
    assert_eq!([&foreign[1]["content"], &foreign[3]["content"]], ["1", "2"]);
}

#[tokio::test]
async fn f45_gemini_gets_a_signature_on_each_turns_first_call() {
    let signed = json!({"google": {"thought_signature": "s"}});
    let reply =
        streamed_by("gemini/big", delta(json!({"tool_calls": [{"index": 0, "extra_content": signed}]})))
            .await;
    let extra = async |name| {
        sent_to(name, &[Message::Assistant(&reply)]).await[0]["tool_calls"][0]["extra_content"].take()
    };
    assert_eq!(extra("gemini/big").await, signed);
    assert_eq!(
        extra("gemini/other").await["google"]["thought_signature"],
        "skip_thought_signature_validator"
    );
    assert_eq!(extra("lab/small").await, Value::Null);
}

#[tokio::test]
async fn any_record_becomes_a_valid_history_that_only_grows() {
    let mut random = fastrand::Rng::with_seed(3);
    let ids = ["a", "b.c", "abcdefghi"];
    let results = ids.map(|id| result(id, id));
    let replies =
        [0, 1, 2, 3].map(|calls| reply_by("lab/small", ids[..calls].iter().map(|id| call(id, "{"))));
    for _ in 0..40 {
        let mut record: Vec<_> = (0..random.usize(..16))
            .map(|_| match random.u8(..3) {
                0 => Message::Host("Go on"),
                1 => Message::Tool(random.choice(&results).unwrap()),
                _ => Message::Assistant(random.choice(&replies).unwrap()),
            })
            .collect();
        let before = sent_to("mistral/small", &record).await;
        record.push(Message::Assistant(&replies[3]));
        let messages = sent_to("mistral/small", &record).await;
        assert!(messages.starts_with(&before));

        let (mut open, mut used) = (Vec::new(), HashSet::new());
        for message in &messages {
            if message["role"] == "tool" {
                assert_eq!(open.pop(), Some(&message["tool_call_id"]));
            } else {
                assert!(open.is_empty());
                open.extend(
                    message["tool_calls"].as_array().into_iter().flatten().rev().map(|call| &call["id"]),
                );
                assert!(open.iter().all(|id| used.insert(id.to_string())));
            }
        }
        assert!(open.is_empty());
    }
}

#[tokio::test]
async fn claude_behind_openrouter_gets_cache_marks() {
    let record = [Message::Host("One"), Message::Host("Two")];
    let marked = |text| json!([{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]);
    let body = body_for("openrouter/anthropic/big", request(&record)).await;
    let contents = [0, 1, 2].map(|place| &body["messages"][place]["content"]);
    assert_eq!(contents, [&marked("Be brief."), &json!("One"), &marked("Two")]);
    assert_eq!(sent_to("openrouter/google/big", &record).await[1]["content"], "Two");
}
