//! Plugins' keys, which only the broker and the server ever see.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use url::form_urlencoded::byte_serialize;

use crate::support::{
    CTRL_C, Home, Pty, Reply, Run, Server, assert_has, assert_lacks, call, guest, origin, say,
};

/// Its middle is the same in a URL and in JSON.
const KEY: &str = "k/\"hunter2hunter2+&";
const MIDDLE: &str = "hunter2hunter2";
const IN_HEADER: &str = "header = 'X-Key'";

fn install(home: &Home, plugin: &str, api: &Server, key: &str, place: &str) {
    let (grant, url) = (origin(&api.url), &api.url);
    let secret = format!("[[grants.secrets]]\nname = '{key}'\norigin = '{url}'\n{place}");
    home.install(plugin, &format!("cache_seconds = 3600\n{grant}{secret}"), &guest("probe"));
}

fn set_key(home: &Home, plugin: &str) {
    home.pipe(&format!("{KEY}\r\n"), &["secret", "set", plugin]).succeeds();
}

fn fetch(home: &Home, plugin: &str, api: &Server) -> Run {
    home.call_with(&format!("{plugin}_fetch"), json!({"url": api.url}), &["--fresh"])
}

fn server() -> Server {
    Server::start(|_| Reply::text("fine"))
}

#[test]
fn a_key_is_asked_for_stored_privately_sent_and_forgotten() {
    let (home, api) = (Home::new(), server());
    install(&home, "probe", &api, "api_key", "header = 'Authorization'\nprefix = 'Bearer '");
    let is_set = || {
        let run = home.run(&["secret", "list", "--json"]).succeeds();
        assert_lacks(&run.stdout, MIDDLE);
        run.json().as_array().unwrap().iter().any(|key| key["plugin"] == "probe" && key["set"] == true)
    };
    fetch(&home, "probe", &api).fails_with("run `alala secret set probe api_key`");
    home.pipe(" \n", &["secret", "set", "probe"]).fails_with("the key is empty");
    assert_lacks(home.run(&["secret", "set", "probe", KEY]).fails_with("keys: api_key").stderr, MIDDLE);
    home.run(&["secret", "set", "files"]).fails_with("takes no key");
    assert!(!is_set() && api.seen().is_empty());

    set_key(&home, "probe");
    assert!(is_set());
    assert_eq!(fs::metadata(home.path("home/secrets.json")).unwrap().permissions().mode() & 0o077, 0);
    fetch(&home, "probe", &api).succeeds();
    assert_eq!(api.seen()[0].headers["authorization"], format!("Bearer {KEY}"));

    home.run(&["secret", "remove", "probe"]).succeeds();
    assert_lacks(home.all_text("home"), MIDDLE);
    fetch(&home, "probe", &api).fails_with("needs the key api_key");
}

#[test]
fn a_typed_key_is_not_shown() {
    let (home, api) = (Home::new(), server());
    install(&home, "probe", &api, "api_key", IN_HEADER);
    let mut terminal = Pty::spawn(home.command(&["secret", "set", "probe"]));
    terminal.wait_for("Key (not shown): ").wait_until_unseen().send(&format!("{KEY}\r")).exits(0);
    assert_lacks(terminal.raw(), MIDDLE);
    fetch(&home, "probe", &api).succeeds();
    assert_eq!(api.seen()[0].headers["x-key"], KEY);
}

#[test]
fn ctrl_c_at_the_key_prompt_stores_nothing_and_turns_the_echo_back_on() {
    let (home, api) = (Home::new(), server());
    install(&home, "probe", &api, "api_key", IN_HEADER);
    let mut terminal = Pty::spawn(home.command(&["secret", "set", "probe"]));
    terminal.wait_for("Key (not shown): ").wait_until_unseen().send(KEY).send(CTRL_C).dies_of(libc::SIGINT);
    assert!(terminal.echoes());
    assert_lacks(terminal.raw() + &home.all_text("home"), MIDDLE);
}

#[test]
fn s1_an_echoed_key_reaches_no_guest_model_output_store_or_cache() {
    let (in_url, in_base64) =
        (byte_serialize(KEY.as_bytes()).collect::<String>(), BASE64_STANDARD.encode(KEY));
    let echo = format!("<{KEY}> <{in_url}> <{}> <{in_base64}>", json!(KEY));
    let location = format!("/body?sent={in_url}");
    for place in [IN_HEADER, "query = 'key'"] {
        let (echo, location) = (echo.clone(), location.clone());
        let api = Server::start(move |seen| match seen.target.split('?').next().unwrap() {
            "/body" => Reply::text(echo.clone()),
            "/header" => Reply::text("").header("x-echo", &echo).header("content-type", &echo),
            "/error" => Reply::text(echo.clone()).status(403),
            _ => Reply::text("").status(302).header("location", &location),
        });
        let home = Home::new();
        install(&home, "probe", &api, "api_key", place);
        set_key(&home, "probe");
        let urls =
            ["body", "header", "error", "moved"].map(|path| json!({"url": format!("{}/{path}", api.url)}));
        let steps = urls.iter().map(|url| call("probe_fetch", url.clone())).chain([say("So [1][2][3][4].")]);
        let asked = home.ask(&["Go"], steps).succeeds();
        assert_eq!(asked.outcomes(), ["completed"; 4]);
        assert!(api.seen().iter().all(|seen| format!("{seen:?}").contains(MIDDLE)));

        let seen_by_guest = urls.map(|url| {
            let result = home.call("probe_fetch", url).succeeds().json();
            result["data"]["backwards"].as_str().unwrap().chars().rev().collect::<String>()
        });
        fs::remove_file(home.path("home/secrets.json")).unwrap();
        let model = json!(home.model.requests()).to_string();
        let others = [model, asked.stdout + &asked.stderr, home.all_text("home"), home.all_text("cache")];
        for text in seen_by_guest.iter().chain(&others) {
            assert_has(text, "<REDACTED>");
            assert_lacks(text, MIDDLE);
            assert_lacks(text, &in_base64[4..20]);
        }
    }
}

#[test]
fn s4_a_plugin_cannot_name_another_plugins_key_or_the_models() {
    let (home, api) = (Home::new(), server());
    home.configure("api_key_env = 'LAB_KEY'");
    install(&home, "owner", &api, "api_key", IN_HEADER);
    set_key(&home, "owner");
    let with_keys = |plugin: &str| {
        let (tool, arguments) = (format!("{plugin}_fetch"), json!({"url": api.url}).to_string());
        let mut command = home.command(&["plugin", "call", &tool, &arguments]);
        command.env("LAB_KEY", "the-models").env("ALALA_SECRET_OWNER__API_KEY", "from-a-variable");
        Run::of(command.spawn().unwrap())
    };
    for (plugin, key) in [("thief", "api_key"), ("thief", "LAB_KEY"), ("lab", "key"), ("owner_api", "key")] {
        install(&home, plugin, &api, key, IN_HEADER);
        with_keys(plugin).fails_with(&format!("{plugin} needs the key {key}"));
    }
    assert!(api.seen().is_empty());
    with_keys("owner").succeeds();
    assert_eq!(api.seen()[0].headers["x-key"], "from-a-variable");
}

#[test]
fn a_key_goes_only_to_the_origin_that_it_was_set_for() {
    let (home, api, other) = (Home::new(), server(), server());
    install(&home, "probe", &api, "api_key", IN_HEADER);
    set_key(&home, "probe");
    home.run(&["plugin", "grant", "probe", &other.url]).succeeds();
    fetch(&home, "probe", &other).succeeds();
    home.call("probe_fetch", json!({"url": api.url, "headers": {"x-key": "mine"}})).fails_with("only Alala");
    for mirror in [format!("'{}'", other.url), format!("{{ url = '{}', secrets = true }}", other.url)] {
        home.configure(&format!("[mirrors]\n'{}' = {mirror}", api.url));
        fetch(&home, "probe", &api).succeeds();
    }
    let had_key: Vec<_> = other.seen().iter().map(|seen| seen.headers.contains_key("x-key")).collect();
    assert_eq!(had_key, [false, false, true]);

    install(&home, "probe", &other, "api_key", IN_HEADER);
    fetch(&home, "probe", &other).fails_with("needs the key api_key");
}
