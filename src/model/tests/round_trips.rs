//! A random reply, written as each protocol streams it, decodes to that reply.

use fastrand::Rng;

use super::*;

struct Said {
    reasoning: String,
    text: String,
    arguments: Vec<String>,
}

fn any_text(random: &mut Rng) -> String {
    let pieces =
        ["a", " ", "\"", "\\", "\n\n", "\r", "data: ", "[DONE]", "{", "}", "é", "😀", "\u{0}", "\u{feff}"];
    (0..random.usize(1..12)).map(|_| random.choice(pieces).unwrap()).collect()
}

/// An event for each piece of a text that is cut at random.
fn deltas(mut text: &str, random: &mut Rng, event: impl Fn(&str) -> Value) -> Vec<Value> {
    let mut events = Vec::new();
    while !text.is_empty() {
        let (piece, rest) = text.split_at(text.ceil_char_boundary(random.usize(1..9)));
        events.push(event(piece));
        text = rest;
    }
    events
}

fn chat(said: &Said, random: &mut Rng) -> Vec<Value> {
    let delta = |delta| json!({"choices": [{"delta": delta}]});
    let mut events = deltas(&said.reasoning, random, |piece| delta(json!({"reasoning_content": piece})));
    events.extend(deltas(&said.text, random, |piece| delta(json!({"content": piece}))));
    for (index, arguments) in said.arguments.iter().enumerate() {
        events.push(delta(
            json!({"tool_calls": [{"index": index, "id": format!("c{index}"), "function": {"name": "ls"}}]}),
        ));
        let more =
            |piece: &str| delta(json!({"tool_calls": [{"index": index, "function": {"arguments": piece}}]}));
        events.extend(deltas(arguments, random, more));
    }
    events.push(json!({"choices": [{"finish_reason": "stop"}]}));
    events
}

fn anthropic(said: &Said, random: &mut Rng) -> Vec<Value> {
    let delta = |index: usize, key: &str, piece: &str| json!({"type": "content_block_delta", "index": index, "delta": {key: piece}});
    let mut events = deltas(&said.reasoning, random, |piece| delta(0, "thinking", piece));
    events.extend(deltas(&said.text, random, |piece| delta(1, "text", piece)));
    for (index, arguments) in (2..).zip(&said.arguments) {
        let block = json!({"type": "tool_use", "id": format!("c{index}"), "name": "ls", "input": {}});
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.extend(deltas(arguments, random, |piece| delta(index, "partial_json", piece)));
    }
    events.push(json!({"type": "message_stop"}));
    events
}

fn responses(said: &Said, random: &mut Rng) -> Vec<Value> {
    let delta = |index: usize, kind: &str, piece: &str| json!({"type": format!("response.{kind}.delta"), "output_index": index, "delta": piece});
    let item = |index: usize, step: &str, item: Value| json!({"type": format!("response.output_item.{step}"), "output_index": index, "item": item});
    let mut events = deltas(&said.reasoning, random, |piece| delta(0, "reasoning_summary_text", piece));
    // The finished item brings whatever the deltas left out.
    let streamed = &said.text[..said.text.floor_char_boundary(random.usize(..40))];
    events.extend(deltas(streamed, random, |piece| delta(1, "output_text", piece)));
    events.push(item(1, "done", json!({"type": "message", "content": [{"text": said.text}]})));
    for (index, arguments) in (2..).zip(&said.arguments) {
        events.push(item(
            index,
            "added",
            json!({"type": "function_call", "call_id": format!("c{index}"), "name": "ls"}),
        ));
        events.extend(deltas(arguments, random, |piece| delta(index, "function_call_arguments", piece)));
    }
    events.push(json!({"type": "response.completed"}));
    events
}

fn gemini(said: &Said, random: &mut Rng) -> Vec<Value> {
    let part = |part| json!({"candidates": [{"content": {"parts": [part]}}]});
    let mut events = deltas(&said.reasoning, random, |piece| part(json!({"text": piece, "thought": true})));
    events.extend(deltas(&said.text, random, |piece| part(json!({"text": piece}))));
    let arguments = said.arguments.iter().map(|text| serde_json::from_str::<Value>(text).unwrap());
    events.extend(arguments.map(|args| part(json!({"functionCall": {"name": "ls", "args": args}}))));
    events.push(json!({"candidates": [{"finishReason": "STOP"}]}));
    events
}

#[tokio::test]
async fn any_reply_comes_through_whole_however_it_is_cut_and_never_from_part_of_its_stream() {
    let mut random = Rng::with_seed(1);
    for _ in 0..100 {
        let arguments =
            (0..random.usize(..4)).map(|_| json!({"t": any_text(&mut random)}).to_string()).collect();
        let said = Said { reasoning: any_text(&mut random), text: any_text(&mut random), arguments };
        for (protocol, events) in [
            (Protocol::OpenaiChat, chat(&said, &mut random)),
            (Protocol::Anthropic, anthropic(&said, &mut random)),
            (Protocol::OpenaiResponses, responses(&said, &mut random)),
            (Protocol::Gemini, gemini(&said, &mut random)),
        ] {
            let body: String = events.into_iter().map(event).collect();
            let (reply, seen) =
                decode_reads_as(protocol, split_at_random(body.as_bytes(), &mut random)).await;
            let reply = reply.unwrap();
            assert_eq!(
                [&reply.text(), &seen.text, &seen.reasoning],
                [&said.text, &said.text, &said.reasoning]
            );
            assert!(reply.calls().map(|call| &call.arguments).eq(&said.arguments), "{body}");

            let part = &body.as_bytes()[..random.usize(..body.trim_end().len())];
            assert!(decode_reads_as(protocol, [part]).await.0.is_err(), "{body}");
        }
    }
}
