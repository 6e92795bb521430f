//! `plugin pack`, and installing from a file or an address.

use std::fs;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;
use tar::EntryType;

use crate::support::{Handmade, Home, Reply, Run, Server, assert_has, assert_lacks, origin};

/// A plugin's pack with one more entry, whose path is written unchecked.
fn pack_with(path: &str, kind: EntryType) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    let manifest = b"name = 'tides'\nversion = '1'\ndescription = 'Tides.'";
    let extra: &[u8] = if kind.is_file() { b"planted" } else { b"" };
    for (path, kind, bytes) in [
        ("plugin.toml", EntryType::Regular, &manifest[..]),
        ("./plugin.wasm", EntryType::Regular, &Handmade::plain().wasm()),
        (path, kind, extra),
    ] {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_entry_type(kind);
        header.set_link_name("plugin.toml").unwrap();
        header.set_size(bytes.len() as u64);
        header.set_cksum();
        archive.append(&header, bytes).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

fn install(home: &Home, pack: &[u8]) -> Run {
    home.write("tides.tar.gz", pack);
    home.run(&["plugin", "install", "tides.tar.gz", "--yes"])
}

#[test]
fn a_pack_passes_the_gates_first_and_installs_with_no_compiler() {
    let (author, user) = (Home::new(), Home::new());
    author.run(&["plugin", "new", "census"]).succeeds();
    author.run(&["plugin", "pack", "census", "--output", "out.tgz"]).succeeds();
    let pack = author.path("work/out.tgz");
    let mut command = user.command(&["plugin", "install", pack.to_str().unwrap(), "--yes"]);
    let run = Run::of(command.env("ALALA_RUSTC", user.path("no-rustc")).spawn().unwrap()).succeeds();
    assert_has(run.stderr, "GET https://api.example.org/v1");
    assert_eq!(user.listed("census").unwrap()["tools"], json!(["census_population"]));

    author.write("census/README.md", "");
    author.run(&["plugin", "pack", "census"]).fails_with("README.md lacks a heading");
    assert!(!author.path("work/census.tar.gz").exists());
}

#[test]
fn c7_a_pack_with_a_link_or_a_path_that_leaves_it_is_refused() {
    let home = Home::new();
    let outside = home.path("outside");
    for (path, kind, message) in [
        ("../outside", EntryType::Regular, "leads out of the pack"),
        ("src/../../outside", EntryType::Regular, "leads out of the pack"),
        (outside.to_str().unwrap(), EntryType::Regular, "leads out of the pack"),
        ("README.md", EntryType::Symlink, "link or special file"),
        ("README.md", EntryType::Link, "link or special file"),
        ("src/lib.rs", EntryType::Fifo, "link or special file"),
    ] {
        install(&home, &pack_with(path, kind)).fails_with(message);
    }
    assert!(home.listed("tides").is_none());
    assert_lacks(home.all_text("home"), "planted");
    assert!(!outside.exists());
    install(&home, &pack_with("README.md", EntryType::Regular)).succeeds();
    assert_has(home.all_text("home"), "planted");
}

#[test]
fn c7_machine_code_or_a_description_in_a_pack_is_ignored() {
    let home = Home::new();
    for path in ["plugin.cwasm", "description.json", "build.rs", ".cargo/config.toml"] {
        install(&home, &pack_with(path, EntryType::Regular)).succeeds();
        assert_lacks(home.all_text("home"), "planted");
        assert_eq!(home.call("tides_run", json!({})).text(), "done");
    }
}

#[test]
fn a_pack_that_is_cut_short_or_is_no_pack_is_refused() {
    let (home, pack) = (Home::new(), pack_with("LICENSE", EntryType::Regular));
    let mut random = fastrand::Rng::with_seed(7);
    let cuts = (0..12).map(|_| &pack[..random.usize(1..pack.len())]);
    for damaged in cuts.chain([&pack[..pack.len() - 1], b"<html>Sign in</html>"]) {
        install(&home, damaged).fails_with("not made by `alala plugin pack`");
    }
    assert!(home.listed("tides").is_none());
}

#[test]
fn a_pack_is_downloaded_through_a_redirect_to_another_host_and_under_a_cap() {
    let assets = Server::start(|_| Reply::text(pack_with("LICENSE", EntryType::Regular)));
    let signed = format!("{}/blob?signature=1", assets.url);
    let releases = Server::start(move |seen| match seen.target.as_str() {
        "/tides.tar.gz" => Reply::text("").status(302).header("location", &signed),
        "/loop" => Reply::text("").status(302).header("location", "/loop"),
        "/large" => Reply::text(vec![0; 2 << 20]),
        _ => Reply::text("").status(404),
    });
    let home = Home::new();
    home.configure("[limits]\nresponse_mib = 1");
    let address = |path: &str| format!("{}/{path}", releases.url);
    for (path, message) in [
        ("gone", "answered 404"),
        ("loop", "still redirecting"),
        ("large", "limits.response_mib"),
        ("tides.tar.gz", "pass --yes"),
    ] {
        home.run(&["plugin", "install", &address(path)]).fails_with(message);
    }
    home.run(&["plugin", "install", &address("a").replace("http", "ftp")]).fails_with("https:// address");
    assert!(home.listed("tides").is_none());
    home.run(&["plugin", "install", &address("tides.tar.gz"), "--yes"]).succeeds();
    assert_eq!(home.call("tides_run", json!({})).text(), "done");
}

#[test]
fn grants_wider_than_the_installed_versions_are_marked() {
    let (home, wasm) = (Home::new(), Handmade::plain().wasm());
    let held = origin("https://a.test");
    for _ in 0..2 {
        assert_lacks(home.try_install("tides", &held, &wasm).succeeds().stderr, "NEW");
    }
    let wider = home.try_install("tides", &(held + &origin("https://b.test")), &wasm).succeeds().stderr;
    let marked: Vec<_> = wider.lines().filter(|line| line.contains("NEW")).collect();
    assert_eq!(marked, ["  NEW origin  GET https://b.test"]);

    fs::remove_dir_all(home.path("home/plugins/tides")).unwrap();
    assert_has(home.try_install("tides", &origin("https://a.test"), &wasm).succeeds().stderr, "NEW origin");
}
