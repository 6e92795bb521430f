//! Components that really misbehave.

use std::io::ErrorKind;
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::support::{
    CTRL_C, Handmade, Home, Pty, Reply, Run, Server, assert_has, assert_lacks, call, guest, origin, say,
    wait_until,
};

const SPIN: &str = "(loop $again (br $again))";

fn home_with(plugin: &str, grants: &str, limits: &str) -> Home {
    let home = Home::new();
    home.install(plugin, grants, &guest(plugin));
    home.configure(&format!("[limits]\n{limits}"));
    home
}

/// In one process, each tool fails with its message and makes no source, and then `sound` works.
#[track_caller]
fn assert_stopped(home: &Home, failing: &[(&str, &str)], sound: &str) -> Run {
    let tools = failing.iter().map(|(tool, _)| *tool).chain([sound]);
    let run = home.ask(&["Go"], tools.map(|tool| call(tool, json!({}))).chain([say("Well.")])).succeeds();
    let told = home.model.messages("tool");
    assert_eq!(told.len(), failing.len() + 1);
    for (told, (tool, message)) in told.iter().zip(failing) {
        assert!(told.starts_with("Failed: ") && told.contains(message), "{tool}: {told:.500}");
        assert!(told.len() < 2100, "{tool}");
    }
    assert_eq!(run.event("tool_result")["source"], 1);
    run
}

#[test]
fn w1_an_endless_loop_is_stopped_and_the_next_call_works() {
    let home = home_with("unruly", "", "call_cpu_seconds = 1");
    let loops = ["unruly_spin", "unruly_spin_in_host"].map(|tool| (tool, "limits.call_cpu_seconds"));
    assert_stopped(&home, &loops, "unruly_count");
}

#[test]
fn w1_a_long_sleep_is_stopped_and_a_short_one_works() {
    let home = home_with("prying", "", "call_seconds = 2");
    let sleep = |seconds| call("prying_sleep", json!({"seconds": seconds}));
    let run = home.ask(&["Go"], [sleep(3600), sleep(0), say("Awake [1].")]).succeeds();
    assert_eq!(run.outcomes(), ["failed", "completed"]);
    assert_has(&home.model.messages("tool")[0], "limits.call_seconds");
}

#[test]
fn w1_a_plugin_that_loops_or_sleeps_before_it_has_described_itself_is_refused() {
    let home = Home::new();
    home.configure("[limits]\ncall_cpu_seconds = 1");
    let starting = "(func $start (loop $again (br $again))) (start $start)";
    for stuck in [
        Handmade { on_describe: SPIN, ..Handmade::plain() },
        Handmade { fields: starting, ..Handmade::plain() },
    ] {
        home.try_install("stuck", "", &stuck.wasm()).fails_with("limits.call_cpu_seconds");
    }
    home.configure("[limits]\ncall_seconds = 1");
    home.try_install("stuck", "", &guest("drowsy")).fails_with("limits.call_seconds");
    assert_eq!(home.listed("stuck"), None);
    home.configure("");
    home.install("stuck", "", &Handmade::plain().wasm());
}

#[test]
fn w1_ctrl_c_ends_a_looping_plugin_and_the_conversation_goes_on() {
    let api = Server::start(|_| Reply::text(""));
    let home = home_with("unruly", &origin(&api.url), "call_cpu_seconds = 3600\ncall_seconds = 3600");
    home.model.script([call("unruly_fetch_and_spin", json!({}))]);
    let mut terminal = Pty::spawn(home.command(&["ask", "Go"]));
    wait_until("the plugin runs", || !api.seen().is_empty());
    terminal.send(CTRL_C).exits(130);

    home.ask(&["Again", "--continue"], [call("unruly_count", json!({})), say("One [1].")]).succeeds();
    let told = home.model.messages("tool");
    assert_has(&told[0], "Interrupted");
    assert_has(&told[1], "call number 1");
}

#[test]
fn w2_hogging_memory_or_stack_and_floods_each_name_their_limit() {
    let api = Server::start(|_| Reply::text(""));
    let limits = "call_memory_mib = 16\ncall_requests = 5\ncall_tables_mib = 2";
    let home = home_with("unruly", &origin(&api.url), limits);
    let failing = [
        ("unruly_hog", "limits.call_memory_mib"),
        ("unruly_recurse", "stack limit"),
        ("unruly_flood_log", "its log is over"),
        ("unruly_flood_requests", "limits.call_requests"),
        ("unruly_flood_reads", "limits.call_requests"),
        ("unruly_flood_rows", "limits.call_tables_mib"),
    ];
    let run = assert_stopped(&home, &failing, "unruly_good_row");
    assert_eq!(run.event("tool_result")["tables"][0]["row_count"], 1);
    assert_eq!(api.seen().len(), 5);
}

#[test]
fn w2_a_huge_result_is_refused_and_a_huge_error_is_cut() {
    let home = home_with("unruly", "", "");
    let failing = [
        ("unruly_long_result", "its result is over"),
        ("unruly_huge_result", "its result is over"),
        ("unruly_long_error", "xxx"),
    ];
    assert_stopped(&home, &failing, "unruly_count");
}

#[test]
fn w2_memories_count_together_and_tables_are_bounded() {
    let home = Home::new();
    home.configure("[limits]\ncall_memory_mib = 16");
    let with = |fields, on_call| Handmade { fields, on_call, ..Handmade::plain() }.wasm();
    // 160 pages are 10 MiB.
    home.install("modest", "", &with("(memory 160) (table 1000 funcref)", ""));
    for (fields, message) in [
        ("(memory 160) (memory 160)", "limits.call_memory_mib"),
        ("(memory 1) (memory 1) (memory 1) (memory 1)", "more than the sandbox gives"),
        ("(table 100000000 funcref)", "more than the sandbox gives"),
    ] {
        home.try_install("greedy", "", &with(fields, "")).fails_with(message);
    }
    let grow_memory = "(drop (memory.grow $second (i32.const 160)))";
    home.install("memory", "", &with("(memory 160) (memory $second 1)", grow_memory));
    let grow_table = "(drop (table.grow (ref.null func) (i32.const 100000000)))";
    home.install("table", "", &with("(table 1 funcref)", grow_table));
    let failing = [("memory_run", "limits.call_memory_mib"), ("table_run", "function tables")];
    assert_stopped(&home, &failing, "modest_run");
}

#[test]
fn bad_rows_or_a_bad_result_fail_the_call_even_if_the_plugin_claims_success() {
    let home = home_with("unruly", "", "");
    let failing = [
        ("unruly_many_tables", "at most 100 tables"),
        ("unruly_bad_schema", "not a table schema"),
        ("unruly_no_columns", "columns, not 0"),
        ("unruly_unknown_table", "no such table"),
        ("unruly_half_row", "not whole rows"),
        ("unruly_wrong_kind", "cannot hold Text"),
        ("unruly_not_a_number", "cannot hold Number(NaN)"),
        ("unruly_not_json", "malformed"),
        ("unruly_invent_source", "unknown field `url`"),
    ];
    assert_stopped(&home, &failing, "unruly_good_row");
}

#[test]
fn a_crash_is_reported_with_the_panics_message() {
    let home = home_with("probe", "", "");
    let run = home.call("probe_fail", json!({"text": "no such year", "panic": true}));
    assert_has(run.fails_with("the plugin crashed").stderr, "no such year");
}

#[test]
fn each_call_gets_a_fresh_instance() {
    let home = home_with("unruly", "", "");
    let count = || call("unruly_count", json!({}));
    assert_eq!(home.ask(&["Go"], [count(), count(), say("One [2].")]).outcomes(), ["completed"; 2]);
    home.model.messages("tool").iter().for_each(|told| assert_has(told, "call number 1"));
}

#[test]
fn w3_wasi_shows_nothing_prints_nothing_and_dials_nobody() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = listener.local_addr().unwrap();
    // Not even the broker's grants open anything in WASI.
    let home = home_with("prying", &origin(&format!("http://{address}")), "");
    home.write("canary.txt", "canary");
    assert_eq!(home.call_with("prying_look", json!({}), &["--file", "."]).text(), "[] [] [] None");

    let run = home.call("prying_print", json!({}));
    assert_lacks(format!("{run:?}"), "graffiti");
    assert_eq!(run.text(), "written: true");

    assert_eq!(home.call("prying_dial", json!({"port": address.port()})).text(), "access-denied");
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert_stopped(&home, &[("prying_hoard", "resource table")], "prying_look");
}

#[test]
fn w4_a_component_that_does_not_fit_is_refused_with_advice_and_others_still_work() {
    let home = Home::new();
    let sound = Handmade::plain().wasm();
    home.install("sound", "", &sound);
    let importing = |imports| Handmade { imports, ..Handmade::plain() }.wasm();
    for (wasm, cause, advice) in [
        (
            importing(r#"(import "acme:shell/run" (instance (export "run" (func))))"#),
            "acme:shell/run",
            "rebuild",
        ),
        (importing(r#"(import "alala:plugin/runtime@2.0.0" (instance))"#), "speaks version 1.0.0", "rebuild"),
        (wat::parse_str("(component)").unwrap(), "does not fit the plugin world", "rebuild"),
        (wat::parse_str(r#"(module (import "env" "system" (func)))"#).unwrap(), "not a plugin", "alala-sdk"),
        (sound[..sound.len() / 2].to_vec(), "damaged", "rebuild"),
        (b"<html>Not found</html>".to_vec(), "not WASM", "rebuild"),
        (Vec::new(), "not WASM", "rebuild"),
    ] {
        let run = home.try_install("misfit", "", &wasm).fails_with(cause);
        assert_has(&run.stderr, advice);
        assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
    }
    assert_eq!(home.listed("misfit"), None);
    assert_eq!(home.call("sound_run", json!({})).text(), "done");
}

#[test]
fn w5_a_schema_cannot_refer_to_a_server_or_a_file() {
    let (home, other) = (Home::new(), Server::start(|_| Reply::json(json!({"type": "string"}))));
    let canary = home.write("canary.json", r#"{"type": "string"}"#);
    let referring = |to: &str| {
        let schema = json!({"type": "object", "properties": {"a": {"$ref": to}}, "$defs": {"a": {}}});
        Handmade::taking(schema).wasm()
    };
    for target in [format!("{}/schema.json", other.url), format!("file://{}", canary.display())] {
        home.try_install("refers", &origin(&other.url), &referring(&target))
            .fails_with("schema is not usable");
    }
    assert!(other.seen().is_empty());
    home.install("refers", "", &referring("#/$defs/a"));
}

#[test]
fn w5_a_schema_whose_references_multiply_or_whose_pattern_backtracks_is_refused() {
    let home = Home::new();
    // Each level applies the next one `times` times.
    let chain = |levels: u32, times: usize| {
        let level = |n: u32| json!({"allOf": vec![json!({"$ref": format!("#/$defs/{}", n + 1)}); times]});
        let mut definitions: Value = (0..levels).map(|n| (n.to_string(), level(n))).collect();
        definitions[levels.to_string()] = json!({"required": ["a"]});
        json!({"type": "object", "$ref": "#/$defs/0", "$defs": definitions})
    };
    let tree = json!({"type": "object", "properties": {"a": {"type": "array", "items": {"$ref": "#"}}}});
    for schema in [tree, chain(3, 2), json!({"type": "object", "allOf": [{"$ref": "#"}]})] {
        home.install("sound", "", &Handmade::taking(schema).wasm());
        assert_eq!(home.call("sound_run", json!({"a": [{"a": [{}]}]})).text(), "done");
    }
    for schema in [
        chain(30, 3),
        json!({"type": "object", "$ref": "#a", "$defs": {"a": {"$anchor": "a"}}}),
        json!({"type": "object", "properties": {"a": {"pattern": r"^(a*)*\1$"}}}),
    ] {
        home.try_install("knot", "", &Handmade::taking(schema).wasm()).fails_with("schema is not usable");
    }
}

#[test]
fn w5_invalid_arguments_never_enter_the_guest() {
    let home = Home::new();
    let schema = json!({"type": "object", "properties": {"year": {"type": "integer"}}, "required": ["year"]});
    home.install("trap", "", &Handmade { on_call: "unreachable", ..Handmade::taking(schema) }.wasm());
    for arguments in [json!({}), json!({"year": "last"}), json!([2020])] {
        home.call("trap_run", arguments).fails_with("The tool takes {year: integer}");
    }
    home.call("trap_run", json!({"year": 2020})).fails_with("the plugin crashed");
}
