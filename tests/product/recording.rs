//! `plugin test --record`.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use crate::support::{Home, Reply, Run, Server, assert_has, assert_lacks, guest, origin};

const RECORD: [&str; 5] = ["plugin", "test", "probe", "--record", "--json"];

fn home_with_case(manifest: &str, case: &Value) -> Home {
    let home = Home::new();
    home.write_plugin("probe", manifest, &guest("probe"));
    home.write("probe/tests/a.json", case.to_string());
    home
}

fn case(home: &Home) -> Value {
    serde_json::from_slice(&fs::read(home.path("work/probe/tests/a.json")).unwrap()).unwrap()
}

/// Why a gate failed, or nothing.
#[track_caller]
fn reason(report: &Value, gate: &str) -> String {
    let check = report["checks"].as_array().unwrap().iter().find(|check| check["gate"] == gate).unwrap();
    check["reason"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn recording_writes_an_expectation_once_and_then_only_refreshes_the_replies() {
    let count = Arc::new(AtomicU32::new(0));
    let api = Server::start(move |_| Reply::json(json!(count.fetch_add(1, Ordering::Relaxed))));
    let fetch = json!({"tool": "fetch", "arguments": {"url": api.url}});
    let home = home_with_case(&format!("cache_seconds = 600\n{}", origin(&api.url)), &fetch);

    let report = home.run(&RECORD).json();
    assert_eq!(report["recorded"]["tests/a.json"], "replies_and_expect");
    assert_eq!(reason(&report, "tests/a.json"), "");
    let first = case(&home);
    assert_eq!(first["expect"], json!({"text": ["200 0"]}));
    assert_eq!(first["http"][0]["file"], "fixtures/a-1.json");
    assert_eq!(reason(&home.run(&["plugin", "test", "probe", "--json"]).json(), "tests/a.json"), "");
    assert_eq!(api.seen().len(), 1);

    let report = home.run(&RECORD).json();
    assert_eq!(report["recorded"]["tests/a.json"], "replies");
    assert_has(reason(&report, "tests/a.json"), "which is: 200 1");
    assert_eq!((case(&home), home.all_text("work/probe/tests/fixtures")), (first, "1".to_owned()));
}

#[test]
fn a_written_expectation_covers_the_tables() {
    let home = home_with_case("", &json!({"tool": "echo", "arguments": {"text": "hi"}}));
    assert_eq!(reason(&home.run(&RECORD).json(), "tests/a.json"), "");
    let table = &case(&home)["expect"]["tables"][0];
    assert_eq!((&table["row_count"], &table["complete"]), (&json!(1), &json!(false)));
    assert_eq!((&table["rows"][0]["bytes"], &table["rows"][1]), (&json!(2), &Value::Null));
}

#[test]
fn no_key_or_cookie_reaches_a_fixture() {
    const KEY: &str = "tide-key-5150";
    let api = Server::start(|seen| {
        let reply = Reply::text(seen.target.clone()).header("link", format!("<{}>", seen.target));
        reply.header("set-cookie", "private").header("etag", "wanted").header("x-account", "private")
    });
    let url = &api.url;
    let key = format!("[[grants.secrets]]\nname = 'key'\norigin = '{url}'\nquery = 'key'");
    let http = json!([{"url": url, "headers": {"ETag": ""}}]);
    let home = home_with_case(
        &(origin(url) + &key),
        &json!({"tool": "fetch", "arguments": {"url": url}, "http": http}),
    );
    home.run(&RECORD).fails_with("put it in the variable ALALA_SECRET_PROBE__KEY");
    assert!(api.seen().is_empty());

    let run = Run::of(home.command(&RECORD).env("ALALA_SECRET_PROBE__KEY", KEY).spawn().unwrap());
    assert_eq!(reason(&run.json(), "tests/a.json"), "");
    assert_has(&api.seen()[0].target, KEY);
    assert_eq!(case(&home)["http"][0]["headers"], json!({"etag": "wanted", "link": "</?key=REDACTED>"}));
    assert_lacks(home.all_text("work/probe/tests") + &run.stdout + &run.stderr, KEY);
}

#[test]
fn a_case_whose_call_fails_is_left_as_it_was() {
    let api = Server::start(|_| Reply::text(vec![0; 2 << 20]));
    for (written, message) in [
        (json!({"tool": "fail", "arguments": {"text": "no such year"}}), "no such year"),
        (json!({"tool": "echo", "arguments": {"txet": "hi"}}), "The tool takes"),
        (
            json!({"tool": "fetch", "arguments": {"url": api.url}, "expect": {"text": ["200"]}}),
            "response_mib",
        ),
    ] {
        let home = home_with_case(&origin(&api.url), &written);
        home.configure("[limits]\nresponse_mib = 1");
        assert_has(reason(&home.run(&RECORD).exits(1).json(), "recording tests/a.json"), message);
        assert_eq!(home.all_text("work/probe/tests"), written.to_string());
    }
}
