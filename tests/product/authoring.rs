//! `plugin new`, and what is compiled.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::support::{Handmade, Home, assert_has, assert_lacks};

#[test]
fn a_new_plugin_passes_at_once_and_cargo_takes_it_after_a_move_into_a_workspace() {
    let home = Home::new();
    // The name of a crate that it depends on.
    home.run(&["plugin", "new", "serde"]).succeeds();
    assert_has(home.run(&["plugin", "test", "serde"]).succeeds().stdout, "4 passed, 0 failed");

    home.write("outer/Cargo.toml", "[workspace]\nresolver = '3'");
    fs::rename(home.path("work/serde"), home.path("work/outer/moved")).unwrap();
    fs::remove_dir_all(home.path("cache")).unwrap();
    let run = home.shell(
        "cd outer/moved; cargo check --offline; cargo metadata --offline --no-deps --format-version 1",
    );
    assert_lacks(&run.stderr, "warning");
    assert_eq!(run.succeeds().json()["workspace_members"].as_array().unwrap().len(), 1);
}

#[test]
fn a_bad_name_a_taken_name_or_an_existing_folder_creates_nothing() {
    let home = Home::new();
    home.write("mine/notes.txt", "mine");
    for (name, message) in [
        ("../up", "cannot name a plugin"),
        ("Tides", "cannot name a plugin"),
        ("", "cannot name a plugin"),
        ("wiki-pedia", "already a plugin called wikipedia"),
        ("mine", "./mine already exists"),
    ] {
        home.run(&["plugin", "new", name]).fails_with(message);
    }
    assert_eq!(fs::read_dir(home.path("work")).unwrap().count(), 1);
    assert_eq!(home.all_text("work"), "mine");
    assert_eq!(home.run(&["plugin", "new", "sea-level", "--json"]).succeeds().json()["plugin"], "sea-level");
}

#[test]
fn only_a_crate_that_the_sdk_lacks_brings_advice_to_use_cargo() {
    let home = Home::new();
    home.run(&["plugin", "new", "tides"]).succeeds();
    for (source, advised) in [
        ("use regex::Regex;", true),
        ("extern crate regex;", true),
        ("fn f() { regex::escape(\"\"); }", true),
        ("fn f() -> u8 { \"\" }", false),
    ] {
        home.write("tides/src/lib.rs", source);
        let run = home.run(&["plugin", "test", "tides"]).fails_with("src/lib.rs:1");
        assert_eq!(run.stderr.contains("cargo build --release"), advised, "{}", run.stderr);
    }
}

#[test]
fn a_built_component_never_stands_in_for_newer_source_in_silence() {
    let home = Home::new();
    let install = || home.run(&["plugin", "install", "tides", "--yes"]).succeeds().stderr;
    home.write_plugin("tides", "", &Handmade::plain().wasm());
    assert_lacks(install(), "Using");
    let source = File::open(home.write("tides/src/lib.rs", "not Rust")).unwrap();
    let hour = Duration::from_secs(3600);
    for (changed, notice) in [
        (SystemTime::now() - hour, "Using plugin.wasm as it is"),
        (SystemTime::now() + hour, "plugin.wasm, which is OLDER than src/lib.rs"),
    ] {
        source.set_modified(changed).unwrap();
        assert_has(install(), notice);
    }
}
