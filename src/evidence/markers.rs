//! Citations as a model writes them, like `[3:12:value]`, and as readers see them, like `[3]`.

use std::mem;
use std::ops::Range;

/// Longer text in brackets is prose, and is not held back from a stream.
const LONGEST: usize = 400;
const MOST_LISTED_ROWS: usize = 50;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Marker {
    /// Of its `[3]` in the plain text. Neighbours with the same source share one.
    pub span: Range<usize>,
    pub source: u32,
    /// Its SQL name.
    pub table: String,
    /// From 1. A range of rows names no cell, and leaves this empty.
    pub row: Option<u64>,
    pub column: Option<String>,
}

/// Turns markers into plain citations. It holds back what may become a marker, so the result is
/// the same however the text is split.
#[derive(Default)]
pub struct MarkerFilter {
    plain: String,
    /// How much of `plain` has been handed out.
    given: usize,
    /// An open bracket and what follows it.
    open: String,
    /// Spaces and commas after a citation, which go if the same source is cited next.
    gap: String,
    in_code: bool,
    markers: Vec<Marker>,
}

impl MarkerFilter {
    /// The text that is now safe to show.
    pub fn push(&mut self, text: &str) -> &str {
        text.chars().for_each(|c| self.take(c));
        &self.plain[mem::replace(&mut self.given, self.plain.len())..]
    }

    /// What was held back at the end. A marker that was cut short is dropped.
    pub fn finish(&mut self) -> &str {
        while !self.open.is_empty() {
            match self.open.contains(':') && parse(&self.open[1..]).is_some() {
                true => self.open.clear(),
                false => self.release(),
            }
        }
        self.keep("");
        self.push("")
    }

    pub(super) fn strip(text: &str) -> (String, Vec<Marker>) {
        let mut filter = Self::default();
        filter.push(text);
        filter.finish();
        (filter.plain, filter.markers)
    }

    fn take(&mut self, c: char) {
        if self.open.is_empty() {
            self.in_code ^= c == '`';
            match c {
                '[' => self.open.push(c),
                ' ' | ',' | ';' if self.gap.len() < 2 && self.last_citation().is_some() => self.gap.push(c),
                _ => self.keep(c.encode_utf8(&mut [0; 4])),
            }
            return;
        }
        self.open.push(c);
        // A column's name can have brackets of its own.
        if c == ']' && self.open.matches('[').count() == self.open.matches(']').count() {
            let inner = &self.open[1..self.open.len() - 1];
            match parse(inner).filter(|_| !self.in_code || inner.contains(':')) {
                Some(markers) => {
                    self.open.clear();
                    markers.into_iter().for_each(|marker| self.cite(marker));
                }
                None => self.release(),
            }
        } else if c == '\n' || self.open.len() > LONGEST || !could_start_marker(&self.open[1..]) {
            self.release();
        }
    }

    /// The open bracket was prose, though a marker may start inside it.
    fn release(&mut self) {
        let open = mem::take(&mut self.open);
        self.keep("[");
        open[1..].chars().for_each(|c| self.take(c));
    }

    fn keep(&mut self, text: &str) {
        self.plain.extend(self.gap.drain(..));
        self.plain += text;
    }

    fn cite(&mut self, mut marker: Marker) {
        marker.span = match self.last_citation().filter(|last| last.source == marker.source) {
            Some(last) => last.span.clone(),
            None => {
                let citation = format!("[{}]", marker.source);
                self.keep(&citation);
                self.plain.len() - citation.len()..self.plain.len()
            }
        };
        self.gap.clear();
        self.markers.push(marker);
    }

    fn last_citation(&self) -> Option<&Marker> {
        self.markers.last().filter(|last| last.span.end == self.plain.len())
    }
}

fn could_start_marker(inner: &str) -> bool {
    let head = inner.split(':').next().unwrap_or_default();
    head.chars().all(|c| matches!(c, '0'..='9' | 't' | '_' | ',' | ';' | ' '))
}

/// `3`, `1, 2`, `3:12`, `3_2:12:value`, `3:1,2:value`, or several of them.
fn parse(inner: &str) -> Option<Vec<Marker>> {
    if !inner.contains(':') {
        return inner.split([',', ';']).map(|part| parse_one(part)?.pop()).collect();
    }
    // A comma starts another marker only once this one has its column.
    let (mut markers, mut start) = (Vec::new(), 0);
    for (place, _) in inner.match_indices([',', ';']) {
        let next = inner[place + 1..].split([',', ';']).next().unwrap_or_default();
        let is_whole =
            inner[start..place].matches(':').count() >= 2 || next.starts_with(' ') && next.contains(':');
        if is_whole && next.contains(':') && parse_one(next).is_some() {
            markers.extend(parse_one(&inner[start..place])?);
            start = place + 1;
        }
    }
    markers.extend(parse_one(&inner[start..])?);
    Some(markers)
}

fn parse_one(text: &str) -> Option<Vec<Marker>> {
    let mut parts = text.splitn(3, ':').map(str::trim);
    let name = parts.next()?.trim_start_matches('t');
    let (source, nth) = name.split_once('_').unwrap_or((name, "1"));
    // A year in brackets is prose, unless it goes on to name a cell.
    let is_source =
        |source: &u32| *source > 0 && (!(1500..2200).contains(source) || text.matches(':').count() > 1);
    let source = source.parse().ok().filter(is_source)?;
    let table = match nth.parse::<u32>().ok()? {
        1 => format!("t{source}"),
        nth => format!("t{source}_{nth}"),
    };
    let rows = parts.next().unwrap_or_default();
    let column = parts
        .next()
        .map(|name| name.trim_matches(['"', '`']).replace("\\_", "_"))
        .filter(|name| !name.is_empty());
    let listed: Option<Vec<u64>> =
        rows.split(',').take(MOST_LISTED_ROWS).map(|row| row.trim().parse().ok()).collect();
    let rows = listed.map_or(vec![None], |rows| rows.into_iter().map(Some).collect());
    Some(
        rows.into_iter()
            .map(|row| Marker { span: 0..0, source, table: table.clone(), row, column: column.clone() })
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_become_plain_citations() {
        for (written, plain, cells) in [
            ("4% [3:12:value].", "4% [3].", "t3:12:value"),
            ("[t3_2:1:GDP, real [bn]] x", "[3] x", "t3_2:1:GDP, real [bn]"),
            ("[1:2:a] [1:3:a], [2:1:b] c", "[1], [2] c", "t1:2:a t1:3:a t2:1:b"),
            ("[1:2:a; 2:3:b] [1:4,5:a]", "[1][2] [1]", "t1:2:a t2:3:b t1:4:a t1:5:a"),
            ("[1, 2] [1:2-9:a] [1:4]", "[1][2] [1]", "t1:0: t2:0: t1:0:a t1:4:"),
            ("[see [2]] [2019] [0.5] [] `a[1]` [x](y)", "[see [2]] [2019] [0.5] [] `a[1]` [x](y)", "t2:0:"),
            ("[0:[1:2:a]", "[0:[1]", "t1:2:a"),
            ("cut short [3:12:val", "cut short ", ""),
        ] {
            let (text, markers) = MarkerFilter::strip(written);
            let show = |it: &Marker| {
                format!("{}:{}:{}", it.table, it.row.unwrap_or(0), it.column.clone().unwrap_or_default())
            };
            assert_eq!(
                (text.as_str(), markers.iter().map(show).collect::<Vec<_>>().join(" ").as_str()),
                (plain, cells)
            );
        }
    }

    #[test]
    fn no_split_of_a_stream_shows_a_marker_or_changes_the_text() {
        let pieces = ["[1:2:secret]", "[2]", "[", "]", " ", ", ", "4.2", "é", "\n", "`", "x"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String = (0..8).map(|_| random.choice(pieces).unwrap()).collect();
            let (mut filter, mut shown, mut rest) = (MarkerFilter::default(), String::new(), text.as_str());
            while !rest.is_empty() {
                let (piece, after) = rest.split_at(rest.ceil_char_boundary(random.usize(1..6)));
                shown += filter.push(piece);
                rest = after;
            }
            shown += filter.finish();
            let (plain, markers) = MarkerFilter::strip(&text);
            assert!(shown == plain && !shown.contains("secret"), "{text:?} gave {shown:?}");
            assert!(
                markers.iter().all(|marker| plain[marker.span.clone()] == format!("[{}]", marker.source))
            );
        }
    }
}
