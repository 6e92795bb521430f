//! Long conversations and builds in a small window.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::support::tides::{Tides, write};
use crate::support::{
    Home, Run, Server, Step, assert_has, assert_lacks, call, is_review_request, say, submit_review,
};

const TOO_LONG: &str = "This model's maximum context length is exceeded";
const SUMMARY: &str = "The user is counting crows.";

/// A model that refuses what passes its window, output cap included, and writes any summary itself.
struct Strict {
    server: Server,
    refusals: Arc<AtomicUsize>,
}

impl Strict {
    /// Each digit takes a token, and so do `bytes` others. `answer` is given the last message.
    fn start(window: usize, bytes: usize, answer: impl Fn(&Value) -> Step + Send + Sync + 'static) -> Self {
        let refusals = Arc::<AtomicUsize>::default();
        let count = refusals.clone();
        let server = Server::start(move |seen| {
            let request: Value = serde_json::from_slice(&seen.body).unwrap();
            let digits = seen.body.iter().filter(|byte| byte.is_ascii_digit()).count();
            let tokens = digits + (seen.body.len() - digits) / bytes;
            if tokens + request["max_tokens"].as_u64().unwrap() as usize > window {
                count.fetch_add(1, Ordering::Relaxed);
                return Step::refusal(400, TOO_LONG).into_reply();
            }
            let step = if is_for_summary(&request) {
                say(SUMMARY)
            } else if is_review_request(&request) {
                submit_review(&[])
            } else {
                answer(messages(&request).last().unwrap())
            };
            step.using(json!({"prompt_tokens": tokens, "completion_tokens": 10})).into_reply()
        });
        Self { server, refusals }
    }

    fn playing(window: usize, bytes: usize, steps: Vec<Step>) -> Self {
        let next = AtomicUsize::new(0);
        Self::start(window, bytes, move |_| steps[next.fetch_add(1, Ordering::Relaxed)].clone())
    }

    fn serve(&self, home: &Home, more: &str) {
        home.configure_only(&format!(
            "model = 'lab/m'\n[providers.lab]\nbase_url = '{}/v1'\n{more}",
            self.server.url
        ));
    }

    fn requests(&self) -> Vec<Value> {
        let requests = self.server.seen().into_iter().map(|seen| serde_json::from_slice(&seen.body).unwrap());
        requests.filter(|request| !is_review_request(request)).collect()
    }

    /// Checks that nothing overflowed, that messages only grew between compactions, and that each
    /// call had its result. Gives the number of compactions.
    fn audit(&self) -> usize {
        assert_eq!(self.refusals.load(Ordering::Relaxed), 0);
        let requests = self.requests();
        for pair in requests.windows(2).filter(|pair| !pair.iter().any(is_for_summary)) {
            assert!(messages(&pair[1]).starts_with(messages(&pair[0])), "{pair:#?}");
        }
        requests.iter().for_each(|request| assert_lacks(request.to_string(), "has no result"));
        requests.iter().filter(|request| is_for_summary(request)).count()
    }
}

fn is_for_summary(request: &Value) -> bool {
    request["tools"].is_null()
}

fn messages(request: &Value) -> &[Value] {
    request["messages"].as_array().unwrap()
}

fn home_with_counts() -> Home {
    let home = Home::new();
    for (name, rows) in [("few.csv", 5), ("many.csv", 400)] {
        let rows: String =
            (0..rows).map(|row| format!("site {row},{},{}\n", 7001 + row * 13, row * 977)).collect();
        home.write(&format!("data/{name}"), format!("site,crows,twigs\n{rows}"));
    }
    home
}

fn read(name: &str) -> Step {
    call("files_read", json!({"path": name}))
}

fn go_on(home: &Home, question: &str) -> Run {
    home.run(&["ask", "--json", "--continue", question])
}

fn show(home: &Home, run: &Run) -> Value {
    home.run(&["history", "show", run.event("start")["conversation"].as_str().unwrap(), "--json"]).json()
}

#[test]
fn two_hundred_turns_never_overflow_and_the_first_source_stays_citable() {
    let model = Strict::start(8000, 4, |last| match last["content"].as_str().unwrap() {
        text if text.contains("| total") => say("Site 0 had 7,001 [1:1:crows] crows."),
        _ if last["role"] == "tool" => say("They nest there, as far as the file says [1]."),
        text if text.ends_with("in all?") => {
            call("query_tables", json!({"sql": "SELECT sum(crows) AS total FROM t1"}))
        }
        text if text.ends_with("0?") => read("many.csv"),
        text if text.ends_with(['3', '7']) => read("few.csv"),
        _ => say(&"Crows remember faces and tell each other. ".repeat(6)),
    });
    let home = home_with_counts();
    model.serve(&home, "context_window = 8000");
    home.run(&["ask", "--file", "data", "Turn 0?"]).succeeds();
    for turn in 1..199 {
        go_on(&home, &format!("Turn {turn}{}", if turn % 10 == 0 { "?" } else { "" })).succeeds();
    }
    let last = go_on(&home, "How many in all?").succeeds();
    assert_eq!(last.outcomes(), ["completed"]);
    assert_eq!(last.event("answer")["figures"][0]["status"], "matched");

    let compactions = model.audit();
    assert!((10..60).contains(&compactions), "{compactions} compactions");
    let note = messages(model.requests().last().unwrap())[1]["content"].to_string();
    for part in [SUMMARY, "(site, crows, twigs), 400 rows", "[source:row:column]", "data"] {
        assert_has(&note, part);
    }
    let record = show(&home, &last);
    let count =
        |kind| record["entries"].as_array().unwrap().iter().filter(|entry| entry.get(kind).is_some()).count();
    assert_eq!([count("user"), count("answer"), count("compaction")], [200, 200, compactions]);
    assert_eq!(record["usage"]["requests"], model.requests().len());
}

#[test]
fn a_long_turn_keeps_its_question_with_a_tokenizer_that_is_denser_than_we_guess() {
    let query = |step| format!(r#"{{"sql": "SELECT * FROM t1 WHERE crows > {step}"}}"#);
    let at_once = |step| {
        let queries = [step, step + 100, step + 200].map(query);
        Step::calls(&queries.each_ref().map(|sql| ("query_tables", sql.as_str())), "tool_calls")
    };
    let steps = [read("many.csv")].into_iter().chain((0..8).map(at_once)).chain([say("Many [1].")]);
    let (model, home) = (Strict::playing(8000, 3, steps.collect()), home_with_counts());
    model.serve(&home, "context_window = 8000");
    let run = home.run(&["ask", "--json", "--file", "data", "Where do the crows roost?"]).succeeds();
    assert_eq!(run.outcomes(), ["completed"; 25]);
    assert!(model.audit() >= 3);
    for request in model.requests().iter().filter(|request| !is_for_summary(request)).skip(1) {
        assert_has(messages(request)[1].to_string(), "Where do the crows roost?");
        assert_has(messages(request).last().unwrap().to_string(), "straight after every figure");
    }
}

#[test]
fn a_long_build_keeps_its_brief() {
    let (tides, home) = (Tides::start(), Home::new());
    let id = tides.propose(&home);
    let drafts =
        (0..12).map(|draft| write("README.md", &format!("Draft {draft}. {}", "Tides rise. ".repeat(300))));
    let steps =
        [drafts.collect(), tides.write_it_all(), vec![say("Done.")], Tides::answer_with_it()].concat();
    let model = Strict::playing(12_000, 4, steps);
    model.serve(&home, "context_window = 12000\nprices = { input = 1, output = 1 }");
    let run = home.approve(&id, []).succeeds();

    assert_eq!(model.refusals.load(Ordering::Relaxed), 0);
    let requests = model.requests();
    let building = requests.iter().filter(|request| request["tools"].to_string().contains("\"shell\""));
    building.for_each(|request| assert_has(messages(request)[1].to_string(), "Create the plugin tides"));
    assert!(!run.events("compaction").is_empty());
    assert_eq!(
        run.event("usage")["turn"]["requests"],
        requests.len() + 1,
        "the pass counts, as does the proposal"
    );
}

#[test]
fn a_window_that_is_smaller_than_we_thought_is_found_out() {
    let model = Strict::start(6000, 4, |_| say(&"Crows remember faces. ".repeat(150)));
    let home = Home::new();
    model.serve(&home, "");
    let first = home.run(&["ask", "--json", "Tell me of crows"]).succeeds();
    assert_has(first.event("retry")["reason"].to_string(), "context_window");
    assert!(first.events("compaction").is_empty(), "a lower output cap was enough");
    let runs: Vec<_> = (0..10).map(|_| go_on(&home, "More").succeeds()).collect();
    assert!(runs.iter().any(|run| !run.events("compaction").is_empty()));
}

#[test]
fn a_window_that_the_server_names_gets_fewer_plugins_at_the_next_try() {
    let home = Home::new();
    let refusal =
        Step::refusal(400, "This model's maximum context length is 4096 tokens. You requested 20000.");
    home.ask(&["What's the weather in Nairobi?"], [refusal, say("Fine.")]).succeeds();
    let requests = home.model.requests();
    let [first, second] = [0, 1].map(|place| requests[place]["tools"].to_string());
    assert!(second.len() < first.len() / 2, "{second}");
    assert_has(&second, "openmeteo_");
    assert_has(&second, "load_plugin");
    let size = requests[1].to_string().len() as u64 / 4;
    assert!(size + requests[1]["max_tokens"].as_u64().unwrap() <= 4096);
}

#[test]
fn a_server_that_cuts_every_request_is_warned_of_once_in_a_turn() {
    let home = home_with_counts();
    let steps = [read("few.csv"), say("In trees [1].")].map(|step| step.using(json!({"prompt_tokens": 300})));
    let run = home.ask(&["--file", "data", "Where do crows roost?"], steps).succeeds();
    assert_eq!(run.events("notice").iter().filter(|it| it.to_string().contains("read only 300")).count(), 1);
}

#[test]
fn f56_compacting_and_trying_again_is_bounded_and_f55_a_rate_limit_compacts_nothing() {
    let home = Home::new();
    home.ask(&["Hi"], [say("Hello.")]).succeeds();
    let limited = home.ask(&["-c", "Hi"], [Step::refusal(429, "too many tokens this minute"), say("Hello.")]);
    assert!(limited.succeeds().events("compaction").is_empty());
    home.ask(&["-c", "Hi"], vec![Step::refusal(400, TOO_LONG); 50])
        .fails_with("too long for the context window");
    assert!(home.model.requests().len() <= 10);
}

#[test]
fn a_message_that_cannot_fit_is_refused_unsent_and_the_conversation_goes_on() {
    let (model, home) = (Strict::start(8000, 4, |_| say("Fine.")), Home::new());
    model.serve(&home, "context_window = 8000");
    home.run(&["ask", &"1234567 ".repeat(1200)]).fails_with("attach long text as a file");
    assert!(model.requests().is_empty());
    go_on(&home, &"crow ".repeat(3500)).succeeds();
    go_on(&home, "And now?").succeeds();
    model.audit();
}

#[test]
fn compacting_on_request_falls_back_to_a_digest() {
    let home = home_with_counts();
    let first =
        home.ask(&["--file", "data", "Where do crows roost?"], [read("few.csv"), say("In trees [1].")]);
    let id = first.succeeds().event("start")["conversation"].as_str().unwrap().to_owned();
    let compact = |step: Step| {
        home.model.script([step]);
        home.run(&["history", "compact", &id])
    };
    assert_has(compact(Step::refusal(400, "no")).succeeds().stderr, "a digest stands in");
    home.ask(&["-c", "Why?"], [say("For safety [1].")]).succeeds();
    let note = &home.model.messages("user")[0];
    for part in ["User: Where do crows roost?", "In trees [1].", "t1(site, crows, twigs), 5 rows"] {
        assert_has(note, part);
    }
    assert!(home.model.messages("tool").is_empty());

    assert_has(compact(say(SUMMARY)).succeeds().stderr, "a summary by lab/m");
    assert_has(&home.model.messages("user")[0], "Where do crows roost?");
    home.run(&["history", "compact", &id]).fails_with("nothing to compact");
    home.ask(&["-c", "Thanks"], [say("Welcome.")]).succeeds();
    assert_has(&home.model.messages("user")[0], SUMMARY);
    assert_has(home.run(&["history", "show", &id]).stdout, "In trees [1].");
}
