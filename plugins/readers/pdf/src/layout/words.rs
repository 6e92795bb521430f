//! Joins glyphs into words, and words into runs that share a baseline.

use std::collections::HashMap;

use hayro_font::kurbo::{Affine, Point};

use super::{Interval, cluster_by_position, sort_by_position};
use crate::content::Glyph;

/// The smallest gap that is a space.
pub const WORD_GAP: f64 = 0.15;
/// The smallest gap that is a space where one was drawn.
const DRAWN_SPACE_GAP: f64 = 0.05;
const MAX_KERNING: f64 = 0.3;
const BASELINE_TOLERANCE: f64 = 0.15;
const MAX_OVERPRINT_OFFSET: f64 = 0.1;
const MAX_SUPERSCRIPT_RISE: f64 = 0.65;
const MAX_SUBSCRIPT_DROP: f64 = 0.35;
const MAX_SCRIPT_GAP: f64 = 0.45;
const MAX_SCRIPT_SIZE: f64 = 0.87;
/// How many baselines on each side are searched for the word that a script belongs to.
const SCRIPT_SEARCH_DEPTH: usize = 4;

#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    pub span: Interval,
    pub baseline: f64,
    pub size: f64,
    pub is_bold: bool,
    pub is_superscript: bool,
    pub follows_space: bool,
}

impl Word {
    /// Returns whether there is a space between `previous` and this word.
    pub fn is_separated_from(&self, previous: &Self) -> bool {
        let gap = (self.span.start - previous.span.end) / self.size.max(previous.size);
        gap < -MAX_KERNING || gap > if self.follows_space { DRAWN_SPACE_GAP } else { WORD_GAP }
    }
}

/// Returns the words of each baseline, from top to bottom and left to right.
/// `rotation` must make the `glyphs` upright.
pub fn build_words(glyphs: &[&Glyph], rotation: Affine) -> Vec<Vec<Word>> {
    let mut words: Vec<Word> = Vec::new();
    let mut overprints = OverprintIndex::default();
    for glyph in glyphs {
        let origin = rotation * glyph.origin;
        if let Some(index) = overprints.find_original(glyph, origin) {
            words[index].is_bold = true;
            continue;
        }
        let mut word = Word {
            text: String::new(),
            span: Interval::new(origin.x, origin.x + glyph.width),
            baseline: origin.y,
            size: glyph.size,
            is_bold: glyph.is_bold,
            is_superscript: false,
            follows_space: glyph.follows_space,
        };
        if let Some(last) = words.last_mut()
            && (last.baseline - word.baseline).abs() < 0.1 * last.size
            && (last.size - word.size).abs() < 0.1 * last.size
            && !word.is_separated_from(last)
        {
            last.text.push_str(&glyph.text);
            last.span = last.span.union(word.span);
        } else {
            word.text.push_str(&glyph.text);
            words.push(word);
        }
        overprints.insert(glyph, origin, words.len() - 1);
    }
    let is_same_baseline = |first: &Word, word: &Word| {
        word.baseline - first.baseline < BASELINE_TOLERANCE * first.size.min(word.size)
    };
    let mut runs = cluster_by_position(words, |word| word.baseline, is_same_baseline);
    attach_scripts(&mut runs);
    runs
}

/// Finds glyphs that are drawn again at almost the same position to simulate bold or a shadow.
#[derive(Default)]
struct OverprintIndex<'a> {
    /// The last glyph in each square of [`Self::BUCKET_SIZE`], with its origin and the index of its word.
    buckets: HashMap<u64, (&'a Glyph, Point, usize)>,
}

impl<'a> OverprintIndex<'a> {
    /// In points.
    const BUCKET_SIZE: f64 = 2.0;

    fn insert(&mut self, glyph: &'a Glyph, origin: Point, word_index: usize) {
        self.buckets.insert(Self::make_key(origin.x, origin.y), (glyph, origin, word_index));
    }

    /// Returns the index of the word that already has `glyph`.
    fn find_original(&self, glyph: &Glyph, origin: Point) -> Option<usize> {
        let tolerance = (MAX_OVERPRINT_OFFSET * glyph.size).min(0.4 * glyph.width);
        let radius = Self::BUCKET_SIZE / 2.0;
        [(-radius, -radius), (-radius, radius), (radius, -radius), (radius, radius)].iter().find_map(
            |(x, y)| {
                let &(other, other_origin, index) =
                    self.buckets.get(&Self::make_key(origin.x + x, origin.y + y))?;
                (other.text == glyph.text && origin.distance(other_origin) <= tolerance).then_some(index)
            },
        )
    }

    fn make_key(x: f64, y: f64) -> u64 {
        let get_bucket =
            |position: f64| u64::from(((position / Self::BUCKET_SIZE).floor() as i32).cast_unsigned());
        get_bucket(x) << 32 | get_bucket(y)
    }
}

/// Moves each superscript and subscript to the run of the word that it touches, and sorts the runs.
fn attach_scripts(runs: &mut [Vec<Word>]) {
    runs.iter_mut().for_each(|run| sort_by_position(run, |word| word.span.start));
    let mut scripts = Vec::new();
    for index in 0..runs.len() {
        let neighbors =
            index.saturating_sub(SCRIPT_SEARCH_DEPTH)..runs.len().min(index + SCRIPT_SEARCH_DEPTH + 1);
        for mut word in std::mem::take(&mut runs[index]) {
            match neighbors.clone().find_map(|other| Some((other, find_base_word(&word, &runs[other])?))) {
                Some((other, base)) => {
                    word.is_superscript = word.baseline < base.baseline;
                    (word.baseline, word.size) = (base.baseline, base.size);
                    scripts.push((other, word));
                }
                None => runs[index].push(word),
            }
        }
    }
    scripts.into_iter().for_each(|(index, word)| runs[index].push(word));
    runs.iter_mut().for_each(|run| sort_by_position(run, |word| word.span.start));
}

fn find_base_word<'a>(script: &Word, run: &'a [Word]) -> Option<&'a Word> {
    let index = run.partition_point(|word| word.span.start < script.span.start);
    run[index.saturating_sub(1)..].iter().take(2).find(|base| {
        let rise = (base.baseline - script.baseline) / base.size;
        let gap = -base.span.measure_overlap(script.span) / base.size;
        let is_smaller = script.size < MAX_SCRIPT_SIZE * base.size && script.size > 0.35 * base.size;
        let is_raised_suffix =
            rise > 0.2 && gap < WORD_GAP && script.span.start > base.span.start && script.size <= base.size;
        (-MAX_SUBSCRIPT_DROP..MAX_SUPERSCRIPT_RISE).contains(&rise)
            && (-MAX_KERNING..MAX_SCRIPT_GAP).contains(&gap)
            && script.text.chars().count() <= 8
            && (is_smaller || is_raised_suffix)
    })
}
