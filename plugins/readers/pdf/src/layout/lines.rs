//! Groups phrases into lines, and formats lines as text.

use super::{Interval, Phrase, cluster_by_position, find_median, sort_by_position};

const BASELINE_TOLERANCE: f64 = 0.4;
/// The smallest distance between the baselines of two paragraphs.
const PARAGRAPH_PITCH: f64 = 1.7;
const MAX_LINE_PITCH: f64 = 2.5;
/// The smallest gap that is written as a tab.
const TAB_GAP: f64 = 0.9;

/// One or more phrases at about the same baseline, from left to right.
#[derive(Clone, Debug)]
pub struct Line<'a> {
    pub phrases: Vec<&'a Phrase>,
    pub span: Interval,
    pub baseline: f64,
    pub size: f64,
}

impl<'a> Line<'a> {
    fn new(mut phrases: Vec<&'a Phrase>) -> Self {
        sort_by_position(&mut phrases, |phrase| phrase.span.start);
        Self {
            span: Interval::from_union(phrases.iter().map(|phrase| phrase.span)),
            baseline: find_median(phrases.iter().map(|phrase| phrase.baseline)).unwrap_or_default(),
            size: find_median(phrases.iter().map(|phrase| phrase.size)).unwrap_or_default(),
            phrases,
        }
    }

    /// Returns the y of the middle of a lowercase letter.
    pub fn get_middle(&self) -> f64 {
        self.baseline - 0.3 * self.size
    }

    /// Returns the distance in ems from this baseline down to that of `next`.
    pub fn measure_pitch(&self, next: &Self) -> f64 {
        (next.baseline - self.baseline) / self.size.max(next.size)
    }

    /// Returns the range of y in which a rule separates this line from `next`.
    pub fn get_gap(&self, next: &Self) -> Interval {
        Interval::new(self.get_middle(), next.get_middle())
    }

    pub fn get_first_text(&self) -> &'a str {
        &self.phrases[0].text
    }

    pub fn has_several_phrases(&self) -> bool {
        self.phrases.len() > 1
    }

    pub fn format_text(&self) -> String {
        let mut text = self.phrases[0].format_text();
        for [previous, phrase] in self.phrases.array_windows() {
            text.push(if phrase.span.start - previous.span.end > TAB_GAP * self.size { '\t' } else { ' ' });
            text.push_str(&phrase.format_text());
        }
        text
    }
}

/// Returns the lines from top to bottom.
pub fn group_lines<'a>(phrases: impl IntoIterator<Item = &'a Phrase>) -> Vec<Line<'a>> {
    let is_same_line = |first: &&Phrase, phrase: &&Phrase| {
        phrase.baseline - first.baseline < BASELINE_TOLERANCE * first.size.min(phrase.size)
    };
    let clusters = cluster_by_position(phrases.into_iter().collect(), |phrase| phrase.baseline, is_same_line);
    clusters.into_iter().map(Line::new).collect()
}

/// Joins `lines` with line breaks, and with blank lines between paragraphs.
pub fn format_lines(lines: &[Line]) -> String {
    let prose_pairs =
        lines.array_windows().filter(|[line, next]| line.phrases[0].is_prose && next.phrases[0].is_prose);
    let prose_pitch = find_median(prose_pairs.map(|[line, next]| line.measure_pitch(next))).unwrap_or(0.0);
    let paragraph_pitch = (1.2 * prose_pitch).clamp(PARAGRAPH_PITCH, MAX_LINE_PITCH);
    let mut text = lines.first().map(Line::format_text).unwrap_or_default();
    for [previous, line] in lines.array_windows() {
        text.push_str(if previous.measure_pitch(line) > paragraph_pitch { "\n\n" } else { "\n" });
        text.push_str(&line.format_text());
    }
    text
}
