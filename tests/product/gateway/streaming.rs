use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use serde_json::{Value, json};

use super::upstreams::{chunk, events};
use super::{COMPLETIONS, pieces, post, request, serve, stream};
use crate::support::{Home, ScriptedModel, Served, Step, assert_has, say};

/// It only turns a hang into a failure.
const PATIENCE: Option<Duration> = Some(Duration::from_secs(120));

/// A gateway whose upstream is played by hand.
fn by_hand() -> (Home, Served, TcpListener) {
    let (home, served) = serve("openai-chat", "");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    home.configure_only(&format!("model = 'lab/m'\n[providers.lab]\nbase_url = 'http://{address}/v1'"));
    (home, served, listener)
}

struct Peer(BufReader<TcpStream>);

impl Peer {
    fn new(stream: TcpStream) -> Self {
        stream.set_read_timeout(PATIENCE).unwrap();
        Self(BufReader::new(stream))
    }

    fn asking(served: &Served, fields: Value) -> Self {
        let (mut client, body) = (Self::new(TcpStream::connect(served.host()).unwrap()), request(fields));
        let (host, token, length) = (served.host(), &served.token, body.len());
        client.write(&format!(
            "{COMPLETIONS} HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {token}\r\nContent-Length: {length}\r\n\r\n{body}"
        ));
        client
    }

    fn write(&mut self, text: &str) {
        self.0.get_mut().write_all(text.as_bytes()).unwrap();
    }

    fn line_with(&mut self, part: &str) -> String {
        self.0.by_ref().lines().map(Result::unwrap).find(|line| line.contains(part)).expect(part)
    }

    fn take_request(&mut self) {
        let length: usize = self.line_with("content-length").split_once(": ").unwrap().1.parse().unwrap();
        self.0.by_ref().lines().find(|line| line.as_ref().unwrap().is_empty());
        self.0.read_exact(&mut vec![0; length]).unwrap();
    }

    fn is_closed(&mut self) -> bool {
        matches!(self.0.read(&mut [0]).map_err(|error| error.kind()), Ok(0) | Err(ErrorKind::ConnectionReset))
    }
}

#[test]
fn each_delta_is_passed_on_before_the_next_exists_and_a_client_that_leaves_cancels() {
    let (_home, served, listener) = by_hand();
    let mut client = Peer::asking(&served, json!({"stream": true}));
    let mut upstream = Peer::new(listener.accept().unwrap().0);
    upstream.take_request();
    upstream.write("HTTP/1.1 200 OK\r\n\r\n");
    let call = |function: Value| json!({"tool_calls": [{"index": 0, "function": function}]});
    for (delta, word) in [
        (json!({"reasoning_content": "ponder"}), "ponder"),
        (json!({"content": "caw"}), "caw"),
        (call(json!({"name": "peck"})), "peck"),
        (call(json!({"arguments": "{\"twig"})), "twig"),
    ] {
        upstream.write(&format!("data: {}\n\n", chunk(delta)));
        client.line_with(word);
    }
    drop(client);
    assert!(upstream.is_closed());

    for fields in [json!({}), json!({"stream": true}), json!({"model": "alala/explore"})] {
        let client = Peer::asking(&served, fields);
        let mut upstream = Peer::new(listener.accept().unwrap().0);
        upstream.take_request();
        drop(client);
        assert!(upstream.is_closed());
    }
}

#[test]
fn a_client_that_does_not_read_holds_up_the_upstream() {
    let (_home, served, listener) = by_hand();
    let _client = Peer::asking(&served, json!({"stream": true}));
    let mut upstream = Peer::new(listener.accept().unwrap().0);
    upstream.take_request();
    upstream.write("HTTP/1.1 200 OK\r\n\r\n");
    let event = format!("data: {}\n\n", chunk(json!({"content": "x".repeat(1 << 16)})));
    let socket = upstream.0.get_mut();
    socket.set_write_timeout(Some(Duration::from_secs(2))).unwrap();
    // 100 MiB, which is more than the sockets hold and less than a reply may be.
    let stuck = (0..1600).try_for_each(|_| socket.write_all(event.as_bytes()));
    assert_eq!(stuck.unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn the_connection_upstream_is_used_again() {
    let (_home, served, listener) = by_hand();
    let mut upstream = None;
    for _ in 0..3 {
        let mut client = Peer::asking(&served, json!({"stream": true}));
        let upstream = upstream.get_or_insert_with(|| Peer::new(listener.accept().unwrap().0));
        upstream.take_request();
        let body = String::from_utf8(say("Hello").into_reply().body).unwrap();
        upstream.write(&format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len()));
        client.line_with("[DONE]");
    }
}

#[test]
fn two_replies_are_never_joined() {
    let spare = ScriptedModel::start();
    let more = format!(
        "spare.base_url = '{}/v1'\n[groups]\na.models = ['lab/m', 'spare/n']\nb.models = ['lab/k', 'spare/n']",
        spare.server.url
    );
    let (home, served) = serve("openai-chat", &more);
    let half = Step::Raw(events(&[chunk(json!({"content": "Ravens are"}))]));
    home.model.script([half.clone(), half]);
    spare.script([say("Crows.")]);

    let broken = stream(&served, json!({"model": "group/a"}));
    assert_eq!(pieces(&broken, "/content"), ["Ravens are"]);
    assert_has(broken.last().unwrap()["error"]["message"].as_str().unwrap(), "broke off");
    assert!(spare.requests().is_empty());

    let (_, whole) = post(&served, json!({"model": "group/b"}));
    assert_eq!([&whole["model"], &whole["choices"][0]["message"]["content"]], ["spare/n", "Crows."]);
}

#[test]
fn a_call_without_arguments_gets_an_empty_object() {
    let (home, served) = serve("openai-chat", "");
    home.model.script([Step::calls(&[("look", "null"), ("", "{}"), ("read", r#"{"a":1}"#)], "tool_calls")]);
    let events = stream(&served, json!({}));
    let arguments = |index: u64| -> String {
        let calls = events.iter().map(|event| &event["choices"][0]["delta"]["tool_calls"][0]);
        calls
            .filter(|call| call["index"] == index)
            .filter_map(|call| call["function"]["arguments"].as_str())
            .collect()
    };
    assert_eq!(pieces(&events, "/tool_calls/0/function/name"), ["look", "read"]);
    assert_eq!([arguments(0), arguments(1)], ["{}", r#"{"a":1}"#]);
}
