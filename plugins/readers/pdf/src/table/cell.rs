//! A cell and its text.

use std::ops::Range;

use grid::RichText;

use crate::layout::{Interval, Phrase, Word};

pub struct Cell {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    /// In reading order, and never empty.
    pub phrases: Vec<Phrase>,
}

impl Cell {
    pub fn new(phrase: Phrase, columns: Range<usize>) -> Self {
        Self { rows: 0..1, columns, phrases: vec![phrase] }
    }

    pub fn get_first_phrase(&self) -> &Phrase {
        &self.phrases[0]
    }

    pub fn get_last_phrase(&self) -> &Phrase {
        &self.phrases[self.phrases.len() - 1]
    }

    pub fn get_span(&self) -> Interval {
        Interval::from_union(self.phrases.iter().map(|phrase| phrase.span))
    }

    pub fn is_number(&self) -> bool {
        self.get_first_phrase().is_number()
    }

    pub fn is_words(&self) -> bool {
        self.phrases.iter().any(Phrase::is_words)
    }

    /// Returns the text without superscripts.
    pub fn format_text(&self) -> String {
        self.build_rich_text().finish().0
    }

    pub fn build_rich_text(&self) -> RichText {
        let (mut text, mut previous_phrase) = (RichText::default(), None);
        for phrase in &self.phrases {
            if let Some(previous) = previous_phrase.replace(phrase) {
                text.push(choose_separator(previous, phrase));
            }
            let mut previous_word: Option<&Word> = None;
            for word in trim_leader(phrase) {
                let is_separated =
                    previous_word.replace(word).is_some_and(|previous| word.is_separated_from(previous));
                if word.is_superscript {
                    text.push_superscript(&word.text);
                } else {
                    text.push(&format!("{}{}", if is_separated { " " } else { "" }, word.text));
                }
            }
        }
        text
    }
}

/// Returns a line break wherever a space could make two numbers read as one.
fn choose_separator(previous: &Phrase, next: &Phrase) -> &'static str {
    let joins_digits = previous.text.ends_with(char::is_numeric) && next.text.starts_with(char::is_numeric);
    let is_hyphenated =
        previous.text.strip_suffix('-').is_some_and(|stem| stem.ends_with(char::is_alphabetic));
    let is_bracketed_suffix =
        next.text.starts_with('(') && next.baseline - previous.baseline < 0.5 * next.size;
    if joins_digits || !previous.is_words() && next.is_number() && !is_bracketed_suffix {
        "\n"
    } else if is_hyphenated && next.text.starts_with(char::is_alphabetic) {
        ""
    } else {
        " "
    }
}

/// Returns the words of `phrase` without the few spaced dots that follow a long label.
fn trim_leader(phrase: &Phrase) -> &[Word] {
    let last_index = phrase.words.iter().rposition(|word| word.text.contains(|character| character != '.'));
    last_index.filter(|_| phrase.is_words()).map_or(&phrase.words, |index| &phrase.words[..=index])
}
