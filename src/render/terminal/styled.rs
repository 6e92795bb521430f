use std::fmt;

use console::Style;
use unicode_width::UnicodeWidthStr;

use crate::render::{inert, inert_line};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dim();
pub const ACCENT: Style = Style::new().cyan();
pub const WARNING: Style = Style::new().yellow();

/// Inert text with our own styles in it. It can be made from nothing else.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Styled(pub(super) Vec<(Style, String)>);

impl Styled {
    pub fn plain(text: &str) -> Self {
        Self(vec![(PLAIN, inert(text).into_owned())])
    }

    pub fn new(style: &Style, text: &str) -> Self {
        Self::default().and(style, text)
    }

    /// Adds a piece, kept on one line.
    pub fn and(mut self, style: &Style, text: &str) -> Self {
        self.push(style, &inert_line(text));
        self
    }

    pub fn then(mut self, next: Self) -> Self {
        self.0.extend(next.0);
        self
    }

    pub fn lines(lines: impl IntoIterator<Item = Self>) -> Self {
        let broken = lines.into_iter().flat_map(|line| [Self::plain("\n"), line]).skip(1);
        broken.fold(Self::default(), Self::then)
    }

    /// In columns, if it is one line.
    pub fn width(&self) -> usize {
        self.0.iter().map(|(_, text)| text.width()).sum()
    }

    pub fn unstyled(&self) -> String {
        self.0.iter().map(|(_, text)| text.as_str()).collect()
    }

    /// `text` must be inert.
    pub(super) fn push(&mut self, style: &Style, text: &str) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some((last, run)) if last == style => *run += text,
            _ => self.0.push((style.clone(), text.to_owned())),
        }
    }
}

impl fmt::Display for Styled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(style, text)| write!(f, "{}", style.apply_to(text)))
    }
}
