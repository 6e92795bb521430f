//! Dates, times and periods as intervals of time, in place of text.

use std::cmp::Ordering;

use jiff::civil::{Date, DateTime, ISOWeekDate, Time, Weekday};
use jiff::fmt::temporal::Pieces;
use jiff::{SignedDuration, ToSpan};
use rusqlite::functions::Context;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Result};

use super::{FLAGS, refuse};
use crate::store::cell_of;

const DAY: SignedDuration = SignedDuration::from_hours(24);
/// The Julian day of 9999-12-31, beyond which SQLite's date functions give NULL.
const MAX_JULIAN_DAY: f64 = 5_373_484.5;

/// The half-open interval from `start` to `end`, in local time.
#[derive(Clone, Copy, Debug)]
pub struct Period {
    start: DateTime,
    end: DateTime,
    utc_offset: Option<SignedDuration>,
}

impl Period {
    /// Reads `2024`, `2024-S1`, `2024-Q1`, `2024-03`, `2024-W09`, `2024-03-31`, or a date with a time.
    pub fn parse(text: &str) -> Option<Self> {
        let (year, rest) = text.split_at_checked(4)?;
        let year: i16 = year.parse().ok().filter(|year| *year >= 1000)?;
        let parse_index =
            |digits: &str| digits.parse::<i8>().ok().filter(|index| *index >= 1 && digits.len() <= 2);
        let span_months = |index: i8, length: i8| {
            Some((
                Date::new(year, (index - 1).checked_mul(length)?.checked_add(1)?, 1).ok()?,
                length.months(),
            ))
        };
        let (first_day, length) = match rest.strip_prefix('-').unwrap_or(rest).split_at_checked(1) {
            _ if rest.is_empty() => span_months(1, 12)?,
            Some(("S" | "H", index)) => span_months(parse_index(index)?, 6)?,
            Some(("Q", index)) => span_months(parse_index(index)?, 3)?,
            Some(("M", index)) => span_months(parse_index(index)?, 1)?,
            Some(("W", index)) => {
                (ISOWeekDate::new(year, parse_index(index)?, Weekday::Monday).ok()?.date(), 7.days())
            }
            _ if text.len() > 10 => return Self::parse_instant(text),
            _ => match rest.strip_prefix('-')?.split_once('-') {
                None => span_months(parse_index(&rest[1..])?, 1)?,
                Some((month, day)) => {
                    (Date::new(year, parse_index(month)?, parse_index(day)?).ok()?, 1.days())
                }
            },
        };
        let end = first_day.checked_add(length).map_or(DateTime::MAX, DateTime::from);
        Some(Self { start: first_day.into(), end, utc_offset: None })
    }

    fn parse_instant(text: &str) -> Option<Self> {
        let pieces = Pieces::parse(text).ok()?;
        let start = pieces.date().to_datetime(pieces.time()?);
        let utc_offset =
            pieces.to_numeric_offset().map(|offset| SignedDuration::from_secs(offset.seconds().into()));
        Some(Self { start, end: start.saturating_add(SignedDuration::from_nanos(1)), utc_offset })
    }

    fn get_length(self) -> SignedDuration {
        self.end.duration_since(self.start)
    }

    fn is_year(self) -> bool {
        self.get_length() > DAY * 360
    }

    /// Returns it in the local time of `other`, if both state their offsets.
    fn align_with(self, other: Self) -> Self {
        let shift =
            other.utc_offset.zip(self.utc_offset).map_or(SignedDuration::ZERO, |(to, from)| to - from);
        Self { start: self.start.saturating_add(shift), end: self.end.saturating_add(shift), ..self }
    }

    /// Returns its order relative to `bound` for `operator`, or `None` if `bound` falls inside it so that only
    /// a part of it would pass. Whatever lies within `bound` is equal to it.
    fn compare(self, bound: Self, operator: &str) -> Option<Ordering> {
        let bound = bound.align_with(self);
        // A month is commonly written as its first day.
        let is_first_day = self.start == bound.start && bound.get_length() <= DAY;
        let is_same_edge = match operator {
            ">=" | "<" => self.start >= bound.start,
            "<=" | ">" => self.end.duration_since(bound.end) < SignedDuration::from_secs(1),
            _ => false,
        };
        match () {
            () if self.end <= bound.start => Some(Ordering::Less),
            () if self.start >= bound.end => Some(Ordering::Greater),
            () if self.start >= bound.start && self.end <= bound.end || is_first_day || is_same_edge => {
                Some(Ordering::Equal)
            }
            () => (!operator.contains(['<', '>']) || operator == "<>").then_some(Ordering::Less),
        }
    }
}

pub(super) fn register(db: &Connection) -> Result<()> {
    db.create_scalar_function("compare_periods", 3, FLAGS, |context| compare_periods(context))?;
    db.create_scalar_function("subtract_periods", 2, FLAGS, |context| subtract_periods(context))?;
    db.create_scalar_function("period_start", 2, FLAGS, |context| find_period_start(context))
}

fn get_text(context: &Context<'_>, index: usize) -> Option<String> {
    Some(cell_of(context.get_raw(index)).to_string()).filter(|text| !text.is_empty())
}

fn require_period(text: &str) -> Result<Period> {
    Period::parse(text).map_or_else(
        || refuse(format!("\"{text:.40}\" is no ISO date. Exclude it, or rearrange it as '2024-03-31' with substr and ||")),
        Ok,
    )
}

/// Returns -1, 0 or 1, which the operator in the third argument then compares with 0.
fn compare_periods(context: &Context<'_>) -> Result<Option<i8>> {
    let operator = context.get_raw(2).as_str()?;
    let (Some(value), Some(bound)) = (get_text(context, 0), get_text(context, 1)) else {
        return Ok(operator.starts_with("IS").then_some(1));
    };
    if Period::parse(&value).is_none() && !matches!(operator, "<" | "<=" | ">" | ">=") {
        return Ok(Some(1));
    }
    match require_period(&value)?.compare(require_period(&bound)?, operator) {
        Some(ordering) => Ok(Some(ordering as i8)),
        None => refuse(format!(
            "{bound} falls inside the period {value}, so the comparison has no single answer. Write the bound as a period like {value}"
        )),
    }
}

/// Returns the number of years between two years, or of days between two dates or times.
fn subtract_periods(context: &Context<'_>) -> Result<Value> {
    let (Some(left), Some(right)) = (get_text(context, 0), get_text(context, 1)) else {
        return Ok(Value::Null);
    };
    let (later, earlier) = (require_period(&left)?, require_period(&right)?);
    if later.is_year() && earlier.is_year() {
        return Ok((later.start.year() - earlier.start.year()).into());
    }
    if later.get_length().max(earlier.get_length()) > DAY {
        return refuse(format!(
            "{left} - {right} has no obvious unit. Write julianday(a) - julianday(b) for the days between their starts"
        ));
    }
    Ok(later.start.duration_since(earlier.align_with(later).start).div_duration_f64(DAY).into())
}

/// Returns the first argument in a form that SQLite's date functions read correctly. The second is the number
/// of modifiers that they are given.
fn find_period_start(context: &Context<'_>) -> Result<Value> {
    let Some(text) = get_text(context, 0) else { return Ok(Value::Null) };
    match (Period::parse(&text), text.parse::<f64>()) {
        (Some(period), _) if period.get_length() >= DAY => Ok(period.start.date().to_string().into()),
        (None, Ok(number)) if number > MAX_JULIAN_DAY && context.get_raw(1) == ValueRef::Integer(0) => {
            refuse(format!(
                "{text:.40} is no ISO date. If it is in seconds since 1970, add the modifier 'unixepoch'"
            ))
        }
        (None, Ok(number)) => Ok(number.into()),
        (None, Err(_)) if !text.eq_ignore_ascii_case("now") && text.parse::<Time>().is_err() => {
            require_period(&text).map(|_| Value::Null)
        }
        _ => Ok(text.into()),
    }
}
