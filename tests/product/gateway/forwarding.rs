use serde_json::{Value, json};

use super::upstreams::{ARGUMENTS, PROTOCOLS, SIGNATURE, done, reads};
use super::{COMPLETIONS, body_of, pieces, post, refused, request, serve, stream, tools};
use crate::support::{Reply, Step, assert_has, assert_lacks, say};

#[test]
fn a_call_and_its_signed_reasoning_make_the_round_trip_in_every_protocol() {
    for protocol in PROTOCOLS {
        let (home, served) = serve(protocol, "");
        home.model.script([reads(protocol), reads(protocol), done(protocol), done(protocol)]);
        let events = stream(&served, json!({"tools": tools(), "stream_options": {"include_usage": true}}));
        let arguments = pieces(&events, "/tool_calls/0/function/arguments");
        assert_eq!(arguments.concat(), ARGUMENTS.concat());
        assert!(protocol == "gemini" || arguments.ends_with(&ARGUMENTS), "{arguments:?}");
        assert_eq!(pieces(&events, "/reasoning_content"), ["Hm."]);
        let [.., finish, usage, Value::Null] = &events[..] else { panic!("{events:?}") };
        assert_eq!(finish["choices"][0]["finish_reason"], "tool_calls");
        assert_eq!(usage["usage"]["total_tokens"], 12);

        let whole = post(&served, json!({"tools": tools()})).1;
        let message = &whole["choices"][0]["message"];
        assert_eq!((&whole["usage"], &message["reasoning_content"]), (&usage["usage"], &json!("Hm.")));
        let mut call = message["tool_calls"][0].clone();
        for (id, is_known) in [(call["id"].clone(), true), (json!("from_elsewhere"), false)] {
            call["id"] = id.clone();
            let messages = json!([
                {"role": "user", "content": "Hi"},
                {"role": "assistant", "content": null, "tool_calls": [call]},
                {"role": "tool", "tool_call_id": id, "content": [{"type": "text", "text": "a twig"}]},
            ]);
            let (_, answer) = post(&served, json!({"tools": tools(), "messages": messages}));
            assert_eq!(answer["choices"][0]["message"]["content"], "Done.", "{answer}");
            let sent = home.model.requests().pop().unwrap().to_string();
            assert_has(&sent, "a twig");
            assert_eq!(sent.contains(SIGNATURE), is_known, "{sent}");
            assert_eq!(sent.matches(r#""own""#).count(), if is_known { 2 } else { 0 }, "{sent}");
        }
    }
}

#[test]
fn parameters_reach_each_protocol_in_its_own_words_or_are_refused() {
    let expected = [
        json!({"/temperature": 0.3, "/top_p": 0.9, "/max_tokens": 99, "/stop/0": "END", "/reasoning_effort": "low",
            "/tool_choice/function/name": "read", "/parallel_tool_calls": false, "/tools/0/function/strict": true}),
        json!({"/temperature": 0.3, "/top_p": 0.9, "/max_output_tokens": 99, "/reasoning/effort": "low",
            "/tool_choice/name": "read", "/parallel_tool_calls": false, "/tools/0/strict": true}),
        json!({"/temperature": 0.3, "/top_p": 0.9, "/max_tokens": 99, "/stop_sequences/0": "END", "/output_config/effort": "low",
            "/tool_choice/name": "read", "/tool_choice/disable_parallel_tool_use": true}),
        json!({"/generationConfig/temperature": 0.3, "/generationConfig/topP": 0.9, "/generationConfig/maxOutputTokens": 99,
            "/generationConfig/stopSequences/0": "END", "/generationConfig/thinkingConfig/thinkingLevel": "low",
            "/toolConfig/functionCallingConfig/allowedFunctionNames/0": "read"}),
    ];
    let lacking: [&[&str]; 4] = [&[], &["stop"], &["strict"], &["parallel_tool_calls", "strict"]];
    for ((protocol, expected), lacking) in PROTOCOLS.into_iter().zip(expected).zip(lacking) {
        let (home, served) = serve(protocol, "");
        let mut fields = json!({
            "messages": [{"role": "developer", "content": "Be a crow."}, {"role": "user", "content": "Hi"}],
            "temperature": 0.3, "top_p": 0.9, "max_completion_tokens": 99, "stop": "END", "reasoning_effort": "low",
            "tools": tools(), "tool_choice": {"type": "function", "function": {"name": "read"}}, "parallel_tool_calls": false,
            "n": 1, "store": false, "user": "someone", "seed": null,
        });
        fields["tools"][0]["function"]["strict"] = true.into();
        for &name in lacking {
            refused(&served, fields.clone(), name);
            let holder = if name == "strict" { &mut fields["tools"][0]["function"] } else { &mut fields };
            holder[name].take();
        }
        home.model.script([done(protocol)]);
        assert_eq!(post(&served, fields).0, 200);
        let [sent] = &home.model.requests()[..] else { panic!("a refused request was sent") };
        for (pointer, value) in expected.as_object().unwrap() {
            assert_eq!(sent.pointer(pointer), Some(value), "{pointer} in {sent}");
        }
        assert_has(sent.to_string(), "Be a crow.");
        assert_has(sent.to_string(), &tools()[0]["function"]["parameters"].to_string());
    }
}

#[test]
fn a_bad_request_is_refused_by_name_and_reaches_no_model() {
    let (home, served) = serve("openai-chat", "");
    let with = |message: Value| json!({"messages": [{"role": "user", "content": "Hi"}, message]});
    for (fields, name) in [
        (json!({"n": 2}), "n"),
        (json!({"logprobs": true}), "logprobs"),
        (json!({"response_format": {"type": "json_object"}}), "response_format"),
        (json!({"temprature": 1}), "temprature"),
        (json!({"temperature": "warm"}), "temperature"),
        (json!({"top_p": 7}), "top_p"),
        (json!({"max_tokens": 0}), "max_tokens"),
        (json!({"model": null}), "model"),
        (json!({"messages": []}), "messages"),
        (json!({"tool_choice": "required"}), "tool_choice"),
        (json!({"tools": [{"type": "custom"}]}), "tools[0].type"),
        (
            with(json!({"role": "user", "content": [{"type": "image_url"}]})),
            "messages[1].content[0].image_url",
        ),
        (with(json!({"role": "tool", "tool_call_id": "x", "content": "?"})), "messages[1].tool_call_id"),
    ] {
        refused(&served, fields, name);
    }
    let code = |(status, body): (u16, Value)| (status, body["error"]["code"].as_str().map(str::to_owned));
    assert_eq!(code(post(&served, json!({"model": "nobody/m"}))), (404, Some("model_not_found".into())));
    assert_eq!(code(body_of(served.call(COMPLETIONS, "{"))), (400, None));
    assert_eq!(code(body_of(served.call("GET /v1/chat/completions", ""))), (405, None));
    assert_eq!(code(body_of(served.call("POST /v1/embeddings", ""))), (404, None));
    let keyless = served.send(COMPLETIONS, &[("Host", served.host())], &request(json!({})));
    assert_eq!(code(body_of(keyless)), (401, Some("invalid_api_key".into())));
    assert!(home.model.server.seen().is_empty());

    home.model.script([say("Hello")]);
    let long = with(json!({"role": "user", "content": "x".repeat(3 << 20)}));
    assert_eq!(post(&served, long).1["choices"][0]["message"]["content"], "Hello");
}

#[test]
fn a_model_that_cannot_think_refuses_an_effort() {
    let (home, served) = serve("openai-chat", "");
    home.configure(&format!(
        "[providers.openai]\nprotocol = 'openai-chat'\nbase_url = '{}/v1'",
        home.model.server.url
    ));
    refused(&served, json!({"model": "openai/gpt-4o", "reasoning_effort": "high"}), "reasoning_effort");
    home.model.script([say("Hello")]);
    assert_eq!(post(&served, json!({"model": "openai/gpt-4o", "reasoning_effort": "none"})).0, 200);
}

#[test]
fn a_fault_upstream_has_its_status_even_for_a_stream() {
    let (home, served) = serve("openai-chat", "");
    let limited = Step::Raw(Reply::json(json!({})).status(429).header("retry-after", "120"));
    for (step, status, part) in [
        (Step::refusal(400, "prompt is too long"), 400, "context_length_exceeded"),
        (Step::refusal(400, "no such colour"), 400, "no such colour"),
        (Step::refusal(404, "model not found"), 404, "model_not_found"),
        (Step::refusal(402, "pay"), 429, "insufficient_quota"),
        (Step::refusal(401, "who?"), 502, "wants a key"),
        (limited, 429, "retry-after: 120"),
    ] {
        home.model.script([step]);
        let response = served.call(COMPLETIONS, &request(json!({"stream": true})));
        assert_has(&response.1, part);
        let (given, body) = body_of(response);
        assert!(given == status && body["error"]["message"].is_string(), "{given} {body}");
    }
}

#[test]
fn models_groups_and_explore_are_listed() {
    let (home, served) = serve("openai-chat", "[groups.daily]\nmodels = ['lab/m']");
    let (status, list) = body_of(served.call("GET /v1/models", ""));
    let ids: Vec<_> = list["data"].as_array().unwrap().iter().map(|model| &model["id"]).collect();
    assert_eq!((status, json!(ids)), (200, json!(["alala/explore", "lab/m", "group/daily"])));
    // The server's own key goes no further.
    assert_lacks(format!("{:?}", home.model.server.seen()), &served.token);
}
