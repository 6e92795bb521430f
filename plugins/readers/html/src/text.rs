//! The plain text of an element.

use crate::tree::{Element, Node};

impl Element {
    /// Returns its text on one line.
    pub fn to_text(&self) -> String {
        self.to_lines().join(" ")
    }

    /// Returns the non-empty lines of its text.
    pub fn to_lines(&self) -> Vec<String> {
        let mut text = String::new();
        self.write_text(&mut text, &mut false);
        text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
    }

    /// `is_at_boundary` says that the next digit must not continue a number in `output`.
    fn write_text(&self, output: &mut String, is_at_boundary: &mut bool) {
        let line_break = self.breaks_line().then_some('\n');
        output.extend(line_break);
        let start = output.len();
        *is_at_boundary |= self.is_detached;
        for node in &self.children {
            match node {
                Node::Text(text) => write_words(output, text, std::mem::take(is_at_boundary)),
                Node::Element(child) => child.write_text(output, is_at_boundary),
            }
        }
        // 10<sup>3</sup> is not 103.
        if self.is_superscript
            && output[start..].starts_with(|first: char| first.is_ascii_digit() || "-−".contains(first))
        {
            output.insert(start, '^');
        }
        *is_at_boundary |= self.is_detached || self.is_superscript;
        output.extend(line_break);
    }

    pub fn breaks_line(&self) -> bool {
        self.is_block || self.is("br")
    }
}

/// Appends `text`, and collapses white space as a browser does. If `is_at_boundary`, adjacent digits are separated.
pub fn write_words(output: &mut String, text: &str, is_at_boundary: bool) {
    if is_at_boundary && output.ends_with(char::is_numeric) && text.starts_with(char::is_numeric) {
        output.push_str(" | ");
    }
    for character in text.chars() {
        match character {
            _ if is_zero_width(character) => {}
            _ if !character.is_ascii_whitespace() => output.push(character),
            _ if output.ends_with([' ', '\n']) => {}
            _ => output.push(' '),
        }
    }
}

pub fn is_zero_width(character: char) -> bool {
    matches!(character, '\0' | '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}')
}
