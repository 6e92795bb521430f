//! A plugin's requests: grants, redirects, the cache and mirrors.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::support::{Home, Reply, Run, Server, assert_has, assert_lacks, call, guest, origin, say};

fn home_with_probe(manifest: &str) -> Home {
    let home = Home::new();
    home.install("probe", manifest, &guest("probe"));
    home
}

fn fetch(home: &Home, url: &str) -> Run {
    home.call("probe_fetch", json!({"url": url}))
}

/// Answers with the path that it was asked for.
fn parrot() -> Server {
    Server::start(|seen| Reply::text(seen.target.clone()))
}

#[test]
fn n1_a_plugin_reaches_only_what_it_was_granted() {
    let (api, other) = (parrot(), parrot());
    let home = home_with_probe(&origin(&format!("{}/v1", api.url)));
    fetch(&home, &other.url).fails_with(&format!("run `alala plugin grant probe {}`", other.url));
    fetch(&home, &format!("{}/v1/../admin", api.url)).fails_with("may not reach");
    home.call("probe_fetch", json!({"url": format!("{}/v1", api.url), "body": "x"})).fails_with("send POST");
    home.install("bare", "", &guest("probe"));
    home.call("bare_fetch", json!({"url": format!("{}/v1", api.url)})).fails_with("bare may not reach");
    assert!(api.seen().is_empty() && other.seen().is_empty());

    assert_eq!(fetch(&home, &format!("{}/v1/tides", api.url)).text(), "200 /v1/tides");
}

#[test]
fn n3_a_redirect_is_followed_only_to_a_granted_origin() {
    let other = parrot();
    let target = format!("{}/moved", other.url);
    let api = Server::start(move |seen| {
        Reply::text("").status(seen.target[1..].parse().unwrap()).header("location", &target)
    });
    let home = home_with_probe(&origin(&api.url));
    for status in [301, 302, 303, 307, 308] {
        fetch(&home, &format!("{}/{status}", api.url))
            .fails_with("redirected the request, but probe may not");
    }
    assert!(other.seen().is_empty());

    home.run(&["plugin", "grant", "probe", &other.url]).succeeds();
    let result = fetch(&home, &format!("{}/302", api.url)).succeeds().json();
    assert_eq!(result["source"]["url"], format!("{}/moved", other.url));
}

#[test]
fn a_grant_is_shown_to_user_and_model_can_be_widened_and_can_be_taken_back() {
    let (home, api) = (home_with_probe(""), parrot());
    let post = || home.call("probe_fetch", json!({"url": api.url, "body": "query"}));
    assert_has(home.run(&["plugin", "grant", "probe", &api.url]).succeeds().stdout, "THIS MACHINE");
    assert_has(home.run(&["plugin", "show", "probe"]).succeeds().stdout, &format!("GET {}", api.url));
    home.ask(&["Hi"], [say("Hello.")]).succeeds();
    assert_has(home.model.requests()[0]["tools"].to_string(), &api.url);
    post().fails_with("may not send POST");

    home.run(&["plugin", "grant", "probe", &api.url, "--method", "post"]).succeeds();
    post().succeeds();
    assert_eq!((api.seen()[0].method.as_str(), &api.seen()[0].body[..]), ("POST", &b"query"[..]));

    home.run(&["plugin", "grant", "probe", &api.url, "--revoke"]).succeeds();
    fetch(&home, &api.url).fails_with("may not reach");
    home.run(&["plugin", "grant", "probe", &api.url, "--revoke"]).fails_with("you have not added");
    assert_eq!(api.seen().len(), 1);
}

#[test]
fn no_plugin_holds_both_files_and_origins() {
    let (home, api) = (home_with_probe(""), parrot());
    let (files, wasm) = ("[grants]\nfiles = true\n", guest("probe"));
    home.try_install("both", &(files.to_owned() + &origin(&api.url)), &wasm)
        .fails_with("both files and origins");
    home.run(&["plugin", "grant", "files", &api.url]).fails_with("both files and origins");

    // Nor by a new version that asks for files after the user added an origin.
    home.run(&["plugin", "grant", "probe", &api.url]).succeeds();
    fetch(&home, &api.url).succeeds();
    home.install("probe", files, &wasm);
    fetch(&home, &api.url).fails_with("may not reach");
}

#[test]
fn a_cached_source_keeps_its_true_time_and_fresh_fetches_anew() {
    let api = parrot();
    let home = home_with_probe(&format!("cache_seconds = 3600\n{}", origin(&api.url)));
    let arguments = json!({"url": api.url});
    let exchange = |more: &[&str]| {
        home.call_with("probe_fetch", arguments.clone(), more).succeeds().json()["source"]["exchanges"][0]
            .take()
    };
    let time = |exchange: &Value| exchange["fetched_at"].as_str().unwrap().parse::<Timestamp>().unwrap();
    let (first, second) = (exchange(&[]), exchange(&[]));
    assert_eq!((&first["cached"], &second["cached"]), (&json!(false), &json!(true)));
    assert_eq!((time(&first), api.seen().len()), (time(&second), 1));

    let ask = |more: &[&str]| {
        home.model.script([call("probe_fetch", arguments.clone()), say("So [1].")]);
        home.run(&[&["ask", "Go"], more].concat()).succeeds().stdout
    };
    assert_has(ask(&[]), &format!("fetched {} (cached, ", time(&first).strftime("%Y-%m-%d %H:%M UTC")));
    assert_lacks(ask(&["--fresh"]), "cached");
    let fresh = exchange(&["--fresh"]);
    assert!(time(&fresh) > time(&first));
    assert_eq!((time(&exchange(&[])), api.seen().len()), (time(&fresh), 3));
}

#[test]
fn a_plugin_with_no_cache_time_always_fetches() {
    let api = parrot();
    let home = home_with_probe(&origin(&api.url));
    fetch(&home, &api.url).succeeds();
    fetch(&home, &api.url).succeeds();
    assert_eq!(api.seen().len(), 2);
}

#[test]
fn a_mirror_is_asked_instead_and_the_source_says_so() {
    let (original, mirror) = (parrot(), parrot());
    let home = home_with_probe(&origin(&original.url));
    home.configure(&format!("[mirrors]\n'{}' = '{}/copy'", original.url, mirror.url));
    let result = fetch(&home, &format!("{}/tides?day=1", original.url)).succeeds().json();
    assert_eq!(result["source"]["url"], format!("{}/copy/tides?day=1", mirror.url));
    fetch(&home, &format!("{}/elsewhere", mirror.url)).fails_with("may not reach");
    assert_eq!((original.seen().len(), mirror.seen().len()), (0, 1));
}

#[test]
fn a_reply_over_the_limit_is_refused() {
    let api = Server::start(|seen| Reply::text(vec![b'x'; seen.target[1..].parse().unwrap()]));
    let home = home_with_probe(&origin(&api.url));
    home.configure("[limits]\nresponse_mib = 1");
    fetch(&home, &format!("{}/{}", api.url, (1 << 20) + 1)).fails_with("limits.response_mib");
    assert_eq!(fetch(&home, &format!("{}/3", api.url)).text(), "200 xxx");
}
