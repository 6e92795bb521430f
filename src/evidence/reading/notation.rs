use super::words::{among, words};
pub use crate::record::Notation;

impl Notation {
    /// How many of them make a whole.
    pub fn in_whole(self) -> f64 {
        match self {
            Self::Percent => 100.0,
            Self::BasisPoints => 10_000.0,
        }
    }

    /// The one that a unit or heading states. The sign in "top 1%" belongs to its number.
    pub fn stated_in(text: &str) -> Option<Self> {
        let has_sign =
            text.match_indices('%').any(|(at, _)| !text[..at].ends_with(|c: char| c.is_ascii_digit()));
        let text = text.to_lowercase();
        let all: Vec<_> = words(&text).collect();
        has_sign.then_some(Self::Percent).or_else(|| (0..all.len()).find_map(|at| Self::named(&all[at..])))
    }

    /// The same for a heading of an answer, where `BP` is a company and `PC` a computer.
    pub fn in_heading(text: &str) -> Option<Self> {
        let others =
            text.split_whitespace().filter(|word| !among(word.trim_matches(['*', ':', ',']), "BP PC PP"));
        Self::stated_in(&others.collect::<Vec<_>>().join(" "))
    }

    /// The one that these words, in lower case, start with.
    pub(super) fn named(words: &[&str]) -> Option<Self> {
        match words {
            ["per" | "pour" | "por", "cent" | "ciento" | "cento", ..] => Some(Self::Percent),
            ["basis", "point" | "points", ..] | ["point" | "points", "de", "base", ..] => {
                Some(Self::BasisPoints)
            }
            [word, ..] if among(word, "bp bps") || word.starts_with("basispunkt") => Some(Self::BasisPoints),
            [word, ..] => (among(word, "percent percentage pct pc prozent pourcent procent pp")
                || word.starts_with("prozentpunkt"))
            .then_some(Self::Percent),
            [] => None,
        }
    }
}
