//! Groups of models, and faults at a provider.

use std::fs;

use serde_json::json;

use crate::support::{
    CTRL_C, Home, Pty, Reply, Run, ScriptedModel, Step, assert_has, assert_lacks, call, say,
};

/// The group `daily` of `lab/m` and `spare/n`, after the members in `first`.
fn group(strategy: &str, first: &str, more: &str) -> (Home, ScriptedModel) {
    let (home, spare) = (Home::new(), ScriptedModel::start());
    home.configure(&format!(
        "[providers.spare]\nbase_url = '{}/v1'\ncontext_window = 9000\n\
         [groups.daily]\nstrategy = '{strategy}'\nmodels = [{first} 'lab/m', 'spare/n']\n{more}",
        spare.server.url
    ));
    (home, spare)
}

fn ask(home: &Home, more: &[&str]) -> Run {
    home.run(&[&["ask", "--json", "--model", "group/daily", "Hi"], more].concat())
}

fn answerer(home: &Home, more: &[&str]) -> String {
    ask(home, more).succeeds().event("answer")["model"].as_str().unwrap().to_owned()
}

fn query() -> Step {
    call("query_tables", json!({"sql": "SELECT 'crow' AS bird"}))
}

#[test]
fn half_a_reply_is_voided_no_result_is_lost_and_the_member_cools_down_across_processes() {
    let (home, spare) = group("order", "", "");
    let half = format!("data: {}\n\n", json!({"choices": [{"delta": {"content": "Ravens are"}}]}));
    home.model.script([query(), Step::Raw(Reply::text(half).header("content-type", "text/event-stream"))]);
    spare.script([say("A crow [1]."), say("Again.")]);
    let run = ask(&home, &[]).succeeds();
    let answer = run.event("answer");
    assert_eq!([&answer["text"], &answer["model"]], ["A crow [1].", "spare/n"]);
    assert_eq!((run.outcomes().len(), run.event("retry")["seconds"].as_f64()), (1, Some(0.0)));
    assert_eq!(run.event("route")["model"], "spare/n");
    assert_eq!(run.event("usage")["context_window"], 9000);
    assert_has(&spare.messages("tool")[0], "crow");
    assert_lacks(home.all_text("home") + &spare.requests()[0].to_string(), "Ravens");
    let shown = home.run(&["history", "show", answer["conversation"].as_str().unwrap()]);
    assert_has(shown.stdout, "Answered by spare/n");

    home.model.script([say("Back.")]);
    assert_eq!(answerer(&home, &[]), "spare/n");
    spare.script([Step::refusal(401, "no")]);
    assert_eq!(answerer(&home, &[]), "lab/m", "a cooling member is better than none");
}

#[test]
fn a_member_is_first_again_after_its_cool_down_or_if_the_state_is_damaged() {
    for (more, damaged) in [("cooldown_seconds = 0", false), ("", true)] {
        let (home, spare) = group("order", "", more);
        home.model.script([Step::refusal(503, "busy"), say("Back.")]);
        spare.script([say("Here."), say("Still here.")]);
        assert_eq!(answerer(&home, &[]), "spare/n");
        if damaged {
            fs::write(home.path("cache/routing.json"), "{\"cool").unwrap();
        }
        assert_eq!(answerer(&home, &[]), "lab/m");
    }
}

#[test]
fn rotation_goes_by_conversation() {
    let (home, spare) = group("rotate", "", "");
    home.model.script([query(), say("One [1]."), say("Two."), say("Four.")]);
    spare.script([say("Three.")]);
    let answerers = [&[][..], &["-c"], &[], &[]].map(|more| answerer(&home, more));
    assert_eq!(answerers, ["lab/m", "lab/m", "spare/n", "lab/m"]);
}

#[test]
fn a_member_with_no_key_is_left_out_and_no_model_outside_the_group_is_asked() {
    let outsider = ScriptedModel::start();
    let url = &outsider.server.url;
    let more = format!(
        "[providers.other]\nbase_url = '{url}'\n[providers.keyed]\nbase_url = '{url}'\napi_key_env = 'NO_KEY'"
    );
    let (home, spare) = group("order", "'keyed/k',", &more);
    home.model.script([say("Hello."), Step::refusal(401, "no")]);
    assert_has(ask(&home, &[]).succeeds().stderr, "group/daily goes on without keyed/k: keyed needs a key");
    spare.script([Step::refusal(402, "pay")]);
    let failed = ask(&home, &[]).fails_with("every model of group/daily failed");
    ["lab wants a key", "credit or quota at spare"].iter().for_each(|part| assert_has(&failed.stderr, part));
    assert!(outsider.server.seen().is_empty());
}

#[test]
fn a_wrong_group_names_its_remedy() {
    let home = Home::new();
    for (config, message) in [
        ("[groups.weekly]\nmodels = ['lab/m']", "or use group/weekly"),
        ("[groups.daily]\nmodels = []", "groups.daily.models in config.toml is empty"),
        ("[groups.daily]\nmodels = ['group/daily']", "cannot name a group"),
        ("[groups.daily]\nmodels = ['lba/m']", "there is no provider \"lba\""),
        ("[groups.daily]\nstrategy = 'random'", "`order` or `rotate`"),
    ] {
        home.configure(config);
        ask(&home, &[]).fails_with(message);
    }
}

#[test]
fn the_wait_before_a_retry_is_shown_and_ctrl_c_ends_it() {
    let home = Home::new();
    home.model.script([query(), Step::Raw(Reply::text("slow down").status(429).header("retry-after", "55"))]);
    Pty::spawn(home.command(&["ask", "Hi"])).wait_for("Trying again in 55.0 s").send(CTRL_C).exits(130);
    assert_eq!(home.model.requests().len(), 2);
    home.ask(&["-c", "Go on"], [say("A crow [1].")]).succeeds();
    assert_has(&home.model.messages("tool")[0], "crow");
}

#[test]
fn no_providers_key_reaches_the_output_the_store_or_an_export() {
    const KEY: &str = "sk-canary-0123456789";
    let (home, spare) = group("order", "", "");
    let config = fs::read_to_string(home.path("home/config.toml")).unwrap();
    home.configure_only(&config.replace("[providers.spare]", "api_key_env = 'LAB_KEY'\n[providers.spare]"));
    let echo = |status| Step::refusal(status, &format!("Incorrect API key provided: {KEY}"));
    let mut output = String::new();
    let mut run = |arguments: &[&str], status| {
        let run = Run::of(home.command(arguments).env("LAB_KEY", KEY).spawn().unwrap()).exits(status);
        output += &format!("{}{}", run.stdout, run.stderr);
        run
    };
    home.model.script([query(), echo(500), echo(401), echo(401)]);
    spare.script([say("A crow [1].")]);
    let id = run(&["ask", "--json", "-m", "group/daily", "Hi"], 0).event("answer")["conversation"].take();
    let id = id.as_str().unwrap();
    run(&["history", "compact", id], 0);
    run(&["ask", "-c", "More"], 1);
    run(&["history", "show", id, "--json"], 0);
    for file in ["a.html", "a.md", "a.json", "a.csv"] {
        run(&["export", id, "--output", file], 0);
    }
    assert_eq!(home.model.server.seen()[0].headers["authorization"], format!("Bearer {KEY}"));
    assert_has(&output, "provided: [key]");
    let kept = ["home", "cache", "work"].map(|folder| home.all_text(folder)).concat();
    assert_lacks(output + &kept + &format!("{:?}", spare.server.seen()), KEY);
}
