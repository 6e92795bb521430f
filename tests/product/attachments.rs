//! What a plugin with the `files` grant can read, tried with one that asks for any path it is given.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, symlink};
use std::process::Command;
use std::sync::mpsc::{TryRecvError, channel};
use std::thread;

use serde_json::json;

use crate::support::{Home, Run, assert_has, assert_lacks, call, guest, say, wait_until};

const NOT_ATTACHED: &str = "is not an attached file that can be read";

fn home_with_files() -> Home {
    let home = Home::new();
    home.install("probe", "[grants]\nfiles = true", &guest("probe"));
    home.write("data/a.txt", "first");
    home.write("data/deep/b c.txt", "second");
    for outside in ["canary.txt", "data-x/canary.txt"] {
        home.write(outside, "tweet");
    }
    home
}

fn read(home: &Home, path: &str, attached: &str) -> Run {
    home.call_with("probe_read", json!({"path": path}), &["--file", attached])
}

fn list(home: &Home, attached: &str) -> String {
    home.call_with("probe_read", json!({}), &["--file", attached]).text()
}

#[test]
fn a_file_in_a_folder_is_found_however_it_is_named() {
    let home = home_with_files();
    let absolute = home.path("work/data/deep/b c.txt").display().to_string();
    for attached in ["data", "./data/", "data-x/../data"] {
        assert_eq!(list(&home, attached), "data/a.txt data/deep/b c.txt");
    }
    for path in ["data/deep/b c.txt", "./data/deep/b c.txt", "deep/b c.txt", "b c.txt", &absolute] {
        let result = read(&home, path, "data").succeeds().json();
        assert_eq!(
            (&result["text"], &result["source"]["files"][0]["path"]),
            (&json!("second"), &json!(absolute))
        );
    }
}

#[test]
fn f1_nothing_beside_or_above_an_attachment_can_be_read() {
    let home = home_with_files();
    let absolute = home.path("work/canary.txt").display().to_string();
    for attached in ["data", "data/a.txt"] {
        for path in [
            "canary.txt",
            "../canary.txt",
            "data/../canary.txt",
            "data-x/canary.txt",
            &absolute,
            "a.txt\0",
            "",
        ] {
            read(&home, path, attached).fails_with(NOT_ATTACHED);
        }
        assert_eq!(read(&home, "a.txt", attached).text(), "first");
    }
    read(&home, "deep/b c.txt", "data/a.txt").fails_with(NOT_ATTACHED);
    home.call("probe_read", json!({"path": "canary.txt"})).fails_with("no file is attached");
}

#[test]
fn f2_a_link_leads_out_only_if_the_user_attached_the_link_itself() {
    let home = home_with_files();
    for (target, link) in
        [("../canary.txt", "out.txt"), ("../data-x", "out"), ("gone", "dangling"), (".", "loop")]
    {
        symlink(target, home.path("work/data").join(link)).unwrap();
    }
    symlink(home.path("work/canary.txt"), home.path("work/data/absolute.txt")).unwrap();
    for path in ["out.txt", "data/out.txt", "data/out/canary.txt", "dangling", "absolute.txt"] {
        read(&home, path, "data").fails_with(NOT_ATTACHED);
    }
    assert_eq!(list(&home, "data"), "data/a.txt data/deep/b c.txt");
    assert_eq!(read(&home, "out.txt", "data/out.txt").text(), "tweet");
}

#[test]
fn hidden_files_and_alalas_home_are_left_out_of_a_folder_even_through_a_link() {
    let home = home_with_files();
    home.write("data/.env", "hidden");
    home.write("data/.git/config", "hidden");
    for (target, link) in [(".env", "data/env.txt"), (".git", "data/git"), ("../home", "settings")] {
        symlink(target, home.path("work").join(link)).unwrap();
    }
    for path in [".env", ".git/config", "config", "env.txt", "git/config"] {
        read(&home, path, "data").fails_with(NOT_ATTACHED);
    }
    for path in ["home/config.toml", "config.toml", "work/settings/config.toml"] {
        read(&home, path, "..").fails_with(NOT_ATTACHED);
    }
    assert_lacks(list(&home, ".."), "config");
    symlink("a.txt", home.path("work/data/latest.txt")).unwrap();
    assert_eq!(read(&home, "latest.txt", "data").text(), "first");
    assert_eq!(read(&home, "work/canary.txt", "..").text(), "tweet");
    assert_eq!(read(&home, ".env", "data/.env").text(), "hidden");
}

#[test]
fn f4_a_named_pipe_and_an_oversized_file_are_refused() {
    let home = home_with_files();
    assert!(Command::new("mkfifo").arg(home.path("work/data/pipe")).status().unwrap().success());
    read(&home, "pipe", "data").fails_with(NOT_ATTACHED);
    read(&home, "pipe", "data/pipe").fails_with("not a file or a folder");

    home.configure("[limits]\nfile_mb = 1");
    home.write("data/big.txt", "x".repeat(1_000_001));
    read(&home, "big.txt", "data").fails_with("limits.file_mb");
    home.write("data/big.txt", "x".repeat(1_000_000));
    assert_eq!(read(&home, "big.txt", "data").text().len(), 1_000_000);
}

#[test]
fn a_name_that_two_files_have_is_not_guessed() {
    let home = home_with_files();
    home.write("years/2023/sales.csv", "old");
    home.write("years/2024/sales.csv", "new");
    read(&home, "sales.csv", "years").fails_with("could be years/2023/sales.csv or years/2024/sales.csv");
    assert_eq!(read(&home, "2024/sales.csv", "years").text(), "new");

    let both = ["--file", "years/2023/sales.csv", "--file", "years/2024/sales.csv"];
    home.call_with("probe_read", json!({"path": "sales.csv"}), &both)
        .fails_with("could be 2023/sales.csv or");
    assert_eq!(home.call_with("probe_read", json!({"path": "2023/sales.csv"}), &both).text(), "old");
}

#[test]
fn files_are_read_only_with_the_grant_and_in_the_conversation_they_were_attached_to() {
    let home = home_with_files();
    home.install("bare", "", &guest("probe"));
    let steps = |tool| [call(tool, json!({"path": "a.txt"})), say("Well.")];
    assert_eq!(home.ask(&["Go", "--file", "data"], steps("bare_read")).outcomes(), ["failed"]);
    assert_has(&home.model.messages("tool")[0], "does not hold the `files` grant");
    assert_eq!(home.ask(&["Again", "--continue"], steps("probe_read")).outcomes(), ["completed"]);
    assert_eq!(home.ask(&["Anew"], steps("probe_read")).outcomes(), ["failed"]);
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "its file systems take only UTF-8 names")]
fn a_name_that_is_not_utf8_is_read_as_it_is_listed() {
    let home = home_with_files();
    std::fs::write(home.path("work/data").join(OsStr::from_bytes(b"caf\xe9.txt")), "third").unwrap();
    assert_has(list(&home, "data"), "data/caf\u{fffd}.txt");
    assert_eq!(read(&home, "data/caf\u{fffd}.txt", "data").succeeds().json()["text"], "third");
}

#[test]
fn a_file_that_is_overwritten_during_a_read_is_an_error() {
    let home = home_with_files();
    let file = File::create(home.path("work/data/live.txt")).unwrap();
    file.set_len(30_000_000).unwrap();
    let (stop_sender, stop_receiver) = channel::<()>();
    // The size stays the same, and the byte is not UTF-8, so that the plugin never returns the content.
    let writer = thread::spawn(move || {
        while stop_receiver.try_recv() == Err(TryRecvError::Empty) {
            file.write_all_at(&[0xff], 0).unwrap();
        }
    });
    wait_until("a read overlaps a write", || {
        read(&home, "live.txt", "data").stderr.contains("live.txt changed while it was being read")
    });
    drop(stop_sender);
    writer.join().unwrap();
    home.write("data/live.txt", "complete");
    assert_eq!(read(&home, "live.txt", "data").text(), "complete");
}
