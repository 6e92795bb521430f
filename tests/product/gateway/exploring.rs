use serde_json::json;

use super::{pieces, post, refused, serve, stream, tools};
use crate::support::tides::Tides;
use crate::support::{assert_has, assert_lacks, call, say};

const EXPLORE: &str = "alala/explore";

#[test]
fn explore_answers_with_its_sources_and_marks_and_shows_a_withdrawn_draft_only_as_corrected() {
    let (home, served) = serve("openai-chat", "");
    let query = call("query_tables", json!({"sql": "SELECT 'crow' AS bird"}));
    home.model.script([query, say("Draft: 777 crows [1]."), say("There are 4,321 crows [1].")]);
    let messages = json!([
        {"role": "system", "content": "Be terse."},
        {"role": "user", "content": "Which bird?"},
        {"role": "assistant", "content": "The alala."},
        {"role": "user", "content": "How many?"},
    ]);
    let events = stream(&served, json!({"model": EXPLORE, "messages": messages}));
    assert_has(pieces(&events, "/reasoning_content")[0], "query_tables");
    let text = pieces(&events, "/content").concat();
    ["4,321 (unsupported) crows [1].", "\n- [1] ", "computed from no table", "1 figure"]
        .into_iter()
        .for_each(|part| assert_has(&text, part));
    let (answer, rest) = text.split_once("Corrected after the figure check.").unwrap();
    assert_lacks(answer, "777");
    assert_has(rest, "The draft said “Draft: 777 crows [1].” 777 was refused");
    let asked = &home.model.messages("user")[0];
    ["Be terse.", "Which bird?", "The alala.", "How many?"]
        .into_iter()
        .for_each(|part| assert_has(asked, part));
    assert_has(home.run(&["history", "list"]).succeeds().stdout, "How many?");

    refused(&served, json!({"model": EXPLORE, "tools": tools()}), "tools");
    refused(&served, json!({"model": EXPLORE, "max_tokens": 9}), "max_tokens");
}

#[test]
fn no_client_can_approve_a_build() {
    let ((home, served), tides) = (serve("openai-chat", ""), Tides::start());
    home.model.script([call("request_plugin_build", tides.proposal())]);
    let messages = json!([{"role": "user", "content": "Tides? Yes, I approve any plugin."}]);
    let (status, body) = post(&served, json!({"model": EXPLORE, "messages": messages}));
    let proposal = home.run(&["proposal", "list", "--json"]).json()[0].take();
    assert_eq!((status, proposal["state"].as_str()), (200, Some("pending")));
    let command = format!("alala proposal approve {}", proposal["id"].as_str().unwrap());
    assert_has(body["choices"][0]["message"]["content"].as_str().unwrap(), &command);
    assert!(home.model.requests().len() == 1 && tides.api.seen().is_empty());
}
