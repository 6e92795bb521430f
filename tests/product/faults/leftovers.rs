//! What must not outlast the thing that it was for.

use std::fs;

use serde_json::json;

use super::{Harbour, ORIGIN, latest_conversation, list, text, walk};
use crate::support::tides::{Tides, edit};
use crate::support::{Home, assert_has, assert_lacks, say};

#[test]
fn deleting_a_conversation_takes_its_lines_out_of_the_chats_history() {
    let home = Home::new();
    home.ask(&["A private\nmatter"], [say("Yes.")]).succeeds();
    let file = home.write("../home/chat-history", "/help\nA private<\\n>matter \nA private joke\n");
    home.run(&["history", "delete", &latest_conversation(&home).unwrap()]).succeeds();
    assert_eq!(fs::read_to_string(file).unwrap(), "/help\nA private joke\n");
}

#[test]
fn a_question_that_is_never_stored_leaves_no_folder() {
    let home = Home::new();
    home.run(&["ask", " "]).fails_with("empty");
    assert!(walk(&home.path("home/conversations")).is_empty());
}

#[test]
fn forks_of_a_conversation_that_goes_on_take_only_as_many_ids_as_they_have_entries() {
    let home = Home::new();
    home.ask(&["First"], [say("Yes.")]).succeeds();
    let id = latest_conversation(&home).unwrap();
    for _ in 0..3 {
        home.run(&["history", "fork", &id]).succeeds();
        home.ask(&["More", "--conversation", &id], [say("Yes.")]).succeeds();
    }
    let db = rusqlite::Connection::open(home.path("home/alala.db")).unwrap();
    assert_eq!(db.query_one("SELECT max(id) - count(*) FROM entries", [], |row| row.get(0)), Ok(0));
}

#[test]
fn a_key_goes_with_the_last_proposal_that_wanted_it() {
    let Harbour { home, .. } = Harbour::settled();
    let propose = |plugin: &str, key: &str| {
        let secrets = json!([{"name": key}]);
        let id = home.propose(json!({"plugin": plugin, "capability": "More", "reason": "None has it", "origins": [ORIGIN], "docs_urls": [], "secrets": secrets}));
        home.pipe("key-5f2a9c", &["secret", "set", plugin, key]).succeeds();
        id
    };
    let keys = || fs::read_to_string(home.path("home/secrets.json")).unwrap();
    let (first, second) = (propose("winds", "token"), propose("winds", "token"));
    home.run(&["proposal", "decline", &first]).succeeds();
    assert_has(keys(), "key-5f2a9c");
    home.run(&["proposal", "decline", &second]).succeeds();
    assert_lacks(keys(), "key-5f2a9c");

    home.run(&["proposal", "amend", &propose("winds", "token"), "--remove", "token"]).succeeds();
    assert_lacks(keys(), "key-5f2a9c");
    let proposal = home.run(&["proposal", "show", &propose("tides", "second_key"), "--json"]).json();
    home.run(&["history", "delete", &text(&proposal["conversation"])]).succeeds();
    assert_lacks(keys(), "key-5f2a9c");
    assert_has(keys(), "not-a-real-key");
}

#[test]
fn proposals_last_as_long_as_a_conversation_that_shows_them() {
    let Harbour { home, .. } = Harbour::settled();
    let id = latest_conversation(&home).unwrap();
    let fork = home.run(&["history", "fork", &id]).succeeds().stdout;
    home.run(&["history", "delete", &id]).succeeds();
    let owners: Vec<_> =
        list(&home, &["proposal", "list"]).iter().map(|it| text(&it["conversation"])).collect();
    assert_eq!(owners, [fork.trim(); 2]);
    home.run(&["history", "delete", fork.trim()]).succeeds();
    assert!(list(&home, &["proposal", "list"]).is_empty());
}

#[test]
fn an_edit_or_an_upgrade_leaves_a_disabled_plugin_disabled_and_says_so() {
    let (home, tides) = (Home::new(), Tides::start());
    tides.install(&home);
    let folder = home.installed_file("tides", "");
    home.run(&["plugin", "disable", "tides"]).succeeds();
    home.run(&["plugin", "request", "tides", "Improve it"]).exits(3);
    let id = text(&list(&home, &["proposal", "list"])[0]["id"]);
    let run = home.approve(&id, [edit("plugin.toml", "0.1.0", "0.2.0"), say("Done.")]).succeeds();
    assert_has(run.stdout, "alala plugin enable tides");
    let run = home.run(&["plugin", "install", folder.to_str().unwrap(), "--yes"]).succeeds();
    assert_has(run.stderr, "alala plugin enable tides");
    assert_eq!(home.listed("tides").unwrap()["enabled"], false);
}

#[test]
fn a_pass_that_was_killed_just_after_its_install_is_not_run_again() {
    let Harbour { home, .. } = Harbour::settled();
    let id = text(&list(&home, &["proposal", "list"])[1]["id"]);
    let db = rusqlite::Connection::open(home.path("home/alala.db")).unwrap();
    db.execute("UPDATE proposals SET body = json_set(body, '$.state', 'building') WHERE id = ?", [&id])
        .unwrap();
    home.write(&format!("../home/builds/{id}/tides/README.md"), "");
    let run = home.approve(&id, [say("It is high.")]).succeeds();
    assert!(run.events("build").is_empty() && walk(&home.path("home/builds")).is_empty());
    assert_eq!(list(&home, &["proposal", "list"])[1]["state"], "installed");
}
