//! OpenAI's API under `alala serve`.

mod clients;
mod exploring;
mod forwarding;
mod streaming;
mod upstreams;

use serde_json::{Value, json};

use crate::support::{Home, Served};

const COMPLETIONS: &str = "POST /v1/chat/completions";

/// Serves `lab/m` in this protocol. `more` ends the config.
fn serve(protocol: &str, more: &str) -> (Home, Served) {
    let home = Home::new();
    let url = &home.model.server.url;
    let local: String = ["ollama", "llamacpp", "lmstudio", "vllm"]
        .map(|name| format!("{name}.base_url = '{url}/{name}/v1'\n"))
        .concat();
    home.configure_only(&format!(
        "model = 'lab/m'\n[providers]\n{local}lab = {{ protocol = '{protocol}', base_url = '{url}/v1' }}\n{more}"
    ));
    let served = home.serve(&[]);
    (home, served)
}

/// A greeting to `lab/m`, with these fields put over it.
fn request(fields: Value) -> String {
    let mut request = json!({"model": "lab/m", "messages": [{"role": "user", "content": "Hi"}]});
    request.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    request.to_string()
}

fn body_of((status, response): (u16, String)) -> (u16, Value) {
    (status, serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).expect(&response))
}

fn post(served: &Served, fields: Value) -> (u16, Value) {
    body_of(served.call(COMPLETIONS, &request(fields)))
}

/// The events of a stream, with its end mark as null.
fn stream(served: &Served, mut fields: Value) -> Vec<Value> {
    fields["stream"] = true.into();
    let (status, response) = served.call(COMPLETIONS, &request(fields));
    assert_eq!(status, 200, "{response}");
    let events = response.lines().filter_map(|line| line.strip_prefix("data: "));
    events
        .map(|data| if data == "[DONE]" { Value::Null } else { serde_json::from_str(data).unwrap() })
        .collect()
}

/// The strings at this place in the deltas.
fn pieces<'a>(events: &'a [Value], pointer: &str) -> Vec<&'a str> {
    events.iter().filter_map(|event| event["choices"][0]["delta"].pointer(pointer)?.as_str()).collect()
}

#[track_caller]
fn refused(served: &Served, fields: Value, parameter: &str) {
    let (status, body) = post(served, fields);
    assert_eq!((status, body["error"]["param"].as_str()), (400, Some(parameter)), "{body}");
}

fn tools() -> Value {
    let schema = json!({"type": "object", "properties": {"path": {"type": "string", "pattern": "txt$"}}, "additionalProperties": false});
    json!([{"type": "function", "function": {"name": "read", "parameters": schema}}])
}
