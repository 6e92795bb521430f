//! Text that fits its place.

use console::{measure_text_width, truncate_str};

use crate::render::inert_line;

/// On one line, of bounded length, and with only what XML allows.
pub(super) fn clean(text: &str) -> String {
    const WIDEST: usize = 300;
    let mut line = inert_line(text[..text.floor_char_boundary(2000)].trim());
    line.retain(|c| !matches!(c, '\u{fffe}' | '\u{ffff}'));
    // Every row's label comes through here, and measuring is the costly part.
    if line.len() <= WIDEST { line } else { truncate_str(&line, WIDEST, "…").into_owned() }
}

/// Such as "a, b and 3 more".
pub(super) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>, most: usize) -> String {
    let mut names = names.into_iter();
    let list = names.by_ref().take(most).map(|name| clean(name.as_ref())).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => list,
        more => format!("{list} and {more} more"),
    }
}

/// In pixels. The reader's font is not known, so this errs on the wide side.
pub(super) fn width(text: &str, size: f64) -> f64 {
    let ems = |c: char| match c {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | '\'' | ' ' => 0.3,
        'f' | 'r' | 't' | '(' | ')' | '-' => 0.39,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' | '—' => 0.95,
        _ if c.is_uppercase() => 0.73,
        _ if c.is_ascii() => 0.59,
        _ => [0.0, 0.62, 1.05][measure_text_width(c.encode_utf8(&mut [0; 4])).min(2)],
    };
    text.lines().map(|line| line.chars().map(ems).sum::<f64>() * size).fold(0.0, f64::max)
}

/// Breaks text between words. What still does not fit ends in an ellipsis.
pub(super) fn wrap(text: &str, size: f64, room: f64, most_lines: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_inclusive([' ', '/', '_']) {
        let is_last = lines.len() == most_lines;
        match lines.last_mut() {
            Some(line) if is_last || width(line, size) + width(word.trim_end(), size) <= room => {
                *line += word
            }
            _ => lines.push(word.to_owned()),
        }
    }
    let cut = |line: &String| {
        let mut line = line.trim_end().to_owned();
        if width(&line, size) > room {
            while width(&line, size) + size > room && line.pop().is_some() {}
            line = format!("{}…", line.trim_end());
        }
        line
    };
    lines.iter().map(cut).collect::<Vec<_>>().join("\n")
}

/// Moves places, which are in order, as little as it takes to be `gap` apart and within the bounds.
pub(super) fn spread(places: &mut [f64], gap: f64, top: f64, bottom: f64) {
    // Stretches of touching labels: where each starts, and how many it has.
    let mut stretches: Vec<(f64, f64)> = Vec::new();
    let bounded = |start: f64, count: f64| (start.min(bottom - (count - 1.0) * gap).max(top), count);
    for &place in &*places {
        let mut new = bounded(place, 1.0);
        while let Some(old) = stretches.pop_if(|old| old.0 + old.1 * gap > new.0) {
            new = bounded((old.0 * old.1 + (new.0 - old.1 * gap) * new.1) / (old.1 + new.1), old.1 + new.1);
        }
        stretches.push(new);
    }
    let spaced =
        stretches.iter().flat_map(|&(at, count)| (0..count as u32).map(move |i| at + f64::from(i) * gap));
    places.iter_mut().zip(spaced).for_each(|(place, spaced)| *place = spaced);
}
