use std::fs;

use alala::record::Digest;
use serde_json::{Value, json};

use super::{Attempt, Work};
use crate::faults::{Harbour, latest_conversation, text};
use crate::support::{assert_has, call, say};

/// A home's very first question, and a follow-up.
pub fn asking() -> Vec<Work> {
    let fresh = Harbour::settled();
    fs::remove_file(fresh.home.path("home/alala.db")).unwrap();
    fs::remove_dir_all(fresh.home.path("home/conversations")).unwrap();
    let script = vec![
        call("tides_heights", json!({"port": "Brest"})),
        call("tides_report", json!({"seen": "a seal"})),
        call("query_tables", json!({"sql": "SELECT min(height) AS lowest FROM t1"})),
        say("It reaches 6.85 m [1:1:height]."),
    ];
    vec![
        Work::new(fresh, &["ask", "Tides?"], script.clone(), recover),
        Work::new(Harbour::settled(), &["ask", "Tides?", "--continue"], script, recover),
    ]
}

fn recover(attempt: &Attempt) {
    let Harbour { home, api } = &attempt.harbour;
    let conversation = latest_conversation(home);
    let entries = attempt.check_nothing_is_lost(conversation.as_slice());
    let sources: Vec<_> =
        entries.iter().map(|it| &it["tool"]["source"]).filter(|it| it.is_object()).collect();
    let all =
        |field: &'static str| sources.iter().filter_map(move |source| source[field].as_array()).flatten();
    for digest in all("exchanges").map(|exchange| text(&exchange["sha256"])) {
        let file = format!("home/conversations/{}/replies/{digest}", conversation.as_ref().unwrap());
        assert_eq!(Digest::of(fs::read(home.path(&file)).unwrap()).to_string(), digest);
    }

    // Every recorded table has all its rows, and the next source's number is free.
    let counts = all("tables").map(|table| format!(" + (SELECT count(*) FROM {})", text(&table["name"])));
    let sql =
        format!("SELECT 1000 + (SELECT count(*) FROM t{}){}", sources.len() + 1, String::from_iter(counts));
    let rows: u64 = all("tables").map(|table| table["row_count"].as_u64().unwrap()).sum();
    let steps = [
        call("tides_heights", json!({"port": "Brest"})),
        call("query_tables", json!({"sql": sql})),
        say("Yes."),
    ];
    let arguments = if conversation.is_some() { &["Go on", "--continue"][..] } else { &["Go on"] };
    let run = home.ask(arguments, steps).succeeds();
    assert_eq!(run.outcomes(), ["completed"; 2], "{}", run.stdout);
    assert_has(text(&run.event("tool_result")["text"]), &(1001 + rows).to_string());

    let is_report = |entry: &&Value| entry["assistant"]["parts"][0]["call"]["name"] == "tides_report";
    let posts = api.seen().iter().filter(|it| it.method == "POST").count();
    assert!(posts <= entries.iter().filter(is_report).count(), "{posts} POSTs");
}
