//! Periods in one spelling: `2024`, `2024-S1`, `2024-Q1`, `2024-03`, `2024-W09` and `2024-03-31`.

use std::fmt;

use crate::{Context, Result, ensure};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Day {
    pub year: u16,
    pub month: u8,
    pub day: u8,
}

impl Day {
    /// `None` if the calendar has no such day.
    pub fn new(year: u16, month: u8, day: u8) -> Option<Self> {
        let exists = (1..=12).contains(&month) && (1..=Self::ending(year, month).day).contains(&day);
        exists.then_some(Self { year, month, day })
    }

    fn ending(year: u16, month: u8) -> Self {
        let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        let day = match month {
            2 => 28 + u8::from(is_leap),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        Self { year, month, day }
    }

    pub fn quarter(self) -> u8 {
        self.month.div_ceil(3)
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Period {
    pub first: Day,
    pub last: Day,
    pub text: String,
}

impl Period {
    /// Also reads `2024-A1`, `2024H1`, `2024Q1`, `2024M03` and `2024-M03`. A week is taken to span its year.
    pub fn parse(text: &str) -> Option<Self> {
        let (year, rest) = text.trim().split_at_checked(4)?;
        let year: u16 = year.parse().ok().filter(|year| *year >= 1000)?;
        let rest = rest.trim_start_matches(['-', ' ']).to_ascii_uppercase();
        let (mark, number) = rest.split_at(rest.find(|it: char| it.is_ascii_digit()).unwrap_or(rest.len()));
        if let Some((month, day)) = number.split_once('-').filter(|_| mark.is_empty()) {
            let first = Day::new(year, month.parse().ok()?, day.parse().ok()?)?;
            return Some(Self { first, last: first, text: first.to_string() });
        }
        let number: u8 = if rest.is_empty() { 1 } else { number.parse().ok()? };
        let (months, place, text) = match (mark, number) {
            ("", _) if rest.is_empty() => (12, 1, year.to_string()),
            ("A", 1) => (12, 1, year.to_string()),
            ("S" | "H", 1..=2) => (6, number, format!("{year}-S{number}")),
            ("Q", 1..=4) => (3, number, format!("{year}-Q{number}")),
            ("" | "M", 1..=12) => (1, number, format!("{year}-{number:02}")),
            ("W", 1..=53) => (12, 1, format!("{year}-W{number:02}")),
            _ => return None,
        };
        let first = Day { year, month: months * (place - 1) + 1, day: 1 };
        Some(Self { first, last: Day::ending(year, months * place), text })
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The time that was asked for, with both ends included.
#[derive(Clone, Debug, Default)]
pub struct Span {
    pub from: Option<Period>,
    pub to: Option<Period>,
}

impl Span {
    pub fn parse(from: Option<&str>, to: Option<&str>) -> Result<Self> {
        let bound = |text: Option<&str>| {
            let period = text.filter(|text| !text.trim().is_empty()).map(|text| {
                Period::parse(text).with_context(|| {
                    format!("{text:?} is not a period; write 2024, 2024-Q1, 2024-03 or 2024-03-31")
                })
            });
            period.transpose()
        };
        let span = Self { from: bound(from)?, to: bound(to)? };
        if let (Some(from), Some(to)) = (&span.from, &span.to) {
            ensure!(from.first <= to.last, "`from` ({from}) is after `to` ({to}); swap them");
        }
        Ok(span)
    }

    pub fn overlaps(&self, period: &Period) -> bool {
        self.from.as_ref().is_none_or(|from| from.first <= period.last)
            && self.to.as_ref().is_none_or(|to| period.first <= to.last)
    }
}

#[cfg(test)]
mod tests {
    use super::{Period, Span};

    #[test]
    fn each_publishers_spelling_becomes_the_same() {
        for (written, text, last) in [
            ("2024-A1", "2024", "2024-12-31"),
            ("2024H1", "2024-S1", "2024-06-30"),
            ("2024q3", "2024-Q3", "2024-09-30"),
            ("2024M02", "2024-02", "2024-02-29"),
            ("1900-M02", "1900-02", "1900-02-28"),
            ("2024-3-5", "2024-03-05", "2024-03-05"),
        ] {
            let period = Period::parse(written).unwrap();
            assert_eq!((&*period.text, &*period.last.to_string()), (text, last));
        }
        for other in ["24", "2024-13", "2023-02-29", "2024-Q5", "2024-Q", "last year", "2020-2024", "202é"] {
            assert_eq!(Period::parse(other), None, "{other}");
        }
    }

    #[test]
    fn a_span_holds_the_months_between_its_ends() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let [from, to, month] = [4, 4, 12].map(|parts| random.u32(2020 * parts..2023 * parts));
            let quarter = |n: u32| format!("{}Q{}", n / 4, n % 4 + 1);
            let period = Period::parse(&format!("{}-{}", month / 12, month % 12 + 1)).unwrap();
            let span = Span::parse(Some(&quarter(from)), Some(&quarter(to)));
            let expected = (from <= to).then(|| (from..=to).contains(&(month / 3)));
            assert_eq!(span.ok().map(|span| span.overlaps(&period)), expected);
        }
    }
}
