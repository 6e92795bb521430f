//! Times as seconds since 1970, and ticks that fall on the calendar.

use std::ops::Range;

use jiff::civil::{Date, DateTime, ISOWeekDate, Weekday, datetime};
use jiff::{SignedDuration, Timestamp};

pub(super) const DAY: f64 = 86_400.0;
const MONTH: f64 = 30.436_875 * DAY;
const EPOCH: DateTime = datetime(1970, 1, 1, 0, 0, 0, 0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Period {
    Instant,
    Day,
    Week,
    Month,
    Quarter,
    Half,
    Year,
}

/// A period and when it starts: `2024`, `2024-S1`, `2024Q1`, `2024-03`, `2024M03`, `2024-W09`, a day
/// or a timestamp.
pub(super) fn parse(text: &str) -> Option<(Period, f64)> {
    if let Ok(time) = text.parse::<Timestamp>() {
        return Some((Period::Instant, time.as_duration().as_secs_f64()));
    }
    if let Ok(time) = text.parse::<DateTime>() {
        return Some((if text.len() > 10 { Period::Instant } else { Period::Day }, seconds(time)));
    }
    let (year, rest) = text.split_at_checked(4)?;
    let year = year.parse().ok().filter(|year| *year >= 1000)?;
    let (mark, number) = rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
    let part = |months: i8| {
        let month = number.parse::<i8>().ok()?.checked_sub(1)?.checked_mul(months)?.checked_add(1)?;
        Date::new(year, month, 1).ok()
    };
    let (period, date) = match mark.trim_start_matches(['-', ' ']) {
        "" if rest.is_empty() => (Period::Year, Date::new(year, 1, 1).ok()?),
        "" if mark == "-" => (Period::Month, part(1)?),
        "M" => (Period::Month, part(1)?),
        "Q" | "q" => (Period::Quarter, part(3)?),
        "S" | "H" => (Period::Half, part(6)?),
        "W" => (Period::Week, ISOWeekDate::new(year, number.parse().ok()?, Weekday::Monday).ok()?.date()),
        _ => return None,
    };
    Some((period, seconds(date.into())))
}

pub(super) fn is_weekend(time: f64) -> bool {
    matches!(civil(time).weekday(), Weekday::Saturday | Weekday::Sunday)
}

/// At most about `most` round times in the range, none finer than the period.
pub(super) fn ticks(period: Period, range: &Range<f64>, most: usize) -> Vec<(f64, String)> {
    let span = range.end - range.start;
    // Labels of days and times are wider than those of years.
    let least = span / (most as f64 * 0.7);
    let clock = [1, 5, 15, 30, 60, 300, 900, 1800, 3600, 10_800, 21_600, 43_200].map(f64::from);
    let mut even = clock.into_iter().chain([DAY, 2.0 * DAY, 7.0 * DAY, 14.0 * DAY]);
    let finest = match period {
        Period::Instant => 0.0,
        Period::Day => DAY,
        Period::Week => 7.0 * DAY,
        Period::Month => MONTH,
        Period::Quarter => 3.0 * MONTH,
        Period::Half | Period::Year => 12.0 * MONTH,
    };
    let (times, format): (Vec<_>, _) = if let Some(step) = even.find(|&step| step >= least.max(finest)) {
        const MONDAY: f64 = 4.0 * DAY;
        let first = ((range.start - MONDAY) / step).ceil() * step + MONDAY;
        let format = match step {
            ..60.0 => "%H:%M:%S\n%-d %b %Y",
            ..DAY => "%H:%M\n%-d %b %Y",
            _ if period == Period::Week => "W%V\n%G",
            _ => "%-d %b\n%Y",
        };
        ((0..=most).map(|place| civil(first + place as f64 * step)).collect(), format)
    } else {
        let years = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000].map(|years| years * 12);
        let fits = |months: &i32| f64::from(*months) * MONTH >= finest.max(span / most as f64);
        let step = [1, 2, 3, 6].into_iter().chain(years).find(fits).unwrap_or(60_000);
        let first = i32::from(civil(range.start).year()) * 12 / step;
        let start = |months: i32| Date::new((months / 12).try_into().ok()?, (months % 12 + 1) as i8, 1).ok();
        let format = match step {
            12.. => "%Y",
            _ if period == Period::Quarter => "Q%q\n%Y",
            _ => "%b\n%Y",
        };
        ((first..=first + most as i32 + 12).filter_map(|it| Some(start(it * step)?.into())).collect(), format)
    };
    let mut context = String::new();
    let tick = |time: DateTime| {
        let label = time.strftime(format).to_string();
        // The second line is said only when it changes.
        match label.split_once('\n') {
            Some((first, second)) if std::mem::replace(&mut context, second.to_owned()) == second => {
                (seconds(time), first.to_owned())
            }
            _ => (seconds(time), label),
        }
    };
    times.into_iter().filter(|&time| (range.start..=range.end).contains(&seconds(time))).map(tick).collect()
}

fn seconds(time: DateTime) -> f64 {
    time.duration_since(EPOCH).as_secs_f64()
}

fn civil(seconds: f64) -> DateTime {
    EPOCH.saturating_add(SignedDuration::from_secs(seconds as i64))
}
