//! Years, quarters, months and days in any of their usual notations.

use super::Term;
use super::lexicon::parse_ordinal;

const MONTHS: [&str; 12] = [
    "january jan januar janvier enero gennaio janeiro januari",
    "february feb februar fevrier febrero febbraio fevereiro februari",
    "march mar marz mars marzo marco maart",
    "april apr avril abril aprile",
    "may mai mayo maggio maio mei",
    "june jun juni juin junio giugno junho",
    "july jul juli juillet julio luglio julho",
    "august aug aout agosto augustus",
    "september sep sept septembre septiembre settembre setembro",
    "october oct oktober octobre octubre ottobre outubro",
    "november nov novembre noviembre novembro",
    "december dec dezember decembre diciembre dicembre dezembro",
];

fn parse_month(word: &str) -> Option<u8> {
    (1..).zip(MONTHS).find(|(_, names)| names.split(' ').any(|name| name == word)).map(|(month, _)| month)
}

fn parse_year(word: &str) -> Option<u16> {
    word.parse().ok().filter(|year| word.len() == 4 && (1500..2200).contains(year))
}

fn parse_up_to(word: &str, maximum: u8) -> Option<u8> {
    word.parse().ok().filter(|number| word.len() <= 2 && (1..=maximum).contains(number))
}

/// Returns the period that `words` starts with, and its word count. `gaps[i]` is the text after `words[i]`.
pub(super) fn match_period(words: &[&str], gaps: &[&str]) -> Option<(Vec<Term>, usize)> {
    let get_word = |index: usize| words.get(index).copied().unwrap_or_default();
    let is_joined = |index: usize| matches!(gaps.get(index), Some(&("-" | "/" | "–" | "‑" | "_")));
    if let Some(year) = parse_year(words[0]) {
        let month = parse_up_to(get_word(1), 12).filter(|_| is_joined(0));
        let is_next_year = is_joined(0) && get_word(1) == format!("{:02}", (year + 1) % 100);
        return Some(match (month, parse_up_to(get_word(2), 31).filter(|_| is_joined(1))) {
            (Some(month), Some(day)) => (vec![Term::Year(year), Term::Month(month), Term::Day(day)], 3),
            (Some(month), None) if gaps[0] == "-" || !is_next_year => {
                (vec![Term::Year(year), Term::Month(month)], 2)
            }
            _ if is_next_year => (vec![Term::Year(year), Term::Year(year + 1)], 2),
            _ => match parse_up_to(get_word(2), 12).filter(|_| get_word(1) == "m" && gaps[1].is_empty()) {
                Some(month) => (vec![Term::Year(year), Term::Month(month)], 3),
                None => (vec![Term::Year(year)], 1),
            },
        });
    }
    let is_quarter = |word: &str| matches!(word, "quarter" | "quartal" | "trimestre" | "kwartaal");
    if let Some(quarter) = parse_up_to(get_word(1), 4).filter(|_| words[0] == "q" || is_quarter(words[0])) {
        return Some((vec![Term::Quarter(quarter)], 2));
    }
    // An ordinal's ending is a word of its own: `1`, `st`.
    let next = 1 + usize::from(gaps[0].is_empty() || matches!(get_word(1), "de" | "of"));
    let ordinal = parse_up_to(words[0], 31).or_else(|| parse_ordinal(words[0]));
    match (ordinal, parse_month(get_word(next))) {
        (Some(quarter @ 1..=4), _) if is_quarter(get_word(next)) => {
            return Some((vec![Term::Quarter(quarter)], next + 1));
        }
        (Some(day), Some(month)) if words[0].len() <= 2 => {
            return Some((vec![Term::Month(month), Term::Day(day)], next + 1));
        }
        _ => {}
    }
    let month = parse_month(words[0])?;
    // These are also common words, so they need a number after them unless they stand alone.
    let is_ambiguous = matches!(words[0], "may" | "mar" | "sept" | "mai" | "marco") && words.len() > 1;
    match parse_up_to(get_word(1), 31).filter(|_| gaps[0].trim_matches([' ', '.']).is_empty()) {
        Some(day) => Some((vec![Term::Month(month), Term::Day(day)], 2)),
        None if is_ambiguous && matches!(get_word(1), "be" | "have" | "not" | "also") => None,
        None => Some((vec![Term::Month(month)], 1)),
    }
}
