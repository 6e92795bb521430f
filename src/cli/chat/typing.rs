//! What the user types while a turn runs.

use std::collections::VecDeque;
use std::mem;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use super::commands::is_command;
use crate::cli::output::{BOLD, DIM, Styled};

const MOST_SHOWN: usize = 300;

#[derive(Default)]
pub struct Typing {
    /// Sent with Enter, and not yet acted on.
    pub queued: VecDeque<String>,
    pub line: String,
}

impl Typing {
    pub fn take(&mut self, event: Event) {
        match event {
            Event::Paste(text) => self.line += &text.replace("\r\n", "\n").replace('\r', "\n"),
            Event::Key(key) => self.press(key),
            _ => {}
        }
    }

    fn press(&mut self, key: KeyEvent) {
        match (key.modifiers - KeyModifiers::SHIFT, key.code) {
            (KeyModifiers::NONE, KeyCode::Char(c)) => self.line.push(c),
            (KeyModifiers::ALT, KeyCode::Enter) => self.line.push('\n'),
            (_, KeyCode::Enter) => {
                let line = mem::take(&mut self.line);
                self.queued.extend((!line.trim().is_empty()).then(|| line.trim().to_owned()));
            }
            (KeyModifiers::CONTROL, KeyCode::Char('w')) | (KeyModifiers::ALT, KeyCode::Backspace) => {
                self.line.truncate(self.line.trim_end().trim_end_matches(|c: char| !c.is_whitespace()).len())
            }
            (_, KeyCode::Backspace) | (KeyModifiers::CONTROL, KeyCode::Char('h')) => drop(self.line.pop()),
            (KeyModifiers::CONTROL, KeyCode::Char('u')) => self.line.clear(),
            (_, KeyCode::Up) if self.line.is_empty() => {
                self.line = self.queued.pop_back().unwrap_or_default()
            }
            _ => {}
        }
    }

    /// The messages before the first command, since those after it may be for another conversation.
    pub fn take_steering(&mut self) -> Vec<String> {
        let count = self.queued.iter().take_while(|line| !is_command(line)).count();
        self.queued.drain(..count).collect()
    }

    /// Puts what was queued back into the line, for the user to send again or not.
    pub fn unqueue(&mut self) {
        let lines = self.queued.drain(..).chain([mem::take(&mut self.line)]);
        self.line = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    }

    pub fn view(&self) -> Styled {
        let queued =
            self.queued.iter().map(|line| Styled::new(&DIM, &format!("  queued: {line:.MOST_SHOWN$}")));
        let start = self.line.ceil_char_boundary(self.line.len().saturating_sub(MOST_SHOWN));
        let line = Styled::new(&BOLD, "> ").and(&DIM, if start > 0 { "…" } else { "" });
        Styled::lines(queued.chain([line.then(Styled::plain(&self.line[start..].replace('\n', "\n  ")))]))
    }
}
