//! Finds paragraphs of running text, which delimit tables and the columns of a page.

use super::{Interval, Phrase, cluster_by_position, sort_by_position};

const MIN_LINE_WIDTH: f64 = 8.0;
const MIN_LINE_COUNT: usize = 3;
const MAX_LINE_PITCH: f64 = 2.3;
const MARGIN_TOLERANCE: f64 = 0.3;
/// The smallest ratio between the widths of two full lines of a paragraph.
const MIN_WIDTH_RATIO: f64 = 0.7;

/// Sets [`Phrase::is_prose`] on runs of full lines that share a left margin and continue each other's
/// sentences.
pub fn mark_prose(phrases: &mut [Phrase]) {
    let candidates = phrases
        .iter_mut()
        .filter(|phrase| phrase.is_words() && phrase.span.length() > MIN_LINE_WIDTH * phrase.size);
    let has_same_margin = |first: &&mut Phrase, phrase: &&mut Phrase| {
        phrase.span.start - first.span.start < MARGIN_TOLERANCE * first.size
    };
    for mut column in cluster_by_position(candidates.collect(), |phrase| phrase.span.start, has_same_margin) {
        sort_by_position(&mut column, |phrase| phrase.baseline);
        for block in column.chunk_by_mut(|line, next| is_next_line(line, next)) {
            let width = Interval::from_union(block.iter().map(|line| line.span)).length() / block[0].size;
            let continuation_count = block[1..].iter().filter(|line| starts_within_sentence(line)).count();
            // The labels of a table are narrow, and at most every second line of them is a continuation.
            let min_line_count =
                if width > 2.0 * MIN_LINE_WIDTH { MIN_LINE_COUNT } else { MIN_LINE_COUNT + 1 };
            if block.len() >= min_line_count && continuation_count * 2 > block.len() {
                block.iter_mut().for_each(|line| line.is_prose = true);
            }
        }
    }
}

fn is_next_line(line: &Phrase, next: &Phrase) -> bool {
    let width_ratio = next.span.length() / line.span.length();
    next.baseline - line.baseline < MAX_LINE_PITCH * line.size
        && (next.size - line.size).abs() < 0.1 * line.size
        && (MIN_WIDTH_RATIO..1.0 / MIN_WIDTH_RATIO).contains(&width_ratio)
}

/// A script without case gives no evidence against a continuation.
fn starts_within_sentence(line: &Phrase) -> bool {
    line.text.starts_with(|character: char| character.is_alphabetic() && !character.is_uppercase())
}
