use serde_json::{Value, json};

use crate::support::{Home, Pty, Run, Step, assert_has, assert_lacks, call, say};

const ASK: [&str; 3] = ["How did sales go?", "--file", "sales.csv"];

fn home() -> Home {
    let home = Home::new();
    home.write("sales.csv", "region,year,sales\nNorth,2023,1200\nNorth,2024,1530\n");
    home
}

fn read() -> Step {
    call("files_read", json!({"path": "sales.csv"}))
}

fn statuses(run: &Run) -> Value {
    run.event("answer")["figures"]
        .as_array()
        .unwrap()
        .iter()
        .map(|figure| json!([figure["text"], figure["status"]]))
        .collect()
}

#[test]
fn a_follow_up_computes_from_an_earlier_turn_and_no_reader_sees_a_marker() {
    let home = home();
    let run = home.ask(&ASK, [read(), say("Sales reached 1,530 [1:2:sales] in 2024.")]).succeeds();
    assert_eq!(statuses(&run), json!([["1,530", "matched"]]));
    assert_eq!(
        run.event("answer")["figures"][0]["cell"]["labels"],
        json!([["region", "North"], ["year", 2024]])
    );
    let streamed: String = run.events("text").iter().map(|event| event["text"].as_str().unwrap()).collect();
    assert_eq!(
        [streamed.as_str(), run.event("answer")["text"].as_str().unwrap()],
        ["Sales reached 1,530 [1] in 2024."; 2]
    );

    std::fs::remove_file(home.path("work/sales.csv")).unwrap();
    let sql = "SELECT max(sales) / min(sales) * 100 AS indexed FROM t1";
    home.model.script([call("query_tables", json!({"sql": sql})), say("The index is 127.5 [2:1:indexed].")]);
    let shown = home.run(&["ask", "Index it", "--continue"]).succeeds().stdout;
    for part in ["The index is 127.5 [2].", sql, "Typed into it: 100", "sales.csv"] {
        assert_has(&shown, part);
    }
    let scope = "Values, labels and comparisons were checked; statements without a figure were not.";
    assert!(shown.ends_with(&format!("1 figure: 1 computed. {scope}\n")), "{shown}");
}

#[test]
fn unsupported_figures_go_back_once_and_what_remains_is_marked() {
    let home = home();
    let run = home
        .ask(
            &ASK,
            [
                read(),
                say("Sales reached 1,350 [1:2:sales] in 2024."),
                say("Sales reached 1,530 [1:2:sales] in 2024."),
            ],
        )
        .succeeds();
    assert_eq!(statuses(&run), json!([["1,530", "matched"]]));
    assert_has(
        home.model.messages("user").last().unwrap(),
        "1,350: it differs from the cited cell, which is 1530",
    );

    home.model.script([
        read(),
        say("A draft of 330."),
        say("Sales rose by 350 to 1,530 [1:2:sales] in 2024."),
    ]);
    let shown = home.run(&[&["ask"], &ASK[..]].concat()).succeeds().stdout;
    assert!(shown.starts_with("Sales rose by 350 (unsupported) to 1,530 [1] in 2024.\n"), "{shown}");
    assert_has(&shown, "2 figures: 1 matches a source cell, 1 unsupported.");
    assert_eq!(home.model.requests().len(), 6);
}

#[test]
fn select_42_does_not_make_42_a_checked_figure() {
    let steps = [
        call("query_tables", json!({"sql": "SELECT 42 AS x"})),
        say("It is 42 [1:1:x]."),
        say("It is 42 [1:1:x]."),
    ];
    assert_eq!(statuses(&home().ask(&ASK, steps).succeeds()), json!([["42", "unsupported"]]));
}

#[test]
fn the_draft_is_kept_with_its_marks_if_the_correction_fails() {
    let run = home().ask(&ASK, [read(), say("It is 42.")]).succeeds();
    assert_eq!(statuses(&run), json!([["42", "unsupported"]]));
    assert_has(run.event("notice")["message"].as_str().unwrap(), "could not be corrected");
}

#[test]
fn a_query_cannot_see_another_conversation_but_a_fork_keeps_the_tables() {
    let home = home();
    let id = home.ask(&ASK, [read(), say("Well [1].")]).event("answer")["conversation"]
        .as_str()
        .unwrap()
        .to_owned();
    let steps = || [call("query_tables", json!({"sql": "SELECT * FROM t1"})), say("Well.")];
    assert_eq!(home.ask(&["Again"], steps()).outcomes(), ["failed"]);
    let fork = home.run(&["history", "fork", &id]).stdout;
    home.run(&["history", "delete", &id]).succeeds();
    assert_eq!(home.ask(&["Again", "--conversation", fork.trim()], steps()).outcomes(), ["completed"]);
}

#[test]
fn a_terminal_streams_no_marker_and_marks_what_is_not_checked() {
    let home = home();
    home.model
        .script([read(), say("Once they were 1,200 [1:1:sales]. In 2024, sales were 1,530 [1:2:sales].")]);
    let mut terminal = Pty::spawn(home.command(&[&["ask"], &ASK[..]].concat()));
    terminal
        .wait_for("(unconfirmed)")
        .wait_for("North · 2024 · sales = 1530")
        .wait_for("comparisons were checked")
        .exits(0);
    assert_lacks(terminal.raw(), ":sales");
}
