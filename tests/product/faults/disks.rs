//! Full and read-only disks, as mounts that only the process under test sees.

use std::process::Command;

use serde_json::json;

use super::work::{self, Work};
use super::{Harbour, latest_conversation, walk};
use crate::support::{Handmade, Home, Run, assert_has, assert_lacks, call, say};

/// Runs a command with its home and working folder on a disk that has `$0` KiB free, and then
/// moves them back, as if room had been made.
const ON_A_SMALL_DISK: &str = r#"cd ..; mkdir disk; mount -t tmpfs -o size=16m none disk; cp -a home work disk
    fallocate -l $(($(df --output=avail -k disk | tail -1) - $0))KiB disk/filler
    status=0; (cd disk/work; ALALA_HOME=$HOME/disk/home "$@") || status=$?
    rm -r home work; cp -a disk/home disk/work .; exit $status"#;

/// Gives each attempt `growth` times the room of the one before, until the work succeeds.
fn fill(works: Vec<Work>, growth: f64) {
    let growth = std::env::var("ALALA_ROOM_GROWTH").map_or(growth, |value| value.parse().unwrap());
    for work in works {
        let mut pages = 0;
        loop {
            let room = (pages * 4).min(8 << 10).to_string();
            let attempt = work.attempt(&["unshare", "-Urm", "sh", "-ec", ON_A_SMALL_DISK, &room]);
            let Run { status, stderr, .. } = &attempt.run;
            eprintln!(
                "{} with {room} KiB: {}",
                work.arguments.join(" "),
                stderr.lines().last().unwrap_or_default()
            );
            work.check(&attempt);
            if *status == Some(0) {
                break;
            }
            assert!(*status == Some(1) && pages < 2 << 10, "{stderr}");
            assert!(stderr.contains("cannot write") || stderr.contains("cannot export"), "{stderr}");
            assert!(stderr.contains("free some space") || stderr.contains("No space left"), "{stderr}");
            assert_lacks(stderr, "damaged");
            pages = (f64::from(pages) * growth) as u32 + 1;
        }
        assert!(pages > 0);
    }
}

#[test]
fn a_full_disk_while_asking() {
    fill(work::asking(), 5.0);
}

#[test]
fn a_full_disk_while_building() {
    fill(work::building(), 150.0);
}

#[test]
fn a_full_disk_while_installing_or_exporting() {
    fill(work::installing(), 3.0);
    fill(work::exporting(), 8.0);
}

/// Runs a command that cannot write to `folder`. Without a mapping, even root obeys its modes.
fn locked_out(home: &Home, by_mount: bool, folder: &str, arguments: &[&str]) -> Run {
    let folder = home.path(folder);
    let chmod =
        |change| assert!(Command::new("chmod").args(["-R", change]).arg(&folder).status().unwrap().success());
    let wrapper = match by_mount {
        true => {
            &["-Urm", "sh", "-ec", r#"mount --bind -o ro "$0" "$0"; exec "$@""#, folder.to_str().unwrap()][..]
        }
        false => &["-U"],
    };
    chmod(if by_mount { "u+w" } else { "a-w" });
    let run = Run::of(
        home.program("unshare", wrapper).arg(env!("CARGO_BIN_EXE_alala")).args(arguments).spawn().unwrap(),
    );
    chmod("u+w");
    run
}

#[test]
fn a_read_only_home_still_runs_plugins_and_says_what_it_cannot_write() {
    for by_mount in [true, false] {
        let Harbour { home, api: _api } = Harbour::settled();
        let id = latest_conversation(&home).unwrap();
        let before = home.all_text("home");
        let run = |arguments: &[&str]| locked_out(&home, by_mount, "home", arguments);
        assert_has(
            run(&["plugin", "call", "tides_heights", r#"{"port": "Brest"}"#]).succeeds().stdout,
            "6.85",
        );
        for (arguments, file) in [
            (&["ask", "Tides?"][..], "alala.db"),
            (&["history", "show", &id], "alala.db"),
            (&["plugin", "disable", "tides"], "plugins/index.json"),
            (&["secret", "remove", "tides"], "secrets.json"),
        ] {
            let message = format!("cannot write {}", home.path("home").join(file).display());
            assert_lacks(
                run(arguments).fails_with(&message).fails_with("make its folder writable").stderr,
                "damaged",
            );
        }
        assert!(home.all_text("home") == before && home.model.requests().is_empty());
    }
}

#[test]
fn a_read_only_cache_costs_no_answer() {
    let Harbour { home, api: _api } = Harbour::settled();
    home.install("tiny", "", &Handmade::plain().wasm());
    let calls = [call("tides_heights", json!({"port": "Brest"})), call("tiny_run", json!({}))];
    for call in calls {
        home.model.script([call, say("It is high [1].")]);
        assert_eq!(
            locked_out(&home, true, "cache", &["ask", "Tides?", "--json"]).succeeds().outcomes(),
            ["completed"]
        );
        assert!(walk(&home.path("cache")).is_empty());
        // From here on it has no machine code either.
        std::fs::remove_file(home.path("cache/code")).ok();
    }
}
