//! Decides which leading lines of a region are its header.

use super::Region;
use crate::layout::{Interval, Line, Phrase, TextKind, find_median, is_year, sort_by_position};

const MAX_HEADER_LINE_COUNT: usize = 12;
/// Without a rule, more lines of text than this are rows.
const MAX_UNRULED_HEADER_LINE_COUNT: usize = 6;
/// The share of a table's width that a rule under the whole header covers.
const MIN_RULE_COVERAGE: f64 = 0.9;

pub struct Header {
    pub line_count: usize,
    /// Whether a rule separates it from the first row of numbers.
    pub is_ruled: bool,
}

pub fn find_header(region: Region) -> Header {
    let Region { lines, rules, .. } = region;
    let x_range = region.get_x_range();
    let stub_ends =
        lines.iter().filter(|line| line.has_several_phrases()).map(|line| line.phrases[0].span.end);
    let stub_end = find_median(stub_ends).unwrap_or(x_range.end);
    let has_stub = |line: &Line| line.span.start < stub_end;
    let is_data = |line: &Line| has_stub(line) && has_values(line);
    let first_data_index = lines.iter().position(is_data);

    let is_ruled_above = |&index: &usize| {
        rules.measure_coverage(lines[index - 1].get_gap(&lines[index]), x_range) > MIN_RULE_COVERAGE
    };
    let rule_indexes: Vec<usize> =
        (1..lines.len().min(MAX_HEADER_LINE_COUNT + 1)).filter(is_ruled_above).collect();
    if let Some(&first_rule_index) = rule_indexes.first()
        && is_header_band(
            &lines[..first_rule_index],
            &lines[first_rule_index],
            rule_indexes.len() == 1 && lines.len() > 3,
            is_data,
        )
    {
        // A band with fewer phrases than the next one holds the spanning cells above it.
        let count_phrases = |band: &[Line]| {
            let phrases = band.iter().flat_map(|line| &line.phrases[usize::from(has_stub(line))..]);
            count_disjoint(phrases.map(|phrase| phrase.span).collect())
        };
        let mut band = 0..first_rule_index;
        for &end in &rule_indexes[1..] {
            let next_lines = &lines[band.end..end];
            let is_subheader = count_phrases(&lines[band.clone()]) < count_phrases(next_lines)
                || first_data_index.is_some()
                    && !next_lines.iter().any(has_stub)
                    && next_lines.iter().all(|line| line.has_several_phrases() && !has_values(line));
            if !is_subheader || next_lines.iter().any(is_data) {
                break;
            }
            band = band.end..end;
        }
        let first_row = lines[band.end..].iter().find(|line| line.has_several_phrases());
        return Header { line_count: band.end, is_ruled: first_row.is_some_and(is_data) };
    }
    let line_count = match first_data_index {
        Some(index @ ..=MAX_UNRULED_HEADER_LINE_COUNT) => lines[..index]
            .iter()
            .rposition(|line| line.has_several_phrases() || !has_stub(line))
            .map_or(0, |last| last + 1),
        _ => usize::from(lines.len() > 1),
    };
    Header { line_count, is_ruled: false }
}

/// Returns the number of groups of overlapping `spans`.
fn count_disjoint(mut spans: Vec<Interval>) -> usize {
    sort_by_position(&mut spans, |span| span.end);
    spans.dedup_by(|span, previous| span.overlaps(*previous));
    spans.len()
}

/// Returns whether the `lines` above the first rule are a header. One of them may have numbers as column
/// names.
fn is_header_band(lines: &[Line], next: &Line, is_only_rule: bool, is_data: impl Fn(&Line) -> bool) -> bool {
    let is_bold = |line: &Line| line.phrases.iter().all(|phrase| phrase.is_bold());
    let count_words = |line: &Line| line.phrases.iter().filter(|phrase| !is_value(phrase)).count();
    match lines.iter().filter(|line| is_data(line)).collect::<Vec<_>>()[..] {
        [] => true,
        [line] => {
            is_bold(line) && !is_bold(next)
                || count_words(line) > count_words(next) + 1
                || is_only_rule && lines.len() == 1
        }
        _ => false,
    }
}

/// Returns whether `line` has measurements after its first phrase, as opposed to years or column numbers.
pub fn has_values(line: &Line) -> bool {
    let phrases = &line.phrases[1..];
    let parse_ordinal =
        |phrase: &Phrase| phrase.text.trim_matches(['(', ')', '[', ']']).parse::<u8>().ok().map(usize::from);
    let is_column_numbers = phrases.len() >= 3
        && [1, 2].iter().any(|&first| {
            phrases.iter().zip(first..).all(|(phrase, ordinal)| parse_ordinal(phrase) == Some(ordinal))
        });
    let placeholder_count = phrases.iter().filter(|phrase| phrase.kind == TextKind::Placeholder).count();
    !is_column_numbers
        && (phrases.iter().any(|phrase| is_value(phrase)) || placeholder_count * 2 > phrases.len())
}

/// Matches a number that is not a year, a range or an open class such as `65+`.
fn is_value(phrase: &Phrase) -> bool {
    let magnitude = phrase.text.trim_start_matches(|character: char| !character.is_ascii_digit());
    phrase.is_number()
        && !is_year(&phrase.text)
        && !magnitude.contains(['-', '–', '+', '/'])
        && !magnitude.starts_with("000")
}
