//! Tool calls, in the fragments in which servers send them.

use super::server::{Server, sse};
use super::*;
use crate::record::Stop;

async fn join(fragments: &[String]) -> Reply {
    decode(&[fragments.concat(), finish("tool_calls"), DONE.into()]).await.unwrap()
}

fn whole(index: Option<i64>, id: &str, name: &str, arguments: &str) -> String {
    fragment(index, Some(id), Some(name), arguments)
}

fn ids_of(reply: &Reply) -> Vec<&str> {
    reply.calls().map(|call| &*call.id).collect()
}

#[tokio::test]
async fn f01_calls_without_an_index() {
    let reply = join(&[whole(None, "a", "ls", "{}"), whole(None, "b", "pwd", "{}")]).await;
    assert_eq!(calls_of(&reply), [("ls", "{}"), ("pwd", "{}")]);

    let bare = |arguments| fragment(None, None, Some("cat"), arguments);
    let reply = join(&[bare(r#"{"p":"\"}"#), bare(r#""}"#), bare(r#"{"p":2}"#)]).await;
    assert_eq!(calls_of(&reply), [("cat", r#"{"p":"\"}"}"#), ("cat", r#"{"p":2}"#)]);
}

#[tokio::test]
async fn f02_a_reused_or_odd_index() {
    for (first, second) in [(0, 0), (1, 2), (i64::MAX, -1)] {
        let fragments =
            [whole(Some(first), "a", "cat", r#"{"p":1}"#), whole(Some(second), "b", "cat", r#"{"p":2}"#)];
        assert_eq!(calls_of(&join(&fragments).await), [("cat", r#"{"p":1}"#), ("cat", r#"{"p":2}"#)]);
    }
}

#[tokio::test]
async fn f03_interleaved_calls() {
    let fragments = [
        whole(Some(0), "a", "x", r#"{"n":"#),
        whole(Some(1), "b", "y", "{}"),
        fragment(Some(0), None, None, "1}"),
    ];
    assert_eq!(calls_of(&join(&fragments).await), [("x", r#"{"n":1}"#), ("y", "{}")]);
}

#[tokio::test]
async fn f04_id_and_name_repeated() {
    let reply = join(&[r#"{"n":"#, "1}", "", "\n"].map(|piece| whole(Some(0), "a", "x", piece))).await;
    assert_eq!((ids_of(&reply), calls_of(&reply)), (vec!["a"], vec![("x", "{\"n\":1}\n")]));
}

#[tokio::test]
async fn f05_the_id_changes_within_a_call() {
    let reply = join(&[whole(Some(0), "a", "x", ""), fragment(Some(0), Some("z"), None, "{}")]).await;
    assert_eq!((ids_of(&reply), calls_of(&reply)), (vec!["a"], vec![("x", "{}")]));
}

#[tokio::test]
async fn f06_an_id_that_is_absent_apart_or_shared() {
    assert_eq!(ids_of(&join(&[whole(Some(0), "", "x", "{}")]).await)[0].len(), 9);

    let apart =
        [delta(json!({"tool_calls": [{"index": 0, "id": "a"}]})), fragment(Some(0), None, Some("x"), "{}")];
    assert_eq!(ids_of(&join(&apart).await), ["a"]);

    let shared = join(&[whole(Some(0), "a", "x", "{}"), whole(Some(1), "a", "y", "{}")]).await;
    assert!(matches!(ids_of(&shared)[..], ["a", other] if other != "a"));
}

#[tokio::test]
async fn f07_arguments_as_an_object() {
    let call = json!({"index": 0, "id": "a", "function": {"name": "x", "arguments": {"n": 1}}});
    assert_eq!(calls_of(&join(&[delta(json!({"tool_calls": [call]}))]).await), [("x", r#"{"n":1}"#)]);
}

#[tokio::test]
async fn f08_empty_arguments() {
    let absent = delta(json!({"tool_calls": [{"id": "a", "function": {"name": "now"}}]}));
    for call in [whole(Some(0), "a", "now", ""), whole(Some(0), "a", "now", "null"), absent] {
        assert_eq!(calls_of(&join(&[call]).await), [("now", "{}")]);
    }
}

#[tokio::test]
async fn f09_stop_with_calls() {
    let reply = decode(&[whole(Some(0), "a", "x", "{}"), finish("stop")]).await.unwrap();
    assert_eq!((calls_of(&reply), &reply.stop), (vec![("x", "{}")], &Stop::Finished));
}

#[tokio::test]
async fn f10_tool_calls_with_none() {
    let server = Server::start(|_| sse(says("") + &finish("tool_calls") + DONE)).await;
    let (reply, seen) = greet(&model_at(&server.url, "lab/small", "")).await;
    assert_eq!(reply.unwrap().parts, []);
    assert_eq!(seen.warnings, ["lab/small sent an empty reply"]);
    assert_eq!(server.received().len(), 1);
}

#[tokio::test]
async fn f11_a_call_cut_at_the_output_cap() {
    for cut in [r#"{"text":"ab"#, ""] {
        let events = [whole(Some(0), "a", "now", ""), whole(Some(1), "b", "write", cut), finish("length")];
        let reply = decode(&events).await.unwrap();
        assert_eq!((calls_of(&reply), &reply.stop), (vec![("now", "{}"), ("write", cut)], &Stop::Length));
    }
}

#[tokio::test]
async fn f12_a_cut_call_labelled_as_whole() {
    for (output, stop, arguments) in [(MAX_OUTPUT, Stop::Length, ""), (MAX_OUTPUT - 1, Stop::Finished, "{}")]
    {
        let counts = usage(json!({"completion_tokens": output}));
        let reply =
            decode(&[whole(Some(0), "a", "write", "{}"), finish("tool_calls"), counts]).await.unwrap();
        assert_eq!((calls_of(&reply), &reply.stop), (vec![("write", arguments)], &stop));
    }
}

#[tokio::test]
async fn f14_a_call_left_in_the_text() {
    for (text, warnings) in [(r#"{"name":"ls","parameters":{}}"#, 1), (r#"I could use "ls"."#, 0)] {
        let server = Server::start(move |_| sse(says(text) + &finish("stop"))).await;
        let asked = Request { tools: &[tool("ls", json!({}))], ..request(&[Message::Host("List")]) };
        let (reply, seen) = complete(&model_at(&server.url, "lab/small", ""), asked).await;
        let reply = reply.unwrap();
        assert_eq!((reply.text().as_str(), reply.calls().count(), seen.warnings.len()), (text, 0, warnings));
    }
}

#[tokio::test]
async fn a_mebibyte_of_arguments_joins_even_when_each_fragment_repeats_the_name() {
    let arguments = json!({"text": "}".repeat(1 << 20)}).to_string();
    let pieces = arguments.as_bytes().chunks(20).map(|piece| str::from_utf8(piece).unwrap());
    let reply =
        join(&pieces.map(|piece| fragment(Some(0), None, Some("write"), piece)).collect::<Vec<_>>()).await;
    assert!(calls_of(&reply) == [("write", &*arguments)]);
}

#[tokio::test]
async fn calls_join_however_they_are_cut_and_interleaved() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut text = || {
            (0..random.usize(..20))
                .filter_map(|_| random.choice(['a', '"', '\\', '{', '}', 'é', '😀', '\n']))
                .collect()
        };
        let arguments = [text(), text(), text()].map(|text: String| json!({"t": text}).to_string());
        let mut body: String =
            (0..3).map(|index| whole(Some(index), &format!("c{index}"), "x", "")).collect();
        let mut rests = arguments.each_ref().map(|text| text.chars());
        while rests.iter().any(|rest| !rest.as_str().is_empty()) {
            let index = random.usize(..3);
            let piece: String = rests[index].by_ref().take(random.usize(..6)).collect();
            let id = format!("c{index}");
            let repeat = random.bool();
            body += &fragment(Some(index as i64), repeat.then_some(&id), repeat.then_some("x"), &piece);
        }
        body += &finish("tool_calls");
        let reply = decode_reads(split_at_random(body.as_bytes(), &mut random)).await.0.unwrap();
        assert_eq!(calls_of(&reply), arguments.each_ref().map(|text| ("x", text.as_str())));
    }
}
