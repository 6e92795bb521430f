//! The digits of a number with their separators: `1,234.5`, `1.234,5`, `1 234`, `1.5e3`.

use alala_sdk::prelude::*;

/// Any more digits may not fit an `i64`.
const MAX_SAFE_DIGIT_COUNT: usize = 18;
const POWERS_OF_TEN: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
/// The group separators that cannot be a decimal mark.
pub const GROUP_SEPARATORS: [&str; 6] = [" ", "'", "’", "\u{a0}", "\u{202f}", "\u{2009}"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    Integer(i64),
    Real(f64),
}

impl Amount {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Real(real) => real,
        }
    }

    /// Multiplies by `10^exponent` without a rounding error: 2.3 billion is 2300000000.
    pub fn scale_by(self, exponent: u8) -> Self {
        if exponent == 0 {
            self
        } else {
            format!("{}e{exponent}", self.to_f64()).parse().map_or(self, Self::Real)
        }
    }
}

/// Returns the value of `text`, unless it is not a number with this decimal mark. Codes such as `007` are not.
#[inline]
pub fn parse_digits(text: &str, is_negative: bool, decimal: Decimal) -> Option<Amount> {
    let (mark, group_separator) = match decimal {
        Decimal::Point => (b'.', ","),
        Decimal::Comma => (b',', "."),
    };
    let mut digits = Accumulator::default();
    let mut rest = digits.take_digits(text.as_bytes());
    if digits.count > 1 && text.starts_with('0') {
        return None;
    }
    if rest.first().is_some_and(|&next| next != mark && !next.eq_ignore_ascii_case(&b'e')) {
        rest = digits.take_groups(rest, group_separator)?;
    }
    let integer_digit_count = digits.count;
    if let Some(fraction) = rest.strip_prefix(&[mark]) {
        rest = digits.take_digits(fraction);
        if digits.count == integer_digit_count {
            return None;
        }
    }
    let fraction_digit_count = digits.count - integer_digit_count;
    let signed_value = if is_negative { digits.value.wrapping_neg() } else { digits.value };
    let (mantissa, exponent) = text.split_at_checked(text.len() - rest.len())?;
    match rest {
        _ if digits.count == 0 => None,
        [] if fraction_digit_count == 0 && digits.count <= MAX_SAFE_DIGIT_COUNT => {
            Some(Amount::Integer(signed_value))
        }
        [] if fraction_digit_count == 0 => {
            normalize(mantissa, is_negative, mark).parse().ok().map(Amount::Integer)
        }
        // Both operands are exact, so the quotient is correctly rounded.
        [] if digits.count < POWERS_OF_TEN.len() => {
            Some(Amount::Real(signed_value as f64 / POWERS_OF_TEN[fraction_digit_count]))
        }
        // `12E3` is more often a code.
        [b'e' | b'E', b'0'..=b'9', ..] if fraction_digit_count == 0 => None,
        [] | [b'e' | b'E', ..] => {
            let real: f64 = (normalize(mantissa, is_negative, mark) + exponent).parse().ok()?;
            real.is_finite().then_some(Amount::Real(real))
        }
        _ => None,
    }
}

/// Returns the sign, digits and decimal point in Rust's syntax.
#[cold]
fn normalize(text: &str, is_negative: bool, mark: u8) -> String {
    let bytes = text.bytes().filter(|&byte| byte.is_ascii_digit() || byte == mark);
    let characters = bytes.map(|byte| if byte == mark { '.' } else { char::from(byte) });
    is_negative.then_some('-').into_iter().chain(characters).collect()
}

#[derive(Default)]
struct Accumulator {
    /// Meaningless once `count` exceeds `MAX_SAFE_DIGIT_COUNT`.
    value: i64,
    count: usize,
}

impl Accumulator {
    /// Consumes the leading digits and returns the rest.
    #[inline]
    fn take_digits<'a>(&mut self, mut bytes: &'a [u8]) -> &'a [u8] {
        while let [digit @ b'0'..=b'9', rest @ ..] = bytes {
            self.value = self.value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
            self.count += 1;
            bytes = rest;
        }
        bytes
    }

    /// Consumes the groups after the first. They have three digits, or two in India until the last.
    fn take_groups<'a>(&mut self, mut bytes: &'a [u8], group_separator: &str) -> Option<&'a [u8]> {
        if !(1..=3).contains(&self.count) || self.value == 0 {
            return None;
        }
        let mut separators = [group_separator].into_iter().chain(GROUP_SEPARATORS).map(str::as_bytes);
        let separator = separators.find(|separator| bytes.starts_with(separator))?;
        let mut group_length = 0;
        while let Some(group) = bytes.strip_prefix(separator) {
            bytes = self.take_digits(group);
            group_length = group.len() - bytes.len();
            if group_length != 3 && (group_length, separator) != (2, b",") {
                return None;
            }
        }
        (group_length == 3).then_some(bytes)
    }
}
