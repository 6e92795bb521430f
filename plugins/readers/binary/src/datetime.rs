//! Formats dates and times in ISO 8601 order.

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};

pub const SECONDS_PER_DAY: f64 = 86_400.0;

/// Formats a date, and its time unless that is midnight.
pub fn format_date(datetime: DateTime) -> String {
    if datetime.time() == Time::midnight() { datetime.date().to_string() } else { format_timestamp(datetime) }
}

pub fn format_timestamp(datetime: DateTime) -> String {
    format!("{}T{}", datetime.date(), format_time(datetime.time().duration_since(Time::midnight())))
}

/// Formats the time since midnight as `14:05:00`, with 3, 6 or 9 decimals if it has a fraction.
pub fn format_time(duration: SignedDuration) -> String {
    let sign = if duration.is_negative() { "-" } else { "" };
    let seconds = duration.as_secs().unsigned_abs();
    let fraction = format!(".{:09}", duration.subsec_nanos().unsigned_abs());
    let fraction = fraction.trim_end_matches("000").trim_end_matches('.');
    format!("{sign}{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
