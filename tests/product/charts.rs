//! `show_chart` and cards.

use serde_json::{Value, json};

use crate::support::{Handmade, Home, Step, assert_has, assert_lacks, call, say};

const SALES: &str = "year,shop,sales\n2021,North,12\n2022,North,15\n2021,South,7\n2022,South,\n";

fn chart(series: Value) -> Step {
    call("show_chart", json!({"table": "t1", "kind": "bar", "x": "year", "y": "sales", "series": series}))
}

#[test]
fn a_refused_chart_is_corrected_and_recorded_once() {
    let home = Home::new();
    home.write("sales.csv", SALES);
    let read = call("files_read", json!({"path": "sales.csv"}));
    let steps = [chart(json!("shop")), read, chart(Value::Null), chart(json!("shop")), chart(json!("shop"))];
    let run =
        home.ask(&["Chart it", "--file", "sales.csv"], steps.into_iter().chain([say("North leads [1].")]));
    let run = run.succeeds();
    assert_eq!(run.outcomes(), ["failed", "completed", "failed", "completed", "completed"]);
    let results = home.model.messages("tool");
    assert_has(&results[0], "no table yet");
    assert_has(&results[2], "differ in shop: name that as `series`");
    assert_has(&results[3], "North, South by year, from 2021 to 2022. 1 missing value");

    let answer = run.event("answer");
    let drawn =
        json!({"table": "t1", "kind": "bar", "title": "", "x": "year", "y": ["sales"], "series": "shop"});
    assert_eq!(answer["charts"], json!([drawn]));
    home.model.script([chart(json!("shop")), say("Again [1].")]);
    let id = answer["conversation"].as_str().unwrap();
    for command in [&["history", "show", id][..], &["ask", "Again", "--continue"]] {
        let printed = home.run(command).succeeds().stdout;
        assert_has(&printed, "2022  North       15 ███");
        assert_has(&printed, "South  no data");
    }
}

#[test]
fn a_card_is_printed_and_a_broken_one_fails_its_case() {
    const WORKS: &str =
        r#"{"text": "done", "data": {"port": "Brest"}, "card": [{"badge": {"data": "/port"}}]}"#;
    const BROKEN: &str = r#"{"text": "done", "card": [{"badge": {"data": "/port"}}]}"#;
    let (home, answering) =
        (Home::new(), |output| Handmade { output: Some(output), ..Handmade::plain() }.wasm());
    for name in ["works", "broken"] {
        home.write(&format!("{name}/tests/a.json"), r#"{"tool": "run", "expect": {"text": ["done"]}}"#);
    }
    home.install("works", "", &answering(WORKS));
    assert_has(home.run(&["plugin", "call", "works_run"]).succeeds().stdout, "‹Brest›");
    home.try_install("broken", "", &answering(BROKEN))
        .fails_with("the card is broken: the data has no /port");

    home.install("untested", "", &answering(BROKEN));
    let printed = home.run(&["plugin", "call", "untested_run"]).succeeds().stdout;
    assert_has(&printed, "card is left out");
    assert_lacks(&printed, "‹");
}
