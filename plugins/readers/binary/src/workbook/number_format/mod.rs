//! The meaning that an Excel number format adds to a stored number. Rounding is left out.

mod affix;
mod section;
mod token;

use grid::Attributes;
use jiff::SignedDuration;
use jiff::civil::{DateTime, date};
use section::{Notation, Section};
use token::Token;

use crate::datetime::{SECONDS_PER_DAY, format_date, format_time};

/// Excel's own limit is 255 characters.
const MAX_CODE_LENGTH: usize = 1024;

/// The date system of a workbook.
#[derive(Clone, Copy)]
pub enum Epoch {
    /// Counts 29 February 1900, which did not exist.
    Excel1900,
    Excel1904,
}

impl Epoch {
    pub fn new(is_1904: bool) -> Self {
        if is_1904 { Self::Excel1904 } else { Self::Excel1900 }
    }

    fn convert_serial(self, days: f64) -> Option<DateTime> {
        let origin = match self {
            Self::Excel1900 if (1.0..60.0).contains(&days) => date(1899, 12, 31),
            Self::Excel1900 => date(1899, 12, 30),
            Self::Excel1904 => date(1904, 1, 1),
        };
        DateTime::from(origin).checked_add(convert_days(days)).ok().filter(|datetime| datetime.year() > 0)
    }
}

#[derive(Debug, PartialEq)]
pub enum FormattedValue {
    Number(f64),
    Code(String),
    Date(String),
    Time(String),
}

pub struct NumberFormat {
    /// Never empty.
    sections: Vec<Section>,
}

impl NumberFormat {
    /// Returns `None` for a code that adds no meaning to any number.
    pub fn parse(code: &str) -> Option<Self> {
        if code.len() > MAX_CODE_LENGTH {
            return None;
        }
        let tokens = token::tokenize(code);
        let section_tokens = tokens.split(|token| *token == Token::Separator).take(3);
        // A last section with `@` is for text, wherever it stands.
        let numeric = section_tokens
            .enumerate()
            .filter(|(index, tokens)| *index == 0 || !tokens.contains(&Token::Text));
        let mut sections: Vec<_> = numeric.map(|(_, tokens)| Section::parse(tokens)).collect();
        if let Some(model) = sections.iter().find(|section| section.shows_number).cloned() {
            for section in sections.iter_mut().filter(|section| !section.shows_number) {
                section.inherit(&model);
            }
        }
        (!sections.iter().all(Section::is_plain)).then_some(Self { sections })
    }

    /// Returns `number` as the format shows it, and sets the unit and marker of `attributes`.
    pub fn apply(&self, number: f64, epoch: Epoch, attributes: &mut Attributes) -> FormattedValue {
        let section = self.select_section(number);
        attributes.unit.clone_from(&section.unit);
        attributes.marker.clone_from(&section.marker);
        let formatted = match &section.notation {
            Notation::Scaled(exponent) => {
                Some(FormattedValue::Number(shift_decimal_point(number, *exponent)))
            }
            Notation::Code(pattern) => format_code(number, pattern).map(FormattedValue::Code),
            Notation::Duration => {
                Some(FormattedValue::Number((number * SECONDS_PER_DAY * 1e3).round() / 1e3))
            }
            // A count of days below a year is a time that ran past midnight, and not a date.
            Notation::Time if number.abs() < 366.0 => {
                Some(FormattedValue::Time(format_time(convert_days(number))))
            }
            Notation::Date if matches!(epoch, Epoch::Excel1900) && (0.0..1.0).contains(&number) => {
                Some(FormattedValue::Time(format_time(convert_days(number))))
            }
            Notation::Date | Notation::Time => {
                epoch.convert_serial(number).map(format_date).map(FormattedValue::Date)
            }
        };
        formatted.unwrap_or(FormattedValue::Number(number))
    }

    fn select_section(&self, number: f64) -> &Section {
        let count = self.sections.len();
        let applies = |&(index, section): &(usize, &Section)| match (section.condition, index) {
            (Some(condition), _) => condition.is_met_by(number),
            (None, 0) => number > 0.0 || (number == 0.0 && count == 2),
            (None, 1) => number < 0.0 || count == 2,
            (None, _) => true,
        };
        self.sections.iter().enumerate().find(applies).map_or(&self.sections[0], |(_, section)| section)
    }
}

/// Rounds to milliseconds, the precision of Excel.
fn convert_days(days: f64) -> SignedDuration {
    SignedDuration::from_millis((days * SECONDS_PER_DAY * 1e3).round() as i64)
}

/// Multiplies by `10^exponent` in decimal, at the 15 digits that Excel shows, so that 0.07 becomes exactly 7.
fn shift_decimal_point(number: f64, exponent: i32) -> f64 {
    let shift = || {
        let text = format!("{number:.14e}");
        let (mantissa, stored_exponent) = text.split_once('e')?;
        format!("{mantissa}e{}", stored_exponent.parse::<i32>().ok()? + exponent).parse().ok()
    };
    if exponent == 0 { number } else { shift().unwrap_or(number) }
}

/// Fills the zeros of `pattern` with the digits of a whole `number`.
fn format_code(number: f64, pattern: &str) -> Option<String> {
    if number.fract() != 0.0 || !(0.0..1e15).contains(&number) {
        return None;
    }
    let width = pattern.matches('0').count();
    let digits = format!("{:0width$}", number as u64);
    let (overflow, digits) = digits.split_at(digits.len() - width);
    let mut digits = digits.chars();
    let filled = pattern
        .chars()
        .filter_map(|character| if character == '0' { digits.next() } else { Some(character) });
    Some(overflow.chars().chain(filled).collect())
}
