//! Values in whole units, with no "million" left to overlook.

use crate::{Context, Result};

const SCALES: [(&str, i32); 4] = [("thousand", 3), ("million", 6), ("billion", 9), ("trillion", 12)];

/// A unit, and the power of ten that brings the source's numbers to it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unit {
    pub name: Option<String>,
    pub power: i32,
}

impl Unit {
    /// Takes the scale out of `Billions of Dollars` or `Current prices, million euro`. Where it could
    /// mean anything else, as in `per thousand`, the name and the numbers stay as they are.
    pub fn parse(name: &str) -> Self {
        let lower = name.to_ascii_lowercase();
        let mut scales = SCALES.iter().flat_map(|&(word, power)| {
            lower.match_indices(word).map(move |(start, _)| (start, start + word.len(), power))
        });
        let unscaled = scales.next().filter(|_| scales.next().is_none()).and_then(|(start, end, power)| {
            let before = &lower[..start];
            let is_ratio = before.contains('%') || before.split(' ').any(|word| word.starts_with("per"));
            let leads = before.is_empty() || before.ends_with(", ") && !is_ratio;
            let rest = name[end..].strip_prefix('s').unwrap_or(&name[end..]);
            let rest = if rest.is_empty() { "number" } else { rest.strip_prefix(' ')? };
            let name = format!("{}{}", &name[..start], rest.strip_prefix("of ").unwrap_or(rest));
            leads.then_some(Self { name: Some(name), power })
        });
        unscaled.unwrap_or_else(|| Self { name: (!name.is_empty()).then(|| name.into()), power: 0 })
    }

    /// Moves the decimal point, since multiplying would turn 4.35 thousand into 4349.999999999999.
    pub(super) fn apply(&self, value: f64) -> f64 {
        if self.power == 0 { value } else { format!("{value}e{}", self.power).parse().unwrap_or(value) }
    }
}

/// A number sent as text, or `None` for a mark that means missing.
pub fn parse_value(text: &str) -> Result<Option<f64>> {
    if matches!(text, "" | "." | ".." | "-" | "NA" | "NaN") {
        return Ok(None);
    }
    text.parse().map(Some).with_context(|| format!("the source sent {text:?} where a number belongs"))
}

#[test]
fn only_a_scale_that_leads_its_unit_is_applied() {
    for (written, name, value) in [
        ("Billions of Chained 2017 Dollars", "Chained 2017 Dollars", 4_350_000_000.0),
        ("Current prices, million euro", "Current prices, euro", 4_350_000.0),
        ("Thousand euro per person", "euro per person", 4350.0),
        ("Thousands", "number", 4350.0),
    ] {
        let unit = Unit::parse(written);
        assert_eq!((unit.name.as_deref(), unit.apply(4.35)), (Some(name), value));
    }
    for kept in [
        "Per thousand persons",
        "Percentage of total, million euro",
        "100 Million Yen",
        "Thousand million euro",
        "Million euro/Million ECU",
        "Millionths",
    ] {
        assert_eq!(Unit::parse(kept), Unit { name: Some(kept.into()), power: 0 });
    }
}
