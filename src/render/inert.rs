//! Untrusted text that cannot steer a terminal. Each character is judged alone, so it makes no
//! difference where a stream is split.

use std::borrow::Cow;
use std::fmt::Write;

/// Keeps line breaks and tabs, and shows every other control as `�`.
pub fn inert(text: &str) -> Cow<'_, str> {
    let is_active = |c: char| steers(c) && !matches!(c, '\n' | '\t');
    if !text.contains(is_active) {
        return Cow::Borrowed(text);
    }
    text.chars()
        .filter(|&c| c != '\r')
        .map(|c| if is_active(c) { char::REPLACEMENT_CHARACTER } else { c })
        .collect()
}

/// On one line, so that it cannot pass for a line of ours.
pub fn inert_line(text: &str) -> String {
    if !text.contains(steers) {
        return text.to_owned();
    }
    inert(text).split(['\n', '\t']).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The same JSON, with the controls that JSON allows unescaped written as escapes too.
pub fn inert_json(json: &str) -> Cow<'_, str> {
    let is_active = |c: char| c >= '\x7f' && steers(c);
    if !json.contains(is_active) {
        return Cow::Borrowed(json);
    }
    Cow::Owned(json.chars().fold(String::new(), |mut out, c| {
        match is_active(c) {
            true => write!(out, "\\u{:04x}", c as u32).expect("a string takes any text"),
            false => out.push(c),
        }
        out
    }))
}

/// C0 and C1 controls, line and paragraph separators, and the controls of text direction.
fn steers(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn u1_no_split_of_any_text_leaves_a_control_and_json_keeps_its_meaning() {
        let pieces = [
            "\x1b[2J",
            "\x1b]52;c;eA==\x07",
            "\x1b]8;;x\x1b\\",
            "\u{9b}1m",
            "\r",
            "\u{202e}",
            "é",
            "\n",
            "ok",
            "\x7f",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let text: String = (0..6).map(|_| random.choice(pieces).unwrap()).collect();
            let (start, end) = text.split_at(text.floor_char_boundary(random.usize(..text.len())));
            assert_eq!(inert(start) + inert(end), inert(&text));
            assert!(!inert(&text).contains(['\x1b', '\x07', '\r', '\u{9b}', '\u{202e}', '\x7f']), "{text:?}");
            assert_eq!(inert(&text).matches("ok").count(), text.matches("ok").count());
            assert!(!inert_line(&text).contains(steers));

            let json = inert_json(&serde_json::to_string(&text).unwrap()).into_owned();
            assert!(!json.contains(steers));
            assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
        }
    }
}
