//! Marks that stand for a value, or beside one.

/// These mean "missing" among numbers or dates. Among text they are text: NA is Namibia.
const MISSING_WORDS: [&str; 11] =
    ["na", "n/a", "n.a.", "n.a", "#n/a", "nan", "null", "none", "\\n", "<na>", "nat"];
const MISSING_SYMBOLS: [char; 11] = ['-', '–', '—', '−', '‒', ':', '.', '…', '·', '_', ' '];
/// What a spreadsheet shows for a formula that failed.
const FORMULA_ERRORS: [&str; 8] =
    ["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"];
const FOOTNOTE_SYMBOLS: [char; 13] = ['*', '†', '‡', '§', '¶', '#', '!', '^', '~', '×', '•', '?', '/'];
const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾ᵃᵇᶜᵈᵉᵖʳᴱ";
/// What statistical offices write for a value that is withheld, unreliable or not collected.
const SUPPRESSION_WORDS: [&str; 37] = [
    "x",
    "xx",
    "c",
    "d",
    "f",
    "s",
    "u",
    "w",
    "z",
    "np",
    "n.p.",
    "nc",
    "n/c",
    "nd",
    "n.d.",
    "n/d",
    "nr",
    "n/r",
    "ns",
    "n.s.",
    "nm",
    "n/m",
    "k.a.",
    "nil",
    "tba",
    "tbd",
    "trace",
    "ref",
    "ref.",
    "supp",
    "suppressed",
    "withheld",
    "unknown",
    "confidential",
    "missing",
    "not available",
    "not applicable",
];
/// Eurostat's status letters, which cover other offices' `p`, `r` and `e`.
const STATUS_LETTERS: &str = "abcdefinprsuzEPRF";
const MAX_MARK_LENGTH: usize = 16;
const MAX_ANNOTATION_LENGTH: usize = 30;

/// A cell that has no value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    /// Says only that the value is missing: `NA`, `..`.
    Missing,
    /// A symbol that the table's notes define: `#`, `*`.
    Symbol,
    FormulaError,
    /// Says why the value is missing, or bounds it: `x`, `[c]`, `<5`. A flag column keeps it.
    Flag,
}

pub fn is_missing(text: &str) -> bool {
    matches!(parse_mark(text), Some(Mark::Missing | Mark::FormulaError))
}

#[inline]
pub fn parse_mark(text: &str) -> Option<Mark> {
    match text.as_bytes() {
        [] => Some(Mark::Missing),
        [b'1', b'0', 0x80..=0xff, ..] if is_power_of_ten(text) => Some(Mark::Flag),
        [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => None,
        _ if text.len() > MAX_MARK_LENGTH => None,
        _ => classify_mark(text),
    }
}

/// `10³` could be a thousand, or ten with a footnote.
pub fn is_power_of_ten(text: &str) -> bool {
    text.strip_prefix("10").is_some_and(|exponent| {
        !exponent.is_empty() && exponent.chars().all(|character| "⁻⁰¹²³⁴⁵⁶⁷⁸⁹".contains(character))
    })
}

fn classify_mark(text: &str) -> Option<Mark> {
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    let is_symbol = |character| FOOTNOTE_SYMBOLS.contains(&character) || MISSING_SYMBOLS.contains(&character);
    let is_bound =
        text.strip_prefix(['<', '>', '≤', '≥']).is_some_and(|rest| rest.contains(char::is_numeric));
    let is_bracketed_word = strip_brackets(text)
        .is_some_and(|inner| inner.len() <= 4 && inner != "%" && !inner.contains(char::is_numeric))
        || text.starts_with('[') && is_footnote_reference(text);
    // Eurostat writes a confidential value as `: c`.
    let is_flagged_gap =
        text.starts_with(MISSING_SYMBOLS) && is_value_mark(text.trim_start_matches(MISSING_SYMBOLS), false);
    if is_among(&MISSING_WORDS) || text.trim_matches(MISSING_SYMBOLS).is_empty() {
        Some(Mark::Missing)
    } else if FORMULA_ERRORS.contains(&text) {
        Some(Mark::FormulaError)
    } else if text.chars().all(is_symbol) {
        Some(Mark::Symbol)
    } else {
        (is_among(&SUPPRESSION_WORDS) || is_bound || is_bracketed_word || is_flagged_gap)
            .then_some(Mark::Flag)
    }
}

/// Returns whether `suffix`, with any leading space, is a mark on the number before it.
///
/// Few letters count directly after an integer, because `12a` and `85123A` are codes.
pub fn is_value_mark(suffix: &str, follows_integer: bool) -> bool {
    let mark = suffix.trim_start();
    let is_status = if follows_integer && mark == suffix {
        matches!(mark, "p" | "r" | "e" | "E" | "u")
    } else {
        (1..=3).contains(&mark.len()) && mark.chars().all(|letter| STATUS_LETTERS.contains(letter))
    };
    let is_reference = || {
        let mut references = mark.split_inclusive([')', ']']).map(|part| part.trim_start_matches([',', ' ']));
        references.all(is_footnote_reference)
    };
    is_status || !mark.is_empty() && is_reference() || mark != suffix && is_annotation(mark)
}

/// Returns whether `mark` is a second statistic in brackets, as in `45 (12%)` or `0.14 (0.02)`.
pub fn is_annotation(mark: &str) -> bool {
    let is_part = |character: char| character.is_ascii_digit() || " .,%±+-–−".contains(character);
    mark.len() <= MAX_ANNOTATION_LENGTH
        && !is_footnote_reference(mark)
        && strip_brackets(mark)
            .is_some_and(|inner| inner.contains(char::is_numeric) && inner.chars().all(is_part))
}

/// Returns whether `text` is like `*`, `²`, `(a)`, `(12)` or `[note 3]`.
pub fn is_footnote_reference(text: &str) -> bool {
    let is_symbol =
        |character| FOOTNOTE_SYMBOLS[..8].contains(&character) || SUPERSCRIPTS.contains(character);
    match strip_brackets(text) {
        Some(inner) => {
            let key = inner.strip_prefix("note").unwrap_or(inner).trim();
            (1..=2).contains(&key.len())
                && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'*')
        }
        None => !text.is_empty() && text.chars().all(is_symbol),
    }
}

/// Returns whether `text` is only dashes, as in a line under a header.
pub fn is_rule(text: &str) -> bool {
    text.chars().all(|character| matches!(character, '-' | '–' | '—' | '='))
}

fn strip_brackets(text: &str) -> Option<&str> {
    text.strip_circumfix('(', ')').or_else(|| text.strip_circumfix('[', ']'))
}
