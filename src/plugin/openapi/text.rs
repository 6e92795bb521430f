//! A description's words, made fit for a model and for the person who approves them.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::plugin::description::INVISIBLE;

/// One line of at most `longest` characters, with no HTML tags and nothing invisible.
pub fn clean(text: &str, longest: usize) -> String {
    // Other names in angle brackets are more often placeholders.
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        let names = "a|b|br|div|em|h[1-6]|hr|i|img|li|ol|p|pre|span|strong|table|td|th|tr|ul";
        Regex::new(&format!(r"(?i)</?({names})(\s[^<>]*)?/?>")).expect("it is valid")
    });
    let start = &text[..text.floor_char_boundary(longest * 8)];
    let words = TAG.replace_all(start, " ");
    let words = words.split_whitespace().map(|word| INVISIBLE.replace_all(word, ""));
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    if line.chars().count() <= longest { line } else { format!("{line:.0$}…", longest - 1) }
}

/// The same for a plain value of any type. Lists and objects give nothing.
pub fn text_of(value: &Value, longest: usize) -> String {
    match value {
        Value::String(text) => clean(text, longest),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        _ => String::new(),
    }
}

/// Whether text that must be sent as it is can also be shown as it is.
pub fn is_plain(text: &str) -> bool {
    text.len() <= 500 && !text.contains(['\n', '\t']) && !INVISIBLE.is_match(text)
}
