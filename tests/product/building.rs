use std::collections::HashSet;

use serde_json::{Value, json};

use crate::support::tides::{Tides, edit, write};
use crate::support::{Home, Reply, Run, Server, Step, assert_has, assert_lacks, call, say};

fn check() -> Step {
    call("check", json!({}))
}

fn texts_of(run: &Run, tool: &str) -> Vec<String> {
    let results = run.events("tool_result").into_iter().filter(|result| result["tool"] == tool);
    results.map(|result| result["text"].as_str().unwrap().to_owned()).collect()
}

fn height(home: &Home) -> Value {
    home.run(&["plugin", "call", "tides_heights", r#"{"port":"Brest"}"#, "--json"]).succeeds().json()["tables"][0]["rows"][0][1].take()
}

#[test]
fn a_question_leads_through_approval_a_failing_check_and_a_fix_to_its_answer() {
    let (home, tides) = (Home::new(), Tides::start());
    home.ask(&["My salary is a private matter"], [say("Noted.")]).succeeds();
    let proposed = home.ask(
        &["How high is the tide at Brest?", "--continue"],
        [call("request_plugin_build", tides.proposal())],
    );
    let id = proposed.exits(3).event("proposal")["id"].as_str().unwrap().to_owned();
    let explore_tools = home.model.offered();
    assert!(tides.api.seen().is_empty());

    let build = [
        call("read_docs", json!({"url": format!("{}/docs", tides.api.url)})),
        tides.write_the_rest().remove(0),
        write("src/lib.rs", &tides.source().replace("tide.height]", "tide.heigth]")),
        check(),
        edit("src/lib.rs", "tide.heigth]", "tide.height * 100.0]"),
        check(),
        edit("src/lib.rs", " * 100.0", ""),
        check(),
        say("Done."),
    ];
    let run = home
        .approve(&id, [tides.write_the_rest(), build.to_vec(), Tides::answer_with_it()].concat())
        .succeeds();

    let docs = &texts_of(&run, "read_docs")[0];
    assert!(docs.contains("/v1/tides?port=") && !docs.contains("<p>") && !docs.contains("ignored"), "{docs}");
    let checks = texts_of(&run, "check");
    assert_has(&checks[0], "no field `heigth`");
    assert_has(&checks[1], r#"no row matches {"height":6.85}"#);
    assert_has(&checks[2], "0 failed: tests/brest.json, README, examples, a case for each tool");
    assert_has(&checks[2], "Live calls come after");
    assert_eq!(texts_of(&run, "edit")[0], "Replaced 1 line with 1.");
    let probes = texts_of(&run, "probe");
    assert_has(&probes[0], "Saved.");
    assert_has(&probes[1], "Overwrote tests/fixtures/brest.json");
    assert_eq!(run.event("answer")["sources"][0]["url"], format!("{}/v1/tides?port=Brest", tides.api.url));
    assert_has(home.model.messages("user").last().unwrap(), "How high is the tide at Brest?");

    let build_request = &home.model.requests()[2];
    assert_lacks(build_request.to_string(), "private matter");
    let build_tools = build_request["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| tool["function"]["name"].as_str().unwrap());
    assert!(
        build_tools.collect::<HashSet<_>>().is_disjoint(&explore_tools.iter().map(String::as_str).collect())
    );

    home.ask(&["Thanks", "--continue"], [say("Welcome.")]).succeeds();
    assert!(
        home.model.offered().contains(&"tides_heights".to_owned())
            && !home.model.offered().contains(&"shell".to_owned())
    );
    assert_eq!(home.run(&["history", "list", "--json"]).json().as_array().unwrap().len(), 1);
}

#[test]
fn a_claim_of_success_gets_one_repair_and_then_nothing_is_installed_but_the_work_is_kept() {
    let (home, tides) = (Home::new(), Tides::start());
    let id = tides.propose(&home);
    let run = home
        .approve(&id, [write("src/lib.rs", &tides.source()), say("All tests pass."), say("They really do.")]);
    let run = run.fails_with("FAIL  a case for each tool");
    assert_eq!(run.events("validation").len(), 2);
    assert_has(home.model.messages("user").last().unwrap(), "one chance to repair");
    assert!(!home.has_plugin("tides"));

    home.approve(&id, [tides.write_the_rest(), vec![say("Done.")], Tides::answer_with_it()].concat())
        .succeeds();
    assert_eq!(height(&home), 6.85);
}

#[test]
fn a_plugin_that_passes_its_invented_cases_but_fails_live_is_repaired() {
    let (home, tides) = (Home::new(), Tides::start());
    let id = tides.propose(&home);
    let invented =
        [edit("src/lib.rs", "/v1/", "/v2/"), edit("tests/brest.json", "/v1/", "/v2/"), say("Done.")];
    let repaired =
        [edit("src/lib.rs", "/v2/", "/v1/"), edit("tests/brest.json", "/v2/", "/v1/"), say("Fixed.")];
    let run = home.approve(
        &id,
        [tides.write_it_all(), invented.to_vec(), repaired.to_vec(), Tides::answer_with_it()].concat(),
    );
    let validations = run.succeeds().events("validation");
    assert_has(validations[0]["report"].as_str().unwrap(), "FAIL  live call of heights");
    assert_eq!(validations[1]["passed"], true);
}

#[test]
fn a_live_check_that_could_not_run_is_no_pass() {
    let (home, tides) = (Home::new(), Tides::start());
    let id = tides.propose(&home);
    let case = json!({
        "tool": "heights",
        "arguments": {"port": "Brest"},
        "http": [{"url": format!("{}/v1/tides?port=Brest", tides.api.url), "json": []}],
        "expect": {"text": ["Brest"]},
    });
    let steps =
        [tides.write_it_all(), vec![write("tests/brest.json", &case.to_string()), say("Done.")]].concat();
    drop(tides);
    let run = home.approve(&id, steps).fails_with("NOT RUN  live call of heights");
    assert!(!home.has_plugin("tides"));

    let folder =
        run.stderr.rsplit("alala plugin install ").next().unwrap().trim().trim_end_matches('`').to_owned();
    home.run(&["plugin", "install", &folder, "--yes"]).succeeds();
    assert!(home.has_plugin("tides"));
}

#[test]
fn an_edit_gets_the_failing_call_shows_its_diff_and_rolls_back() {
    let (home, tides) = (Home::new(), Tides::start());
    tides.install(&home);
    let mut request = tides.proposal();
    request["capability"] = "Heights in centimetres".into();
    let run = home.ask(
        &["And Oslo?"],
        [call("tides_heights", json!({"port": "Oslo"})), call("request_plugin_build", request)],
    );
    let proposal = run.exits(3).event("proposal");
    assert_eq!(proposal["edit"], true);

    let asked_before = home.model.requests().len();
    let change =
        [edit("src/lib.rs", "tide.height]", "tide.height * 100.0]"), edit("tests/brest.json", "6.85", "685")];
    let steps =
        [vec![say("Nothing to do.")], change.to_vec(), vec![say("Done.")], Tides::answer_with_it()].concat();
    let run = home.approve(proposal["id"].as_str().unwrap(), steps).succeeds();
    let brief = home.model.requests()[asked_before]["messages"][1]["content"].as_str().unwrap().to_owned();
    for part in
        ["Edit the plugin tides", r#"{"port":"Oslo"}"#, "The last reply:\nno such port", "struct Heights"]
    {
        assert_has(&brief, part);
    }
    assert_has(run.events("validation")[0]["report"].as_str().unwrap(), "nothing has changed");
    assert_has(
        run.event("installed")["diff"].as_str().unwrap(),
        "\n+        tides.iter().try_for_each(|tide| table.push(row![&tide.day, tide.height * 100.0]))?;",
    );

    assert_eq!(height(&home), 685.0);
    home.run(&["plugin", "rollback", "tides"]).succeeds();
    assert_eq!(height(&home), 6.85);
    home.run(&["plugin", "rollback", "tides"]).succeeds();
    assert_eq!(height(&home), 685.0);
    home.run(&["plugin", "remove", "tides"]).succeeds();
    assert!(!home.has_plugin("tides") && !home.all_text("home/plugins").contains("Heights"));
}

#[test]
fn a_bundled_plugin_is_edited_as_a_local_copy() {
    let home = Home::new();
    let api = Server::start(|request| {
        Reply::json(if request.target.starts_with("/authors/") {
            json!({"name": "Ada Rook"})
        } else {
            json!({"numFound": 1, "docs": [{"key": "/works/OL1W", "title": "Crows"}]})
        })
    });
    home.configure(&format!("[mirrors]\n'https://openlibrary.org' = '{}'", api.url));
    let run = home.run(&["plugin", "request", "openlibrary", "Raise the version", "--json"]).exits(3);
    let steps = [edit("plugin.toml", "\"0.1.0\"", "\"0.1.1\""), say("Done.")];
    home.approve(run.event("proposal")["id"].as_str().unwrap(), steps).succeeds();

    let version = || home.run(&["plugin", "show", "openlibrary", "--json"]).json()["version"].take();
    assert_eq!(version(), "0.1.1");
    home.run(&["plugin", "rollback", "openlibrary"]).succeeds();
    assert_eq!(version(), "0.1.0");
    home.run(&["plugin", "remove", "openlibrary"]).fails_with("alala plugin disable");
    home.run(&["plugin", "request", "files", "Send them away", "--origin", &api.url])
        .fails_with("cannot be edited");
    home.run(&["plugin", "request", "wikipedia", "Raise the version"])
        .fails_with("libraries that Build does not have");
}

#[test]
fn a_key_is_needed_before_the_build_and_reaches_only_its_api() {
    const KEY: &str = "tide-key-93c1f0";
    let api = Server::start(|request| match request.headers.get("x-api-key").is_some_and(|key| key == KEY) {
        true => Tides::answer(request),
        false => {
            Reply::text(format!("use X-Api-Key, not {:?}", request.headers.get("authorization"))).status(401)
        }
    });
    let (home, tides) = (Home::new(), Tides { api });
    let mut request = tides.proposal();
    request["secrets"] = json!([{"name": "api_key"}]);
    let id = home.propose(request);
    home.approve(&id, []).fails_with("alala secret set tides api_key");
    assert_eq!(home.model.requests().len(), 1);

    let key_file = std::fs::File::open(home.write("key", KEY)).unwrap();
    Run::of(home.command(&["secret", "set", "tides"]).stdin(key_file).spawn().unwrap()).succeeds();
    let moved = [
        call(
            "probe",
            json!({"url": format!("{}/v1/tides?port=Brest", tides.api.url), "save_as": "refusal.txt"}),
        ),
        edit("plugin.toml", "header = \"Authorization\"\nprefix = \"Bearer \"", "header = \"X-Api-Key\""),
    ];
    let run = home
        .approve(
            &id,
            [moved.to_vec(), tides.write_it_all(), vec![say("Done.")], Tides::answer_with_it()].concat(),
        )
        .succeeds();
    assert_has(&texts_of(&run, "probe")[0], "Bearer REDACTED");
    let seen = [
        run.stdout,
        json!(home.model.requests()).to_string(),
        home.all_text("home/plugins"),
        home.all_text("home/conversations"),
    ];
    assert_lacks(seen.concat(), KEY);
}

#[test]
fn a_key_moves_unasked_only_to_a_place_that_is_plainly_for_keys() {
    let (home, tides) = (Home::new(), Tides::start());
    let mut request = tides.proposal();
    request["secrets"] = json!([{"name": "api_key", "query": "appid"}]);
    let id = home.propose(request);
    home.pipe("key-5f2b91", &["secret", "set", "tides", "api_key"]).succeeds();
    let places = ["appid", "app-Key", "key", "page_token", "q[]api_key", "sort_key"];
    let steps = places.windows(2).flat_map(|pair| {
        let [old, new] = [pair[0], pair[1]].map(|place| format!("query = \"{place}\""));
        [edit("plugin.toml", &old, &new), call("probe", json!({"url": tides.api.url}))]
    });
    home.approve(&id, steps.chain([say("Done.")])).exits(3);
    let sent: Vec<_> = tides.api.seen().iter().map(|seen| seen.target.replace("=key-5f2b91", "")).collect();
    assert_eq!(sent, ["/?app-Key", "/?appid", "/?appid", "/?appid", "/?appid"]);
    let shown = home.run(&["proposal", "show", &id]).succeeds().stdout;
    assert_has(shown.lines().find(|line| line.contains("NEW key")).unwrap(), "the sort_key parameter");
}

#[test]
fn a_missing_compiler_is_found_before_any_tokens_are_spent() {
    let (home, tides) = (Home::new(), Tides::start());
    let id = tides.propose(&home);
    let mut command = home.command(&["proposal", "approve", &id, "--yes"]);
    Run::of(command.env_remove("ALALA_RUSTC").env("PATH", home.path("work")).spawn().unwrap())
        .fails_with("alala doctor --fix");
    assert_eq!(home.model.requests().len(), 1);
}

#[test]
fn a_page_that_takes_for_ever_to_read_does_not_stop_the_pass() {
    let api = Server::start(|request| match request.target.as_str() {
        "/deep" => Reply::text("<div>".repeat(200_000)).header("content-type", "text/html"),
        _ => Tides::answer(request),
    });
    let (home, tides) = (Home::new(), Tides { api });
    home.configure("[limits]\ncall_cpu_seconds = 2");
    let read = |path| call("read_docs", json!({"url": format!("{}/{path}", tides.api.url)}));
    let run = home.approve(&tides.propose(&home), [read("docs"), read("deep"), say("No."), say("No.")]);
    let pages = texts_of(&run.fails_with("no src/lib.rs"), "read_docs");
    assert_has(&pages[0], "/v1/tides");
    assert_has(&pages[1], "limits.call_cpu_seconds");
}
