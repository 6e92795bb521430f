//! Units with a scale, such as `million EUR`, and the typed numbers that convert between units.

use crate::evidence::reading::{Notation, declared_scale};
use crate::record::{StoredColumn, StoredTable};

const SCALE_WORDS: [(f64, &str); 5] =
    [(1.0, ""), (1e3, "thousand"), (1e6, "million"), (1e9, "billion"), (1e12, "trillion")];
const TIME_FACTORS: [f64; 10] = [7.0, 12.0, 24.0, 52.0, 60.0, 365.0, 365.25, 1440.0, 3600.0, 86_400.0];

pub(super) fn is_close(left: f64, right: f64) -> bool {
    (left - right).abs() <= 1e-9 * left.abs().max(right.abs())
}

/// Whether multiplying or dividing by `factor` only changes a unit.
pub(super) fn is_conversion(factor: f64) -> bool {
    let is_power = |base: f64| is_close(factor, base.powf(factor.log(base).round()));
    let is_time =
        TIME_FACTORS.iter().any(|&known| is_close(factor, known) || is_close(factor.recip(), known));
    factor > 0.0 && factor.is_finite() && (is_power(10.0) || is_power(1024.0) || is_time)
}

/// Returns `unit` with the scale that the column's name or the table's caption declares, if it has none.
pub(super) fn add_declared_scale(unit: &str, table: &StoredTable, column: &StoredColumn) -> String {
    let is_proportion = [unit, &column.name].iter().any(|text| Notation::stated_in(text).is_some());
    // Text such as `$51M` has its own scale.
    if declared_scale(unit).is_some() || is_proportion || !column.kind.is_numeric() {
        return unit.to_owned();
    }
    let mut declarations = [&column.name].into_iter().chain(&table.caption);
    let scaled = declarations.find_map(|text| {
        let base = if unit.is_empty() { find_currency(text).unwrap_or_default() } else { unit };
        format_unit(declared_scale(text)?, base)
    });
    scaled.unwrap_or_else(|| unit.to_owned())
}

/// Returns the unit of a value in `unit` that is multiplied by `factor`, if there is a word for it.
pub(super) fn rescale_unit(unit: &str, factor: f64) -> Option<String> {
    if is_close(factor, 1.0) {
        return Some(unit.to_owned());
    }
    let Some(scale) = declared_scale(unit) else { return format_unit(factor.recip(), unit) };
    let is_scale_word = |word: &str| declared_scale(word).is_some();
    let words: Vec<_> = unit.split_whitespace().collect();
    let index = words.iter().position(|word| {
        is_scale_word(word) && !word.trim_matches(['(', ')', ',']).contains(['_', '/', '$', '€', '£'])
    })?;
    let before = words[..index].strip_suffix(&["in"]).unwrap_or(&words[..index]);
    let after = words[index + 1..].strip_prefix(&["of"]).unwrap_or(&words[index + 1..]);
    format_unit(scale / factor, [before, after].concat().join(" ").trim_matches([',', ' ']))
}

fn format_unit(scale: f64, base: &str) -> Option<String> {
    let (_, word) = SCALE_WORDS.iter().find(|(known, _)| is_close(*known, scale))?;
    Some(format!("{word} {base}").trim().to_owned())
}

/// Whether two stated units differ in scale or currency.
pub(super) fn are_incompatible(first: &str, second: &str) -> bool {
    let normalise = |unit| {
        find_currency(unit).map(|currency| match &*currency.to_lowercase() {
            "€" | "euro" | "euros" => "eur".to_owned(),
            "£" | "pounds" => "gbp".to_owned(),
            "$" | "dollars" => "usd".to_owned(),
            code => code.to_owned(),
        })
    };
    let has_other_currency =
        normalise(first).zip(normalise(second)).is_some_and(|(first, second)| first != second);
    !first.is_empty()
        && !second.is_empty()
        && (declared_scale(first) != declared_scale(second) || has_other_currency)
}

fn find_currency(text: &str) -> Option<&str> {
    const NAMES: &str = "EUR USD GBP CHF JPY CNY CAD AUD NZD SEK NOK DKK PLN CZK HUF INR BRL MXN ZAR KRW euro euros dollars pounds";
    let mut words = text.split(|character: char| !character.is_alphanumeric());
    let name = words.find(|word| NAMES.split(' ').any(|name| name.eq_ignore_ascii_case(word)));
    name.or_else(|| text.matches(['$', '€', '£']).next())
}
