//! In each protocol, a reply that thinks, signs its thought and calls `read`, and one that says "Done.".

use serde_json::{Value, json};

use crate::support::{Reply, Step};

pub const PROTOCOLS: [&str; 4] = ["openai-chat", "openai-responses", "anthropic", "gemini"];
pub const SIGNATURE: &str = "signed-by-the-provider";
pub const ARGUMENTS: [&str; 2] = [r#"{"path":"#, r#""a.txt"}"#];

pub fn events(events: &[Value]) -> Reply {
    let body: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
    Reply::text(body).header("content-type", "text/event-stream")
}

pub fn chunk(delta: Value) -> Value {
    json!({"choices": [{"delta": delta}]})
}

/// It takes 7 tokens and gives 5.
pub fn reads(protocol: &str) -> Step {
    let [start, rest] = ARGUMENTS;
    let usage = json!({"input_tokens": 7, "output_tokens": 5});
    let block = |index: u8, block: Value| json!({"type": "content_block_start", "index": index, "content_block": block});
    let more = |delta: Value| json!({"type": "content_block_delta", "index": 1, "delta": delta});
    let argument = |delta: &str| json!({"type": "response.function_call_arguments.delta", "output_index": 1, "delta": delta});
    Step::Raw(events(&match protocol {
        "openai-chat" => vec![
            chunk(json!({"reasoning_content": "Hm."})),
            chunk(json!({"tool_calls": [{
                "index": 0, "id": "own", "function": {"name": "read", "arguments": start},
                "extra_content": {"google": {"thought_signature": SIGNATURE}},
            }]})),
            chunk(json!({"tool_calls": [{"index": 0, "function": {"arguments": rest}}]})),
            json!({"choices": [{"finish_reason": "tool_calls"}], "usage": {"prompt_tokens": 7, "completion_tokens": 5}}),
        ],
        "openai-responses" => vec![
            json!({"type": "response.output_item.done", "output_index": 0, "item": {
                "type": "reasoning", "id": "rs", "encrypted_content": SIGNATURE, "summary": [{"text": "Hm."}],
            }}),
            json!({"type": "response.output_item.added", "output_index": 1, "item": {
                "type": "function_call", "id": "fc", "call_id": "own", "name": "read",
            }}),
            argument(start),
            argument(rest),
            json!({"type": "response.completed", "response": {"usage": usage}}),
        ],
        "anthropic" => vec![
            block(0, json!({"type": "thinking", "thinking": "Hm.", "signature": SIGNATURE})),
            block(1, json!({"type": "tool_use", "id": "own", "name": "read", "input": {}})),
            more(json!({"partial_json": start})),
            more(json!({"partial_json": rest})),
            json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": usage}),
        ],
        _ => vec![json!({
            "candidates": [{"finishReason": "STOP", "content": {"parts": [
                {"text": "Hm.", "thought": true},
                {"functionCall": {"id": "own", "name": "read", "args": {"path": "a.txt"}}, "thoughtSignature": SIGNATURE},
            ]}}],
            "usageMetadata": {"promptTokenCount": 7, "candidatesTokenCount": 5},
        })],
    }))
}

pub fn done(protocol: &str) -> Step {
    Step::Raw(events(&match protocol {
        "openai-chat" => vec![json!({"choices": [{"delta": {"content": "Done."}, "finish_reason": "stop"}]})],
        "openai-responses" => vec![
            json!({"type": "response.output_text.delta", "delta": "Done."}),
            json!({"type": "response.completed", "response": {}}),
        ],
        "anthropic" => vec![
            json!({"type": "content_block_delta", "delta": {"text": "Done."}}),
            json!({"type": "message_stop"}),
        ],
        _ => {
            vec![json!({"candidates": [{"finishReason": "STOP", "content": {"parts": [{"text": "Done."}]}}]})]
        }
    }))
}
