use std::fs;

use serde_json::json;

use crate::support::{Home, Reply, Run, Step, assert_has, assert_lacks, call, say};

const SALES: &str = "region,sales\nNorth,120\nSouth,95\n";

fn read_sales() -> Step {
    call("files_read", json!({"path": "sales.csv"}))
}

fn home_with_sales() -> Home {
    let home = Home::new();
    home.write("sales.csv", SALES);
    home
}

#[test]
fn a_question_about_a_file_gets_a_cited_answer() {
    let home = home_with_sales();
    let run = home
        .ask(&["Who sold most?", "--file", "sales.csv"], [read_sales(), say("North did [1].")])
        .succeeds();

    let result = run.event("tool_result");
    assert_eq!((&result["outcome"], &result["source"]), (&json!("completed"), &json!(1)));
    assert_eq!((&result["tables"][0]["name"], &result["tables"][0]["row_count"]), (&json!("t1"), &json!(2)));
    let answer = run.event("answer");
    assert_eq!(answer["text"], "North did [1].");
    assert_eq!(answer["sources"][0]["url"], format!("file://{}", home.path("work/sales.csv").display()));
    assert_eq!(run.event("start")["model"], "lab/m");
    assert_has(&home.model.messages("tool")[0], "1 | North | 120\n2 | South | 95");
    assert_has(&home.model.messages("user")[0], "Attached file: \"sales.csv\"");
    assert!(home.model.messages("system")[0].len() < 2500);
}

#[test]
fn a_pipe_gets_the_answer_and_its_sources_and_no_progress() {
    let home = home_with_sales();
    let narrated = Step::Reply {
        text: vec!["Let me look.".into()],
        calls: vec![("files_read".into(), r#"{"path":"sales.csv"}"#.into())],
        finish: "tool_calls",
    };
    home.model.script([narrated, say("North did [1].")]);
    let run = home.run(&["ask", "Who sold most?", "--file", "sales.csv"]).succeeds();
    assert!(run.stdout.starts_with("North did [1].\n\n[1] "), "{}", run.stdout);
    assert_has(&run.stdout, "work/sales.csv · read 20");
    assert_has(&run.stderr, "lab/m");
    assert_has(&run.stderr, "files_read");
}

#[test]
fn an_answer_from_no_source_says_so_however_it_is_given() {
    let home = Home::new();
    for step in [say("Hello."), call("answer_without_api", json!({"answer": "Hello."}))] {
        home.model.script([step]);
        assert_eq!(home.run(&["ask", "Hi"]).succeeds().stdout, "Hello.\n\nNo source consulted.\n");
    }
}

#[test]
fn u3_a_citation_of_a_source_never_fetched_is_flagged() {
    let home = home_with_sales();
    let run =
        home.ask(&["Who?", "--file", "sales.csv"], [read_sales(), say("North [1], says the census [7].")]);
    let answer = run.succeeds().event("answer");
    assert_eq!(answer["false_citations"], json!(["there is no source 7"]));
    assert_eq!(answer["sources"].as_array().unwrap().len(), 1);
}

#[test]
fn bad_calls_go_back_to_the_model_and_never_run() {
    let home = home_with_sales();
    let steps = [
        call("files_write", json!({})),
        call("files_read", json!({"file": "sales.csv"})),
        Step::calls(&[("files_read", r#"{"path":"sales.csv""#)], "length"),
        Step::calls(&[("files_read", "{path: sales.csv}")], "tool_calls"),
        call("files_read", json!({"path": "other.csv"})),
        read_sales(),
        say("Done [1]."),
    ];
    let run = home.ask(&["Go", "--file", "sales.csv"], steps).succeeds();
    assert_eq!(run.outcomes(), ["failed", "failed", "failed", "failed", "failed", "completed"]);
    let expected = [
        "unknown tool files_write",
        "The tool takes {path: string",
        "cut off",
        "not JSON",
        "Attached: sales.csv",
        "Source [1]",
    ];
    home.model.messages("tool").iter().zip(expected).for_each(|(told, part)| assert_has(told, part));
}

#[test]
fn the_same_call_runs_three_times_and_then_the_turn_is_stopped() {
    let home = home_with_sales();
    let run =
        home.ask(&["Go", "--file", "sales.csv"], vec![read_sales(); 20]).fails_with("limits.repeated_calls");
    assert_eq!(run.outcomes(), ["completed", "completed", "completed", "blocked", "blocked", "blocked"]);
}

#[test]
fn a_turn_stops_at_its_step_limit_and_can_go_on() {
    let home = home_with_sales();
    home.configure("[limits]\nexplore_steps = 2");
    home.ask(&["Go", "--file", "sales.csv"], [read_sales(), read_sales()]).fails_with("limits.explore_steps");
    let answer = home.ask(&["Go on", "--continue"], [say("North [2].")]).succeeds().event("answer");
    assert_eq!(answer["sources"][0]["number"], 2);
}

#[test]
fn the_gate_blocks_denied_tools_and_those_that_nobody_can_allow() {
    let home = home_with_sales();
    for (rule, outcome, offered) in
        [("deny", "blocked", false), ("ask", "blocked", true), ("allow", "completed", true)]
    {
        home.configure(&format!("[tools]\n'files_*' = '{rule}'"));
        let run = home.ask(&["Go", "--file", "sales.csv"], [read_sales(), say("Well.")]).succeeds();
        assert_eq!(run.outcomes(), [outcome]);
        assert_eq!(home.model.offered().contains(&"files_read".to_owned()), offered);
        assert_eq!(home.model.messages("tool")[0].contains("North"), outcome == "completed");
    }
}

#[test]
fn a_large_result_is_cut_for_the_model_and_the_cut_is_announced() {
    let home = Home::new();
    home.write("big.csv", (1..=5000).fold("id,name\n".to_owned(), |csv, n| csv + &format!("{n},item {n}\n")));
    let run = home.ask(
        &["Go", "--file", "big.csv"],
        [call("files_read", json!({"path": "big.csv"})), say("Many [1].")],
    );
    assert_eq!(run.succeeds().event("tool_result")["tables"][0]["row_count"], 5000);
    let view = &home.model.messages("tool")[0];
    assert!(view.chars().count() <= 8000);
    assert_has(view, "to 4997 are not shown");
    assert_has(view, "5000 | 5000 | item 5000");
}

#[test]
fn a_missing_source_becomes_a_stored_proposal_and_nothing_is_fetched() {
    let (home, api) = (Home::new(), crate::support::Server::start(|_| Reply::text("")));
    let request = |plugin: &str| {
        let (origins, docs) = ([&api.url], [format!("{}/docs", api.url)]);
        let arguments = json!({"plugin": plugin, "capability": "Tides", "reason": "None has them", "origins": origins, "docs_urls": docs});
        call("request_plugin_build", arguments)
    };
    let run = home.ask(&["When is high tide?"], [request("../tides"), request("tides")]).exits(3);
    assert_eq!(run.outcomes(), ["failed", "completed"]);
    let proposal = run.event("proposal");
    assert_eq!((&proposal["plugin"], &proposal["origins"]), (&json!("tides"), &json!([api.url])));
    assert!(run.events("answer").is_empty() && api.seen().is_empty());
    assert_has(
        home.run(&["proposal", "show", proposal["id"].as_str().unwrap()]).succeeds().stdout,
        "THIS MACHINE",
    );
}

#[test]
fn a_fault_at_the_provider_repeats_only_the_request() {
    let home = home_with_sales();
    let busy = Step::Raw(Reply::text("busy").status(503).header("retry-after-ms", "1"));
    let run = home.ask(&["Go", "--file", "sales.csv"], [read_sales(), busy, say("North [1].")]).succeeds();
    assert_eq!((run.events("retry").len(), run.outcomes().len()), (1, 1));
}

#[test]
fn a_wrong_key_is_named_and_never_shown_or_stored() {
    let home = Home::new();
    home.configure("api_key_env = 'LAB_KEY'");
    home.run(&["ask", "Hi"]).fails_with("LAB_KEY");
    home.model.script([
        Step::Raw(Reply::json(json!({"error": {"message": "bad key sk-wrong-123"}})).status(401)),
        say("Hello."),
    ]);
    let ask = |key| Run::of(home.command(&["ask", "Hi"]).env("LAB_KEY", key).spawn().unwrap());
    assert_lacks(ask("sk-wrong-123").fails_with("LAB_KEY").stderr + &home.all_text("home"), "sk-wrong-123");
    ask("sk-right").succeeds();
    assert_eq!(home.model.server.seen()[1].headers["authorization"], "Bearer sk-right");
}

#[test]
fn bad_input_gets_one_message_that_names_the_cause() {
    let home = Home::new();
    home.run(&["ask", "Hi", "--file", "missing.csv"]).fails_with("cannot attach missing.csv");
    home.run(&["ask", " "]).fails_with("the question is empty");
    home.run(&["ask", "Hi", "--continue"]).fails_with("no conversation to continue");
    home.run(&["ask", "Hi", "--conversation", "nope"]).fails_with("alala history list");
    home.run(&["ask", "Hi", "--model", "nowhere/m"]).fails_with("nowhere");
    home.run(&["ask"]).exits(2);
    for (config, cause) in [
        ("context_window = 'big'", "line 5"),
        ("[limits]\nexplore_step = 1", "explore_steps"),
        ("[tools]\nx = 'no'", "deny"),
    ] {
        home.configure(config);
        let run = home.run(&["ask", "Hi", "--json"]).fails_with("config.toml");
        assert_has(run.event("error")["message"].as_str().unwrap(), cause);
        assert_eq!(run.stderr.lines().count(), 1);
    }
    assert!(home.model.requests().is_empty());
}

#[test]
fn a_config_saved_on_windows_means_the_same() {
    let home = Home::new();
    let config = fs::read_to_string(home.path("home/config.toml")).unwrap().replace('\n', "\r\n");
    let marked = format!("\u{feff}{config}");
    for bytes in [marked.clone().into_bytes(), marked.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        fs::write(home.path("home/config.toml"), bytes).unwrap();
        assert_eq!(home.ask(&["Hi"], [say("Hello.")]).succeeds().event("answer")["model"], "lab/m");
    }
}
