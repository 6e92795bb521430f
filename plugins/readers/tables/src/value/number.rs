//! A number with its sign, unit, scale and footnote mark: `−3 %`, `($5)`, `$2,089M`, `84,30-`, `5.3*`.

use super::digits::{Amount, Decimal, GROUP_SEPARATORS, parse_digits};
use super::marks::{is_power_of_ten, is_value_mark};

/// A longer sign precedes any sign that it ends with.
pub const CURRENCY_SIGNS: [&str; 17] =
    ["US$", "NZ$", "HK$", "CA$", "AU$", "R$", "S$", "A$", "C$", "$", "€", "£", "¥", "₹", "₩", "₽", "₺"];
const CURRENCY_CODES: [&str; 18] = [
    "USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "CNY", "INR", "SEK", "NOK", "DKK", "PLN", "BRL", "MXN",
    "ZAR", "kr", "zł",
];
const MEASUREMENT_UNITS: [&str; 28] = [
    "%", "‰", "pp", "bps", "kg", "mg", "g", "t", "lbs", "lb", "km²", "km2", "m²", "m³", "km", "cm", "mm",
    "m", "ft", "ha", "ml", "kWh", "MWh", "GWh", "kW", "MW", "°C", "°F",
];
const MINUS_SIGNS: [char; 5] = ['-', '−', '–', '‐', '‑'];
/// Each suffix with its power of ten.
const SCALES: [(&str, u8); 12] = [
    ("thousand", 3),
    ("million", 6),
    ("billion", 9),
    ("trillion", 12),
    ("mn", 6),
    ("bn", 9),
    ("tn", 12),
    ("MM", 6),
    ("K", 3),
    ("k", 3),
    ("M", 6),
    ("B", 9),
];
/// These are scales only beside a currency: `5m` alone is a length.
const CURRENCY_SCALES: [(&str, u8); 3] = [("m", 6), ("b", 9), ("T", 12)];

/// The parts of a cell, before it is known which mark is the decimal one.
#[derive(Clone, Copy, Default)]
pub struct WrittenNumber<'a> {
    pub digits: &'a str,
    pub has_minus: bool,
    /// Brackets mean minus in accounts, and a standard error or a footnote elsewhere.
    pub has_brackets: bool,
    pub unit: Option<&'static str>,
    /// The power of ten of a suffix such as `M`.
    pub scale: u8,
    /// Whether the suffix could also be part of a code, as in seat `12B` or tenor `3M`.
    pub is_scale_ambiguous: bool,
    /// A footnote or status mark, such as `*` or `p`. Empty if there is none.
    pub mark: &'a str,
}

pub fn is_number(text: &str) -> bool {
    WrittenNumber::parse(text).and_then(WrittenNumber::to_any_amount).is_some()
}

/// Returns the word for a power of ten from [`WrittenNumber::scale`].
pub fn get_scale_name(scale: u8) -> Option<&'static str> {
    SCALES.iter().find(|(_, exponent)| *exponent == scale).map(|(name, _)| *name)
}

impl<'a> WrittenNumber<'a> {
    /// Splits `text` around its digits. [`Self::to_amount`] validates the digits themselves.
    #[inline]
    pub fn parse(text: &'a str) -> Option<Self> {
        let digits = text.strip_prefix('-').unwrap_or(text);
        if let [b'0'..=b'9', .., b'0'..=b'9'] | [b'0'..=b'9'] = digits.as_bytes() {
            return Some(Self { digits, has_minus: digits.len() < text.len(), ..Self::default() });
        }
        Self::parse_affixes(text)
    }

    /// Returns the value without its scale, reading brackets as minus.
    #[inline]
    pub fn to_amount(self, decimal: Decimal) -> Option<Amount> {
        parse_digits(self.digits, self.has_minus || self.has_brackets, decimal)
    }

    pub fn to_any_amount(self) -> Option<Amount> {
        self.to_amount(Decimal::Point).or_else(|| self.to_amount(Decimal::Comma))
    }

    pub fn has_currency(self) -> bool {
        self.unit.is_some_and(|unit| !MEASUREMENT_UNITS.contains(&unit))
    }

    fn parse_affixes(text: &'a str) -> Option<Self> {
        let Some(first_digit) = text.bytes().position(|byte| byte.is_ascii_digit()) else {
            return Self::parse_accounting_zero(text);
        };
        let start = first_digit - usize::from(text[..first_digit].ends_with(['.', ',']));
        let (prefix, rest) = text.split_at(start);
        let (digits, suffix) = rest.split_at(measure_digits(rest));
        let is_telephone_number = prefix == "+" && digits.len() > 8 && !digits.contains(['.', ',']);
        let mut number = Self { digits, ..Self::default() };
        number.read_prefix(prefix).filter(|()| !is_telephone_number && !is_power_of_ten(text))?;
        number.read_suffix(suffix)?;
        // `(-3.1)` is negative whatever its brackets mean.
        number.has_brackets &= !number.has_minus;
        Some(number)
    }

    /// An accounting format shows zero as `$ -`.
    fn parse_accounting_zero(text: &str) -> Option<Self> {
        let sign = text.strip_prefix('-').or_else(|| text.strip_suffix('-'))?.trim();
        let unit = CURRENCY_SIGNS.into_iter().find(|&unit| unit == sign)?;
        Some(Self { digits: "0", unit: Some(unit), ..Self::default() })
    }

    fn read_prefix(&mut self, prefix: &'a str) -> Option<()> {
        // Exporters put an apostrophe before a sign, so that a spreadsheet does not take the cell for a formula.
        let mut rest =
            prefix.strip_prefix('\'').filter(|rest| rest.starts_with(['-', '+'])).unwrap_or(prefix);
        let unmarked = rest.trim_start_matches(['*', '†', '‡']);
        (self.mark, rest) = rest.split_at(rest.len() - unmarked.len());
        loop {
            rest = rest.trim_start();
            rest = match rest.chars().next() {
                None => return Some(()),
                Some('+') => &rest[1..],
                Some('(') if !self.has_brackets => {
                    self.has_brackets = true;
                    &rest[1..]
                }
                Some(sign) if MINUS_SIGNS.contains(&sign) && !self.has_minus => {
                    self.has_minus = true;
                    &rest[sign.len_utf8()..]
                }
                _ => self.take_unit(rest, CURRENCY_SIGNS.iter().chain(&CURRENCY_CODES).chain(&["%"]))?,
            };
        }
    }

    fn read_suffix(&mut self, suffix: &'a str) -> Option<()> {
        let mut is_bracket_open = self.has_brackets;
        let mut rest = suffix;
        loop {
            let token = rest.trim_start();
            let units = CURRENCY_SIGNS.iter().chain(&CURRENCY_CODES).chain(&MEASUREMENT_UNITS);
            rest = if let Some(after) = token.strip_prefix(')').filter(|_| is_bracket_open) {
                is_bracket_open = false;
                after
            } else if token.strip_prefix(MINUS_SIGNS) == Some("") && !self.has_minus && !self.is_year() {
                self.has_minus = true;
                ""
            } else if let Some(after) = self.take_scale(token).or_else(|| self.take_unit(token, units)) {
                after
            } else {
                break;
            };
        }
        if !rest.is_empty() {
            let is_integer = rest == suffix && self.digits.bytes().all(|byte| byte.is_ascii_digit());
            self.mark = is_value_mark(rest, is_integer).then(|| rest.trim_start())?;
        }
        (!is_bracket_open).then_some(())
    }

    /// `2019–` is an open period.
    fn is_year(&self) -> bool {
        self.digits.len() == 4 && matches!(self.digits.parse(), Ok(1900..=2100))
    }

    fn take_unit<'u>(
        &mut self,
        text: &'a str,
        mut units: impl Iterator<Item = &'u &'static str>,
    ) -> Option<&'a str> {
        if self.unit.is_some() {
            return None;
        }
        let (unit, rest) = units.find_map(|&unit| Some((unit, strip_word(text, unit)?)))?;
        self.unit = Some(unit);
        Some(rest)
    }

    fn take_scale(&mut self, text: &'a str) -> Option<&'a str> {
        if self.scale > 0 {
            return None;
        }
        let has_currency = self.has_currency() || CURRENCY_SIGNS.iter().any(|sign| text.ends_with(sign));
        let mut scales = SCALES.iter().chain(CURRENCY_SCALES.iter().filter(|_| has_currency));
        let (scale, rest) = scales.find_map(|&(name, scale)| Some((scale, strip_word(text, name)?)))?;
        self.scale = scale;
        self.is_scale_ambiguous =
            !has_currency && text.starts_with(['K', 'M', 'B']) && !self.digits.contains(['.', ',']);
        Some(rest)
    }
}

/// Strips `word` from the start of `text`, unless it is only the start of a longer word.
fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let rest = text.strip_prefix(word)?;
    (!(word.ends_with(char::is_alphabetic) && rest.starts_with(char::is_alphabetic))).then_some(rest)
}

/// Returns the length of the digits, separators and exponent at the start of `text`.
fn measure_digits(text: &str) -> usize {
    let is_digit = |character: char| character.is_ascii_digit();
    let mut rest = text.trim_start_matches(is_digit);
    let joiners = || [".", ",", "e", "E", "e-", "E-", "e+", "E+"].into_iter().chain(GROUP_SEPARATORS);
    while let Some(after) =
        joiners().find_map(|joiner| rest.strip_prefix(joiner).filter(|after| after.starts_with(is_digit)))
    {
        rest = after.trim_start_matches(is_digit);
    }
    text.len() - rest.len()
}
