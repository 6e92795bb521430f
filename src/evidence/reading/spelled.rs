//! Numbers, fractions and multiples that are written in words.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::words::among;

/// The words for 0 to 12. Words that are also articles are omitted.
const CARDINALS: [&str; 13] = [
    "zero",
    "one",
    "two zwei deux dos twee",
    "three drei trois tres drie três",
    "four vier quatre cuatro quattro quatro",
    "five fünf cinq cinco cinque vijf",
    "six sechs seis zes",
    "seven sieben siete sette sete zeven",
    "eight acht huit ocho otto oito",
    "nine neun neuf nueve nove negen",
    "ten zehn dix diez dieci tien",
    "eleven onze undici",
    "twelve dozen zwölf douze doce dodici twaalf",
];
const TEENS: &str = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";

const DENOMINATORS: [(f64, &str); 5] = [
    (2.0, "half hälfte moitié mitad metà metade helft"),
    (3.0, "third thirds drittel tiers tercio tercios terzo terzi terço terços"),
    (4.0, "quarter quarters viertel quart quarts cuartos quarti kwart"),
    (5.0, "fifth fifths fünftel cinquième"),
    (10.0, "tenth tenths zehntel dixième"),
];

const MULTIPLES: [(f64, &str); 4] = [
    (0.5, "halved halving halbiert halbierte dimezzato gehalveerd"),
    (
        2.0,
        "twice double doubled doubling twofold doppelt verdoppelt verdoppelte doublé duplicó doble raddoppiato dobrou verdubbeld",
    ),
    (
        3.0,
        "triple tripled tripling trebled threefold verdreifacht verdreifachte triplé triplicó triplicato triplicou verdrievoudigd",
    ),
    (4.0, "quadruple quadrupled fourfold vervierfacht quadruplé cuadruplicó"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Spelled {
    /// NaN for a compound that is not parsed.
    Cardinal(f64),
    Fraction(f64),
    Multiple(f64),
}

/// Whether a number can start with the lower-case `word`.
pub(super) fn is_spelled_number(word: &str) -> bool {
    static INDEX: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let others = DENOMINATORS.into_iter().chain(MULTIPLES).map(|(_, list)| list);
        let lists = CARDINALS.into_iter().chain([TEENS, TENS, "hundred hundert"]).chain(others);
        lists.flat_map(|list| list.split(' ')).collect()
    });
    INDEX.contains(word)
}

fn parse_cardinal(word: &str) -> Option<f64> {
    let find_index = |list: &str| list.split(' ').position(|listed| listed == word);
    let small = CARDINALS.iter().position(|list| among(word, list));
    let value = small.or_else(|| Some(find_index(TEENS)? + 13)).or_else(|| Some(find_index(TENS)? * 10 + 20));
    value.map(|value| value as f64).or(among(word, "hundred hundert").then_some(f64::NAN))
}

fn look_up(word: &str, table: &[(f64, &str)]) -> Option<f64> {
    table.iter().find(|(_, list)| among(word, list)).map(|(value, _)| *value)
}

/// Parses the lower-case `words` after the word `previous`. Returns the number and its word count.
pub(super) fn parse_spelled(previous: &str, words: &[&str]) -> Option<(Spelled, usize)> {
    let get_word = |index: usize| words.get(index).copied().unwrap_or_default();
    if let Some(multiple) = look_up(words[0], &MULTIPLES) {
        return (!among(get_word(1), "digit digits counting counted a"))
            .then_some((Spelled::Multiple(multiple), 1));
    }
    if let Some(denominator) = look_up(words[0], &DENOMINATORS) {
        let is_fraction = match denominator {
            2.0 => {
                !among(previous, "first second latter last top bottom ersten zweiten a")
                    && !among(get_word(1), "a an year time")
            }
            _ => {
                among(previous, "a ein einem un um een")
                    && among(get_word(1), "of der des aller de du dei van")
            }
        };
        return is_fraction.then_some((Spelled::Fraction(1.0 / denominator), 1));
    }
    let value = parse_cardinal(words[0])?;
    let whole_index = if words.get(1..3) == Some(&["out", "of"]) { 3 } else { 2 };
    let whole = parse_cardinal(get_word(whole_index)).filter(|_| among(get_word(1), "in out von sur"));
    // "Three quarters" can also be nine months.
    let is_duration = get_word(1) == "quarters" && (value != 3.0 || among(previous, "first last past for"));
    Some(match (whole, look_up(get_word(1), &DENOMINATORS), parse_cardinal(get_word(1))) {
        (Some(whole), ..) if value < whole => (Spelled::Fraction(value / whole), whole_index + 1),
        (_, Some(denominator), _) if value < denominator && !is_duration => {
            (Spelled::Fraction(value / denominator), 2)
        }
        (.., Some(units)) if value >= 20.0 && units < 10.0 => (Spelled::Cardinal(value + units), 2),
        (.., Some(_)) => (Spelled::Cardinal(f64::NAN), 2),
        _ if among(previous, "hundred thousand and") => (Spelled::Cardinal(f64::NAN), 1),
        _ => (Spelled::Cardinal(value), 1),
    })
}
