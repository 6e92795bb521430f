//! `alala` on its own, in a real terminal.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::{Mutex, mpsc};

use rustix::process::Signal;
use serde_json::json;

use crate::support::tides::Tides;
use crate::support::{
    CTRL_C, CTRL_D, Home, Pty, Reply, Server, Step, assert_has, assert_lacks, call, guest, origin, say,
};
use crate::terminal::HOSTILE;

const SALES: &str = "region,year,sales\nNorth,2023,1200\nNorth,2024,1530\n";

impl Pty {
    /// Waits for the editor, which names the model beneath its line.
    #[track_caller]
    fn ready(&mut self) -> &mut Self {
        self.wait_for("  lab/")
    }

    /// Sends a line from the editor, and waits for this text and then for the editor.
    #[track_caller]
    fn enter(&mut self, line: &str, expected: &str) -> &mut Self {
        self.send(line).send("\r").wait_for(expected).ready()
    }
}

fn chat(home: &Home, arguments: &[&str]) -> Pty {
    let mut terminal = Pty::spawn(home.command(arguments));
    terminal.ready();
    terminal
}

/// Settings that put the servers which Alala looks for at this one.
fn local_servers_at(server: &Server) -> String {
    let names = ["ollama", "llamacpp", "lmstudio", "vllm"];
    names.map(|name| format!("[providers.{name}]\nbase_url = '{}/v1'\n", server.url)).concat()
}

/// A home whose model's first step fetches from a server that answers only when told to.
fn home_with_slow_call() -> (Home, Server, mpsc::Sender<()>) {
    let (release, released) = mpsc::channel();
    let released = Mutex::new(released);
    let api = Server::start(move |_| {
        tokio::task::block_in_place(|| released.lock().unwrap().recv().ok());
        Reply::text("fine")
    });
    let home = Home::new();
    home.install("probe", &origin(&api.url), &guest("probe"));
    home.model.script([call("probe_fetch", json!({"url": api.url}))]);
    (home, api, release)
}

#[test]
fn an_answer_is_laid_out_with_its_marks_and_card_and_can_be_opened_and_exported() {
    let home = Home::new();
    home.write("my sales.csv", SALES);
    let answer =
        "## Sales\n\n| Year | Sales |\n|---|---|\n| Then | 1,200 [1] |\n| 2024 | **1,530** [1:2:sales] |";
    home.model.script([call("files_read", json!({"path": "my sales.csv"})), say(answer)]);
    let mut terminal = chat(&home, &[]);
    assert_has(terminal.visible(), "What are the newest preprints");
    terminal.send("/fi\t").wait_for("/file PATH").send("my\t").wait_for("my sales.csv");
    terminal.enter("", "goes with your next question").enter("How did sales go?", "comparisons were checked");
    let screen = terminal.visible();
    assert_has(&screen, "Then  1,200 (unconfirmed) [1]\n2024                1,530 [1]");
    assert_has(&screen, "│ North   2024   1530");
    assert!(screen.matches("1,530 [1]").count() == 1 && !screen.contains("Ctrl-C stops"), "{screen}");

    terminal.enter("/source 2", "there is no source 2").enter("/source 1", "North   2023   1200");
    terminal.enter("/export r.pdf", "must end in").enter("/export r.md", "Wrote r.md");
    assert_has(fs::read_to_string(home.path("work/r.md")).unwrap(), "1,530");
    terminal.enter("/modle", "did you mean /model?").enter("/help", "Alt-Enter").enter("/plugins", "bundled");
    assert!(terminal.send(CTRL_D).wait_for("alala --conversation").exits(0).echoes());

    let history = home.path("home/chat-history");
    assert_eq!(fs::metadata(&history).unwrap().permissions().mode() & 0o777, 0o600);
    chat(&home, &[]).send("\x1b[A").wait_for("/plugins");
}

#[test]
fn typing_steers_the_turn_and_what_follows_a_command_waits_for_its_end() {
    let (home, _api, release) = home_with_slow_call();
    home.model.script([say("It is fine [1]."), say("Second.")]);
    let mut terminal = chat(&home, &[]);
    terminal.send("Go\r").wait_for("Running probe_fetch").send("in eurxx\x7f\x7fos").wait_for("> in euros");
    terminal.send("\r/new\rAnd then?\rhalf a").wait_for("queued: And then?").wait_for("> half a");
    release.send(()).unwrap();
    terminal.wait_for("It is fine").wait_for("new conversation").wait_for("No source consulted").ready();
    assert_has(terminal.visible(), "> half a");

    let requests = home.model.requests();
    assert!(requests[1].to_string().contains("in euros") && !requests[1].to_string().contains("And then?"));
    assert!(matches!(&home.model.messages("user")[..], [only] if only.ends_with("And then?")));
}

#[test]
fn ctrl_c_stops_the_turn_keeps_the_conversation_and_sends_nothing_that_was_queued() {
    let home = Home::new();
    home.model.script([Step::Hang, say("Second.")]);
    let mut terminal = chat(&home, &[]);
    terminal.send("First\r").wait_for("Well").send("Again\r").wait_for("queued: Again");
    terminal.send(CTRL_C).wait_for("not checked").wait_for("Stopped").ready();
    assert_eq!(home.model.requests().len(), 1);
    terminal.enter(" please", "No source consulted");
    let asked = home.model.messages("user").concat();
    assert!(asked.contains("First") && asked.ends_with("Again please"), "{asked}");
    terminal.enter("Third", "the script is over").send(CTRL_D).exits(0);
}

#[test]
fn c2_nothing_typed_during_a_turn_answers_its_proposal_and_a_fresh_yes_builds() {
    let ((home, _api, release), tides) = (home_with_slow_call(), Tides::start());
    home.model.script([call("request_plugin_build", tides.proposal())]);
    let mut terminal = chat(&home, &[]);
    terminal
        .send("Tides?\r")
        .wait_for("Running probe_fetch")
        .send("y\ry")
        .wait_for("queued: y")
        .wait_for("> y");
    release.send(()).unwrap();
    terminal.wait_for("Build it?").send("\r").wait_for("Nothing was built").ready();
    // A question that is given up must not go on reading.
    terminal.send("\x15/build\r").wait_for("Build it?").send(CTRL_C).wait_for("Stopped").ready();
    assert!(home.model.requests().len() == 2 && tides.api.seen().is_empty());

    home.model.script([tides.write_it_all(), vec![say("Done.")], Tides::answer_with_it()].concat());
    terminal.send("/build\r").wait_for("Build it?").send("y\r");
    terminal
        .wait_for("Installed tides")
        .wait_for("It is high")
        .ready()
        .enter("/build", "no proposal is waiting");
    terminal.send("/build moon The moon's phases --origin ").send(&tides.api.url).send("\r");
    terminal.wait_for("create the plugin moon").wait_for("The moon's phases").wait_for("Build it?");
    terminal.enter("d", "Declined");
}

#[test]
fn a_conversation_is_resumed_forked_and_compacted() {
    let home = Home::new();
    home.ask(&["Crows?"], [say("They use twigs.")]).succeeds();
    home.ask(&["Tides?"], [say("They turn.")]).succeeds();
    let mut terminal = Pty::spawn(home.command(&["--continue"]));
    terminal.wait_for("They turn.").ready().enter("/resume owls", "no conversation matches");
    terminal
        .send("/resume\r")
        .wait_for("for none):")
        .send("3\r")
        .wait_for("from 1 to 2")
        .wait_for("for none):");
    terminal.enter("2", "They use twigs.").enter("/resume turn", "They turn.");
    terminal.send("/resume cro\t").enter("", "They use twigs.").enter("/fork", "This is a copy");

    home.model.script([say("Hooks too."), say("Crows came up."), say("Yes.")]);
    terminal.enter("More?", "No source consulted");
    assert_eq!(home.model.messages("assistant"), ["They use twigs."]);
    terminal.enter("/compact", "Compacted").enter("Sure?", "No source consulted");
    assert_has(home.model.messages("user").concat(), "Crows came up.");
    terminal.enter("/new", "is a new conversation").enter("/fork", "this conversation is empty");
    assert_eq!(home.run(&["history", "list", "--json"]).json().as_array().unwrap().len(), 3);
}

#[test]
fn notes_reach_only_conversations_that_begin_after_them() {
    let home = Home::new();
    let prompt = || home.model.messages("system").concat();
    home.model.script(["One.", "Two.", "Three.", "Four."].map(say));
    let mut terminal = chat(&home, &[]);
    terminal
        .enter("A", "consulted")
        .enter("/note add It's Bob's euros", "Added note 1")
        .enter("B", "consulted");
    assert_lacks(prompt(), "euros");
    terminal
        .enter("/new", "is a new conversation")
        .enter("C", "consulted")
        .enter("/note", "1  It's Bob's euros");
    assert_has(prompt(), "It's Bob's euros");

    assert_eq!(home.run(&["note", "list", "--json"]).json(), json!([{"id": 1, "text": "It's Bob's euros"}]));
    home.run(&["note", "delete", "2"]).fails_with("there is no note 2");
    home.run(&["note", "delete", "1"]).succeeds();
    home.run(&["note", "add", "Use", "metres"]).succeeds();
    terminal.enter("/new", "is a new conversation").enter("D", "consulted");
    assert!(prompt().contains("Use metres") && !prompt().contains("euros"));
}

#[test]
fn u1_u2_what_is_pasted_streamed_or_listed_is_inert_and_no_image_is_fetched() {
    let (home, other) = (Home::new(), Server::start(|_| Reply::text("")));
    let url = &other.url;
    let answer = format!(
        "{HOSTILE} &#27;[8m ![a]({url}/a) ![b][c] <img src={url}/d> [e](javascript:f)\n\n[c]: {url}/c"
    );
    home.model.script([Step::calls(&[(HOSTILE, HOSTILE)], "tool_calls"), say(&answer), say(&answer)]);
    let mut terminal = chat(&home, &[]);
    terminal.enter(&format!("\x1b[200~{HOSTILE}\nsecond line\x1b[201~"), "No source consulted");
    assert_has(&home.model.messages("user")[0], "\nsecond line");
    assert_has(terminal.visible(), &format!("({url}/c)"));
    terminal.send("/resume\r").wait_for("for none):").enter("1", "javascript:f");
    for active in ["\x1b[2J", "\x1b[8m", "\x1b]", "\u{9b}", "\u{9d}", "\x08", "\u{202e}", "\u{2066}"] {
        assert_lacks(terminal.raw(), active);
    }
    assert!(other.seen().is_empty());
}

#[test]
fn with_no_color_and_a_window_made_narrow_the_answer_is_plain_and_fits() {
    let home = Home::new();
    home.model.script([say(
        "**Crows** make hooks from twigs to reach grubs.\n\n- 烏は小枝から鉤を作って、幼虫を捕る。",
    )]);
    let mut command = home.command(&[]);
    command.env("NO_COLOR", "1");
    let mut terminal = Pty::spawn(command);
    terminal.ready().resize(40, 24).enter("Crows?", "No source consulted");
    assert_has(
        terminal.visible(),
        "Crows make hooks from\ntwigs to reach grubs.\n\n• 烏は小枝から鉤を作っ\n  て、幼虫を捕る。",
    );
    assert!(!regex::Regex::new(r"\x1b\[[0-9;]*[1-9][0-9;]*m").unwrap().is_match(&terminal.raw()));
}

#[test]
fn the_terminal_is_restored_when_the_process_is_ended() {
    let home = Home::new();
    home.model.script([Step::Hang]);
    for (keys, shown) in [("Hi", "Hi"), ("Hi\r", "Well")] {
        let mut terminal = chat(&home, &[]);
        assert!(!terminal.send(keys).wait_for(shown).echoes());
        assert!(terminal.signal(Signal::TERM).exits(130).echoes());
        assert!(terminal.raw().rfind("\x1b[?2004l") > terminal.raw().rfind("\x1b[?2004h"));
    }
}

#[test]
fn a_first_run_walks_through_choosing_a_model_and_remembers_it() {
    let (home, nothing) = (Home::new(), Server::start(|_| Reply::text("").status(404)));
    let own = Server::start(|_| Reply::json(json!({"data": [{"id": "small"}, {"id": "large"}]})));
    fs::write(home.path("home/config.toml"), local_servers_at(&nothing)).unwrap();
    let mut terminal = Pty::spawn(home.command(&[]));
    terminal.wait_for("for none):").send("3\r").wait_for("/v1:").send(&format!("{}/v1\r", nothing.url));
    terminal.wait_for("no model is listed").wait_for("/v1:").send(&format!("{}\r", own.url));
    terminal.wait_for("2  server/large").wait_for("for none):").send("2\r").wait_for("  server/large");
    terminal.send("/model sm\t").wait_for("server/small").send("\r").wait_for("server/small answers now");
    Pty::spawn(home.command(&[])).wait_for("  server/large").send(CTRL_D).exits(0);
    assert_has(fs::read_to_string(home.path("home/config.toml")).unwrap(), &format!("{}/v1", own.url));
}

#[test]
fn a_first_run_stores_a_vendors_key_unseen_and_a_command_replaces_it() {
    let (home, nothing) = (Home::new(), Server::start(|_| Reply::text("").status(404)));
    let vendor =
        format!("[providers.groq]\nbase_url = '{}/v1'\napi_key_env = 'GROQ_API_KEY'", home.model.server.url);
    home.configure_only(&(local_servers_at(&nothing) + &vendor));
    let at_key = || {
        let mut terminal = Pty::spawn(home.command(&[]));
        terminal.wait_for("for none):").send("2\r").wait_for("Vendor (");
        let screen = terminal.screen();
        let number = screen.lines().find_map(|line| line.split_once("  groq ")).unwrap().0.trim();
        terminal.send(number).send("\r").wait_for("Key (not shown):");
        terminal
    };
    assert!(at_key().send("half").send(CTRL_C).exits(130).echoes());

    let sent_key = || home.model.server.seen().pop().unwrap().headers["authorization"].clone();
    let mut terminal = at_key();
    terminal.send("first-key\r").wait_for("is now the default").wait_for("  groq/");
    home.model.script([say("Hello."), say("Hello.")]);
    terminal.send("Hi\r").wait_for("No source consulted");
    assert_eq!(sent_key(), "Bearer first-key");
    assert_lacks(terminal.raw(), "first-key");

    assert_lacks(home.pipe("x", &["models", "key", "second-key"]).fails_with("groq").stderr, "second-key");
    home.pipe("second-key\n", &["models", "key", "groq"]).succeeds();
    home.run(&["ask", "Hi"]).succeeds();
    assert_eq!(sent_key(), "Bearer second-key");
    home.run(&["models", "key", "groq", "--forget"]).succeeds();
    home.run(&["ask", "Hi"]).fails_with("GROQ_API_KEY");
}

#[test]
fn a_failed_build_shows_its_report_once_and_how_to_go_on_from_there() {
    let (home, tides) = (Home::new(), Tides::start());
    let nothing = || [say("Done."), say("Done.")];
    home.model.script([call("request_plugin_build", tides.proposal())].into_iter().chain(nothing()));
    let mut terminal = chat(&home, &[]);
    terminal.send("Tides?\r").wait_for("Build it?").enter("y", "/build goes on");
    assert_eq!(terminal.screen().matches("no src/lib.rs").count(), 1, "{}", terminal.screen());
    assert_lacks(terminal.screen(), "proposal approve");

    let id = tides.propose(&home);
    home.model.script(nothing());
    let run = home.run(&["proposal", "approve", &id, "--yes"]);
    assert_eq!(run.fails_with("alala proposal approve").stderr.matches("no src/lib.rs").count(), 1);
}

#[test]
fn with_no_terminal_it_points_to_ask() {
    let home = Home::new();
    assert_has(home.run(&[]).exits(2).stderr, "alala ask QUESTION");
    assert_has(home.run(&["--model", "lab/m", "ask", "Hi"]).exits(2).stderr, "after the command");
    home.run(&["--json", "note", "list"]).succeeds();
}
