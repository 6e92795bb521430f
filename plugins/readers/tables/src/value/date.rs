//! Dates and periods as people write them: `31/03/2024`, `3/31/24 2:05 PM`, `29-DEC-23`, `Q1 2024`, `January 2024`.

use std::fmt::{self, Display};

use alala_sdk::stats::Day;

const MONTH_NAMES: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const MAX_LENGTH: usize = "September 30, 2024, 11:59:59\u{202f}PM".len();

#[derive(Clone, Copy, PartialEq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// A parsed date. It displays in ISO 8601 order.
#[derive(Clone, Copy, PartialEq)]
pub enum WrittenDate<'a> {
    Quarter(u16, u8),
    Month(u16, u8),
    Day(Day),
    /// With the hour of 24, and what follows it: `05` or `05:30`.
    Timestamp(Day, u8, &'a str),
}

impl<'a> WrittenDate<'a> {
    /// `order` decides only what `text` leaves open.
    pub fn parse(text: &'a str, order: DateOrder) -> Option<Self> {
        if text.len() > MAX_LENGTH {
            return None;
        }
        let Some((start, minutes)) = text.split_once(':') else {
            return parse_day(text, order).map(Self::Day).or_else(|| parse_period(text));
        };
        let (date, hour) = start.rsplit_once(' ')?;
        let (hour, minutes) = parse_time(hour, minutes)?;
        Some(Self::Timestamp(parse_day(date.trim_end_matches(','), order)?, hour, minutes))
    }
}

impl Display for WrittenDate<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Quarter(year, quarter) => write!(formatter, "{year}-Q{quarter}"),
            Self::Month(year, month) => write!(formatter, "{year}-{month:02}"),
            Self::Day(day) => day.fmt(formatter),
            Self::Timestamp(day, hour, minutes) => write!(formatter, "{day}T{hour:02}:{minutes}"),
        }
    }
}

fn split_parts(text: &str) -> impl Iterator<Item = &str> {
    text.split(['/', '.', '-', ' ', ',', '\n']).filter(|part| !part.is_empty())
}

fn is_name(part: &str) -> bool {
    part.starts_with(|character: char| character.is_ascii_alphabetic())
}

fn parse_day(text: &str, order: DateOrder) -> Option<Day> {
    let mut parts = split_parts(text);
    let (Some(first), Some(second), Some(third), None) =
        (parts.next(), parts.next(), parts.next(), parts.next())
    else {
        return None;
    };
    let (year, month, day) = match order {
        _ if first.len() == 4 && !is_name(first) => (first, second, third),
        _ if is_name(first) => (third, first, second),
        // Nobody who puts the month first writes dots.
        DateOrder::MonthFirst if !is_name(second) && !text.contains('.') => (third, first, second),
        _ => (third, second, first),
    };
    if is_name(month) {
        return Day::new(parse_year(year)?, parse_month_name(month)?, day.parse().ok()?);
    }
    // Digits in groups are more often a telephone number, `2024.1.2` is a version and `10-11-12` is a code.
    let is_other = text.contains([' ', ','])
        || first.len() == 4 && text.contains('.') && text.len() < 10
        || year.len() == 2 && (text.contains('-') || text.contains('.') && text.len() < 8);
    Day::new(parse_year(year).filter(|_| !is_other)?, month.parse().ok()?, day.parse().ok()?)
}

fn parse_period(text: &str) -> Option<WrittenDate<'static>> {
    let mut parts = split_parts(text);
    let (year, period) = match (parts.next()?, parts.next(), parts.next()) {
        (only, None, _) if only.as_bytes().get(1) == Some(&b'Q') => (&only[2..], &only[..2]),
        (only, None, _) => only.split_at_checked(4)?,
        (first, Some(second), None) if first.len() == 4 && !is_name(first) => (first, second),
        // `Mar 15` is a day, and `Mar-15` is how a spreadsheet shows a month.
        (first, Some(second), None) if second.len() == 4 || text.contains('-') || first.contains('Q') => {
            (second, first)
        }
        _ => return None,
    };
    let full_year = parse_year(year)?;
    match period.as_bytes() {
        [b'Q', quarter @ b'1'..=b'4'] | [quarter @ b'1'..=b'4', b'Q'] => {
            Some(WrittenDate::Quarter(full_year, quarter - b'0'))
        }
        [b'M', b'0'..=b'9', ..] => {
            parse_month_number(&period[1..]).map(|month| WrittenDate::Month(full_year, month))
        }
        // `2010/11` is a fiscal year, so only `11/2010` is a month.
        [b'0' | b'1', _] if text.strip_circumfix(period, year) == Some("/") => {
            parse_month_number(period).map(|month| WrittenDate::Month(full_year, month))
        }
        _ => parse_month_name(period).map(|month| WrittenDate::Month(full_year, month)),
    }
}

/// Two digits from 30 to 68 are rejected: spreadsheets put them in the 1900s, and POSIX in the 2000s.
fn parse_year(text: &str) -> Option<u16> {
    match (text.len(), text.parse().ok().filter(|_| !text.starts_with('+'))?) {
        (4, year @ 1700..=2200) => Some(year),
        (2, year @ 0..30) => Some(2000 + year),
        (2, year @ 69..) => Some(1900 + year),
        _ => None,
    }
}

fn parse_month_number(text: &str) -> Option<u8> {
    text.parse().ok().filter(|month| (1..=12).contains(month))
}

fn parse_month_name(name: &str) -> Option<u8> {
    let is_named =
        |month: &str| month.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
    (1..).zip(MONTH_NAMES).find(|(_, month)| name.len() >= 3 && is_named(month)).map(|(number, _)| number)
}

/// Parses the two sides of the first colon in `14:05` or `2:05:30 PM`.
fn parse_time<'a>(hour: &str, rest: &'a str) -> Option<(u8, &'a str)> {
    let (minutes, meridiem) = rest.split_at(rest.trim_end_matches(char::is_alphabetic).len());
    let minutes = minutes.trim_end();
    let is_short_number = matches!(hour.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'9', _]);
    let hour = match (hour.parse().ok().filter(|_| is_short_number)?, meridiem) {
        (hour @ 0..=23, "") => hour,
        (hour @ 1..=12, "AM" | "am") => hour % 12,
        (hour @ 1..=12, "PM" | "pm") => hour % 12 + 12,
        _ => return None,
    };
    let is_sexagesimal = |part: &str| matches!(part.as_bytes(), [b'0'..=b'5', b'0'..=b'9']);
    (minutes.len() <= 5 && minutes.split(':').all(is_sexagesimal)).then_some((hour, minutes))
}

/// Also true of some dates that cannot be read, such as `31/03/45` and `31/03/2024 29:05`.
pub fn looks_like_date(text: &str) -> bool {
    let date = text.split_once(' ').map_or(text, |(date, _)| date);
    let is_digits =
        |part: &str| matches!(part.len(), 1 | 2 | 4) && part.bytes().all(|byte| byte.is_ascii_digit());
    let has_shape = |separator| {
        let mut parts = date.split(separator);
        parts.clone().count() == 3
            && parts.all(|part| is_digits(part) || separator == '-' && parse_month_name(part).is_some())
    };
    has_shape('/')
        || has_shape('-')
        || [DateOrder::DayFirst, DateOrder::MonthFirst]
            .into_iter()
            .any(|order| WrittenDate::parse(text, order).is_some())
}
