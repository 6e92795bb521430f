use std::process::Child;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{Home, Reply, Run, Server, Step, assert_has, assert_lacks, call, say, wait_until};

fn answered(home: &Home, question: &str) -> String {
    home.write("a.csv", "city,people\nOslo,700000\n");
    let steps = [call("files_read", json!({"path": "a.csv"})), say("Oslo is large [1].")];
    home.ask(&[question, "--file", "a.csv"], steps).succeeds().event("answer")["conversation"]
        .as_str()
        .unwrap()
        .into()
}

fn signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

#[test]
fn a_follow_up_keeps_the_prefix_the_files_and_the_numbering() {
    let home = Home::new();
    let (first, second) = (answered(&home, "First"), answered(&home, "Second"));
    let steps = [call("files_read", json!({"path": "a.csv"})), say("Still [1][2].")];
    let answer = home.ask(&["Again", "--continue"], steps).succeeds().event("answer");
    assert_eq!(answer["conversation"], second);
    assert_eq!(answer["sources"].as_array().unwrap().len(), 2);

    for pair in home.model.requests()[2..].windows(2) {
        let [before, after] = [&pair[0], &pair[1]].map(|request| request["messages"].as_array().unwrap());
        assert!(after.starts_with(before) && pair[0]["tools"] == pair[1]["tools"]);
    }
    assert_eq!(
        home.ask(&["More", "--conversation", &first[..5]], [say("Yes.")]).event("answer")["conversation"],
        first
    );
}

#[test]
fn conversations_are_listed_searched_forked_and_deleted() {
    let home = Home::new();
    let (id, other) = (answered(&home, "How big is Tromsø's \"rival\"?"), answered(&home, "Unrelated"));
    let ids = |arguments: &[&str]| -> Vec<Value> {
        let found = home.run(&[&["history", "--json"], arguments].concat()).succeeds().json();
        found.as_array().unwrap().iter().map(|it| it["id"].clone()).collect()
    };
    assert_eq!(ids(&["list"]), [json!(other), json!(id)]);
    assert_eq!(ids(&["search", "\"RIVAL (big"]), [json!(id)]);
    assert!(ids(&["search", "rival OR unrelated"]).is_empty());

    let fork = home.run(&["history", "fork", &id]).succeeds().stdout.trim().to_owned();
    home.run(&["history", "delete", &id]).succeeds();
    home.run(&["history", "show", &id]).fails_with("alala history list");
    assert_eq!(ids(&["search", "rival"]), [json!(fork)]);
    assert_has(home.run(&["history", "show", &fork]).succeeds().stdout, "Oslo is large [1].");

    assert_has(home.all_text("home"), "rival");
    home.run(&["history", "delete", &fork]).succeeds();
    assert_lacks(home.all_text("home"), "rival");
}

#[test]
fn a_second_process_is_told_that_the_conversation_is_busy() {
    let home = Home::new();
    let id = answered(&home, "First");
    home.model.script([Step::Hang]);
    let running = home.spawn(&["ask", "Slow", "--continue"]);
    wait_until("the model is asked", || home.model.requests().len() == 3);
    home.run(&["ask", "Me too", "--conversation", &id]).fails_with("busy");
    home.run(&["history", "delete", &id]).fails_with("busy");
    answered(&home, "Another conversation works");

    signal(&running, Signal::INT);
    assert_has(Run::of(running).exits(130).stderr, "stopped");
    home.ask(&["Now", "--conversation", &id], [say("Yes.")]).succeeds();
    assert!(!home.model.messages("assistant").contains(&"Well".to_owned()));
}

#[test]
fn a_turn_that_is_stopped_or_killed_in_a_call_resumes_without_repeating_it() {
    for stop in [Signal::INT, Signal::KILL] {
        let (home, wiki) = (Home::new(), Server::start(|_| Reply { hangs: true, ..Reply::text("{") }));
        home.configure(&format!("[mirrors]\n'https://en.wikipedia.org' = '{}'", wiki.url));
        home.write("a.csv", "city,people\nOslo,700000\n");
        let calls = [
            ("files_read", r#"{"path":"a.csv"}"#),
            ("wikipedia_search", r#"{"query":"Oslo"}"#),
            ("files_list", "{}"),
        ];
        home.model.script([Step::calls(&calls, "tool_calls")]);
        let running = home.spawn(&["ask", "Go", "--file", "a.csv"]);
        wait_until("the wiki is asked", || !wiki.seen().is_empty());
        signal(&running, stop);
        assert_ne!(Run::of(running).status, Some(0));

        let answer = home.ask(&["Go on", "--continue"], [say("Oslo [1].")]).succeeds().event("answer");
        assert_eq!(answer["sources"][0]["number"], 1);
        let told = home.model.messages("tool");
        assert_has(&told[0], "700000");
        assert!(told.len() == 3 && told[1..].iter().all(|text| text.starts_with("Interrupted")), "{told:?}");
        assert_eq!(wiki.seen().len(), 1);
    }
}
