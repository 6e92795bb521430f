use std::ops::Range;

use super::digits::Digits;
use super::spelled::{Spelled, is_spelled_number, parse_spelled};
use super::words::{Hedge, add_scales, among, hedge, joins_range, possible_scale, scale, words};
use super::{Notation, Role, Style};

const MINUS: [char; 4] = ['-', '−', '–', '‑'];
const CURRENCY: [char; 6] = ['$', '€', '£', '¥', '₹', '₩'];
const CURRENCY_CODES: [&str; 8] = ["USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "Rs"];
/// How far from a number a word can still bear on it.
const REACH: usize = 40;

/// A number as it stands in a text.
#[derive(Clone, Debug)]
pub struct Written {
    /// With its sign, currency, and scale or percent sign.
    pub span: Range<usize>,
    /// Without sign or scale.
    pub value: f64,
    pub is_negative: Option<bool>,
    pub notation: Option<Notation>,
    /// What it may have to be multiplied by. There are several when the text leaves it open.
    pub scales: Vec<f64>,
    pub role: Role,
    /// How far below and above `value` the truth can lie.
    slack: (f64, f64),
    pub has_own_scale: bool,
    pub hedge: Option<Hedge>,
    /// Whether it is a ratio of two values, as in "3 times" and "tripled".
    pub is_multiple: bool,
}

impl Written {
    /// Returns a stand-in with no value for a word that makes a claim, such as "highest".
    pub fn from_word(span: Range<usize>) -> Self {
        Self {
            span,
            value: f64::NAN,
            is_negative: None,
            notation: None,
            scales: vec![1.0],
            role: Role::InWords { is_measured: false },
            slack: (0.0, 0.0),
            has_own_scale: false,
            hedge: None,
            is_multiple: false,
        }
    }

    /// With the sign that it was written with, before any scale.
    pub fn signed(&self) -> f64 {
        if self.is_negative == Some(true) { -self.value } else { self.value }
    }

    /// The magnitudes that round to it, before any scale.
    pub fn bounds(&self) -> (f64, f64) {
        (self.value - self.slack.0, self.value + self.slack.1)
    }
}

/// Every number in a text, in order.
pub fn read(text: &str, style: Style) -> Vec<Written> {
    let (mut all, mut place) = (Vec::<Written>::new(), 0);
    while let Some(c) = text[place..].chars().next() {
        let rest = &text[place..];
        place += if c.is_ascii_digit() {
            let digits = Digits::read(rest, style);
            all.extend(digits.value.is_finite().then(|| in_digits(text, place, digits, style, all.last())));
            digits.length
        } else if let Some(after) = after_citation(rest) {
            rest.len() - after.len()
        } else if rest.starts_with("http://") || rest.starts_with("https://") {
            rest.find(|c: char| c.is_whitespace() || c == ')').unwrap_or(rest.len())
        } else if c.is_alphabetic() {
            // Digits inside a word, as in CO2, are part of it. A currency code is not a word.
            let letters = first_word(rest);
            let is_currency = CURRENCY_CODES.contains(&letters);
            let length = if is_currency {
                letters.len()
            } else {
                rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len())
            };
            all.extend(in_words(text, place..place + length, style, all.last()));
            length
        } else {
            c.len_utf8()
        };
    }
    share_across_ranges(text, &mut all);
    all
}

fn in_digits(text: &str, start: usize, digits: Digits, style: Style, previous: Option<&Written>) -> Written {
    let end = start + digits.length;
    // `.5` is a half, unless the point ends something.
    let has_bare_point = text[..start]
        .strip_suffix('.')
        .is_some_and(|before| before.is_empty() || before.ends_with([' ', '(']));
    let shift = if has_bare_point && digits.place == 1.0 { 10f64.powi(-(digits.length as i32)) } else { 1.0 };
    let (first, is_negative) =
        lead(text, start - usize::from(shift != 1.0), previous.map_or(0, |it| it.span.end));
    let (last, scales, notation) =
        trail(text, end, first < start && text[first..start].contains(CURRENCY), style);
    let before = text[text.ceil_char_boundary(first.saturating_sub(REACH))..first].to_lowercase();
    let hedge = find_hedge(&before);
    let slack = slack(digits.value * shift, digits.place * shift, hedge);
    let is_bare = (first, last) == (start, end);
    Written {
        span: first..last,
        value: digits.value * shift,
        is_negative,
        notation,
        has_own_scale: scales != [1.0],
        scales,
        role: if is_bare { Role::of(text, start..end, digits.value) } else { Role::Figure },
        slack,
        hedge,
        is_multiple: is_followed_by_times(&text[end..]),
    }
}

/// "Three million", "half" and "tripled" are figures, and "three" is one if it is cited.
fn in_words(text: &str, word: Range<usize>, style: Style, previous: Option<&Written>) -> Option<Written> {
    if previous.is_some_and(|previous| previous.span.end > word.start) {
        return None;
    }
    let ahead = &text[word.start..text.floor_char_boundary(word.start + REACH)];
    let ahead =
        &ahead[..ahead.find(|c: char| !c.is_alphabetic() && !" -‑".contains(c)).unwrap_or(ahead.len())];
    let originals: Vec<_> = words(ahead).take(4).collect();
    if !is_spelled_number(&originals.first()?.to_lowercase()) || originals[0].len() != word.len() {
        return None;
    }
    let lower: Vec<_> = originals.iter().map(|word| word.to_lowercase()).collect();
    let before = text[text.ceil_char_boundary(word.start.saturating_sub(REACH))..word.start].to_lowercase();
    let phrase: Vec<_> = lower.iter().map(String::as_str).collect();
    let (spelled, word_count) = parse_spelled(words(&before).next_back().unwrap_or_default(), &phrase)?;
    let last = originals[word_count - 1];
    let end = last.as_ptr().addr() - text.as_ptr().addr() + last.len();
    let hedge = find_hedge(before.trim_end().trim_end_matches(" a"));
    // A fraction or a multiple stands for a range around it, which a hedge moves to one side.
    let widen = |tolerance: f64| match hedge.map(|hedge| hedge.side) {
        Some(1) => (0.0, tolerance * 3.0),
        Some(-1) => (tolerance * 3.0, 0.0),
        Some(_) => (tolerance * 1.5, tolerance * 1.5),
        None => (tolerance, tolerance),
    };
    let (scaled_end, scales, notation) = trail(text, end, false, style);
    let is_multiple = matches!(spelled, Spelled::Multiple(_)) || is_followed_by_times(&text[end..]);
    let (value, end, scales, notation, slack) = match spelled {
        Spelled::Fraction(fraction) => {
            (fraction * 100.0, end, vec![1.0], Some(Notation::Percent), widen((fraction * 10.0).min(3.0)))
        }
        Spelled::Multiple(value) | Spelled::Cardinal(value) if is_multiple => {
            (value, end, vec![1.0], None, widen(value * 0.08))
        }
        Spelled::Multiple(value) | Spelled::Cardinal(value) => {
            (value, scaled_end, scales, notation, slack(value, 1.0, hedge))
        }
    };
    Some(Written {
        span: word.start..end,
        value,
        is_negative: None,
        notation,
        has_own_scale: scales != [1.0],
        role: Role::InWords { is_measured: is_multiple || notation.is_some() || !scales.contains(&1.0) },
        scales,
        slack,
        hedge,
        is_multiple,
    })
}

fn is_followed_by_times(after: &str) -> bool {
    let word = first_word(after.trim_start_matches([' ', '-', '‑']));
    after.starts_with('×') || among(word, "x times fold mal fach fache fachen fois veces volte vezes keer")
}

/// Returns the hedge that the lower-case text before a number ends with.
fn find_hedge(before: &str) -> Option<Hedge> {
    let is_part = |c: char| c.is_alphanumeric() || matches!(c, '~' | '≈' | '<' | '>');
    hedge(&before.split(|c| !is_part(c)).filter(|word| !word.is_empty()).collect::<Vec<_>>())
}

/// Where the number starts with its currency and sign, and whether that sign is a minus.
fn lead(text: &str, start: usize, floor: usize) -> (usize, Option<bool>) {
    let own = &text[floor.min(start)..start];
    let offset = start - own.len();
    let unsigned_start = offset + own.strip_suffix(CURRENCY).unwrap_or(own).len();
    let after_sign = before_currency(own);
    let Some(before) = after_sign.strip_suffix(MINUS).or(after_sign.strip_suffix('+')) else {
        let is_spelled = after_sign.ends_with("minus ") || after_sign.ends_with("moins ");
        return (unsigned_start, is_spelled.then_some(true));
    };
    // Straight after a word, number or citation, a dash joins things.
    let joins = |c: char| c.is_alphanumeric() || matches!(c, '%' | ']' | ')' | '°');
    if text[..offset + before.len()].ends_with(joins) || after_sign.ends_with("--") {
        return (unsigned_start, None);
    }
    (offset + before.strip_suffix(CURRENCY).unwrap_or(before).len(), Some(!after_sign.ends_with('+')))
}

/// A text without the currency that ends it, such as `€`, `US$` or `CHF `.
fn before_currency(text: &str) -> &str {
    let tight = text.strip_suffix([' ', '\u{a0}']).unwrap_or(text);
    match tight.strip_suffix(CURRENCY) {
        Some(before) => before.trim_end_matches(|c: char| c.is_ascii_uppercase()),
        None => CURRENCY_CODES.iter().find_map(|code| tight.strip_suffix(code)).unwrap_or(text),
    }
}

/// Where the number ends with its scale or percent sign, its scales, and its notation.
fn trail(text: &str, end: usize, is_money: bool, style: Style) -> (usize, Vec<f64>, Option<Notation>) {
    // Emphasis or a citation can come between a number and its scale.
    let mut rest = text[end..].trim_start_matches(['*', '_', ' ', '\u{a0}', '\u{202f}', '\u{2009}']);
    let mut is_attached = !text[end..text.len() - rest.len()].contains(['*', '_']);
    if let Some(cited) = after_citation(rest) {
        (rest, is_attached) = (cited.trim_start_matches(' '), false);
    }
    let (word, start) = (first_word(rest), text.len() - rest.len());
    let through = |length: usize| if is_attached { start + length } else { end };
    if rest.starts_with('%') {
        return (through(1), vec![1.0], Some(Notation::Percent));
    } else if word.is_empty() {
        return (end, vec![1.0], None);
    } else if rest.starts_with("mil millones") {
        return (through("mil millones".len()), vec![1e9], None);
    }
    let lower = word.to_lowercase();
    let (last, scales) = match (scale(&lower, style), possible_scale(&lower)) {
        (Some(scale), _) => (through(word.len()), vec![scale]),
        (None, Some(scale)) if is_money || matches!(word, "k" | "M" | "B") => {
            (through(word.len()), vec![scale])
        }
        (None, Some(scale)) => (if start == end { through(word.len()) } else { end }, vec![1.0, scale]),
        (None, None) => (end, vec![1.0]),
    };
    let phrase = &rest[word.len()..rest.floor_char_boundary(REACH.max(word.len()))];
    (last, scales, Notation::named(&[&*lower].into_iter().chain(words(phrase).take(2)).collect::<Vec<_>>()))
}

/// Trailing zeros are taken as rounding if the text hedges, or if there are several after two real digits.
fn slack(value: f64, place: f64, hedge: Option<Hedge>) -> (f64, f64) {
    let hedge = hedge.map(|hedge| hedge.side);
    let whole = format!("{value:.0}");
    let (real, zeros) = (whole.trim_end_matches('0').len(), whole.len() - whole.trim_end_matches('0').len());
    let is_round = place == 1.0 && real > 0 && (hedge.is_some() || real >= 2 && zeros >= 2);
    let step = if is_round { 10f64.powi(zeros as i32) } else { place };
    // Even a hedged 100 does not stand for 149.
    let step = if is_round { step.min((value / 5.0).max(1.0)) } else { step };
    let reach = |side: i8| match hedge.unwrap_or(0) * side {
        1 => step,
        0 => step / 2.0,
        _ => place / 2.0,
    };
    (reach(-1), reach(1))
}

/// In "3 to 4 million" and "3–4%", the first number may share what follows the second.
fn share_across_ranges(text: &str, all: &mut [Written]) {
    for place in (1..all.len()).rev() {
        let [first, second] = &mut all[place - 1..=place] else { continue };
        let between = text.get(first.span.end..second.span.start).unwrap_or_default();
        let link =
            between.trim_matches(|c: char| c.is_whitespace() || c.is_ascii_digit() || "[]*".contains(c));
        if joins_range(link) && !first.has_own_scale && first.notation.is_none() {
            add_scales(&mut first.scales, second.scales.iter().copied());
            first.notation = second.notation;
        }
    }
}

/// What follows a citation such as `[3]` that the text starts with.
fn after_citation(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('[')?;
    let after = inside.trim_start_matches(|c: char| c.is_ascii_digit());
    after.strip_prefix(']').filter(|_| after.len() < inside.len())
}

pub(super) fn first_word(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len())]
}
