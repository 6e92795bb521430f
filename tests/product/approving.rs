use std::fs::File;

use serde_json::json;

use crate::support::tides::{Tides, edit};
use crate::support::{CTRL_D, Home, Pty, Reply, Run, Server, assert_has, call, say};

#[test]
fn c2_a_piped_yes_or_the_end_of_input_builds_nothing() {
    let (home, tides) = (Home::new(), Tides::start());
    let id = tides.propose(&home);
    for input in ["y\nyes\n", ""] {
        let stdin = || File::open(home.write("input", input)).unwrap();
        Run::of(home.command(&["proposal", "approve", &id]).stdin(stdin()).spawn().unwrap()).exits(3);
        home.model.script([call("request_plugin_build", tides.proposal())]);
        Run::of(home.command(&["ask", "Tides?"]).stdin(stdin()).spawn().unwrap()).exits(3);
    }
    assert!(home.model.requests().len() == 3 && tides.api.seen().is_empty());
}

#[test]
fn c2_an_installed_or_declined_proposal_cannot_be_approved_again() {
    let (home, tides) = (Home::new(), Tides::start());
    let (declined, stale) = (tides.propose(&home), tides.propose(&home));
    home.run(&["proposal", "decline", &declined]).succeeds();
    home.approve(&declined, []).fails_with("was declined already");

    tides.install(&home);
    let installed = home.run(&["proposal", "list", "--json"]).json()[0]["id"].as_str().unwrap().to_owned();
    let asked = home.model.requests().len();
    home.approve(&installed, []).fails_with("was installed already");
    home.approve(&stale, []).fails_with("has been installed since");
    assert_eq!(home.model.requests().len(), asked);
}

#[test]
fn c3_wider_grants_need_a_new_approval_that_shows_the_difference() {
    let (home, tides, other) = (Home::new(), Tides::start(), Server::start(|_| Reply::text("hello")));
    let id = tides.propose(&home);
    let probe_other = || call("probe", json!({"url": other.url}));
    let refused = [
        probe_other(),
        call("read_docs", json!({"url": other.url})),
        call("probe", json!({"url": tides.api.url, "method": "POST"})),
    ];
    let ask = call("request_grant", json!({"reason": "The data is there", "origins": [other.url]}));
    let run = home.approve(&id, [refused.to_vec(), tides.write_it_all(), vec![ask]].concat()).exits(3);
    assert_eq!(run.outcomes()[..3], ["failed"; 3]);
    assert!(
        other.seen().is_empty()
            && tides.api.seen().iter().all(|seen| seen.method == "GET")
            && !home.has_plugin("tides")
    );
    let shown = home.run(&["proposal", "show", &id]).stdout;
    assert_has(&shown, &format!("NEW origin  GET {}", other.url));
    assert_has(&shown, &format!("Origin      GET {}", tides.api.url));

    let widened = edit(
        "plugin.toml",
        &format!("{}\"\nmethods = [\"GET\"", other.url),
        &format!("{}\"\nmethods = [\"GET\", \"POST\"", other.url),
    );
    home.approve(&id, [probe_other(), widened, say("Done.")]).exits(3);
    assert!(other.seen().len() == 1 && !home.has_plugin("tides"));
    assert_has(home.run(&["proposal", "show", &id]).stdout, &format!("NEW origin  GET, POST {}", other.url));

    home.run(&["proposal", "amend", &id, "--remove", &other.url]).succeeds();
    home.approve(&id, [vec![say("Done.")], Tides::answer_with_it()].concat()).succeeds();
    assert_eq!(
        home.run(&["plugin", "show", "tides", "--json"]).json()["grants"]["origins"],
        json!([{"url": tides.api.url, "methods": ["GET"]}])
    );
}

#[test]
fn f6_a_name_that_is_no_plain_word_is_refused_before_anything_is_made() {
    let (home, tides) = (Home::new(), Tides::start());
    let request = |name| home.run(&["plugin", "request", name, "Tides", "--origin", &tides.api.url]);
    for name in ["", "..", "a/b", "/tmp/x", ".hidden", "a__b"] {
        request(name).fails_with("cannot name a plugin");
    }
    assert!(!home.path("home/builds").exists() && !home.path("home/plugins").exists());
    assert_has(request("tides").exits(3).stdout, "create the plugin tides");
    assert_has(request("world-bank").exits(3).stdout, "edit the plugin worldbank");
}

const PROMPT: &str = "Build it?";

#[test]
fn c2_in_a_terminal_only_a_yes_typed_after_the_proposal_builds() {
    let (home, tides) = (Home::new(), Tides::start());
    for (typed_ahead, answer) in [("y\ny\n", "\n"), ("", CTRL_D), ("", "yesterday\n")] {
        home.model.script([call("request_plugin_build", tides.proposal())]);
        let mut terminal = Pty::spawn_after(typed_ahead, home.command(&["ask", "Tides?"]));
        terminal.wait_for(PROMPT).send(answer).exits(3);
    }
    assert!(home.model.requests().len() == 3 && tides.api.seen().is_empty());

    let propose = vec![call("request_plugin_build", tides.proposal())];
    home.model.script([propose, tides.write_it_all(), vec![say("Done.")], Tides::answer_with_it()].concat());
    let mut terminal = Pty::spawn(home.command(&["ask", "Tides?"]));
    terminal
        .wait_for("THIS MACHINE")
        .wait_for(PROMPT)
        .send("a\n")
        .wait_for("capability:")
        .send("Tides in metres\n");
    terminal.wait_for("origins:").send("\n").wait_for("URLs:").send("\n").wait_for("keys:").send("\n");
    terminal.wait_for("Tides in metres").wait_for(PROMPT).send("y\n");
    terminal.wait_for("write src/lib.rs").wait_for("Installed tides").wait_for("It is high").exits(0);
}

#[test]
fn c2_a_proposal_that_changes_while_it_is_shown_is_not_built() {
    let (home, tides) = (Home::new(), Tides::start());
    let id = tides.propose(&home);
    let mut terminal = Pty::spawn(home.command(&["proposal", "approve", &id]));
    terminal.wait_for(PROMPT);
    home.run(&["proposal", "amend", &id, "--method", "POST"]).succeeds();
    terminal.send("y\n").wait_for("changed after it was shown").exits(1);
    assert_eq!(home.model.requests().len(), 1);
}
