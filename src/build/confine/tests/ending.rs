use std::env;
use std::path::Path;
use std::process::Stdio;

use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::{OpenOptions, Receiver};

use super::{Place, limits, unconfined};
use crate::build::confine::shell;

/// Starts processes that try to outlive their shell. All hold the pipe `alive` open, for longer
/// than any test run lasts, so a test that sees it close has seen them all end.
const STRAGGLERS: &str = "trap '' HUP TERM; exec 3> alive
    sleep 9000 &
    (setsid sleep 9000 &)
    perl -e 'setpgrp; sleep 9000' &
    sleep 0.2; echo >&3";

struct Alive(Receiver);

impl Alive {
    async fn new(place: &Place) -> Self {
        unconfined("mkfifo alive", place.inside()).await;
        Self(OpenOptions::new().open_receiver(place.inside().join("alive")).unwrap())
    }

    async fn started(&mut self) {
        assert_eq!(self.0.read_u8().await.unwrap(), b'\n');
    }

    async fn ended(mut self) {
        assert_eq!(self.0.read(&mut [0]).await.unwrap(), 0);
    }
}

#[tokio::test]
async fn the_whole_tree_ends_with_the_command_or_at_a_limit() {
    for (last, settings, key) in [
        ("true", "", None),
        ("sleep 9000", "shell_seconds = 3", Some("limits.shell_seconds")),
        ("yes", "child_output_mib = 1", Some("limits.child_output_mib")),
    ] {
        let place = Place::new();
        let mut alive = Alive::new(&place).await;
        let finished = place.limited(&format!("echo begun; {STRAGGLERS}; {last}"), settings).await;
        assert!(finished.output.starts_with("begun\n") && finished.output.len() < 17_000);
        match key {
            Some(key) => assert!(finished.stopped.unwrap().contains(key) && finished.status.is_none()),
            None => assert_eq!((finished.status, finished.stopped), (Some(0), None)),
        }
        alive.started().await;
        alive.ended().await;
    }
}

#[tokio::test]
async fn the_whole_tree_ends_when_cancelled() {
    let place = Place::new();
    let mut alive = Alive::new(&place).await;
    let running = tokio::spawn(hang(place.inside()));
    alive.started().await;
    running.abort();
    alive.ended().await;
}

#[tokio::test]
async fn the_whole_tree_ends_when_alala_is_killed() {
    const FOLDER: &str = "ALALA_TEST_HANG_IN";
    if let Some(folder) = env::var_os(FOLDER) {
        return hang(folder).await;
    }
    let place = Place::new();
    let mut alive = Alive::new(&place).await;
    let mut this_test = tokio::process::Command::new(env::current_exe().unwrap());
    this_test.arg("when_alala_is_killed").env(FOLDER, place.inside()).env("TMPDIR", place.0.path());
    let mut alala = this_test.stdout(Stdio::null()).kill_on_drop(true).spawn().unwrap();
    alive.started().await;
    alala.kill().await.unwrap();
    alive.ended().await;
}

async fn hang(folder: impl AsRef<Path>) {
    let limits = limits("shell_seconds = 9000");
    shell(&format!("{STRAGGLERS}; sleep 9000"), folder.as_ref(), &limits).await.unwrap();
}

#[tokio::test]
async fn files_and_memory_are_bounded() {
    for (command, tight, key) in [
        ("head -c 2000000 /dev/zero > big", "child_output_mib = 1", "limits.child_output_mib"),
        #[cfg(target_os = "linux")]
        ("dd if=/dev/zero of=/dev/null bs=100M count=1", "child_memory_mib = 50", "limits.child_memory_mib"),
    ] {
        assert_eq!(Place::new().shell(command).await.status, Some(0));
        let finished = Place::new().limited(command, tight).await;
        assert!(finished.stopped.as_ref().is_some_and(|limit| limit.contains(key)), "{finished:?}");
    }
}
