//! Errors, retries and limits, against a server on loopback.

use std::convert::Infallible;
use std::time::SystemTime;

use axum::body::Body;
use axum::response::Response;
use futures_util::StreamExt;

use super::server::{Server, closed_port, hi, json_response, respond, sse};
use super::*;

/// The error from a server that always answers so, and the number of requests that it got.
async fn fail(answer: impl Fn() -> Response + Send + Sync + 'static) -> (ModelError, usize) {
    let server = Server::start(move |_| answer()).await;
    let error = greet(&model_at(&server.url, "lab/small", "")).await.0.unwrap_err();
    (error, server.received().len())
}

/// The progress of a request that fails once and then succeeds.
async fn recover(answer: impl Fn() -> Response + Send + Sync + 'static) -> Seen {
    let server = Server::at_first(answer).await;
    let (reply, seen) =
        greet(&model_at(&server.url, "lab/small", "[limits]\nmodel_silence_seconds = 1")).await;
    assert_eq!((&*reply.unwrap().text(), &*seen.text, seen.waits.len()), ("hi", "hi", 1));
    seen
}

fn left_open(start: String) -> Response {
    let keep_alives = stream::repeat(()).then(|()| async {
        tokio::time::sleep(Duration::from_millis(100)).await;
        ": wait\n\n".to_owned()
    });
    sse(Body::from_stream(stream::iter([start]).chain(keep_alives).map(Ok::<_, Infallible>)))
}

#[tokio::test]
async fn steps_share_a_connection_and_carry_the_key() {
    let server = Server::friendly().await;
    let model = model_at(&server.url, "lab/small", "");
    for _ in 0..3 {
        assert_eq!(greet(&model).await.0.unwrap().speaker.protocol, "openai-chat");
    }
    let received = server.received();
    assert!(received.iter().all(|request| request.peer == received[0].peer));
    assert_eq!(received[0].path, "/v1/chat/completions");
    assert_eq!(received[0].authorization, Some(format!("Bearer {KEY}")));
}

#[tokio::test]
async fn f20_a_reply_that_breaks_off_is_void_and_asked_for_again() {
    assert!(recover(|| sse(says("half"))).await.reasons[0].contains("broke off"));
}

#[tokio::test]
async fn f23_a_200_that_is_not_a_stream() {
    let (error, requests) = fail(|| json_response(200, json!({"error": "no such route"}))).await;
    let message = error.to_string();
    assert!(
        ["no such route", "http://127.0.0.1:", "base_url"].iter().all(|part| message.contains(part)),
        "{message}"
    );
    assert_eq!(requests, 1);

    let mislabelled = Server::start(|_| respond(200, &[], hi().into_body())).await;
    assert_eq!(greet(&model_at(&mislabelled.url, "lab/small", "")).await.1.text, "hi");
}

#[tokio::test]
async fn f25_the_server_rejects_the_models_call() {
    let rejection = || {
        let error = json!({"code": "tool_use_failed", "message": "bad n", "failed_generation": "rate limit"});
        sse("event: error\n".to_owned() + &event(json!({"error": error})))
    };
    let server = Server::at_first(rejection).await;
    greet(&model_at(&server.url, "groq/small", "")).await.0.unwrap();
    assert!(server.last_body()["messages"][2]["content"].as_str().unwrap().ends_with("bad n"));
    assert_eq!(fail(rejection).await.1, 3);
}

#[tokio::test]
async fn f22_keep_alives_end_a_silence_but_not_for_ever() {
    let server = Server::at_first(|| left_open(says("a"))).await;
    let limits = "[limits]\nmodel_silence_seconds = 1\nmodel_keep_alive_seconds = 2";
    let (reply, seen) = greet(&model_at(&server.url, "lab/small", limits)).await;
    assert_eq!(reply.unwrap().text(), "hi");
    assert_eq!(seen.reasons, ["lab/small sends nothing but keep-alives (for 2 s)"]);
}

#[tokio::test]
async fn a_slow_reply_that_keeps_growing_is_not_a_stall() {
    let slowly = || {
        stream::iter(0..15).then(|_| async {
            tokio::time::sleep(Duration::from_millis(100)).await;
            says("a")
        })
    };
    let body = move || slowly().chain(stream::iter([finish("stop")])).map(Ok::<_, Infallible>);
    let server = Server::start(move |_| sse(Body::from_stream(body()))).await;
    let model = model_at(&server.url, "lab/small", "[limits]\nmodel_keep_alive_seconds = 1");
    assert_eq!(greet(&model).await.0.unwrap().text().len(), 15);
}

#[tokio::test]
async fn f27_silence_on_an_open_socket() {
    let body = || stream::iter([Ok::<_, Infallible>(says("a"))]).chain(stream::pending());
    assert!(recover(move || sse(Body::from_stream(body()))).await.reasons[0].contains("fell silent"));
}

#[tokio::test]
async fn a_whole_reply_does_not_wait_for_the_server_to_hang_up() {
    for ending in [DONE, ""] {
        let server = Server::start(move |_| left_open(says("hi") + &finish("stop") + ending)).await;
        let (reply, seen) =
            greet(&model_at(&server.url, "lab/small", "[limits]\nmodel_silence_seconds = 1")).await;
        assert_eq!((&*reply.unwrap().text(), seen.waits.len()), ("hi", 0));
    }
}

#[tokio::test]
async fn passing_faults_are_retried_a_few_times() {
    for status in [408, 409, 429, 500, 502, 503, 529] {
        recover(move || respond(status, &[], "<html>Try later</html>")).await;
    }
    let (error, requests) = fail(|| respond(503, &[], "")).await;
    assert!(error.to_string().contains("(HTTP 503), after 5 attempts") && requests == 5, "{error}");
}

#[tokio::test]
async fn f53_the_delay_that_the_provider_asks_for() {
    let body = |delay: &str| json!([{"error": {"details": [{"@type": "RetryInfo", "retryDelay": delay}]}}]);
    let waits = recover(move || json_response(429, body("0.025s"))).await.waits;
    assert_eq!(waits, [Duration::from_millis(25)]);
    let headers = [("retry-after-ms", "7"), ("retry-after", "50")];
    assert_eq!(
        recover(move || respond(429, &headers, body("9s").to_string())).await.waits,
        [Duration::from_millis(7)]
    );

    let tomorrow = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(86_400));
    for long in ["3600".to_owned(), tomorrow] {
        let (error, requests) = fail(move || respond(429, &[("retry-after", &long)], "")).await;
        assert!(error.to_string().contains("try again in") && requests == 1, "{error}");
    }
    for nonsense in ["-1", "NaN", "1e99", "soon"] {
        recover(move || respond(429, &[("retry-after", nonsense)], "")).await;
    }
}

#[tokio::test]
async fn f54_a_429_that_is_really_billing() {
    let daily = json!({"details": [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}]});
    for spent in [json!({"code": "insufficient_quota"}), daily] {
        let (error, requests) = fail(move || json_response(429, json!({"error": spent}))).await;
        assert!(error.to_string().contains("add credit") && requests == 1, "{error}");
    }
    recover(|| json_response(429, json!({"error": {"message": "You exceeded your current quota"}}))).await;
}

#[test]
fn a_window_is_read_from_the_words_that_name_it_and_from_no_others() {
    for (words, window) in [
        (
            "This model's maximum context length is 8,192 tokens. However, you requested 9000 tokens",
            Some(8192),
        ),
        ("prompt is too long: 210000 tokens > 200000 maximum", Some(200_000)),
        ("request (7000 tokens) exceeds the available context size (4096 tokens)", Some(4096)),
        ("The input token count (9000) exceeds the maximum number of tokens allowed (8000).", Some(8000)),
        ("Your input of 9000 tokens exceeds the context window of this model", None),
    ] {
        assert_eq!(Failure::of_event(words).window(), window, "{words}");
    }
}

#[tokio::test]
async fn f55_a_rate_limit_is_not_an_overflow() {
    let limited =
        json!({"error": {"message": "too many tokens this minute; reduce the length of the messages"}});
    assert!(!fail(move || json_response(429, limited.clone())).await.0.is_overflow());
    for overflow in [
        json!({"error": {"code": "context_length_exceeded"}}),
        json!({"error": {"message": "Prompt is too long: 9 tokens > 8 maximum"}}),
        json!([{"error": {"message": "The input token count (9) exceeds the maximum number of tokens allowed"}}]),
        json!({"object": "error", "message": "This model's maximum context length is 8 tokens"}),
        json!({"error": "The number of tokens to keep is greater than the context length"}),
    ] {
        let (error, requests) = fail(move || json_response(400, overflow.clone())).await;
        assert!(error.is_overflow() && requests == 1, "{error}");
    }
}

#[tokio::test]
async fn f56_the_output_cap_fits_the_window_and_the_model() {
    let server = Server::friendly().await;
    let cap = async |name, config, bytes, max_output| {
        let text = "x".repeat(bytes);
        let messages = [Message::Host(&text)];
        complete(&model_at(&server.url, name, config), Request { max_output, ..request(&messages) })
            .await
            .0
            .unwrap();
        server.last_body()["max_tokens"].as_u64().unwrap()
    };
    assert_eq!(cap("lab/small", "context_window = 8000", 100, 4000).await, 4000);
    assert!((1900..=2000).contains(&cap("lab/small", "context_window = 8000", 18_000, 4000).await));
    assert_eq!(cap("lab/small", "context_window = 8000", 30_000, 4000).await, 500);
    assert_eq!(cap("lab/small", "", 300_000, 4000).await, 4000, "a guessed window lowers nothing");
    assert_eq!(cap("xai/grok-4.3", "", 100, 100_000).await, 30_000);
}

#[tokio::test]
async fn f57_a_prompt_that_was_silently_cut() {
    let text = "word ".repeat(16_000);
    for (read, warnings) in [(4096, 1), (16_000, 0), (0, 0)] {
        let server = Server::start(move |_| {
            sse(says("hi") + &finish("stop") + &usage(json!({"prompt_tokens": read})))
        })
        .await;
        let seen =
            complete(&model_at(&server.url, "ollama/small", ""), request(&[Message::Host(&text)])).await.1;
        assert_eq!(seen.warnings.iter().filter(|warning| warning.contains("cut")).count(), warnings);
    }
}

#[tokio::test]
async fn a_lasting_fault_names_its_remedy_at_once() {
    for (status, body, remedy) in [
        (401, json!({"error": {"message": "no"}}), "check the key in TEST_KEY"),
        (400, json!([{"error": {"message": "API key not valid."}}]), "check the key in TEST_KEY"),
        (404, json!({"error": {"message": "model 'small' not found"}}), "has no model \"small\""),
        (404, json!({"detail": "Not Found"}), "providers.lab.base_url"),
        (500, json!({"error": {"message": "tools param requires --jinja flag"}}), "turn tool calls on"),
        (422, json!({"message": {"detail": [{"msg": "Extra inputs"}]}}), "Extra inputs"),
        (400, json!({"error": {"message": "Provider error", "metadata": {"raw": "bad tool"}}}), "bad tool"),
    ] {
        let (error, requests) = fail(move || json_response(status, body.clone())).await;
        assert!(error.to_string().contains(remedy) && requests == 1, "{error}");
    }
    let (_port, url) = closed_port();
    let error = greet(&model_at(&url, "lab/small", "")).await.0.unwrap_err().to_string();
    assert!(error.starts_with(&format!("cannot reach lab at {url}/v1")), "{error}");
}

#[tokio::test]
async fn an_error_is_one_short_line_without_the_key() {
    for padding in [0, 385, 100_000] {
        let echo = format!("{}\n\u{1b}{KEY}", "x".repeat(padding));
        let server = Server::start(move |_| respond(500, &[], echo.clone())).await;
        let (reply, seen) = greet(&model_at(&server.url, "lab/small", "")).await;
        for text in [reply.unwrap_err().to_string(), seen.reasons[0].clone()] {
            assert!(!text.contains("sk-") && !text.contains(char::is_control) && text.len() < 600, "{text}");
        }
    }
}

#[tokio::test]
async fn a_key_does_not_follow_a_redirect() {
    let elsewhere = Server::friendly().await;
    let target = elsewhere.url.clone();
    let (error, _) = fail(move || respond(307, &[("location", &target)], "")).await;
    assert!(error.to_string().contains(&elsewhere.url), "{error}");
    assert!(elsewhere.received().is_empty());
}
