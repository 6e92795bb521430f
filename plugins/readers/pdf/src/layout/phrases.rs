//! Joins words into phrases. A phrase is a line of prose or a line of one table cell.

use super::{Interval, Rules, TextKind, Word, classify_text, is_bullet, is_currency_symbol};

/// The widest gap inside a phrase. It exceeds the space of a monospaced font.
const MAX_SPACE_WIDTH: f64 = 0.7;
/// The widest gap between two numbers of one phrase.
const MAX_NUMBER_SPACE_WIDTH: f64 = 0.4;
const MAX_JUSTIFIED_SPACE_WIDTH: f64 = 2.0;
const MAX_BULLET_GAP: f64 = 3.0;
const MAX_CURRENCY_GAP: f64 = 10.0;

#[derive(Clone, Debug)]
pub struct Phrase {
    /// The index among the phrases of its page.
    pub id: usize,
    pub words: Vec<Word>,
    /// The words without superscripts.
    pub text: String,
    pub kind: TextKind,
    pub span: Interval,
    pub baseline: f64,
    pub size: f64,
    pub is_prose: bool,
}

impl Phrase {
    /// `words` must not be empty.
    pub fn new(words: Vec<Word>) -> Self {
        let text = join_words(words.iter().filter(|word| !word.is_superscript), false);
        Self {
            id: 0,
            kind: classify_text(&text),
            text,
            span: Interval::from_union(words.iter().map(|word| word.span)),
            baseline: words[0].baseline,
            size: words.iter().map(|word| word.size).fold(0.0, f64::max),
            is_prose: false,
            words,
        }
    }

    /// Returns the y of the middle of a lowercase letter.
    pub fn get_middle(&self) -> f64 {
        self.baseline - 0.3 * self.size
    }

    pub fn is_number(&self) -> bool {
        self.kind == TextKind::Number
    }

    pub fn is_words(&self) -> bool {
        self.kind == TextKind::Words
    }

    pub fn is_bold(&self) -> bool {
        self.words.iter().all(|word| word.is_bold || word.is_superscript)
    }

    /// Returns the text with its superscripts, each of which is set off by spaces.
    pub fn format_text(&self) -> String {
        join_words(self.words.iter(), true)
    }
}

fn join_words<'a>(words: impl Iterator<Item = &'a Word>, has_superscripts: bool) -> String {
    let (mut text, mut previous) = (String::new(), None::<&Word>);
    for word in words {
        if let Some(previous) = previous.replace(word) {
            let is_script_edge = has_superscripts
                && previous.is_superscript != word.is_superscript
                && word.text.starts_with(char::is_alphanumeric);
            if is_script_edge || word.is_separated_from(previous) {
                text.push(' ');
            }
        }
        text.push_str(&word.text);
    }
    text
}

/// Splits each of the `runs` of words at wide gaps and vertical rules.
pub fn build_phrases(runs: Vec<Vec<Word>>, rules: &Rules) -> Vec<Phrase> {
    let mut phrases = Vec::new();
    for run in runs {
        let lengths: Vec<usize> = {
            let indexes: Vec<usize> = (0..run.len()).collect();
            indexes.chunk_by(|_, &index| continues_phrase(&run, index, rules)).map(<[usize]>::len).collect()
        };
        let mut words = run.into_iter();
        phrases.extend(lengths.into_iter().map(|length| Phrase::new(words.by_ref().take(length).collect())));
    }
    phrases
}

/// Returns whether `run[index]` belongs to the phrase of the word before it.
fn continues_phrase(run: &[Word], index: usize, rules: &Rules) -> bool {
    let (previous, word) = (&run[index - 1], &run[index]);
    let size = previous.size.max(word.size);
    let gap = (word.span.start - previous.span.end) / size;
    let between = Interval::new(previous.span.end, word.span.start).expand(0.1 * size);
    if gap < -0.5 || gap > 0.05 && rules.has_vertical(between, word.baseline - 0.3 * word.size) {
        return false;
    }
    if !word.is_separated_from(previous) {
        return true;
    }
    let is_number = |word: &Word| classify_text(&word.text) == TextKind::Number;
    if previous.text.chars().all(is_currency_symbol) && is_number(word) {
        return gap < MAX_CURRENCY_GAP;
    }
    if word.text.chars().all(is_currency_symbol)
        && is_number(previous)
        && run.get(index + 1).is_some_and(is_number)
    {
        let gap_after = (run[index + 1].span.start - word.span.end) / size;
        return gap < MAX_NUMBER_SPACE_WIDTH && gap < gap_after;
    }
    if is_bullet(&previous.text) && classify_text(&word.text) == TextKind::Words {
        return gap < MAX_BULLET_GAP;
    }
    if is_number(previous) && is_number(word) && !previous.is_superscript && !word.is_superscript {
        let is_in_sentence =
            index >= 2 && previous.text.ends_with([',', '.', ';']) && !is_number(&run[index - 2]);
        return gap < if is_in_sentence { MAX_SPACE_WIDTH } else { MAX_NUMBER_SPACE_WIDTH };
    }
    gap < MAX_SPACE_WIDTH || gap < MAX_JUSTIFIED_SPACE_WIDTH && is_justified_space(run, index)
}

/// Returns whether the gap before `run[index]` is one of several equal gaps between words of a sentence.
fn is_justified_space(run: &[Word], index: usize) -> bool {
    let get_gap = |index: usize| run[index].span.start - run[index - 1].span.end;
    let window = index.saturating_sub(3).max(1)..run.len().min(index + 4);
    let is_equal_gap = |&other: &usize| (get_gap(other) - get_gap(index)).abs() < 0.04 * run[index].size;
    window
        .filter(is_equal_gap)
        .filter(|&other| run[other].text.starts_with(char::is_lowercase) && run[other].text.len() > 1)
        .count()
        >= 2
        && run[index].follows_space
}
