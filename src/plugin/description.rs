//! The rules for what a plugin says of itself, all of which a model will read.

use std::collections::HashSet;
use std::ptr;
use std::sync::LazyLock;

use alala_types::{Description, ToolDescription};
use anyhow::{Context, Result, bail, ensure};
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::Value;

use super::Schema;
use super::names::check_tool_name;

pub(super) const MOST_TOOLS: usize = 64;
const LONGEST_TEXT: usize = 2000;
const LARGEST_SCHEMA: usize = 32_000;
const MOST_SCHEMA_VALUES: usize = 50_000;

pub(super) static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\p{Control}\p{Format}\p{Private_Use}\p{Default_Ignorable_Code_Point}--[\n\t]]")
        .expect("it is valid")
});

pub(super) fn check(plugin: &str, description: &Description) -> Result<()> {
    let count = description.tools.len();
    ensure!(
        (1..=MOST_TOOLS).contains(&count),
        "a plugin has 1 to {MOST_TOOLS} tools, and this one has {count}"
    );
    let mut names = HashSet::new();
    for tool in &description.tools {
        check_tool_name(plugin, &tool.name)?;
        ensure!(names.insert(&tool.name), "two tools are called {}", tool.name);
        check_tool(tool).with_context(|| format!("tool {}", tool.name))?;
    }
    Ok(())
}

fn check_tool(ToolDescription { description, parameters, .. }: &ToolDescription) -> Result<()> {
    check_visible("its description (in Rust, the doc comment on its type)", description, LONGEST_TEXT)?;
    ensure!(
        parameters["type"] == "object",
        "its arguments must be an object (in Rust, a struct with braces)"
    );
    ensure!(parameters.to_string().len() <= LARGEST_SCHEMA, "its schema is over {LARGEST_SCHEMA} bytes");
    check_strings(parameters)?;
    Schema::compile(parameters)?;
    let mut expansion = Expansion { root: parameters, open: vec!["#"], values: 0 };
    expansion.walk(parameters).context("its schema is not usable")
}

/// A schema with its references written out. Arguments are checked outside the sandbox and its limits,
/// and a few references that each use the next one twice would make that take for ever.
struct Expansion<'a> {
    root: &'a Value,
    /// The references being followed, to stop at a recursive one.
    open: Vec<&'a str>,
    values: usize,
}

impl<'a> Expansion<'a> {
    fn walk(&mut self, value: &'a Value) -> Result<()> {
        self.values += 1;
        ensure!(
            self.values <= MOST_SCHEMA_VALUES,
            "its references multiply to over {MOST_SCHEMA_VALUES} values; simplify it"
        );
        match value {
            Value::Array(items) => items.iter().try_for_each(|item| self.walk(item)),
            Value::Object(fields) => fields.iter().try_for_each(|(key, field)| match (key.as_str(), field) {
                ("$ref" | "$dynamicRef" | "$recursiveRef", Value::String(target)) => self.follow(target),
                ("$id", Value::String(_)) if !ptr::eq(value, self.root) => {
                    bail!("only its root may have an $id")
                }
                _ => self.walk(field),
            }),
            _ => Ok(()),
        }
    }

    fn follow(&mut self, reference: &'a str) -> Result<()> {
        if self.open.contains(&reference) {
            return Ok(());
        }
        let pointer = percent_decode_str(reference).decode_utf8_lossy();
        let target = pointer.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer));
        self.open.push(reference);
        self.walk(target.with_context(|| format!("write {reference:?} as a path, like \"#/$defs/name\""))?)?;
        self.open.pop();
        Ok(())
    }
}

fn check_strings(value: &Value) -> Result<()> {
    let check = |text: &str| match text.trim() {
        "" => check_characters("its schema", text),
        _ => check_visible("a text in its schema", text, LONGEST_TEXT),
    };
    match value {
        Value::String(text) => check(text),
        Value::Array(items) => items.iter().try_for_each(check_strings),
        Value::Object(fields) => {
            fields.iter().try_for_each(|(key, value)| check(key).and(check_strings(value)))
        }
        _ => Ok(()),
    }
}

/// Refuses text that a person approving it could not read whole, though a model would.
pub fn check_visible(what: &str, text: &str, longest: usize) -> Result<()> {
    ensure!(!text.trim().is_empty(), "{what} is empty");
    ensure!(text.chars().count() <= longest, "{what} is over {longest} characters");
    check_characters(what, text)
}

fn check_characters(what: &str, text: &str) -> Result<()> {
    match INVISIBLE.find(&text.replace("\r\n", "\n")) {
        Some(found) => bail!("{what} has the invisible character {}", found.as_str().escape_unicode()),
        None => Ok(()),
    }
}
