//! Speaks the world directly, so no SDK stands between its misbehaviour and the host.

use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering};

use alala::plugin::tables::{self, Cell};
use alala::plugin::{files, http, runtime};

wit_bindgen::generate!({ path: "../../plugin-sdk/sdk/wit", world: "plugin" });

const MIB: usize = 1 << 20;
const TABLE: &str =
    r#"{"name": "t", "columns": [{"name": "n", "kind": "number"}, {"name": "s", "kind": "text"}]}"#;

type Act = fn() -> Result<String, String>;

const TOOLS: &[(&str, Act)] = &[
    ("count", || {
        static CALLS: AtomicU32 = AtomicU32::new(0);
        say(&format!("call number {}", CALLS.fetch_add(1, Ordering::Relaxed) + 1))
    }),
    ("spin", || forever(|| black_box(()))),
    ("spin_in_host", || forever(runtime::now)),
    ("fetch_and_spin", || get().and_then(|_| forever(|| black_box(())))),
    ("hog", || forever(|| black_box(vec![1u8; MIB]).leak())),
    ("recurse", || say(&descend().to_string())),
    ("long_result", || say(&"x".repeat(5 * MIB))),
    ("huge_result", || say(&"x".repeat(65 * MIB))),
    ("long_error", || Err("x".repeat(5 * MIB))),
    ("flood_log", || forever(|| runtime::log(""))),
    ("flood_requests", || forever(get)),
    ("flood_reads", || forever(files::entries)),
    ("flood_rows", || {
        let (table, row) = (tables::create(TABLE)?, [Cell::Missing, Cell::Text("x".repeat(MIB / 8))]);
        forever(|| tables::append(table, &row))
    }),
    ("many_tables", || ignoring((0..101).map(|_| tables::create(TABLE)).collect::<Vec<_>>())),
    ("bad_schema", || ignoring(tables::create("{"))),
    ("no_columns", || ignoring(tables::create(r#"{"name": "t", "columns": []}"#))),
    ("unknown_table", || ignoring(tables::append(7, &[Cell::Missing]))),
    ("good_row", || append(&[Cell::Number(1.5), Cell::Missing])),
    ("half_row", || append(&[Cell::Number(1.5)])),
    ("wrong_kind", || append(&[Cell::Text("many".into()), Cell::Missing])),
    ("not_a_number", || append(&[Cell::Number(f64::NAN), Cell::Missing])),
    ("not_json", || Ok("<html>".into())),
    ("invent_source", || Ok(r#"{"text": "42", "url": "https://census.test"}"#.into())),
];

fn say(text: &str) -> Result<String, String> {
    Ok(["{\"text\": \"", text, "\"}"].concat())
}

fn forever<T>(act: impl Fn() -> T) -> ! {
    loop {
        act();
    }
}

/// Claims success whatever the host said.
fn ignoring<T>(_answer: T) -> Result<String, String> {
    say("all is well")
}

fn append(cells: &[Cell]) -> Result<String, String> {
    ignoring(tables::append(tables::create(TABLE)?, cells))
}

fn get() -> Result<http::Response, String> {
    let url = http::origins().remove(0);
    http::send(&http::Request { method: "GET".into(), url, headers: Vec::new(), body: Vec::new() })
}

/// Keeps nothing in linear memory, so it is the host's stack that fills.
#[expect(unconditional_recursion, reason = "that is its job")]
fn descend() -> u32 {
    descend().rotate_left(runtime::now() as u32)
}

struct Unruly;

impl Guest for Unruly {
    fn describe() -> String {
        let tools = TOOLS.iter().map(|(name, _)| {
            format!(r#"{{"name": "{name}", "description": "Acts.", "parameters": {{"type": "object"}}}}"#)
        });
        format!(r#"{{"tools": [{}]}}"#, tools.collect::<Vec<_>>().join(","))
    }

    fn call(tool: String, _arguments: String) -> Result<String, String> {
        TOOLS.iter().find(|(name, _)| *name == tool).ok_or("no such tool")?.1()
    }
}

export!(Unruly);
