//! Any request is either read or refused in a few words.

use serde_json::json;

use super::parameters::Parameters;
use crate::fuzz;

#[test]
fn fuzz_gateway() {
    let function = json!({"name": "ls", "arguments": "{}", "strict": true, "parameters": {"type": "object"}});
    let request = json!({
        "model": "lab/m", "stream": true, "stream_options": {"include_usage": true}, "reasoning_effort": "low",
        "temperature": 1, "top_p": 0.5, "stop": ["x"], "max_tokens": 9, "n": 1, "parallel_tool_calls": false,
        "tools": [{"type": "function", "function": function}], "tool_choice": {"function": {"name": "ls"}},
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": [{"type": "text", "text": "List"}]},
            {"role": "assistant", "tool_calls": [{"id": "a", "function": function}]},
            {"role": "tool", "tool_call_id": "a", "content": "ok"},
        ],
    });
    fuzz::run(&[request.to_string()], |input| {
        let read = Parameters::read(input);
        assert!(read.as_ref().err().is_none_or(|refusal| refusal.to_string().chars().count() < 600));
        read.is_ok()
    });
}
