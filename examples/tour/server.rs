//! The scripted model and the made-up API, on one port of this machine.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::response::Html;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::script::{self, Step};

const DOCS: &str = "<h1>Tides API</h1>
    <p><code>GET /v1/tides?port=NAME</code> lists this week's high tides and their heights.</p>";

/// Gives its address.
pub async fn start() -> io::Result<String> {
    let steps = Arc::new(Mutex::new(script::steps().into_iter()));
    let model = async move |request: String| {
        if request.contains(r#""name":"submit_review""#) {
            return stream(Step::Call("submit_review", json!({"figures": []})));
        }
        if io::stderr().is_terminal() {
            // Slowly enough to follow.
            tokio::time::sleep(Duration::from_millis(600)).await;
        }
        let step = steps.lock().expect("no holder panics").next();
        stream(step.unwrap_or(Step::Say("The script is over.")))
    };
    let routes = Router::new()
        .route("/v1/chat/completions", post(model))
        .route("/docs", get(Html(DOCS)))
        .route("/v1/tides", get(Json(tides())));
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = format!("http://{}", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(address)
}

fn tides() -> Value {
    let heights = [6.48, 6.91, 7.25, 7.42, 7.36, 7.09, 6.64];
    (8..)
        .zip(heights)
        .map(|(day, height)| json!({"day": format!("2027-03-{day:02}"), "height": height}))
        .collect()
}

/// A reply in the OpenAI chat protocol.
fn stream(step: Step) -> String {
    let (delta, finish) = match step {
        Step::Say(text) => (json!({"content": text}), "stop"),
        Step::Call(name, arguments) => {
            let function = json!({"name": name, "arguments": arguments.to_string()});
            (json!({"tool_calls": [{"index": 0, "id": "call", "function": function}]}), "tool_calls")
        }
    };
    let chunk = json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]});
    format!("data: {chunk}\n\ndata: [DONE]\n\n")
}
