//! Replacing a plugin that is installed.

use serde_json::{Value, json};

use crate::support::tides::{Tides, edit, write};
use crate::support::{Home, Reply, Run, Server, assert_has, call, say};

fn request_edit(home: &Home, more: &[&str]) -> String {
    let run = home.run(&[&["plugin", "request", "tides", "Improve it", "--json"], more].concat()).exits(3);
    run.event("proposal")["id"].as_str().unwrap().to_owned()
}

fn version(home: &Home) -> Value {
    home.listed("tides").unwrap()["version"].take()
}

#[test]
fn an_edit_of_a_version_that_has_since_been_replaced_is_refused() {
    let (home, tides) = (Home::new(), Tides::start());
    tides.install(&home);
    let (stale, fresh) = (request_edit(&home, &[]), request_edit(&home, &[]));
    home.approve(&fresh, [edit("plugin.toml", "0.1.0", "0.2.0"), say("Done.")]).succeeds();
    home.approve(&stale, []).fails_with("has changed since this edit was proposed");
    assert_eq!(version(&home), "0.2.0");

    home.run(&["plugin", "rollback", "tides"]).succeeds();
    home.approve(&stale, [edit("plugin.toml", "0.1.0", "0.3.0"), say("Done.")]).succeeds();
}

#[test]
fn whatever_replaces_a_plugin_is_shown_with_the_origins_that_the_user_added() {
    let (home, tides, wiki) = (Home::new(), Tides::start(), Server::start(|_| Reply::json(json!({}))));
    tides.install(&home);
    let before = request_edit(&home, &[]);
    home.run(&["plugin", "grant", "tides", &wiki.url]).succeeds();
    home.approve(&before, []).fails_with("has changed since");

    let kept = format!("GET {} (on THIS MACHINE), which you added", wiki.url);
    let shown = home.run(&["proposal", "show", &request_edit(&home, &["--method", "DELETE"])]).stdout;
    assert_has(&shown, &kept);
    assert_has(&shown, "Build sends them for real");
    let folder = home.installed_file("tides", "");
    assert_has(home.run(&["plugin", "install", folder.to_str().unwrap(), "--yes"]).succeeds().stderr, &kept);
}

#[test]
fn an_edit_cannot_take_a_key_to_another_host() {
    let (home, tides, other) = (Home::new(), Tides::start(), Server::start(|_| Reply::text("")));
    let mut request = tides.proposal();
    request["secrets"] = json!([{"name": "api_key", "header": "X-Auth-Token"}]);
    let id = home.propose(request);
    let rival = request_edit(&home, &["--origin", &other.url, "--secret", "api_key"]);
    home.pipe("key-5f2a9c", &["secret", "set", "tides"]).fails_with("decline one first");
    home.run(&["proposal", "decline", &rival]).succeeds();
    home.pipe("key-5f2a9c", &["secret", "set", "tides"]).succeeds();

    // Where one pass put the key outlasts a wider grant.
    let wider = call("request_grant", json!({"reason": "To ask for less", "methods": ["HEAD"]}));
    home.approve(&id, [edit("plugin.toml", "X-Auth-Token", "X-Api-Key"), wider]).exits(3);
    home.approve(&id, [tides.write_it_all(), vec![say("Done.")], Tides::answer_with_it()].concat())
        .succeeds();
    let repeated =
        request_edit(&home, &["--origin", &other.url, "--origin", &tides.api.url, "--secret", "api_key"]);
    let shown = || home.run(&["proposal", "show", &repeated]).stdout;
    assert_has(shown(), &format!("sent only to {}, in the X-Api-Key header", tides.api.url));

    home.run(&["plugin", "request", "tides", "Move", "--origin", &other.url, "--secret", "api_key"])
        .fails_with("needs another name");
    home.run(&["proposal", "amend", &repeated, "--origin", &other.url, "--secret", "api_key"]).succeeds();
    assert_has(shown(), &format!("MOVED from {}", tides.api.url));
    home.model.script([call("probe", json!({"url": other.url}))]);
    let mut approve = home.command(&["proposal", "approve", &repeated, "--yes"]);
    Run::of(approve.env("ALALA_SECRET_TIDES__API_KEY", "key-5f2a9c").spawn().unwrap())
        .fails_with("needs another name");
    assert!(other.seen().is_empty());
    request_edit(&home, &["--origin", &other.url, "--secret", "other_key"]);
}

#[test]
fn an_edit_always_leaves_a_version_to_go_back_to_whatever_else_is_in_the_folder() {
    let (home, tides) = (Home::new(), Tides::start());
    tides.install(&home);
    std::fs::write(home.path("home/plugins/tides/.DS_Store"), "").unwrap();
    let steps = [
        edit("README.md", "The tides API", "The API of tides"),
        say("Done."),
        edit("plugin.toml", "0.1.0", "0.1.1"),
        say("Raised."),
    ];
    let run = home.approve(&request_edit(&home, &[]), steps).succeeds();
    assert_has(run.events("validation")[0]["report"].as_str().unwrap(), "raise the version");
    home.run(&["plugin", "rollback", "tides"]).succeeds();
    assert_eq!(version(&home), "0.1.0");
}

#[test]
fn an_edit_cannot_drop_the_cases_of_a_tool_that_it_leaves_alone() {
    const SECOND: &str = r#"/// The ports that have tides.
        #[derive(Deserialize, JsonSchema)]
        struct Ports {}
        impl Tool for Ports {
            const NAME: &str = "ports";
            fn run(self) -> Result<Output> { Ok(Output::new("Brest")) }
        }
        alala_sdk::plugin!(Heights, Ports);"#;
    let (home, tides) = (Home::new(), Tides::start());
    let second = vec![
        edit("src/lib.rs", "alala_sdk::plugin!(Heights);", SECOND),
        edit("README.md", "`heights`", "`ports` lists the ports. `heights`"),
        write("tests/ports.json", r#"{"tool": "ports", "expect": {"text": ["Brest"]}}"#),
        say("Done."),
    ];
    home.approve(&tides.propose(&home), [tides.write_it_all(), second, Tides::answer_with_it()].concat())
        .succeeds();
    let steps = [
        edit("src/lib.rs", "each high tide", "every high tide"),
        call("check", json!({})),
        call("shell", json!({"command": "rm tests/ports.json"})),
        call("check", json!({})),
        call("request_grant", json!({"reason": "To end here", "methods": ["HEAD"]})),
    ];
    let results = home.approve(&request_edit(&home, &[]), steps).exits(3).events("tool_result");
    assert_has(results[1]["text"].as_str().unwrap(), " 0 failed");
    assert_has(results[3]["text"].as_str().unwrap(), "no case in tests/ expects a result from ports");
}
