//! Streams recorded from real providers.

use std::fs;

use super::history::{result, sent_to};
use super::server::{Server, respond, sse};
use super::*;
use crate::model::failure::Cause;
use crate::record::Stop;

fn recording(name: &str) -> String {
    let text =
        fs::read_to_string(format!("{}/../shared/data/streams/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    if name.ends_with(".jsonl") {
        text.lines().map(|line| format!("data: {line}\n\n")).collect()
    } else {
        text
    }
}

fn protocol_of(name: &str) -> Protocol {
    match name.split('/').next() {
        Some("anthropic") => Protocol::Anthropic,
        Some("gemini") => Protocol::Gemini,
        Some("openai-responses") => Protocol::OpenaiResponses,
        _ => Protocol::OpenaiChat,
    }
}

/// A file, then its text (if long, its start and its bytes), bytes of reasoning, calls, stop, and input, cached and output tokens.
const EXPECTED: &str = r##"
openai-chat/deepseek-empty-args-at-length.sse "" 0 file_report() Length 372 256 16
openai-chat/deepseek-parallel-cut-at-length.sse "" 0 page_oncall({"team": "platform"}) file_report({"summary": ) Length 434 384 56
openai-chat/deepseek-reasoning-tool.sse "" 123 get_weather({"city": "Tokyo, Japan"}) Finished 381 256 74
openai-chat/gateway-tool-index-from-1.sse "Reading it." 0 read_file({"path": "a.txt"}) Finished 0 0 0
openai-chat/groq-parallel-tools.sse "" 0 lookup_harbor_label({}) lookup_orchard_label({}) Finished 359 0 35
openai-chat/llamacpp-two-tools.sse "" 0 lookup_harbor_label({}) lookup_orchard_label({}) Finished 286 0 42
openai-chat/mistral-parallel-tools.sse "" 0 lookup_harbor_label({}) lookup_orchard_label({}) Finished 213 0 16
openai-chat/mistral-thinking-array.jsonl "2 + 2 = 4" 60 Finished 10 0 46
openai-chat/openai-parallel-tools.sse "" 0 lookup_harbor_label({}) lookup_orchard_label({}) Finished 157 0 45
openai-chat/openrouter-encrypted-reasoning-tool.sse "" 0 get_weather({"city":"Tokyo, Japan"}) Finished 145 0 262
openai-chat/openrouter-error-in-stream.sse "" 42 Length 43 0 10
openai-chat/openrouter-signed-reasoning.sse "2 + 2 = 4" 51 Finished 43 0 36
local-servers/llama-server-one-call.sse "" 0 get_weather({"city": "Oslo"}) Finished 188 36 21
local-servers/llama-server-text.sse "Hello! How are you?" 0 Finished 56 0 7
local-servers/llama-server-two-calls.sse "" 0 get_weather({"city": "Paris"}) get_weather({"city": "Tokyo"}) Finished 191 177 41
local-servers/ollama-one-call.sse "" 0 get_weather({"city":"Oslo"}) Finished 173 0 21
local-servers/ollama-text.sse "Hello! How are you?" 0 Finished 56 0 7
local-servers/ollama-two-calls.sse "" 0 get_weather({"city":"Paris"}) get_weather({"city":"Tokyo"}) Finished 176 0 41
anthropic/max-tokens.sse "# The Ocean: Earth's Vast" 0 Length 31 0 8
anthropic/parallel-tools.sse "I'll call both tools…46" 0 lookup_harbor_label({}) lookup_orchard_label({}) Finished 700 0 70
anthropic/redacted-thinking.sse "I notice that you've…359" 0 Finished 92 0 189
anthropic/refusal.jsonl "" 0 Other("refusal") 18 0 5
anthropic/thinking-tool.sse "" 180 fixed_version({}) Finished 598 0 92
anthropic/unicode-args.sse "" 0 echo({"message": "Grüße aus 東京, from the \"naïve café\"!"}) Finished 618 0 68
gemini/parallel-tools.sse "" 0 lookup_harbor_label({}) lookup_orchard_label({}) Finished 170 0 26
gemini/signature-on-empty-text.jsonl "There are **3** \"r\"s…55" 0 Finished 9 0 325
gemini/signed-tool.sse "" 0 get_country({}) Finished 29 0 212
gemini/thinking-then-tool.sse "" 293 lookup_harbor_label({}) Finished 120 0 356
gemini/unicode-args.sse "" 0 echo({"message":"Grüße aus 東京, from the \"naïve café\"!"}) Finished 94 0 105
openai-responses/copilot-id-rotation.jsonl "There are **3** lett…146" 34 Finished 19 0 105
openai-responses/incomplete-mid-tool-call.sse "" 0 add({"x":48151) Length 83 0 16
openai-responses/lmstudio-reasoning-tool.jsonl "I'll get the current…67" 242 weather({"location":"San Francisco"}) Finished 182 2 61
openai-responses/parallel-tools.sse "" 0 lookup_harbor_label({}) lookup_orchard_label({}) Finished 160 0 49
openai-responses/reasoning-tool.sse "" 0 get_weather({"city":"Tokyo, Japan"}) Finished 148 0 60"##;

#[tokio::test]
#[ignore = "needs the shared recordings"]
async fn every_stream_decodes_however_it_is_split() {
    let mut random = fastrand::Rng::with_seed(5);
    for (name, expected) in EXPECTED.lines().filter_map(|line| line.split_once(' ')) {
        let body = recording(name);
        let at_random = std::iter::repeat_with(|| split_at_random(body.as_bytes(), &mut random)).take(30);
        for reads in at_random.chain([body.as_bytes().chunks(1).collect()]) {
            let (reply, seen) = decode_reads_as(protocol_of(name), reads).await;
            let reply = reply.unwrap();
            assert_eq!(reply.text(), seen.text, "{name}");
            let text = match seen.text.len() {
                ..=30 => seen.text,
                bytes => format!("{:.20}…{bytes}", seen.text),
            };
            let calls: String =
                reply.calls().map(|call| format!("{}({}) ", call.name, call.arguments)).collect();
            let counts = format!("{} {} {}", reply.usage.input, reply.usage.cache_read, reply.usage.output);
            let found = format!("{:?} {} {calls}{:?} {counts}", text, seen.reasoning.len(), reply.stop);
            assert_eq!(found, expected, "{name}");
        }
    }
}

#[tokio::test]
#[ignore = "needs the shared recordings"]
async fn recorded_failures_are_told_apart() {
    assert_eq!(
        decode(&[recording("openai-chat/groq-tool-use-failed.sse")]).await.unwrap_err().cause,
        Cause::RejectedCall
    );
    let spent = recording("openai-responses/error-in-stream.jsonl");
    let failure = decode_reads_as(Protocol::OpenaiResponses, [spent.as_bytes()]).await.0.unwrap_err();
    assert_eq!(failure.cause, Cause::Quota);
    for name in ["llama-server-overflow.http", "llama-server-overflow-stream.http"] {
        let body = recording(&format!("local-servers/{name}")).lines().last().unwrap().to_owned();
        let server = Server::start(move |_| respond(400, &[], body.clone())).await;
        assert!(greet(&model_at(&server.url, "llamacpp/small", "")).await.0.unwrap_err().is_overflow());
    }
}

#[tokio::test]
#[ignore = "needs the shared recordings"]
async fn our_next_request_agrees_with_the_one_that_was_accepted() {
    for name in [
        "deepseek-reasoning-tool",
        "groq-parallel-tools",
        "mistral-parallel-tools",
        "openrouter-encrypted-reasoning-tool",
    ] {
        let model = format!("{}/model", name.split('-').next().unwrap());
        let server = Server::start(move |_| sse(recording(&format!("openai-chat/{name}.sse")))).await;
        let reply = greet(&model_at(&server.url, &model, "")).await.0.unwrap();
        assert_eq!(reply.stop, Stop::Finished);
        let results: Vec<_> = reply.calls().map(|call| result(&call.id, "ok")).collect();
        let record: Vec<_> =
            [Message::Assistant(&reply)].into_iter().chain(results.iter().map(Message::Tool)).collect();
        let ours = sent_to(&model, &record).await;

        let accepted: Value =
            serde_json::from_str(&recording(&format!("openai-chat/{name}.next-request.json"))).unwrap();
        let theirs = accepted["messages"]
            .as_array()
            .unwrap()
            .iter()
            .skip_while(|message| message["role"] != "assistant");
        for (ours, theirs) in ours.iter().zip(theirs) {
            for place in [
                "/role",
                "/tool_call_id",
                "/reasoning",
                "/reasoning_content",
                "/reasoning_details/0/data",
                "/reasoning_details/0/id",
                "/tool_calls/0/id",
                "/tool_calls/0/function/name",
                "/tool_calls/1/id",
                "/tool_calls/1/function/name",
            ] {
                assert_eq!(ours.pointer(place), theirs.pointer(place), "{name} {place}");
            }
        }
    }
}

#[tokio::test]
#[ignore = "needs the shared recordings"]
async fn our_next_request_agrees_on_the_native_protocols() {
    // Left out on both sides: what is optional, and what the recording's own client chose.
    for (name, model, list, optional) in [
        ("anthropic/thinking-tool", "anthropic/big", "messages", &["cache_control"][..]),
        ("openai-responses/reasoning-tool", "openai/big", "input", &["status"]),
        ("gemini/signed-tool", "gemini/big", "contents", &["id", "response"]),
    ] {
        let accepted = recording(&format!("{name}.next-request.json"));
        let mut theirs = serde_json::from_str::<Value>(&accepted).unwrap()[list].take();
        let question = ["/0/content/0/text", "/0/parts/0/text"].iter().find_map(|at| theirs.pointer(at));
        let output = ["/2/content/0/content", "/3/output"].iter().find_map(|at| theirs.pointer(at)?.as_str());

        let stream = recording(&format!("{name}.sse"));
        let server = Server::start(move |_| sse(stream.clone())).await;
        let model = model_at(&server.url, model, "");
        let reply = greet(&model).await.0.unwrap();
        let result = result(&reply.calls().next().unwrap().id, output.unwrap_or("Mexico"));
        let question = Message::Host(question.unwrap().as_str().unwrap());
        complete(&model, request(&[question, Message::Assistant(&reply), Message::Tool(&result)]))
            .await
            .0
            .unwrap();

        let mut ours = server.last_body()[list].take();
        [&mut ours, &mut theirs].into_iter().for_each(|side| remove_fields(side, optional));
        // That client turned Gemini's signature into the other base64 alphabet.
        if let Some(Value::String(signature)) = theirs.pointer_mut("/1/parts/0/thoughtSignature") {
            *signature = signature.replace('-', "+").replace('_', "/");
        }
        assert_eq!(ours, theirs, "{name}");
    }
}

fn remove_fields(value: &mut Value, names: &[&str]) {
    match value {
        Value::Object(fields) => {
            fields.retain(|name, _| !names.contains(&name.as_str()));
            fields.values_mut().for_each(|field| remove_fields(field, names));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| remove_fields(item, names)),
        _ => {}
    }
}
