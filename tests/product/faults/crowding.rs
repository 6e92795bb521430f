//! Ten processes on one home, which none of them has used before.

use std::{fs, thread};

use serde_json::json;

use super::{Harbour, ORIGIN, check_databases, fixture, latest_conversation, list, text};
use crate::support::{Handmade, ScriptedModel, call, origin, say};

const PROCESSES: usize = 10;

fn all_at_once<T: Send>(work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let work = &work;
        let threads: Vec<_> = (0..PROCESSES).map(|number| scope.spawn(move || work(number))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn ten_processes_that_ask_install_and_set_keys_lose_nothing() {
    let Harbour { home, api } = Harbour::empty();
    let models: Vec<_> = (0..PROCESSES).map(|_| ScriptedModel::start()).collect();
    let providers = models
        .iter()
        .enumerate()
        .map(|(n, it)| format!("\n[providers.m{n}]\nbase_url = '{}/v1'", it.server.url));
    home.configure_only(
        &(fs::read_to_string(home.path("home/config.toml")).unwrap() + &String::from_iter(providers)),
    );
    let tides = fs::read_dir(fixture().join("home/plugins/tides")).unwrap().next().unwrap().unwrap().path();
    let key = format!(
        "{}[[grants.secrets]]\nname = 'token'\norigin = '{ORIGIN}'\nheader = 'X-Token'",
        origin(ORIGIN)
    );

    all_at_once(|n| home.run(&["note", "add", &format!("Note {n}")]).succeeds());
    let conversations = all_at_once(|n| {
        let name = format!("own{n}");
        home.install(&name, &key, &Handmade::plain().wasm());
        home.pipe(&format!("key-of-{n}"), &["secret", "set", &name]).succeeds();
        home.run(&["plugin", "install", tides.to_str().unwrap(), "--yes"]).succeeds();
        home.pipe("a-shared-key", &["secret", "set", "tides"]).succeeds();
        models[n].script([
            call("tides_heights", json!({"port": "Brest"})),
            call("tides_report", json!({"seen": name})),
            say("It is high [1]."),
        ]);
        let run = home.run(&["ask", "Tide at Brest?", "--json", "--model", &format!("m{n}/m")]).succeeds();
        assert_eq!(run.outcomes(), ["completed"; 2], "{}", run.stdout);
        text(&run.event("answer")["conversation"])
    });
    all_at_once(|n| home.run(&["export", &conversations[n], "--output", "same.csv", "--force"]).succeeds());

    assert_eq!(list(&home, &["note", "list"]).len(), PROCESSES);
    assert_eq!(list(&home, &["history", "search", "high"]).len(), PROCESSES);
    assert_eq!(
        list(&home, &["secret", "list"]).iter().filter(|key| key["set"] == true).count(),
        PROCESSES + 1
    );
    assert_eq!(api.seen().iter().filter(|it| it.method == "POST").count(), PROCESSES);
    assert_eq!(home.all_text("work").matches("2027-01-02,6.85").count(), 1);
    check_databases(&home);
}

#[test]
fn of_ten_processes_in_one_conversation_each_has_its_whole_turn_or_is_told_that_it_is_busy() {
    let Harbour { home, .. } = Harbour::settled();
    let id = latest_conversation(&home).unwrap();
    let entries =
        || home.run(&["history", "show", &id, "--json"]).json()["entries"].as_array().unwrap().clone();
    let before = entries().len();
    let runs = all_at_once(|_| home.ask(&["More", "--conversation", &id], [say("Yes.")]));
    let (answered, refused): (Vec<_>, Vec<_>) = runs.into_iter().partition(|run| run.status == Some(0));
    refused.into_iter().for_each(|run| drop(run.fails_with("busy")));

    let kinds = entries()
        .split_off(before)
        .into_iter()
        .map(|it| it.as_object().unwrap().keys().next().unwrap().clone());
    let kinds: Vec<_> = kinds.filter(|kind| kind != "offered").collect();
    assert!(!answered.is_empty());
    assert_eq!(kinds, ["user", "assistant", "answer"].repeat(answered.len()));
}
