//! Alala is stopped while Build's shell runs.

use std::fs::File;
use std::io::Read;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::support::tides::{Tides, edit};
use crate::support::{Home, Run, call, say, wait_until};

/// All of these hold the pipe `alive` open for longer than any test run, so it closes only when
/// they have all been ended.
const HANG: &str = "trap '' HUP INT TERM; mkfifo alive; exec 3> alive; rm alive
    sleep 9000 & (sleep 9000 &); echo >&3; sleep 9000";

#[test]
fn an_edit_that_is_interrupted_or_killed_ends_its_processes_and_can_be_approved_again() {
    let (home, tides) = (Home::new(), Tides::start());
    tides.install(&home);
    home.configure("[limits]\nshell_seconds = 9000");
    let installed = home.all_text("home/plugins");
    let id = tides.propose(&home);
    let pipe = home.path("home/builds").join(&id).join("tides/alive");
    let height = || {
        let call = home.run(&["plugin", "call", "tides_heights", r#"{"port":"Brest"}"#, "--json"]);
        call.succeeds().json()["tables"][0]["rows"][0][1].take()
    };

    for (signal, status, change) in [
        (Signal::INT, Some(130), edit("src/lib.rs", "tide.height]", "tide.height * 100.0]")),
        (Signal::KILL, None, edit("tests/brest.json", "6.85", "685")),
    ] {
        home.model.script([change, call("shell", json!({"command": HANG}))]);
        let mut alala = home.spawn(&["proposal", "approve", &id, "--yes"]);
        wait_until("the shell runs", || pipe.exists() || alala.try_wait().unwrap().is_some());
        let mut alive = File::open(&pipe).unwrap();
        alive.read_exact(&mut [0]).unwrap();

        kill_process(Pid::from_child(&alala), signal).unwrap();
        assert_eq!(Run::of(alala).status, status);
        assert_eq!(alive.read(&mut [0]).unwrap(), 0);
        assert!(home.all_text("home/plugins") == installed);
        assert_eq!(height(), 6.85);
    }

    // Both halves of the change were kept.
    home.approve(&id, [vec![say("Done.")], Tides::answer_with_it()].concat()).succeeds();
    assert_eq!(height(), 685.0);
}
