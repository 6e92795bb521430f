//! A component from another language is treated like any other.

use std::fs;
use std::path::Path;
use std::process::Command;

use alala::plugin::Snapshot;
use alala::record::Digest;
use serde_json::json;

use crate::support::{Home, Reply, Server, assert_has, call, root, say};

/// Kept between runs: no two builds are the same bytes, so each would be compiled to machine code anew.
fn component() -> Vec<u8> {
    const BUILD: &str = r#"source scripts/common.sh
        componentize_py componentize -p examples/python-plugin/src -p tests/guests unruly -o "$0.new"
        mv "$0.new" "$0""#;
    let inputs = [
        "examples/python-plugin/src/app.py",
        "tests/guests/unruly.py",
        "plugin-sdk/sdk/wit/plugin.wit",
        "scripts/common.sh",
    ];
    let digest = Digest::of_parts(inputs.map(|path| fs::read(root().join(path)).unwrap()));
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("python-{digest:.16}.wasm"));
    if !file.exists() {
        assert!(
            Command::new("bash")
                .args(["-c", BUILD])
                .arg(&file)
                .current_dir(root())
                .status()
                .unwrap()
                .success()
        );
    }
    fs::read(file).unwrap()
}

#[test]
fn a_python_plugin_passes_its_cases_and_answers_under_the_same_limits() {
    let days = json!({"daily": {"time": ["2023-07-01"], "temperature_2m_max": [41.5]}});
    let (api, other) =
        (Server::start(move |_| Reply::json(days.clone())), Server::start(|_| Reply::text("other")));
    let home = Home::new();
    let limit = |limits: &str| {
        home.configure(&format!(
            "[mirrors]\n'https://archive-api.open-meteo.com' = '{}'\n[limits]\n{limits}",
            api.url
        ));
    };
    limit("call_memory_mib = 64");
    Snapshot::of_folder(&root().join("examples/python-plugin"))
        .unwrap()
        .write_into(&home.path("work"))
        .unwrap();
    home.write("plugin.wasm", component());
    assert_has(home.run(&["plugin", "test"]).succeeds().stdout, "5 passed, 0 failed");
    home.run(&["plugin", "install", ".", "--yes"]).succeeds();

    let from = |start: &str| json!({"latitude": 37.4, "longitude": -6, "start": start, "end": "2023-07-01"});
    let run = home.ask(&["How hot?"], [call("heat_highs", from("2023-07-01")), say("41.5 °C [1:1:high].")]);
    assert_has(run.succeeds().event("answer")["sources"][0]["url"].as_str().unwrap(), &api.url);
    assert_has(&home.model.messages("tool")[0], "41.5");

    home.call("heat_highs", from("hog")).fails_with("limits.call_memory_mib");
    home.call("heat_highs", from(&other.url)).fails_with("may not reach");
    assert!(other.seen().is_empty());
    home.run(&["plugin", "grant", "heat", &other.url]).succeeds();
    assert_eq!(home.call("heat_highs", from(&other.url)).text(), "other");
    limit("call_cpu_seconds = 1");
    home.call("heat_highs", from("spin")).fails_with("limits.call_cpu_seconds");
}
