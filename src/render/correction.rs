//! What a correction changed, in the same words wherever an answer is shown.

use std::ops::Range;

use super::figure_detail;
use crate::record::{Answer, Status, Transcript};

pub const CORRECTED: &str = "Corrected after the figure check.";

/// A first draft that the model rewrote.
pub struct Correction<'a> {
    pub draft: &'a Answer,
    /// One line for each unsupported figure of `draft` whose sentence is not in the answer.
    pub changes: Vec<String>,
}

impl<'a> Correction<'a> {
    /// Returns `None` if `answer` is a first draft.
    pub fn find(answer: &Answer, transcript: &'a Transcript) -> Option<Self> {
        let draft = transcript.find_draft(answer)?;
        let unsupported = draft.figures.iter().filter(|figure| figure.status == Status::Unsupported);
        let changes = unsupported.filter_map(|figure| {
            let sentence = find_sentence(&draft.text, &figure.span);
            (!answer.text.contains(sentence)).then(|| {
                format!("The draft said “{sentence}” {} was refused: {}", figure.text, figure_detail(figure))
            })
        });
        Some(Self { draft, changes: changes.collect() })
    }
}

/// Returns the sentence, list item or table row of `text` that contains `span`.
fn find_sentence<'a>(text: &'a str, span: &Range<usize>) -> &'a str {
    // A full stop before a lowercase letter or a digit ends an abbreviation or an ordinal.
    let is_boundary = |index: &usize| {
        let (before, after) = text.split_at(*index);
        before.ends_with('\n')
            || before.ends_with(['.', '!', '?'])
                && after.strip_prefix(' ').is_some_and(|next| next.starts_with(char::is_uppercase))
    };
    let list_indices = |range: Range<usize>| range.filter(|index| text.is_char_boundary(*index));
    let start = list_indices(0..span.start + 1).rfind(is_boundary).unwrap_or(0);
    let end = list_indices(span.end..text.len()).find(is_boundary).unwrap_or(text.len());
    text[start..end].trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_ends_at_a_line_break_or_before_a_capital() {
        for (text, expected) in [
            ("Früher. Es sind ca. 4.2 Mio. mehr. Später.", "Es sind ca. 4.2 Mio. mehr."),
            ("| a | 1 |\n| b | 4.2 |\n| c | 3 |", "| b | 4.2 |"),
            ("Total:\n4.2", "4.2"),
        ] {
            let start = text.find("4.2").unwrap();
            assert_eq!(find_sentence(text, &(start..start + 3)), expected);
        }
    }
}
