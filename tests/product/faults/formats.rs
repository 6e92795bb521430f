//! What the first release wrote, which every later one must open. The fixture is never changed.

use std::fs;

use alala::record::Entry;
use serde_json::{Value, json};

use super::{Harbour, fixture, latest_conversation, list, text};
use crate::support::{assert_has, assert_lacks, call, say};

#[test]
fn a_home_of_format_1_is_shown_searched_and_exported() {
    let Harbour { home, .. } = Harbour::settled();
    fs::copy(fixture().join("home/config.toml"), home.path("home/config.toml")).unwrap();
    let id = latest_conversation(&home).unwrap();
    let shown = home.run(&["history", "show", &id]).succeeds().stdout;
    for part in
        ["How high is the tide at Brest?", "6.85 m", "High tides at Brest", "1 computed", "And at Roscoff?"]
    {
        assert_has(&shown, part);
    }
    assert_eq!(list(&home, &["history", "search", "reaches"])[0]["id"], id);
    assert_eq!(list(&home, &["note", "list"])[0]["text"], "I work in metres");
    assert_eq!(home.listed("arxiv").unwrap()["enabled"], false);

    let [edit, built] = <[_; 2]>::try_from(list(&home, &["proposal", "list"])).unwrap();
    assert_eq!(
        [&edit["state"], &edit["edit"], &built["state"]],
        [&json!("pending"), &json!(true), &json!("installed")]
    );
    assert_has(home.run(&["history", "show", &text(&built["passes"][0])]).succeeds().stdout, "src/lib.rs");

    for (file, part) in [
        ("a.html", "First tide"),
        ("a.md", "rises by 0.25 m"),
        ("a.csv", "0.25"),
        ("a.svg", "High tides at Brest"),
        ("a.json", "max(height) - min(height)"),
        ("a.xlsx", "sheet3.xml"),
    ] {
        home.run(&["export", &id, "--output", file]).succeeds();
        assert_has(String::from_utf8_lossy(&fs::read(home.path("work").join(file)).unwrap()), part);
    }
}

#[test]
fn an_answer_of_format_1_keeps_its_statuses_and_says_that_its_wording_is_not_checked() {
    let Harbour { home, .. } = Harbour::settled();
    let id = latest_conversation(&home).unwrap();
    let shown = home.run(&["history", "show", &id]).succeeds().stdout;
    for text in [shown, home.export(&id, "a.md", &[]), home.export(&id, "a.html", &[])] {
        assert_has(&text, "1 computed. Wording is not checked.");
        assert_lacks(&text, "comparisons were checked");
    }
    assert!(home.model.get_review_requests().is_empty());
}

#[test]
fn a_home_of_format_1_goes_on_with_its_tables_its_plugin_and_its_key() {
    let Harbour { home, api } = Harbour::settled();
    let fork = home.run(&["history", "fork", &latest_conversation(&home).unwrap()]).succeeds().stdout;
    let steps = [
        call("query_tables", json!({"sql": "SELECT max(height) AS top FROM t1"})),
        call("tides_heights", json!({"port": "Brest"})),
        say("The maximum height was 7.1 m [3:1:top]. The height is now 6.85 m [4:1:height]."),
    ];
    let answer = home.ask(&["And now?", "--conversation", fork.trim()], steps).succeeds().event("answer");
    assert_eq!([0, 1].map(|n| text(&answer["figures"][n]["status"])), ["computed", "matched"]);
    assert_has(home.model.messages("user").concat(), "The user asked about the tide at Brest.");
    assert_has(&home.model.messages("system")[0], "I work in metres");
    assert_eq!(api.seen()[0].headers["x-api-key"], "not-a-real-key");

    // The API has lost two of its days since.
    let rerun = home.run(&["rerun", fixture().join("recipe.json").to_str().unwrap(), "--yes"]).exits(4);
    assert_has(rerun.stdout, "2027-01-03");
    home.run(&["plugin", "test", home.installed_file("tides", "").to_str().unwrap()]).succeeds();
}

#[test]
fn no_field_of_an_entry_of_format_1_is_lost_in_reading() {
    let Harbour { home, .. } = Harbour::settled();
    let db = rusqlite::Connection::open(home.path("home/alala.db")).unwrap();
    let stored: String =
        db.query_one("SELECT group_concat(body, char(10)) FROM entries", [], |row| row.get(0)).unwrap();
    for body in stored.lines().chain(fs::read_to_string(fixture().join("entries.jsonl")).unwrap().lines()) {
        let entry: Entry = serde_json::from_str(body).unwrap();
        assert_eq!(json!(entry), serde_json::from_str::<Value>(body).unwrap());
    }
}
