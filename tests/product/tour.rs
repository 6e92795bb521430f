//! The tour is compiled into this binary, which runs itself to play it.

#[path = "../../examples/tour/main.rs"]
mod example;

use std::process::{Command, ExitCode};
use std::{env, thread};

use crate::support::{Home, Pty, Run, assert_has, assert_lacks};

const PLAYS: &str = "ALALA_TEST_PLAYS_TOUR";

/// None in the child, which has then played it.
fn tour() -> Option<(Command, Home)> {
    if env::var_os(PLAYS).is_some() {
        assert_eq!(example::main().unwrap(), ExitCode::SUCCESS);
        return None;
    }
    let (home, test) = (Home::new(), thread::current());
    let mut command =
        home.program(env::current_exe().unwrap(), &["--exact", test.name().unwrap(), "--nocapture"]);
    command.env(PLAYS, "1");
    Some((command, home))
}

#[test]
fn with_no_terminal_it_approves_for_you_and_leaves_your_home_alone() {
    let Some((mut command, home)) = tour() else { return };
    let run = Run::of(command.spawn().unwrap()).succeeds();
    for part in ["is scripted", "approves for you", "FAIL  tests/brest.json", "Installed tides"] {
        assert_has(&run.stderr, part);
    }
    assert_has(&run.stdout, "at 7.42 m [1");
    assert!(!home.has_plugin("tides") && home.model.requests().is_empty());
}

#[test]
fn in_a_terminal_it_asks_first() {
    let Some((command, _home)) = tour() else { return };
    let mut terminal = Pty::spawn(command);
    terminal.wait_for("Build it?").send("y\n").wait_for("1 failed").wait_for("0 failed");
    terminal.wait_for("Installed tides").wait_for("7.42 m").wait_for("That was the tour").exits(0);
    assert_lacks(terminal.screen(), "approves for you");
}
