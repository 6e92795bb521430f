//! Markdown that is still arriving.

use pulldown_cmark::{CodeBlockKind, Event, Tag};

use super::markdown::parse;
use super::{Styled, markdown};

/// In bytes, and more than a screen holds.
const KEPT: usize = 8 * 1024;

/// Only its end is ever on the screen, so only that is laid out, and a frame costs the same however
/// long the text has grown.
#[derive(Default)]
pub struct Draft {
    whole: String,
    end: String,
}

impl Draft {
    pub fn push(&mut self, text: &str) {
        self.whole += text;
        self.end += text;
        if self.end.len() > 2 * KEPT {
            let earliest = self.end.floor_char_boundary(self.end.len() - KEPT);
            let line = self.end[earliest..].find('\n').filter(|&offset| offset < KEPT / 4);
            let cut = line.map_or(earliest, |offset| earliest + offset + 1);
            self.end = self.opening(cut) + &self.end[cut..];
        }
    }

    pub fn whole(&self) -> &str {
        &self.whole
    }

    pub fn last_lines(&self, width: usize) -> Vec<Styled> {
        markdown(&self.end, width)
    }

    /// The fence or the table heading without which the text from `cut` on would be read as prose.
    fn opening(&self, cut: usize) -> String {
        let mut around = parse(&self.end).filter(|(_, span)| span.start < cut && cut < span.end);
        let opening = around.find_map(|(event, span)| {
            let count = match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => 1,
                Event::Start(Tag::Table(_)) => 2,
                _ => return None,
            };
            Some(self.end[span.start..cut].split_inclusive('\n').take(count).collect::<String>())
        });
        opening.filter(|opening| opening.len() < KEPT / 4).unwrap_or_default()
    }
}
