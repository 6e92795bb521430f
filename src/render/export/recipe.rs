use std::io::Write;
use std::sync::LazyLock;

use anyhow::Result;
use regex::{Captures, Regex};

use crate::record::Recipe;
use crate::render::inert_json;

/// An indented array that holds no array or object. No JSON string has a line break in it.
static FLAT_ARRAY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\[\n(?: *[-0-9n"].*\n)+ *\]"#).expect("the pattern is valid"));

/// JSON to be read before it is run, and kept under version control: indented, with a row to a line.
pub fn recipe(recipe: &Recipe, mut out: impl Write) -> Result<()> {
    let json = serde_json::to_string_pretty(recipe)?;
    let one_line = |found: &Captures| {
        let items = found[0].trim_matches(['[', ']']).trim().lines().map(str::trim_start);
        format!("[{}]", items.collect::<Vec<_>>().join(" "))
    };
    Ok(writeln!(out, "{}", inert_json(&FLAT_ARRAY.replace_all(&json, one_line)))?)
}
