//! `plugin test`.

use std::fs;

use alala::plugin::{Case, Snapshot};
use serde_json::{Value, json};

use crate::support::{Home, Reply, Server, assert_has, guest, inputs, origin, root};

/// Each case's failure, in order.
fn failures(home: &Home, cases: &[Value]) -> Vec<Value> {
    for (place, case) in cases.iter().enumerate() {
        home.write(&format!("probe/tests/{place:02}.json"), case.to_string());
    }
    // The probe has no README, so it never passes every gate.
    let report = home.run(&["plugin", "test", "probe", "--json"]).exits(1).json();
    let checks = report["checks"].as_array().unwrap().iter();
    let of_cases = checks.filter(|check| check["gate"].as_str().unwrap().starts_with("tests/"));
    let failures: Vec<_> = of_cases.map(|check| check["reason"].clone()).collect();
    assert_eq!(failures.len(), cases.len());
    failures
}

/// Each case fails with its message, and the plugin cannot be installed.
#[track_caller]
fn assert_fail(home: &Home, cases: &[(Value, &str)]) {
    let (cases, messages): (Vec<_>, Vec<_>) = cases.iter().cloned().unzip();
    for (failure, message) in failures(home, &cases).iter().zip(messages) {
        assert_has(failure.as_str().unwrap_or("it passed"), message);
    }
    home.run(&["plugin", "install", "probe", "--yes"]).fails_with("fails its own test tests/00.json");
}

fn home_with_folder(manifest: &str) -> Home {
    let home = Home::new();
    home.write_plugin("probe", manifest, &guest("probe"));
    home
}

fn echo(expect: Value) -> Value {
    json!({"tool": "echo", "arguments": {"text": "hi"}, "expect": expect})
}

#[test]
fn cases_replay_their_recordings_and_touch_no_server() {
    let api = Server::start(|_| Reply::text("live"));
    let home = home_with_folder(&origin(&api.url));
    home.write("probe/tests/replies/tides.txt", "recorded");
    let fetching = |asked: &str, recorded: &str, expect: Value| {
        let http = json!([{"url": format!("{}/{recorded}", api.url), "file": "replies/tides.txt"}]);
        json!({"tool": "fetch", "arguments": {"url": format!("{}/{asked}", api.url)}, "http": http, "expect": expect})
    };
    let passing = [
        fetching("?a=1&b=x+y", "?b=x%20y&a=1", json!({"text": ["200 recorded"]})),
        echo(json!({"tables": [{"name": "hi", "row_count": 1, "complete": false, "rows": [{"bytes": 2}]}]})),
        json!({"tool": "probe_fail", "arguments": {"text": "no such year"}, "expect": {"error": "year"}}),
    ];
    assert!(failures(&home, &passing).iter().all(Value::is_null));
    assert_has(home.run(&["plugin", "test", "probe"]).stdout, "pass  tests/02.json");
    home.run(&["plugin", "install", "probe", "--yes"]).succeeds();

    let failing = [
        (fetching("a", "b", json!({"error": "no recording"})), "the case records only GET"),
        (fetching("a", "a", json!({"text": ["live"]})), "which is: 200 recorded"),
        (json!("fetch"), "not a test case"),
    ];
    assert_fail(&home, &failing);
    assert!(api.seen().is_empty());
}

#[test]
fn a_wrong_expectation_says_what_was_found() {
    assert_fail(
        &home_with_folder(""),
        &[
            (echo(json!({"tables": [{"rows": [{"bytes": 3}]}]})), r#"the closest is {"bytes":2"#),
            (echo(json!({"tables": [{"rows": [{"size": 2}]}]})), r#"no column "size""#),
            (echo(json!({"tables": [{"row_count": 2}]})), "but it has 1"),
            (echo(json!({"tables": [{"row_count": 1, "complete": true}]})), "`complete` to be true"),
            (echo(json!({"data": {"/text": "ho"}})), r#"but found "hi""#),
            (echo(json!({"error": "hi"})), "but the call succeeded"),
            (echo(json!({"txet": ["hi"]})), "unknown field `txet`"),
            (json!({"tool": "shout", "expect": {"text": ["hi"]}}), "no tool \"shout\""),
        ],
    );
}

#[test]
fn a_case_that_expects_nothing_is_refused_and_so_is_having_none() {
    let home = home_with_folder("");
    assert_has(home.run(&["plugin", "test", "probe"]).exits(1).stdout, "no case in tests/ expects a result");
    let empty = [
        json!({}),
        json!({"text": []}),
        json!({"text": [" "]}),
        json!({"error": ""}),
        json!({"tables": [{}]}),
        json!({"tables": [{"name": "hi", "rows": [{}]}]}),
    ];
    assert_fail(&home, &empty.map(|expect| (echo(expect), "expects nothing")));
}

#[test]
fn the_bundled_components_pass_their_own_cases_and_each_tool_has_one() {
    let folders = inputs::plugin_folders(root());
    assert!(!folders.is_empty());
    for folder in folders {
        let (home, name) = (Home::new(), folder.file_name().unwrap().to_str().unwrap());
        let source = Snapshot::of_folder(&folder).unwrap();
        for (path, bytes) in source.files() {
            home.write(path, bytes);
        }
        home.write(
            "plugin.wasm",
            fs::read(root().join(format!("bundled/plugins/{name}/plugin.wasm"))).unwrap(),
        );
        home.run(&["plugin", "test"]).succeeds();

        let cases = Case::all(&source).map(|(_, case)| case.unwrap());
        let covered: Vec<_> = cases
            .filter(|case| case.expects_success())
            .map(|case| json!(format!("{name}_{}", case.tool)))
            .collect();
        for tool in home.listed(name).unwrap()["tools"].as_array().unwrap() {
            assert!(covered.contains(tool), "{tool} has no case");
        }
    }
}
