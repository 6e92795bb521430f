//! `alala serve` over plain HTTP.

use serde_json::{Value, json};

use crate::support::tides::Tides;
use crate::support::{Home, Run, assert_has, assert_lacks, call, say, wait_until};

fn body(response: (u16, String)) -> Value {
    assert_eq!(response.0, 200, "{}", response.1);
    serde_json::from_str(response.1.split_once("\r\n\r\n").unwrap().1).unwrap()
}

#[test]
fn u4_only_its_own_page_with_the_token_gets_in() {
    let home = Home::new();
    let served = home.serve(&[("ALALA_TOKEN", "a-token-of-mine")]);
    assert!(served.url.starts_with("http://127.0.0.1:"));
    let port = served.host().split_once(':').unwrap().1;
    let (other_name, local) = (format!("rebound.test:{port}"), format!("localhost:{port}"));
    let usual = [
        ("Host", served.host()),
        ("Origin", &served.url),
        ("Authorization", "Bearer a-token-of-mine"),
        ("Content-Type", "application/json"),
    ];
    // An empty value leaves the header out.
    let add_note = |changes: &[(&str, &str)]| {
        let kept = usual.iter().filter(|(name, _)| changes.iter().all(|it| it.0 != *name));
        let headers: Vec<_> = kept.chain(changes).filter(|it| !it.1.is_empty()).copied().collect();
        served.send("POST /ui/notes", &headers, r#"{"text": "euros"}"#).0
    };
    let refused: [(&[_], _); 13] = [
        (&[("Host", &*other_name), ("Origin", "")], 403),
        (&[("Host", "127.0.0.1:1"), ("Origin", "")], 403),
        (&[("Host", ""), ("Origin", "")], 403),
        (&[("Origin", "null")], 403),
        (&[("Origin", "http://127.0.0.1:1")], 403),
        (&[("Origin", "https://other.test"), ("Upgrade", "websocket"), ("Connection", "Upgrade")], 403),
        (&[("Authorization", "")], 401),
        (&[("Authorization", "Bearer a-token-of-min")], 401),
        (&[("Authorization", "Bearer ")], 401),
        (&[("Authorization", ""), ("Cookie", "token=a-token-of-mine")], 401),
        (&[("Content-Type", "application/x-www-form-urlencoded")], 415),
        (&[("Content-Type", "multipart/form-data")], 415),
        (&[("Content-Type", "text/plain")], 415),
    ];
    for (changes, status) in refused {
        assert_eq!(add_note(changes), status, "{changes:?}");
    }
    assert_lacks(served.call("GET /ui/notes?text=euros", "").1, "Delete");
    assert_eq!(add_note(&[]), 200);
    assert_eq!(add_note(&[("Host", &local), ("Origin", &format!("http://{local}"))]), 200);
    for path in ["notes/1/delete", "plugins/files/disable", "messages", "pass", "proposals/a/approve"] {
        assert_eq!(served.call(&format!("GET /ui/{path}"), "").0, 405, "{path}");
    }
    assert_eq!(served.call("GET /ui/notes", "").1.matches("Delete the note").count(), 2);
    assert_eq!(served.send("GET /ui/notes", &usual[..1], "").0, 401);

    let (status, frame) = served.send("GET /notes", &usual[..1], "");
    assert_eq!(status, 200);
    for part in
        ["default-src 'none'", "img-src 'self' data:", "frame-ancestors 'none'", "x-frame-options: DENY"]
    {
        assert_has(&frame, part);
    }
    for part in ["unsafe", "set-cookie", "euros", "a-token-of-mine"] {
        assert_lacks(&frame, part);
    }
    assert_lacks(served.call("POST /ui/pass", "").1, "a-token-of-mine");
    home.run(&["serve", "--port", port]).fails_with("choose another with --port");
    assert_ne!(home.serve(&[]).token, home.serve(&[]).token);
}

#[test]
fn the_gateways_key_opens_the_gateway_alone_and_lasts_as_long_as_the_token() {
    let (home, tides) = (Home::new(), Tides::start());
    let approve = format!("POST /ui/proposals/{}/approve", tides.propose(&home));
    let [served, again, other] = ["mine", "mine", "yours"].map(|token| home.serve(&[("ALALA_TOKEN", token)]));
    let key = &served.gateway_key;
    assert!(*key == again.gateway_key && *key != other.gateway_key);

    let question = json!({"model": "lab/m", "messages": [{"role": "user", "content": "Hi"}]}).to_string();
    let ask = |key| served.call_with(key, "POST /v1/chat/completions", &question).0;
    home.model.script([say("Hello."), say("Hello.")]);
    assert_eq!([key, "mine", &other.gateway_key].map(ask), [200, 200, 401]);

    let note = r#"{"text": "euros"}"#;
    for line in [
        &approve,
        "POST /ui/pass",
        "POST /ui/models/key",
        "POST /ui/notes",
        "GET /ui/conversations",
        "GET /v1x",
    ] {
        let (status, response) = served.call_with(key, line, note);
        assert_eq!(status, 403, "{line}");
        assert_has(response, "opens only /v1");
    }
    assert_eq!(served.call_with(key, "POST /v1/../ui/notes", note).0, 404);
    assert_lacks(served.call("GET /ui/notes", "").1, "Delete");
    assert_eq!(served.call("POST /ui/notes", note).0, 200);
}

#[test]
fn a_providers_key_is_used_while_its_variable_is_unset_and_never_read_back() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::new();
    home.configure("api_key_env = 'LAB_KEY'");
    home.ask(&["Hello"], []).fails_with("LAB_KEY");
    let served = home.serve(&[]);
    assert_eq!(served.call("POST /ui/models/key", r#"{"name": "nobody", "key": "x"}"#).0, 400);
    body(served.call("POST /ui/models/key", r#"{"name": "lab", "key": " stored-key\n"}"#));
    assert_lacks(served.call("GET /ui/models", "").1, "stored-key");
    assert_eq!(home.path("home/secrets.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);

    home.ask(&["Hello"], [say("Hello."), say("Hello.")]).succeeds();
    Run::of(home.command(&["ask", "Hello"]).env("LAB_KEY", "set-key").spawn().unwrap()).succeeds();
    let sent: Vec<_> =
        home.model.server.seen().iter().map(|it| it.headers["authorization"].clone()).collect();
    assert_eq!(sent, ["Bearer stored-key", "Bearer set-key"]);
    body(served.call("POST /ui/models/key", r#"{"name": "lab"}"#));
    home.ask(&["Hello"], []).fails_with("LAB_KEY");
}

#[test]
fn a_dropped_file_is_limited_and_lives_as_long_as_a_conversation_that_has_it() {
    let home = Home::new();
    home.configure("[limits]\nfile_mb = 1");
    let served = home.serve(&[]);
    assert_has(served.call("POST /ui/uploads?name=a.csv", &"x".repeat(1_000_001)).1, "limits.file_mb");
    for name in ["..", "..%2Fa.csv", "a%00", ""] {
        assert_has(served.call(&format!("POST /ui/uploads?name={name}"), "x").1, "cannot be the name");
    }
    let upload = body(served.call("POST /ui/uploads?name=a.csv", "bird,count\nchough,7\n"));
    let read = || [call("files_read", json!({"path": "a.csv"})), say("Some [1].")];
    home.model.script(read());
    let sent = json!({"text": "Birds?", "uploads": [upload]}).to_string();
    let page = body(served.call("POST /ui/messages", &sent))["go"].as_str().unwrap().to_owned();
    wait_until("it is answered", || served.call(&format!("GET /ui{page}"), "").1.contains("-ended"));

    let fork = body(served.call(&format!("POST /ui{page}/fork"), ""))["go"].as_str().unwrap().to_owned();
    body(served.call(&format!("POST /ui{page}/delete"), ""));
    let run = home.ask(&["Again?", "--conversation", &fork[3..]], read()).succeeds();
    assert_eq!(run.outcomes(), ["completed"]);
    body(served.call(&format!("POST /ui{fork}/delete"), ""));
    assert_lacks(home.all_text("home"), "chough");
}

#[test]
fn c2_an_approval_holds_only_for_the_proposal_as_it_was_shown() {
    let (home, tides) = (Home::new(), Tides::start());
    let id = tides.propose(&home);
    let proposal = || home.run(&["proposal", "show", &id, "--json"]).json();
    let conversation = home.run(&["history", "list", "--json"]).json()[0]["id"].as_str().unwrap().to_owned();
    let served = home.serve(&[]);
    let shown = || {
        let page = served.call(&format!("GET /ui/c/{conversation}"), "").1;
        json!({"shown": page.split_once(r#"name="shown" value=""#).unwrap().1[..64]}).to_string()
    };
    let earlier = shown();
    home.run(&["proposal", "amend", &id, "--method", "POST"]).succeeds();
    assert_has(
        served.call(&format!("POST /ui/proposals/{id}/approve"), &earlier).1,
        "changed after it was shown",
    );
    assert_eq!((proposal()["state"].take(), home.model.requests().len()), (json!("pending"), 1));
    body(served.call(&format!("POST /ui/proposals/{id}/decline"), &shown()));
    assert_eq!(proposal()["state"], "declined");
}
