//! In a real terminal: untrusted text is inert, and only a person's fresh answer is a yes.

use regex::Regex;
use serde_json::json;

use crate::support::{
    CTRL_C, CTRL_D, Handmade, Home, Pty, Reply, Server, Step, assert_has, assert_lacks, call, guest, origin,
    say,
};

/// Clears and hides, sets the clipboard, makes a link, overwrites the line, and turns text around.
pub const HOSTILE: &str =
    "from\x1b[2J\x1b[8m\x1b]52;c;eA==\x07\x1b]8;;x\x1b\\\u{9b}2K\u{9d}0;\r\x08\u{202e}\u{2066}until";

#[track_caller]
fn assert_inert(output: &str) {
    let our_own = Regex::new(r"\x1b\[([0-3]m|3[0-7]m|\d+A|[GJK])|\r?\n").unwrap();
    let rest = our_own.replace_all(output, "");
    assert!(!rest.contains(|c: char| c.is_control() || matches!(c, '\u{202e}' | '\u{2066}')), "{output:?}");
    assert_has(output, "until");
}

fn home_with_probe(manifest: &str) -> Home {
    let home = Home::new();
    home.install("probe", manifest, &guest("probe"));
    home
}

#[test]
fn u1_what_a_plugin_or_a_model_says_is_inert_in_a_terminal_a_pipe_and_json() {
    let home = home_with_probe("");
    let text = json!({"text": HOSTILE});
    let turn = [
        call("probe_echo", text.clone()),
        call("probe_fail", text.clone()),
        call("probe_fail", json!({"text": HOSTILE, "panic": true})),
        Step::calls(&[(HOSTILE, HOSTILE)], "tool_calls"),
        say(&format!("{HOSTILE} [1]")),
    ];
    let check = |arguments: &[&str], steps: &[Step], status| {
        home.model.script([steps, steps, steps].concat());
        let mut terminal = Pty::spawn(home.command(arguments));
        assert_inert(&terminal.exits(status).raw());
        for format in [&[][..], &["--json"]] {
            let run = home.run(&[arguments, format].concat()).exits(status);
            assert_inert(&(run.stdout + &run.stderr));
        }
    };
    check(&["ask", HOSTILE], &turn, 0);
    check(&["plugin", "call", "probe_echo", &text.to_string()], &[], 0);
    check(&["plugin", "call", "probe_fail", &text.to_string()], &[], 1);
    check(&["history", "list"], &[], 0);
    let conversations = home.run(&["history", "list", "--json"]).json();
    check(&["history", "show", conversations[0]["id"].as_str().unwrap()], &[], 0);
    check(&["ask", "Hi"], &[Step::Raw(Reply::json(json!({"error": {"message": HOSTILE}})).status(400))], 1);
    assert_eq!(home.call("probe_echo", text).text(), HOSTILE);
}

#[test]
fn u1_a_plugins_folder_is_inert_before_it_is_approved() {
    let home = Home::new();
    home.write_plugin("sly", "", &Handmade::plain().wasm());
    home.write("sly/tests/a.json", json!({"tool": "run", "expect": {HOSTILE: 1}}).to_string());
    for command in ["test", "install"] {
        assert_inert(&Pty::spawn(home.command(&["plugin", command, "sly"])).exits(1).raw());
    }
}

#[test]
fn u1_the_gate_shows_the_whole_call_on_one_inert_line() {
    let home = home_with_probe("");
    home.configure("[tools]\nprobe_echo = 'ask'");
    let text = format!("{HOSTILE}\nAllow nothing? {}last", "x".repeat(1000));
    home.model.script([call("probe_echo", json!({"text": text})), say("Well.")]);
    let mut terminal = Pty::spawn(home.command(&["ask", "Go"]));
    terminal.wait_for("[y/N] ").send("n\r").exits(0);
    assert_inert(&terminal.raw());
    let screen = terminal.visible();
    let prompts: Vec<_> = screen.lines().filter(|line| line.starts_with("Allow")).collect();
    assert!(
        matches!(prompts[..], [it] if it.starts_with("Allow probe_echo") && it.contains("last")),
        "{screen}"
    );
}

#[test]
fn the_gate_asks_about_each_call_and_runs_it_only_on_a_yes() {
    let api = Server::start(|_| Reply::text("fine"));
    let home = home_with_probe(&origin(&api.url));
    home.configure("[tools]\n'probe_*' = 'ask'");
    let answers = [("yes", "y\r"), ("no", "n\r"), ("enter", "\r"), ("end", CTRL_D), ("word", " YES\r")];
    let fetch = |path: &str| call("probe_fetch", json!({"url": format!("{}/{path}", api.url)}));
    home.model.script(answers.iter().map(|(path, _)| fetch(path)).chain([fetch("interrupt")]));
    let mut terminal = Pty::spawn(home.command(&["ask", "Go"]));
    for (_, keys) in answers {
        terminal.wait_for("[y/N] ").send(keys);
    }
    terminal.wait_for("[y/N] ").send(CTRL_C).exits(130);
    assert_eq!(api.seen().into_iter().map(|seen| seen.target).collect::<Vec<_>>(), ["/yes", "/word"]);
    assert_has(&home.model.messages("tool")[1], "refused by the user");
}

#[test]
fn c2_a_yes_typed_ahead_or_piped_in_allows_nothing() {
    let api = Server::start(|_| Reply::text("fine"));
    let home = home_with_probe(&origin(&api.url));
    home.configure("[tools]\n'probe_*' = 'ask'");
    let fetch = |path: &str| call("probe_fetch", json!({"url": format!("{}/{path}", api.url)}));
    home.model.script([fetch("asked"), fetch("ahead"), say("Well."), fetch("piped"), say("Well.")]);
    let mut terminal = Pty::spawn(home.command(&["ask", "Go"]));
    terminal.wait_for("[y/N] ").send("y\ry\r").wait_for("[y/N] ").send("\r").exits(0);
    assert_has(home.pipe("y\n", &["ask", "Go"]).succeeds().stderr, "no terminal to ask on");
    assert_eq!(api.seen().into_iter().map(|seen| seen.target).collect::<Vec<_>>(), ["/asked"]);
}

#[test]
fn an_install_shows_the_grants_and_waits_for_a_yes() {
    let home = Home::new();
    home.write_plugin("reader", "[grants]\nfiles = true", &Handmade::plain().wasm());
    let install = ["plugin", "install", "reader"];
    home.pipe("y\n", &install).fails_with("pass --yes");
    for (keys, status) in [("\r", 1), (CTRL_D, 1), ("y\r", 0)] {
        assert_eq!(home.listed("reader"), None);
        let mut terminal = Pty::spawn(home.command(&install));
        terminal.wait_for("reads the files that you attach").wait_for("[y/N] ").send(keys).exits(status);
    }
    assert!(home.listed("reader").is_some());
}

#[test]
fn a_terminal_sees_the_answer_as_it_comes() {
    let home = Home::new();
    home.model.script([Step::Hang]);
    let mut terminal = Pty::spawn(home.command(&["ask", "Hi"]));
    terminal.wait_for("lab/m").wait_for("Well").send(CTRL_C).exits(130);
    assert_lacks(terminal.screen(), "No source consulted");
}
