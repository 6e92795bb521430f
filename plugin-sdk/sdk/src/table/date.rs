use crate::{Result, ensure};

/// Unix time in seconds, as `2024-03-31T12:00:00Z`.
pub fn iso_time(seconds: i64) -> Result<String> {
    ensure!(
        (-62_135_596_800..253_402_300_800).contains(&seconds),
        "Unix time {seconds} is outside the years 1 to 9999; if it is in milliseconds, divide it by 1000"
    );
    // Counting from March of the year 0 puts each leap day last. The calendar repeats every 400 years.
    let (days, second) = (seconds.div_euclid(86_400) + 719_468, seconds.rem_euclid(86_400));
    let (era, day) = (days / 146_097, days % 146_097);
    let year = (day - day / 1460 + day / 36_524 - day / 146_096) / 365;
    let day = day - (365 * year + year / 4 - year / 100);
    let since_march = (5 * day + 2) / 153;
    let (day, month) = (day - (153 * since_march + 2) / 5 + 1, (since_march + 2) % 12 + 1);
    let year = era * 400 + year + i64::from(month <= 2);
    Ok(format!(
        "{year:04}-{month:02}-{day:02}T{:02}:{:02}:{:02}Z",
        second / 3600,
        second / 60 % 60,
        second % 60
    ))
}

/// Whether text is a quarter, month, day or moment in ISO order. A year alone could be any number.
pub fn is_date(text: &str) -> bool {
    let is_month = |tens, ones| matches!((tens, ones), (b'0', b'1'..=b'9') | (b'1', b'0'..=b'2'));
    let Some((year, rest)) = text.as_bytes().split_first_chunk::<4>() else { return false };
    year.iter().all(u8::is_ascii_digit)
        && match *rest {
            [b'-', b'Q', b'1'..=b'4'] => true,
            [b'-', tens, ones] => is_month(tens, ones),
            [b'-', tens, ones, b'-', b'0'..=b'3', b'0'..=b'9', ref time @ ..] => {
                is_month(tens, ones)
                    && matches!(time, [] | [b'T' | b' ', b'0'..=b'2', b'0'..=b'9', b':', ..])
                    && time.iter().all(|byte| b"0123456789T :.+-Z".contains(byte))
            }
            _ => false,
        }
}

#[test]
fn dates_are_told_from_codes() {
    for date in ["2024-Q1", "2024-03", "2024-03-31", "2024-03-31T12:00:00Z", "2024-03-31 12:00"] {
        assert!(is_date(date), "{date}");
    }
    for other in ["2024", "2024-13", "1234-5678", "2024-03-31 was wet", "31/03/2024", "é"] {
        assert!(!is_date(other), "{other}");
    }
}

#[test]
fn unix_time_agrees_with_counting_the_days() {
    let mut midnight = -11_676_096_000;
    for year in 1600..=2400 {
        let february = 28 + i32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
        for (month, days) in (1..).zip([31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]) {
            for day in 1..=days {
                assert_eq!(
                    iso_time(midnight + 86_338).unwrap(),
                    format!("{year}-{month:02}-{day:02}T23:58:58Z")
                );
                midnight += 86_400;
            }
        }
    }
    assert_eq!(iso_time(0).unwrap(), "1970-01-01T00:00:00Z");
    assert!(iso_time(1_700_000_000_000).unwrap_err().to_string().contains("milliseconds"));
}
