//! Installing, listing and calling plugins, and choosing which to offer.

use std::fs;

use serde_json::json;

use crate::support::{Handmade, Home, Reply, Server, assert_has, call, guest, origin, say, tool};

#[test]
fn an_installed_plugin_is_listed_shown_and_called_without_its_folder() {
    let (home, api) = (Home::new(), Server::start(|_| Reply::text("")));
    let manifest = format!("examples = ['Say hi']\n{}", origin(&api.url));
    let installed = home.try_install("probe", &manifest, &guest("probe")).succeeds();
    assert_has(installed.stderr, &format!("GET {} (on THIS MACHINE)", api.url));
    fs::remove_dir_all(home.path("work/probe")).unwrap();

    let listed = home.listed("probe").unwrap();
    assert_eq!(listed["tools"], json!(["probe_fetch", "probe_read", "probe_echo", "probe_fail"]));
    assert_eq!(
        (&listed["bundled"], &home.listed("files").unwrap()["bundled"]),
        (&json!(false), &json!(true))
    );
    assert_has(home.run(&["plugin", "list"]).succeeds().stdout, "About probe.");
    let shown = home.run(&["plugin", "show", "probe"]).succeeds().stdout;
    for part in ["Say hi", &api.url, "probe_echo {text: string}\nPuts a text in every place"] {
        assert_has(&shown, part);
    }

    let table = home.call("probe_echo", json!({"text": "hi"})).succeeds().json()["tables"][0].take();
    assert_eq!((&table["columns"][1]["name"], &table["rows"]), (&json!("bytes"), &json!([["hi", 2]])));
    let printed = home.run(&["plugin", "call", "probe_echo", r#"{"text": "hi"}"#]).succeeds().stdout;
    for part in ["1 row (incomplete)", "bytes (hi)", "probe_echo fetched nothing"] {
        assert_has(&printed, part);
    }
}

#[test]
fn a_new_version_replaces_the_old_only_if_it_is_sound() {
    let home = Home::new();
    let offering = |name| Handmade::offering([tool(name, "Runs.")]).wasm();
    home.install("tides", "", &offering("old"));
    home.try_install("tides", "", b"junk").exits(1);
    assert_eq!(home.call("tides_old", json!({})).text(), "done");
    assert_has(home.try_install("tides", "", &offering("new")).succeeds().stderr, "Replaces");
    assert_eq!(home.listed("tides").unwrap()["tools"], json!(["tides_new"]));
    assert_eq!(home.call("tides_new", json!({})).text(), "done");
}

#[test]
fn a_disabled_plugin_is_neither_offered_nor_called_until_it_is_enabled() {
    let home = Home::new();
    home.install("tides", "", &Handmade::plain().wasm());
    for (command, on, outcome) in [("disable", false, "failed"), ("enable", true, "completed")] {
        for plugin in ["tides", "files"] {
            home.run(&["plugin", command, plugin]).succeeds();
            assert_eq!(home.listed(plugin).unwrap()["enabled"], on);
        }
        assert_eq!(home.ask(&["Go"], [call("tides_run", json!({})), say("Well.")]).outcomes(), [outcome]);
        for tool in ["tides_run", "files_read"] {
            assert_eq!(home.model.offered().contains(&tool.to_owned()), on);
        }
        assert_eq!(home.call("tides_run", json!({})).stderr.contains("alala plugin enable tides"), !on);
    }
}

#[test]
fn a_small_window_gets_the_best_match_and_load_plugin_finds_the_others() {
    let home = Home::new();
    for topic in ["comets", "tides", "volcanoes"] {
        let description = format!("All about {topic}. {}", "Lorem ipsum. ".repeat(80));
        home.install(topic, "", &Handmade::offering([tool("run", &description)]).wasm());
    }
    let offered = |tool: &str| home.model.offered().contains(&tool.to_owned());
    home.configure("context_window = 1000000");
    home.ask(&["Hi"], [say("Hello.")]).succeeds();
    assert!(offered("comets_run") && offered("tides_run") && !offered("load_plugin"));

    home.configure("context_window = 4096");
    home.ask(&["Which volcanoes erupted?"], [say("Hm.")]).succeeds();
    assert!(offered("volcanoes_run") && offered("load_plugin") && !offered("tides_run"));
    let tides = || call("tides_run", json!({}));
    let load = |query| call("load_plugin", json!({"query": query}));
    let steps = [tides(), load("xylophones"), load("heights of tides"), tides(), say("High [1].")];
    let run = home.ask(&["And at sea?", "--continue"], steps).succeeds();
    assert_eq!(run.outcomes(), ["failed", "failed", "completed", "completed"]);
    assert_has(&home.model.messages("tool")[2], "You can now call tides_run");
    assert!(offered("tides_run") && !offered("comets_run"));
}

#[test]
fn a_plugin_whose_files_are_gone_is_reported_and_stops_no_other() {
    let home = Home::new();
    for name in ["gone", "sound"] {
        home.install(name, "", &Handmade::plain().wasm());
    }
    fs::remove_dir_all(home.path("home/plugins/gone")).unwrap();
    let run = home.ask(&["Go"], [call("sound_run", json!({})), say("Done [1].")]).succeeds();
    assert_eq!(run.outcomes(), ["completed"]);
    assert_has(run.event("notice")["message"].as_str().unwrap(), "plugin gone is not loaded");
    assert_has(home.run(&["plugin", "list"]).succeeds().stdout, "broken");
    home.run(&["plugin", "show", "gone"]).fails_with("install it again");
}

#[test]
fn damaged_machine_code_is_compiled_again() {
    let home = Home::new();
    // A cache of its own, in place of the one that tests share.
    fs::remove_file(home.path("cache/code")).unwrap();
    home.install("tides", "", &Handmade::plain().wasm());
    let only_child = |folder| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let file = only_child(only_child(home.path("cache/code")));
    let sound = fs::read(&file).unwrap();
    let mut flipped = sound.clone();
    flipped[sound.len() / 2] ^= 1;
    for damaged in [&flipped[..], &sound[..100], &[]] {
        fs::write(&file, damaged).unwrap();
        assert_eq!(home.call("tides_run", json!({})).text(), "done");
        assert!(fs::read(&file).unwrap() == sound);
    }
}

#[test]
fn a_wrong_name_folder_or_manifest_gets_one_message_that_names_the_cause() {
    let (home, wasm) = (Home::new(), Handmade::plain().wasm());
    home.write_plugin("typo", "cache_secs = 5", &wasm);
    home.write_plugin("bare_host", &origin("api.test"), &wasm);
    home.write_plugin("unbuilt", "", &wasm);
    fs::remove_file(home.path("work/unbuilt/plugin.wasm")).unwrap();
    for (arguments, message) in [
        (&["show", "nope"][..], "see `alala plugin list`"),
        (&["enable", "nope"], "see `alala plugin list`"),
        (&["call", "nope_run"], "see `alala plugin list`"),
        (&["install", "nope"], "cannot read the plugin's folder nope"),
        (&["install", "."], "there is no plugin.toml"),
        (&["install", "typo"], "cache_seconds"),
        (&["install", "bare_host"], "https://"),
        (&["install", "unbuilt"], "nor a built plugin.wasm"),
    ] {
        let run = home.run(&[&["plugin"], arguments].concat()).fails_with(message);
        assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
    }
    home.run(&["plugin", "call", "files_read", "{path"]).exits(2);
    home.run(&["plugin", "grant", "wikipedia", "ftp://wiki.test"]).exits(2);
}

#[test]
fn a_manifest_saved_on_windows_means_the_same() {
    let home = Home::new();
    home.write_plugin("tides", "", &Handmade::plain().wasm());
    let manifest = fs::read_to_string(home.path("work/tides/plugin.toml")).unwrap().replace('\n', "\r\n");
    home.write("tides/plugin.toml", format!("\u{feff}{manifest}"));
    home.run(&["plugin", "install", "tides", "--yes"]).succeeds();
    assert_eq!(home.listed("tides").unwrap()["description"], "About tides.");
}
