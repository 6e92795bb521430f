//! Prose as passages that an answer can cite.

mod rank;
mod split;
mod tidy;

pub use rank::{best, best_titles};
pub use split::{MAX_HEADING_BYTES, split, split_sections};
pub use tidy::{byline, without_tags};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passage<'a> {
    /// The nearest heading above it.
    pub section: Option<&'a str>,
    /// The line that it starts on, from 1.
    pub line: usize,
    pub text: &'a str,
}
