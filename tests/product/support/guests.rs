//! Components to install: those in `tests/guests`, and tiny ones written out in WAT.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::root;

/// One of `tests/guests`, which are built on first use.
pub fn guest(name: &str) -> Vec<u8> {
    const BUILD: &str = r#"source scripts/common.sh; need_wasm
        guest_cargo tests/guests build --quiet --locked --examples --target "$WASM_TARGET""#;
    static BUILT: LazyLock<bool> = LazyLock::new(|| {
        Command::new("bash").args(["-c", BUILD]).current_dir(root()).status().unwrap().success()
    });
    assert!(*BUILT, "tests/guests did not build");
    fs::read(root().join(format!("target/guests/wasm32-unknown-unknown/debug/examples/{name}.wasm"))).unwrap()
}

/// A component that gives a fixed description, and answers every call with the text `done`.
#[derive(Default)]
pub struct Handmade {
    pub description: Value,
    /// The component's imports.
    pub imports: &'static str,
    /// More memories, tables and the like for its core module.
    pub fields: &'static str,
    /// Instructions that run before it describes itself.
    pub on_describe: &'static str,
    /// Instructions that run before it answers.
    pub on_call: &'static str,
    /// What it answers, if not a plain "done".
    pub output: Option<&'static str>,
}

/// The description of a tool that takes anything.
pub fn tool(name: &str, description: &str) -> Value {
    json!({"name": name, "description": description, "parameters": {"type": "object"}})
}

impl Handmade {
    /// With one tool, `run`.
    pub fn plain() -> Self {
        Self::offering([tool("run", "Runs.")])
    }

    pub fn offering(tools: impl IntoIterator<Item = Value>) -> Self {
        Self { description: json!({"tools": Vec::from_iter(tools)}), ..Self::default() }
    }

    /// With one tool, `run`, that has this schema.
    pub fn taking(parameters: Value) -> Self {
        Self::offering([json!({"name": "run", "description": "Runs.", "parameters": parameters})])
    }

    pub fn wasm(&self) -> Vec<u8> {
        let Self { description, imports, fields, on_describe, on_call, output } = self;
        let output = output.unwrap_or(r#"{"text": "done"}"#);
        let description = description.to_string();
        // Where the description is and how long; then `ok`, and the same for the output.
        let head = [20 + output.len(), description.len(), 0, 20, output.len()];
        let bytes = head.into_iter().flat_map(|word| (word as u32).to_le_bytes());
        let bytes = bytes.chain(output.bytes()).chain(description.bytes());
        let data: String = bytes.map(|byte| format!("\\{byte:02x}")).collect();
        wat::parse_str(format!(
            r#"(component {imports}
                (core module $module
                    (memory (export "memory") 4)
                    {fields}
                    (data (i32.const 0) "{data}")
                    (func (export "realloc") (param i32 i32 i32 i32) (result i32) i32.const 0x30000)
                    (func (export "describe") (result i32) {on_describe} i32.const 0)
                    (func (export "call") (param i32 i32 i32 i32) (result i32) {on_call} i32.const 8))
                (core instance $core (instantiate $module))
                (alias core export $core "memory" (core memory $memory))
                (alias core export $core "realloc" (core func $realloc))
                (func (export "describe") (result string)
                    (canon lift (core func $core "describe") (memory $memory)))
                (func (export "call") (param "tool" string) (param "arguments" string)
                    (result (result string (error string)))
                    (canon lift (core func $core "call") (memory $memory) (realloc $realloc))))"#
        ))
        .unwrap()
    }
}
