use std::ops::Range;

use super::words::{
    introduces_label, is_counted, is_month, is_multiple, is_ordinal_ending, is_per, is_superlative, words,
};
use super::written::first_word;

/// What a number does in its sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It states a quantity, and needs a source.
    Figure,
    /// It names something, as a year or "top 5" does. A citation of a cell can still make it a figure.
    Label,
    /// A list's numbering, or part of a date or time.
    Structure,
    InWords {
        is_measured: bool,
    },
}

impl Role {
    /// For bare digits, with no sign, currency, scale or percent sign.
    pub(super) fn of(text: &str, span: Range<usize>, value: f64) -> Self {
        let near = text.ceil_char_boundary(span.start.saturating_sub(30));
        let after = &text[span.end..text.floor_char_boundary(span.end + 60)];
        let (before, digits) = (&text[near..span.start], &text[span]);
        let is_whole = digits.bytes().all(|byte| byte.is_ascii_digit());
        if is_whole && (is_numbering(before, digits, after, near == 0) || is_in_date(before, digits, after)) {
            return Self::Structure;
        }
        let (last_word, next_word) =
            (last_word(before), first_word(after.trim_start_matches([' ', '\u{a0}'])).to_lowercase());
        let is_power_of_ten = value >= 10.0 && value.log10().fract() == 0.0;
        let is_code = digits.len() > 1 && digits.starts_with('0');
        let picks = introduces_label(&last_word) || is_superlative(&next_word) && value <= 100.0;
        // "100 yen" at the head of a table's row is the size of a unit.
        let heads_row = before.trim_end_matches([' ', '*']).ends_with("\n|") && !next_word.is_empty();
        let is_label = is_whole && (is_year(digits) && !is_counted(&last_word, &next_word) || is_ordinal_ending(first_word(after)) || is_code || picks)
            || is_power_of_ten && (is_per(&last_word) || heads_row || before.trim_end().ends_with(['=', '×']) || last_word == "base")
            // COVID-19, #3 and 10-year
            || before.strip_suffix(['-', '‑']).is_some_and(|word| word.ends_with(char::is_alphabetic))
            || before.ends_with(['#', '§'])
            || after.strip_prefix(['-', '‑']).map(first_word).is_some_and(|word| !word.is_empty() && !is_multiple(word));
        if is_label { Self::Label } else { Self::Figure }
    }
}

fn is_year(digits: &str) -> bool {
    digits.len() == 4 && ("1500".."2200").contains(&digits)
}

/// The word that ends a text, if only a space or an abbreviation's point follows it.
fn last_word(before: &str) -> String {
    let trimmed = before.trim_end_matches([' ', '\u{a0}']);
    let trimmed = if trimmed.ends_with("No.") || trimmed.ends_with("Nr.") {
        &trimmed[..trimmed.len() - 1]
    } else {
        trimmed
    };
    words(trimmed).next_back().filter(|word| trimmed.ends_with(word)).unwrap_or_default().to_lowercase()
}

fn is_numbering(before: &str, digits: &str, after: &str, is_start: bool) -> bool {
    let line = before.rsplit_once('\n').map(|(_, line)| line).or(is_start.then_some(before));
    let opens_line = line.is_some_and(|line| line.chars().all(|c| " \t>#*-|(".contains(c)));
    // A table's first column can number its rows.
    let is_rank =
        line.is_some_and(|line| line.contains('|')) && after.trim_start_matches([' ', '*']).starts_with('|');
    opens_line
        && digits.len() <= 3
        && (is_rank || after.strip_prefix(['.', ')']).is_some_and(|rest| rest.starts_with([' ', '*'])))
}

fn is_in_date(before: &str, digits: &str, after: &str) -> bool {
    let is_part = |c: char| c.is_ascii_digit() || matches!(c, '-' | '‑' | '/' | ':' | 'T');
    let (left, right) = (
        &before[before.trim_end_matches(is_part).len()..],
        &after[..after.len() - after.trim_start_matches(is_part).len()],
    );
    let run = format!("{left}{digits}{right:.20}");
    let run = run.trim_matches(|c: char| !c.is_ascii_digit());
    let parts: Vec<_> = run.split(|c: char| !c.is_ascii_digit()).collect();
    let lengths: Vec<_> = parts.iter().map(|part| part.len()).collect();
    let is_numeric_date = match lengths[..] {
        [4, 2, ..] | [4, 1, 1 | 2] => is_year(parts[0]),
        [1 | 2, 1 | 2, 4, ..] => is_year(parts[2]),
        [1 | 2, 4] => is_year(parts[1]) && run.contains('/'),
        [1 | 2, 2] | [1 | 2, 2, 2] => run.contains(':') || lengths.len() == 3 && run.contains('/'),
        _ => false,
    };
    // 2019–20
    let ends_span = digits.len() == 2
        && before.strip_suffix('–').is_some_and(|it| words(it).next_back().is_some_and(is_year));
    // 5 March, 5. März, 3–5 March, 3 to 5 March, March 5
    let mut following = after
        .trim_start_matches(['.', '–', '-'])
        .trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    for filler in
        ["st", "nd", "rd", "th", "er", " of", " de", " to ", " and ", " bis ", " und ", " au ", " et "]
    {
        following = following
            .strip_prefix(filler)
            .map_or(following, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.'));
    }
    let month_after = first_word(following.trim_start_matches([' ', '\u{a0}']));
    let is_day = digits.len() <= 2 && digits.parse().is_ok_and(|day: u8| (1..=31).contains(&day));
    let month_before = last_word(before.trim_end_matches(|c: char| c.is_ascii_digit() || c == '–'));
    is_numeric_date
        || ends_span
        || is_day
            && (month_after != "may" && is_month(&month_after.to_lowercase()) || is_month(&month_before))
}
