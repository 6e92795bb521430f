//! Durations: `1:23:45`, `1:02.35`, `1h 30m`, `PT1H30M`.

const UNITS: [(&[&str], f64); 4] = [
    (&["d", "day", "days"], 86_400.0),
    (&["h", "hr", "hrs", "hour", "hours"], 3600.0),
    (&["m", "min", "mins", "minute", "minutes"], 60.0),
    (&["s", "sec", "secs", "second", "seconds"], 1.0),
];
const MAX_LENGTH: usize = 40;

pub struct Duration {
    pub seconds: f64,
    /// False for `14:05:00` and `5m`, which could be a time of day and a length.
    pub is_certain: bool,
}

/// `12:34` is rejected: it could be hours and minutes, or minutes and seconds.
pub fn parse_duration(text: &str) -> Option<Duration> {
    let text = text.strip_prefix("PT").unwrap_or(text);
    if text.len() > MAX_LENGTH || !text.starts_with(|character: char| character.is_ascii_digit()) {
        return None;
    }
    let duration = if text.contains(':') { parse_clock(text) } else { parse_with_units(text) }?;
    Some(Duration { seconds: (duration.seconds * 1e6).round() / 1e6, ..duration })
}

fn parse_clock(text: &str) -> Option<Duration> {
    let (first, rest) = text.split_once(':')?;
    let first = f64::from(first.parse::<u32>().ok()?);
    let parse_sexagesimal = |part: &str| match part.as_bytes() {
        [b'0'..=b'5', b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9', b'.', ..] => part.parse::<f64>().ok(),
        _ => None,
    };
    match rest.split_once(':') {
        Some((minutes, seconds)) => Some(Duration {
            seconds: first * 3600.0 + parse_sexagesimal(minutes)? * 60.0 + parse_sexagesimal(seconds)?,
            is_certain: first >= 24.0,
        }),
        None if rest.contains('.') => {
            Some(Duration { seconds: first * 60.0 + parse_sexagesimal(rest)?, is_certain: true })
        }
        None => None,
    }
}

fn parse_with_units(mut text: &str) -> Option<Duration> {
    let (mut seconds, mut part_count) = (0.0, 0);
    // Each unit is smaller than the one before it.
    let mut units = UNITS.iter();
    while !text.is_empty() {
        let (number, rest) = text.split_at(text.find(|character: char| character.is_ascii_alphabetic())?);
        let (name, rest) = rest
            .split_at(rest.find(|character: char| !character.is_ascii_alphabetic()).unwrap_or(rest.len()));
        let (_, unit_seconds) =
            units.find(|(names, _)| names.iter().any(|known| known.eq_ignore_ascii_case(name)))?;
        seconds += number.trim().parse::<f64>().ok()? * unit_seconds;
        part_count += 1;
        text = rest.trim_start_matches([' ', ',']);
    }
    Some(Duration { seconds, is_certain: part_count > 1 })
}
