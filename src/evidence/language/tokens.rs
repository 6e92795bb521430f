//! Splits a text into tokens, each with the term that it matches in a label.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::countries::{match_country_name, match_demonym};
use super::lexicon::{find_currency, is_stop_word, stem_word};
use super::periods::match_period;
use super::{Cue, Direction};

/// No period or country name has more words.
const MAX_PHRASE_LENGTH: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Term {
    Year(u16),
    Quarter(u8),
    Month(u8),
    Day(u8),
    /// An ISO 3166 alpha-3 code.
    Country(&'static str),
    /// An ISO 4217 code.
    Currency(&'static str),
    /// A stem, or a number's digits.
    Word(String),
}

pub type Terms = BTreeSet<Term>;

impl Term {
    pub fn from_word(word: &str) -> Self {
        Self::Word(stem_word(word))
    }

    pub fn is_negation(&self) -> bool {
        matches!(self, Self::Word(word) if word == "not" || word == "never" || word.starts_with("non-"))
    }

    pub fn is_period(&self) -> bool {
        matches!(self, Self::Year(_) | Self::Quarter(_) | Self::Month(_) | Self::Day(_))
    }
}

impl fmt::Display for Term {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Year(year) => write!(formatter, "{year}"),
            Self::Quarter(quarter) => write!(formatter, "Q{quarter}"),
            Self::Month(month) => write!(formatter, "month {month}"),
            Self::Day(day) => write!(formatter, "day {day}"),
            Self::Country(code) | Self::Currency(code) => formatter.write_str(code),
            Self::Word(word) => formatter.write_str(word),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Token {
    pub span: Range<usize>,
    /// In lower case, without diacritics. For a phrase, its first word.
    pub word: String,
    /// `None` for a stop word.
    pub term: Option<Term>,
    pub cue: Option<Cue>,
    /// Whether its term is a country that it names only by an adjective.
    pub is_demonym: bool,
}

pub(super) fn fold_word(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    word.to_lowercase().replace('ß', "ss").nfkd().filter(|&c| !is_combining_mark(c)).collect()
}

/// Returns the distinct terms of a label.
pub fn extract_terms(label: &str) -> Terms {
    tokenize(label, 0).into_iter().filter_map(|token| token.term).collect()
}

/// Returns the tokens of `text`, with `offset` added to their spans. A citation has none.
pub fn tokenize(text: &str, offset: usize) -> Vec<Token> {
    // A citation, an initialism, a word or part of a camel-case name, a number, or a symbol.
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"\[[0-9]+\]|U\.[SK]\.|[A-ZÀ-Þ]*[a-zß-ÿĀ-\x{1FFF}\x{3040}-\x{D7FF}]+|[A-ZÀ-Þ]+|[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?|[%$€£¥₹₩+]";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let spans: Vec<_> = WORD.find_iter(text).map(|found| found.range()).collect();
    let spans: Vec<_> = spans.into_iter().filter(|span| !text[span.clone()].starts_with('[')).collect();
    let folded: Vec<_> = spans.iter().map(|span| fold_word(&text[span.clone()])).collect();
    let words: Vec<_> = folded.iter().map(String::as_str).collect();
    let ends = spans.iter().skip(1).map(|span| span.start).chain([text.len()]);
    let gaps: Vec<_> = spans.iter().zip(ends).map(|(span, end)| &text[span.end..end]).collect();

    let (mut tokens, mut index) = (Vec::new(), 0);
    while index < words.len() {
        let phrase = index..words.len().min(index + MAX_PHRASE_LENGTH);
        let (word, original) = (words[index], &text[spans[index].clone()]);
        let (terms, word_count) = match_phrase(original, &words[phrase.clone()], &gaps[phrase]);
        let span = offset + spans[index].start..offset + spans[index + word_count - 1].end;
        let cue = find_cue(&words, &gaps, index).filter(|_| word_count == 1);
        let token =
            Token { span, word: word.to_owned(), term: None, cue, is_demonym: match_demonym(word).is_some() };
        match terms.is_empty() {
            true => tokens.push(token),
            false => tokens.extend(terms.into_iter().map(|term| Token { term: Some(term), ..token.clone() })),
        }
        index += word_count;
    }
    tokens
}

/// Returns the terms of the phrase that `words` starts with, and its word count.
fn match_phrase(original: &str, words: &[&str], gaps: &[&str]) -> (Vec<Term>, usize) {
    if let Some(period) = match_period(words, gaps) {
        return period;
    }
    if let Some((code, word_count)) = match_country_name(words) {
        return (vec![Term::Country(code)], word_count);
    }
    let (term, word_count) = match (original, words) {
        ("US", [_, "$" | "dollar" | "dollars", ..]) => (Term::Currency("USD"), 2),
        ("US" | "U.S.", _) | (_, ["u.s.", ..]) => (Term::Country("USA"), 1),
        (_, ["uk" | "u.k.", ..]) => (Term::Country("GBR"), 1),
        (_, ["c" | "ca", "$", ..] | ["canadian", "dollar" | "dollars", ..]) => (Term::Currency("CAD"), 2),
        (_, ["au", "$", ..] | ["australian", "dollar" | "dollars", ..]) => (Term::Currency("AUD"), 2),
        (_, ["r", "$", ..]) => (Term::Currency("BRL"), 2),
        (_, ["per" | "pour" | "por", "cent" | "ciento" | "cento", ..]) => (Term::from_word("percent"), 2),
        (_, ["per" | "pro" | "par", "capita" | "head" | "person" | "kopf" | "habitant", ..]) => {
            (Term::from_word("capita"), 2)
        }
        (_, ["gross", "domestic", "product", ..]) => (Term::from_word("gdp"), 3),
        (_, ["non", word, ..]) if gaps[0] != " " => (Term::Word(format!("non-{}", stem_word(word))), 2),
        (_, ["%", ..]) => (Term::from_word("percent"), 1),
        (_, ["+", ..]) => (Term::from_word("older"), 1),
        ("No" | "no", ["no", ..]) | (_, ["not" | "without", ..]) => (Term::from_word("not"), 1),
        // One or two capitals are a name or a code, as in "Plant A" and "OR".
        (_, [word, ..])
            if is_stop_word(word) && (word.len() > 2 || original.contains(char::is_lowercase)) =>
        {
            return (Vec::new(), 1);
        }
        (_, [word, ..]) if word.starts_with(|c: char| c.is_ascii_digit()) => {
            (Term::Word(word.replace(',', "")), 1)
        }
        _ => {
            let named = find_currency(words[0])
                .map(Term::Currency)
                .or_else(|| match_demonym(words[0]).map(Term::Country));
            (named.unwrap_or_else(|| Term::from_word(words[0])), 1)
        }
    };
    (vec![term], word_count)
}

/// Returns the cue of the word at `index`, which its neighbours can change.
fn find_cue(words: &[&str], gaps: &[&str], index: usize) -> Option<Cue> {
    let previous = index.checked_sub(1).map_or("", |previous| words[previous]);
    let next = words.get(index + 1).copied().unwrap_or_default();
    let is_article = matches!(previous, "le" | "la" | "les" | "el" | "los" | "il" | "o");
    // In Romance languages the adjective after "more" has the direction: "plus bas".
    let is_low = ["bas", "faible", "petit", "baj", "baix"].iter().any(|stem| next.starts_with(stem))
        && matches!(words[index], "plus" | "mas" | "piu" | "mais");
    let orient = |direction: Direction| if is_low { direction.reverse() } else { direction };
    match (previous, words[index], next) {
        (_, "t", _) if index > 0 && matches!(gaps[index - 1], "'" | "’") => Some(Cue::Negation),
        (_, "no", "fue" | "es" | "era" | "longer") | (_, "non", "e" | "era" | "ha") => Some(Cue::Negation),
        (_, "not", "only") | ("at", "least" | "most", _) | (_, "most", "recent" | "recently" | "of") => None,
        ("the" | "were" | "was" | "are" | "is", "most" | "least", _) => Cue::find(words[index]),
        (_, "most", _) if Cue::find(previous).is_none_or(|cue| !matches!(cue, Cue::Ordinal(_))) => None,
        ("made" | "make" | "makes" | "making" | "adds" | "add", "up", _) | ("broken", "down", _) => None,
        // The season, as in "fall 2015".
        (_, "fall", year) if year.len() == 4 && year.parse::<u16>().is_ok() => None,
        (_, "up", "to") | (_, "led" | "leading" | "leads", "to") | ("the" | "in", "fall", "of" | "") => None,
        ("record" | "time" | "a" | "new", "high", "" | "of" | "in" | "at") => Some(Cue::Peak(Direction::Up)),
        ("record" | "time" | "a" | "new", "low", "" | "of" | "in" | "at") => Some(Cue::Peak(Direction::Down)),
        ("a", "record", _) if !matches!(next, "high" | "low") => Some(Cue::Peak(Direction::Up)),
        ("year" | "month" | "quarter", "before", _) => Some(Cue::Earlier),
        (_, "st" | "nd" | "rd" | "th", _) if index > 0 && gaps[index - 1].is_empty() => {
            previous.parse().ok().map(Cue::Ordinal)
        }
        (_, word, _) => match Cue::find(word)? {
            Cue::Comparative(direction) if is_article => Some(Cue::Superlative(orient(direction))),
            Cue::Comparative(direction) => Some(Cue::Comparative(orient(direction))),
            cue => Some(cue),
        },
    }
}
