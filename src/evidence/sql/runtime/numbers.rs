//! Reading text such as `$(1,200.50)` as a number.

use std::sync::{Arc, OnceLock};

use rusqlite::functions::Context;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Result};

use super::{FLAGS, Period, refuse};

#[derive(Clone, Copy, PartialEq)]
pub enum Decimal {
    Point,
    Comma,
}

/// The first text with a digit that `number()` turned into NULL.
pub type DroppedText = Arc<OnceLock<String>>;

/// Registers three functions of `(value, decimal separator, column name)`, which differ in what they make of
/// text that is no number: `number` gives NULL, `prefer_number` the text, and `require_number` an error.
pub(super) fn register(db: &Connection) -> Result<DroppedText> {
    let dropped = DroppedText::default();
    for argument_count in [1, 3] {
        let dropped = dropped.clone();
        db.create_scalar_function("number", argument_count, FLAGS, move |context| {
            read_argument(context, |text| {
                if text.contains(|character: char| character.is_ascii_digit()) {
                    dropped.get_or_init(|| format!("{text:.40}"));
                }
                Ok(Value::Null)
            })
        })?;
    }
    db.create_scalar_function("prefer_number", 3, FLAGS, |context| {
        read_argument(context, |text| {
            Ok(parse_boolean(text).map_or_else(|| text.to_owned().into(), Value::from))
        })
    })?;
    db.create_scalar_function("require_number", 3, FLAGS, |context| {
        read_argument(context, |text| {
            let name: String = context.get(2)?;
            match parse_boolean(text) {
                Some(truth) => Ok(truth.into()),
                None if text.trim().is_empty() => Ok(Value::Null),
                None if Period::parse(text).is_some() => refuse(format!(
                    "{name} has dates such as \"{text:.40}\", which are no numbers. Write strftime('%Y', {name}) for the year, or date({name}, '+1 day') to add time"
                )),
                None => refuse(format!(
                    "{name} is text, and \"{text:.40}\" in it would be miscounted. Write number({name}), which is NULL for what is no number, or {name} COLLATE BINARY to order it as text"
                )),
            }
        })
    })?;
    Ok(dropped)
}

fn read_argument(context: &Context<'_>, on_other_text: impl FnOnce(&str) -> Result<Value>) -> Result<Value> {
    let text = match context.get_raw(0) {
        ValueRef::Null => return Ok(Value::Null),
        ValueRef::Integer(integer) => return Ok(integer.into()),
        ValueRef::Real(number) => return Ok(number.into()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes),
    };
    if let Ok(integer) = text.parse::<i64>() {
        return Ok(integer.into());
    }
    let has_commas = context.len() > 1 && context.get_raw(1) == ValueRef::Text(b",");
    let styles = if has_commas { [Decimal::Comma, Decimal::Point] } else { [Decimal::Point, Decimal::Comma] };
    match styles.into_iter().find_map(|decimal| parse_number(&text, decimal)) {
        Some(number) => Ok(number.into()),
        None => on_other_text(&text),
    }
}

pub fn parse_boolean(text: &str) -> Option<bool> {
    let truths = [("true", true), ("false", false), ("yes", true), ("no", false)];
    // `NO` is Norway.
    truths
        .into_iter()
        .find(|(word, _)| text.eq_ignore_ascii_case(word) && text != "NO")
        .map(|(_, truth)| truth)
}

/// Reads a whole text as one number, with its sign, currency, separators, percent sign and scale.
pub fn parse_number(text: &str, decimal: Decimal) -> Option<f64> {
    let is_digit = |character: char| character.is_ascii_digit();
    let (start, end) = (text.find(is_digit)?, text.rfind(is_digit)? + 1);
    let start = if text[..start].ends_with(['.', ',']) { start - 1 } else { start };
    let (prefix, suffix) = (&text[..start], text[end..].strip_prefix('.').unwrap_or(&text[end..]));

    let is_minus = |character: char| matches!(character, '-' | '−' | '–');
    let is_bracketed = prefix.contains('(');
    let sign_count =
        prefix.matches(is_minus).chain(suffix.matches(is_minus)).count() + usize::from(is_bracketed);
    if is_bracketed != suffix.contains(')') || sign_count > 1 {
        return None;
    }
    let is_symbol = |character: char| "$€£¥₹₩₽₺₪".contains(character);
    let is_separator = |character: char| {
        character.is_whitespace() || is_minus(character) || is_symbol(character) || "+()%".contains(character)
    };
    let list_words = |affix| str::split(affix, is_separator).filter(|word| !word.is_empty());
    let is_code = |word: &str| {
        matches!(word, "USD" | "EUR" | "GBP" | "CHF" | "JPY" | "CNY" | "CAD" | "AUD" | "INR" | "kr")
    };
    let has_currency = text.contains(is_symbol) || list_words(prefix).chain(list_words(suffix)).any(is_code);
    // The letters of `US$` and `R$`.
    if !list_words(prefix)
        .all(|word| is_code(word) || word.len() <= 2 && prefix.contains(&format!("{word}$")))
    {
        return None;
    }
    let exponent = match list_words(suffix).filter(|word| !is_code(word)).collect::<Vec<_>>()[..] {
        [] => 0,
        [word] => parse_scale(word, has_currency)?,
        _ => return None,
    };
    let digits = normalise_digits(&text[start..end], decimal)?;
    let magnitude: f64 =
        if exponent == 0 { digits.parse() } else { format!("{digits}e{exponent}").parse() }.ok()?;
    magnitude.is_finite().then_some(if sign_count == 1 { -magnitude } else { magnitude })
}

/// Returns the power of ten that `word` stands for. With no currency, `5m` may be metres and `12B` a seat.
fn parse_scale(word: &str, has_currency: bool) -> Option<u8> {
    match (&*word.to_lowercase(), has_currency) {
        ("k" | "thousand", _) => Some(3),
        ("mn" | "mio" | "million", _) | ("m" | "mm", true) => Some(6),
        ("m", false) if word == "M" => Some(6),
        ("bn" | "mrd" | "billion", _) | ("b", true) => Some(9),
        ("tn" | "trillion", _) | ("t", true) => Some(12),
        _ => None,
    }
}

/// Removes group separators, which must be three digits apart (or two, as in `1,20,000`).
fn normalise_digits(digits: &str, decimal: Decimal) -> Option<String> {
    let (point, separator) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, "0"));
    let groups: Vec<_> = whole.split([separator, ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’']).collect();
    if let [first, middle @ .., last] = &groups[..] {
        let is_grouped = (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && last.len() == 3
            && [2, 3].iter().any(|length| middle.iter().all(|group| group.len() == *length));
        is_grouped.then_some(())?;
    }
    let whole = groups.concat();
    Some(if digits.contains(point) { format!("{whole}.{fraction}") } else { whole })
}
