//! The `search` argument.

use alala_sdk::prelude::*;

use crate::output::{TableWriter, format_count};

/// Keeps the rows that have every word. Failing those it keeps the ones with any, and then all,
/// since a small model takes an empty result to mean that the file has no answer.
#[derive(Clone)]
pub struct Search<'a> {
    pub query: &'a str,
    words: Vec<String>,
    /// The best grade among the rows observed.
    pub best: Match,
}

/// How many of the words a row has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    None,
    Some,
    Every,
}

impl<'a> Search<'a> {
    /// Models often fill an optional argument with `""` or `"*"`, which search for nothing.
    pub fn new(query: &'a str) -> Option<Self> {
        let words = query
            .split_whitespace()
            .map(|word| word.trim_matches(|character: char| !character.is_alphanumeric()));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect();
        (!words.is_empty()).then_some(Self { query, words, best: Match::None })
    }

    /// Drops the words that name a column, so that "Kenya population" finds Kenya's rows.
    pub fn without_names(mut self, names: &[impl AsRef<str>]) -> Option<Self> {
        for name in names {
            let name = name.as_ref().to_lowercase();
            self.words.retain(|word| *word != name && !name.split([' ', '_']).any(|part| part == word));
        }
        (!self.words.is_empty()).then_some(self)
    }

    /// Every row is observed before any is kept.
    pub fn observe(&mut self, row: &str) {
        if self.best < Match::Every {
            self.best = self.best.max(self.grade(row));
        }
    }

    pub fn keeps(&self, row: &str) -> bool {
        self.grade(row) == self.best
    }

    pub fn grade(&self, row: &str) -> Match {
        let row = row.to_lowercase();
        match self.words.iter().filter(|word| row.contains(*word)).count() {
            0 => Match::None,
            found_count if found_count < self.words.len() => Match::Some,
            _ => Match::Every,
        }
    }
}

/// Says how many of the file's rows or passages a table has, and marks it incomplete if `search` left some out.
pub fn summarize(
    table: &mut TableWriter,
    kept_count: usize,
    total_count: usize,
    noun: &str,
    search: Option<&Search>,
) -> Result<String> {
    let all = format_count(total_count, noun);
    let summary = match search.map(|search| (search.best, search.query)) {
        Some((Match::None, query)) => format!("no {noun} has any word of {query:?}, so here are all {all}"),
        Some((Match::Some, query)) => {
            format!(
                "no {noun} has every word of {query:?}, so here are the {kept_count} of {all} with any of them"
            )
        }
        Some((Match::Every, query)) if kept_count < total_count => {
            format!("the search for {query:?} kept {kept_count} of {all}")
        }
        _ => all,
    };
    if kept_count < total_count {
        table.mark_incomplete(&summary)?;
    }
    Ok(summary)
}
