//! What holds for every protocol, and for a change from any model to any other.

use super::history::{call, reply_by, result, text};
use super::*;
use crate::config::Thinking;
use crate::model::failure::Cause;

const MODELS: [&str; 9] = [
    "anthropic/claude-sonnet-5-5",
    "anthropic/claude-haiku-4-5",
    "openai/gpt-5.4",
    "openai/gpt-5",
    "gemini/gemini-3.8-flash",
    "gemini/gemini-2.5-pro",
    "deepseek/deepseek-flash",
    "moonshot/kimi-k3",
    "mistral/mistral-large-4",
];

fn streams() -> [(Protocol, String); 3] {
    let turns = [
        (Protocol::Anthropic, anthropic::turn("s", 0)),
        (Protocol::OpenaiResponses, responses::turn("s", 0)),
        (Protocol::Gemini, gemini::turn("s")),
    ];
    turns.map(|(protocol, events)| (protocol, events.into_iter().map(event).collect()))
}

#[tokio::test]
async fn any_model_takes_over_from_any_other_and_hands_back() {
    let server = vendors::start().await;
    let models = MODELS.map(|name| (name, model_at(&server.url, name, "")));
    let tools = [tool("ls", json!({}))];
    for (first, second) in models.iter().flat_map(|first| models.iter().map(move |second| (first, second))) {
        let mut steps: Vec<(Reply, _, String)> = Vec::new();
        for (name, model) in [first, second, first, second] {
            // Each reply's second call was interrupted, and the user speaks up after the second reply.
            let mut record = vec![Message::Host("List them")];
            for (step, (reply, result, _)) in steps.iter().enumerate() {
                record.extend([Message::Assistant(reply), Message::Tool(result)]);
                record.extend((step == 1).then_some(Message::Host("Go on")));
            }
            let asked = Request { tools: &tools, thinking: Some(Thinking::Low), ..request(&record) };
            let (reply, seen) = complete(model, asked).await;
            let reply = reply.unwrap_or_else(|error| panic!("{} and {}: {error}", first.0, second.0));
            assert_eq!((&*seen.text, calls_of(&reply)), ("Looking.", vec![("ls", r#"{"n":1}"#); 2]));

            let sent = server.received().pop().unwrap();
            let body = sent.body.to_string();
            assert_eq!(body.matches("a.txt").count(), steps.len());
            for (earlier, _, signature) in &steps {
                let returned = earlier.speaker == reply.speaker && !name.starts_with("mistral");
                assert_eq!(body.contains(signature), returned, "{name}: {body}");
            }
            let result = result(&reply.calls().next().unwrap().id, "a.txt");
            let signature = format!("\"signed-by:{}:{}\"", reply.speaker.model, sent.number);
            // As it would come from the store.
            steps.push((serde_json::from_str(&json!(reply).to_string()).unwrap(), result, signature));
        }
    }
}

#[tokio::test]
async fn any_record_is_accepted_by_every_vendor() {
    let server = vendors::start().await;
    let models = MODELS.map(|name| model_at(&server.url, name, ""));
    let mut replies = vec![
        reply_by("lab/small", []),
        reply_by("lab/small", [text(" ")]),
        reply_by("lab/small", [text("Done.")]),
        reply_by("lab/small", [call("a", "{"), call(&"b|".repeat(50), "null")]),
    ];
    let results = [result("a", ""), result("z", "stray")];
    replies.push(greet(&models[4]).await.0.unwrap());
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..25 {
        let mut record = vec![Message::Host("Start")];
        record.extend((0..random.usize(..10)).map(|_| match random.u8(..4) {
            0 => Message::Host(random.choice(["Go on", " "]).unwrap()),
            1 => Message::Tool(random.choice(&results).unwrap()),
            _ => Message::Assistant(random.choice(&replies).unwrap()),
        }));
        record.push(Message::Host("Well?"));
        for model in &models {
            let asked = Request { thinking: Some(Thinking::High), ..request(&record) };
            assert_eq!(complete(model, asked).await.0.unwrap().text(), "Looking.");
        }
    }
}

#[tokio::test]
async fn f20_a_stream_that_ends_before_its_terminal_signal() {
    for (protocol, stream) in streams() {
        let signal =
            ["stop_reason", "response.completed", "finishReason"].iter().find_map(|word| stream.find(word));
        for end in 0..signal.unwrap() {
            let failure = decode_reads_as(protocol, [&stream.as_bytes()[..end]]).await.0.unwrap_err();
            assert_eq!(failure.cause, Cause::Interrupted, "{protocol:?} {end}");
        }
        assert!(decode_reads_as(protocol, stream.trim_end().as_bytes().chunks(1)).await.0.is_ok());
    }
}

#[tokio::test]
async fn f28_unknown_events_are_skipped_on_every_protocol() {
    for (protocol, stream) in streams() {
        let noisy = stream.replace("\n\n", "\n\n: wait\n\ndata:\n\ndata: {\"type\":\"keepalive\"}\n\n");
        let reply = decode_reads_as(protocol, [noisy.as_bytes()]).await.0.unwrap();
        assert_eq!((&*reply.text(), reply.calls().count()), ("Looking.", 2));
    }
}

#[tokio::test]
async fn a_damaged_stream_never_gives_a_call_without_an_id_or_a_name() {
    let mut random = fastrand::Rng::with_seed(9);
    for (protocol, stream) in streams() {
        for _ in 0..500 {
            let mut events: Vec<_> = stream.split_inclusive("\n\n").collect();
            let places = [0, 1].map(|_| random.usize(..events.len()));
            events.swap(places[0], places[1]);
            let mut body = events.concat().into_bytes();
            let place = random.usize(..body.len());
            body[place] = random.choice(*b"\"\\{}[]:,\n0x\xff").unwrap();
            if let (Ok(reply), _) = decode_reads_as(protocol, split_at_random(&body, &mut random)).await {
                assert!(reply.calls().all(|call| !call.id.is_empty() && !call.name.is_empty()));
            }
        }
    }
}
