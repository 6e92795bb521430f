//! One of the sections of a number format, which apply to different ranges of values.

use super::affix::Affixes;
use super::token::{Condition, Token};

#[derive(Clone, PartialEq)]
pub enum Notation {
    /// The stored number times this power of ten.
    Scaled(i32),
    /// Zero-padded digits in a pattern such as `00000-0000`.
    Code(String),
    Date,
    Time,
    Duration,
}

#[derive(Clone)]
pub struct Section {
    pub condition: Option<Condition>,
    pub notation: Notation,
    pub unit: Option<String>,
    pub marker: Option<String>,
    /// False for a section such as `"-"`, which shows text in place of the number.
    pub shows_number: bool,
}

impl Section {
    pub fn parse(tokens: &[Token]) -> Self {
        let condition = tokens.iter().find_map(|token| match token {
            Token::Condition(condition) => Some(*condition),
            _ => None,
        });
        let plain =
            Self { condition, notation: Notation::Scaled(0), unit: None, marker: None, shows_number: true };
        if let Some(notation) = find_temporal_notation(tokens) {
            return Self {
                unit: (notation == Notation::Duration).then(|| "seconds".into()),
                notation,
                ..plain
            };
        }
        let is_placeholder = |token: &Token| matches!(token, Token::Digit(_) | Token::General | Token::Text);
        // Accounting formats pad a dash for zero with `??`.
        let is_dash = tokens.iter().all(|token| !is_placeholder(token) || *token == Token::Digit('?'))
            && tokens.contains(&Token::Literal('-'))
            && !tokens.contains(&Token::Literal('/'))
            && !tokens.contains(&Token::Point);
        let first = tokens.iter().position(is_placeholder).filter(|_| !is_dash);
        let (Some(first), Some(last)) = (first, tokens.iter().rposition(is_placeholder)) else {
            let text = join_literals(tokens.iter().filter(|token| !matches!(token, Token::Currency(_))));
            let is_marker =
                text.contains(|character: char| character.is_alphanumeric() || "*†‡#".contains(character));
            return Self { marker: is_marker.then(|| text.trim().to_owned()), shows_number: false, ..plain };
        };
        let (prefix, digits, suffix) = (&tokens[..first], &tokens[first..=last], &tokens[last + 1..]);
        let scaling_length =
            suffix.iter().take_while(|token| matches!(token, Token::Comma | Token::Point)).count();
        let (scaling, suffix) = suffix.split_at(scaling_length);
        // Commas before the decimal point scale too, as in `0,.0`.
        let integer_digits = digits.split(|token| *token == Token::Point).next().unwrap_or_default();
        let comma_count = count_tokens(scaling, &Token::Comma)
            + integer_digits.iter().rev().take_while(|token| **token == Token::Comma).count();
        let percent_count = count_tokens(tokens, &Token::Percent);
        let affixes =
            Affixes::parse(&join_literals(prefix), &join_literals(suffix), &find_currencies(tokens));
        let (unit, marker) = (affixes.format_unit(comma_count), affixes.format_marker());
        let is_punctuation = |token: &Token| matches!(token, Token::Literal(character) if !" \u{a0}\u{202f},'’/".contains(*character));
        let notation = match find_code_pattern(digits) {
            Some(pattern) if unit.is_none() && comma_count == 0 && !suffix.contains(&Token::Exponent) => {
                Notation::Code(pattern)
            }
            // A literal among the digits, as in `0\.0,"万"`, changes the scale in a way that no unit states.
            _ if digits.iter().any(is_punctuation) => return Self { marker, ..plain },
            _ => Notation::Scaled(2 * percent_count as i32 - 3 * comma_count as i32),
        };
        Self { notation, unit, marker, ..plain }
    }

    /// Gives a section that shows no number the scale and unit of `model`.
    pub fn inherit(&mut self, model: &Self) {
        if matches!(model.notation, Notation::Scaled(_) | Notation::Duration) {
            self.notation = model.notation.clone();
            self.unit.clone_from(&model.unit);
        }
    }

    pub fn is_plain(&self) -> bool {
        self.notation == Notation::Scaled(0) && self.unit.is_none() && self.marker.is_none()
    }
}

fn find_temporal_notation(tokens: &[Token]) -> Option<Notation> {
    let has_part = |letters: &str| {
        tokens.iter().any(
            |token| matches!(token, Token::DatePart(letter) if letters.contains(letter.to_ascii_lowercase())),
        )
    };
    // Digits belong to a time only as the fraction of its seconds. Elsewhere the letters are an unquoted unit.
    let mut before_fraction = tokens.iter().take_while(|token| **token != Token::Point);
    let starts_with_digits = before_fraction.any(|token| matches!(token, Token::Digit(_) | Token::General));
    if tokens.contains(&Token::Elapsed) {
        Some(Notation::Duration)
    } else if has_part("y") {
        Some(Notation::Date)
    } else if starts_with_digits {
        None
    } else if has_part("d") {
        Some(Notation::Date)
    } else if has_part("h") {
        Some(Notation::Time)
    } else if has_part("s") {
        Some(Notation::Duration)
    } else {
        has_part("m").then_some(Notation::Date)
    }
}

/// Returns the pattern of two or more zeros, with any hyphens between them.
fn find_code_pattern(digits: &[Token]) -> Option<String> {
    let convert = |token: &Token| match token {
        Token::Digit(character @ '0') | Token::Literal(character @ '-') => Some(*character),
        _ => None,
    };
    digits.iter().map(convert).collect::<Option<String>>().filter(|pattern| pattern.len() > 1)
}

fn count_tokens(tokens: &[Token], expected: &Token) -> usize {
    tokens.iter().filter(|token| *token == expected).count()
}

fn find_currencies(tokens: &[Token]) -> Vec<&str> {
    let symbols = tokens.iter().filter_map(|token| match token {
        Token::Currency(symbol) => Some(&**symbol),
        _ => None,
    });
    symbols.collect()
}

fn join_literals<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> String {
    let mut text = String::new();
    for token in tokens {
        match token {
            Token::Literal(character) | Token::DatePart(character) => text.push(*character),
            Token::Currency(symbol) => text.extend([" ", symbol, " "]),
            Token::Percent => text.push('%'),
            Token::Point => text.push('.'),
            _ => {}
        }
    }
    text
}
