//! What a turn asks the user for on the way: an address that they did not type, or a key.

use serde_json::json;

use crate::support::tides::Tides;
use crate::support::{Home, Pty, Reply, Server, Step, assert_has, assert_lacks, call, guest, origin, say};

fn fetch(url: &str) -> Step {
    call("probe_fetch", json!({"url": url}))
}

#[test]
fn only_a_typed_or_allowed_address_is_fetched() {
    let (home, site) = (Home::new(), Server::start(|_| Reply::text("hello")));
    home.install("probe", "[grants]\nurls = true", &guest("probe"));
    let (typed, other) = (format!("{}/page", site.url), format!("{}/page?secret=salary", site.url));
    let run = home.ask(&[&format!("Read {typed}.")], [fetch(&other), fetch(&typed), say("Hello [1].")]);
    assert_eq!(run.succeeds().outcomes(), ["blocked", "completed"]);
    assert_eq!(site.seen().len(), 1);

    home.model.script([fetch(&other), fetch(&other), fetch(&other), say("Well.")]);
    let mut terminal = Pty::spawn(home.command(&["ask", "Go on"]));
    for answer in ["n\n", "y\n", "\n"] {
        terminal.wait_for("Allow probe_fetch").wait_for(&other).wait_for("[y/N]").send(answer);
    }
    terminal.exits(0);
    assert_eq!(site.seen().len(), 2);
}

#[test]
fn a_granted_address_does_not_lead_to_another_site_or_join_other_grants() {
    let other = Server::start(|_| Reply::text("hello"));
    let elsewhere = other.url.clone();
    let site = Server::start(move |seen| match seen.target.as_str() {
        "/away" => Reply::text("").status(302).header("location", &elsewhere),
        "/moved" => Reply::text("").status(302).header("location", "/here"),
        _ => Reply::text("here"),
    });
    let home = Home::new();
    home.install("probe", "[grants]\nurls = true", &guest("probe"));
    assert_eq!(home.call("probe_fetch", json!({"url": format!("{}/moved", site.url)})).text(), "200 here");
    home.call("probe_fetch", json!({"url": format!("{}/away", site.url)})).fails_with(&other.url);
    home.call("probe_fetch", json!({"url": site.url, "body": "x"})).fails_with("POST");
    assert!(other.seen().is_empty());
    home.run(&["plugin", "grant", "probe", &other.url]).fails_with("holds nothing else");
    home.try_install("both", "[grants]\nurls = true\nfiles = true", &guest("probe"))
        .fails_with("holds nothing else");
}

#[test]
fn a_missing_key_gives_its_sign_up_link_and_the_question_goes_on() {
    let (home, api) = (Home::new(), Server::start(|_| Reply::text("data")));
    let key = format!(
        "[[grants.secrets]]\nname = 'key'\norigin = '{0}'\nquery = 'key'\nsignup_url = '{0}/join'",
        api.url
    );
    home.install("probe", &(origin(&api.url) + &key), &guest("probe"));
    let run = home.ask(&["Go"], [fetch(&api.url), say("It needs a key.")]).succeeds();
    assert_has(run.event("tool_result")["text"].as_str().unwrap(), "/join");

    home.model.script([fetch(&api.url), say("Here it is [1].")]);
    let mut terminal = Pty::spawn(home.command(&["ask", "Go"]));
    terminal.wait_for("/join").wait_until_unseen().send("key-5f2b91\n").wait_for("Here it is").exits(0);
    assert_eq!(api.seen().iter().map(|seen| seen.target.as_str()).collect::<Vec<_>>(), ["/?key=key-5f2b91"]);
    assert_lacks(terminal.raw(), "key-5f2b91");
}

#[test]
fn doctor_tries_a_plugin_live() {
    let (home, tides) = (Home::new(), Tides::start());
    tides.install(&home);
    let asked = tides.api.seen().len();
    assert_has(home.run(&["doctor", "--live", "tides"]).stdout, "tides: 1 passed, 0 failed");
    assert_eq!(tides.api.seen().len(), asked + 1);
    drop(tides);
    assert_has(home.run(&["doctor", "--live", "tides"]).stdout, "NOT RUN");
}
