//! Tokens, cost and the limit on it.

use serde_json::json;

use crate::support::tides::{Tides, write};
use crate::support::{Home, Step, assert_has, assert_lacks, call, say};

const PRICES: &str = "prices = { input = 10, output = 50, cache_read = 1 }";

/// At `PRICES`: 1,000 × 10 + 1,000 × 1 + 80 × 50 millionths, or $0.015.
fn counted(step: Step) -> Step {
    step.using(json!({"prompt_tokens": 2000, "completion_tokens": 80, "prompt_tokens_details": {"cached_tokens": 1000}}))
}

fn query(number: u32) -> Step {
    counted(call("query_tables", json!({"sql": format!("SELECT 'crow {number}' AS bird")})))
}

#[test]
fn cost_is_shown_for_the_turn_and_the_conversation_and_a_new_price_rewrites_nothing() {
    let home = Home::new();
    home.configure(PRICES);
    let usage = home.ask(&["Hi"], [query(1), counted(say("A crow [1]."))]).succeeds().event("usage");
    let turn = json!({"requests": 2, "input": 4000, "cache_read": 2000, "cache_write": 0, "output": 160, "cost": 0.03});
    assert_eq!([&usage["turn"], &usage["total"], &usage["context_tokens"]], [&turn, &turn, &json!(2080)]);

    home.configure("[providers.lab.prices]\nm = { input = 100, output = 0 }");
    home.model.script([counted(say("Yes."))]);
    let run = home.run(&["ask", "-c", "Sure?"]).succeeds();
    let line = "2,000 tokens in (1,000 cached), 80 out · $0.20 · conversation: $0.23 · window 6% full\n";
    assert!(run.stderr.ends_with(line), "{}", run.stderr);
    assert_lacks(run.stdout, "$");

    let id = home.run(&["history", "list", "--json"]).json()[0]["id"].take();
    let shown = home.run(&["history", "show", id.as_str().unwrap()]).stdout;
    assert_has(&shown, "Answered by lab/m · 4,000 tokens in (2,000 cached), 160 out · $0.0300");
    assert_has(&shown, "In all: 6,000 tokens in (3,000 cached), 240 out · $0.23");
}

#[test]
fn a_reported_cost_wins_a_local_model_is_free_and_the_unknown_is_never_zero() {
    let home = Home::new();
    let cost = |step| home.ask(&["Hi"], [step]).succeeds().event("usage")["turn"]["cost"].as_f64();
    assert_eq!(cost(counted(say("Hello."))), None);
    home.model.script([counted(say("Hello."))]);
    assert_has(home.run(&["ask", "Hi"]).stderr, "80 out · cost unknown");
    home.configure(PRICES);
    assert_eq!(cost(say("With no counts.")), None);
    assert_eq!(cost(say("Hello.").using(json!({"prompt_tokens": 2000, "cost": 0.5}))), Some(0.5));

    home.configure_only(&format!(
        "model = 'vllm/m'\nmax_cost = 0\n[providers.vllm]\nbase_url = '{}'",
        home.model.server.url
    ));
    home.model.script([Step::refusal(404, "it lists no models")]);
    assert_eq!(cost(say("Hello.")), Some(0.0));
}

#[test]
fn the_limit_stops_before_the_next_request_and_keeps_what_was_done() {
    let home = Home::new();
    home.configure(PRICES);
    let stopped = home.ask(&["--max-cost", "$0.02", "Hi"], [query(1), query(2), counted(say("Crows [2]."))]);
    let stopped = stopped.fails_with("has cost $0.0300 and its limit is $0.0200");
    assert_eq!((home.model.requests().len(), stopped.outcomes().len()), (2, 2));
    assert_eq!(stopped.event("usage")["turn"]["cost"], 0.03);
    home.ask(&["--max-cost", "0.02", "-c", "Go on"], []).succeeds();
}

#[test]
fn the_limit_covers_the_coding_pass_that_a_question_leads_to() {
    let (tides, home) = (Tides::start(), Home::new());
    home.configure(PRICES);
    let asked = home.ask(&["Tides?"], [counted(call("request_plugin_build", tides.proposal()))]).exits(3);
    home.model.script((0..5).map(|draft| counted(write("README.md", &format!("Draft {draft}")))));
    let id = asked.event("proposal")["id"].take();
    let run =
        home.run(&["proposal", "approve", id.as_str().unwrap(), "--yes", "--json", "--max-cost", "0.04"]);
    assert_eq!(run.fails_with("has cost $0.0450").event("usage")["total"]["requests"], 3);
}

#[test]
fn a_limit_that_cannot_be_kept_is_refused() {
    let home = Home::new();
    home.ask(&["--max-cost", "1", "Hi"], [])
        .fails_with("the price of lab/m is unknown; give it as providers.lab.prices");
    assert!(home.model.requests().is_empty());
    for amount in ["--max-cost=-1", "--max-cost=NaN", "--max-cost=0,5"] {
        assert_has(home.ask(&[amount, "Hi"], []).exits(2).stderr, "such as 0.50");
    }
    home.configure("prices = { input = -1, output = 2 }");
    home.ask(&["Hi"], []).fails_with("prices are US dollars for a million tokens");
    home.configure(PRICES);
    home.ask(&["--max-cost", "1", "Hi"], [call("query_tables", json!({"sql": "SELECT 1"}))])
        .fails_with("is unknown");
    home.ask(&["--max-cost", "1", "Hi"], [counted(say("Hello."))]).succeeds();
}

#[test]
fn thinking_comes_from_the_flag_or_else_the_config() {
    let home = Home::new();
    let url = &home.model.server.url;
    home.configure_only(&format!(
        "model = 'lab/m'\nthinking = 'low'\n[providers.lab]\nbase_url = '{url}/v1'"
    ));
    for (arguments, effort) in [(&["Hi"][..], "low"), (&["--thinking", "High", "Hi"], "high")] {
        home.ask(arguments, [say("Hello.")]).succeeds();
        assert_eq!(home.model.requests().pop().unwrap()["reasoning_effort"], effort);
    }
    home.ask(&["--thinking", "hard", "Hi"], []).exits(2);
}
