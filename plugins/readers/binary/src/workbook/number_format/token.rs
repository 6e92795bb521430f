//! Splits a number format code into tokens.

use std::cmp::Ordering;

#[derive(Clone, PartialEq)]
pub enum Token {
    /// `;`
    Separator,
    /// `0`, `#` or `?`
    Digit(char),
    General,
    /// `@`
    Text,
    Point,
    Comma,
    Percent,
    Exponent,
    /// A letter that stands for part of a date or time.
    DatePart(char),
    /// `[h]`, `[mm]` or `[ss]`
    Elapsed,
    Condition(Condition),
    /// The symbol of `[$€-407]`.
    Currency(String),
    Literal(char),
}

/// A comparison such as `[>=1000]`.
#[derive(Clone, Copy, PartialEq)]
pub struct Condition {
    threshold: f64,
    accepts_less: bool,
    accepts_equal: bool,
    accepts_greater: bool,
}

impl Condition {
    fn parse(text: &str) -> Option<Self> {
        let threshold = text.trim_start_matches(['<', '=', '>']);
        let operator = text.strip_suffix(threshold).filter(|operator| !operator.is_empty())?;
        Some(Self {
            threshold: threshold.trim().parse().ok()?,
            accepts_less: operator.contains('<'),
            accepts_equal: operator.contains('='),
            accepts_greater: operator.contains('>'),
        })
    }

    pub fn is_met_by(self, number: f64) -> bool {
        match number.partial_cmp(&self.threshold) {
            Some(Ordering::Less) => self.accepts_less,
            Some(Ordering::Equal) => self.accepts_equal,
            Some(Ordering::Greater) => self.accepts_greater,
            None => false,
        }
    }
}

pub fn tokenize(mut code: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    loop {
        let keywords =
            [("general", Token::General), ("am/pm", Token::DatePart('h')), ("a/p", Token::DatePart('h'))];
        let is_next =
            |keyword: &str| code.get(..keyword.len()).is_some_and(|text| text.eq_ignore_ascii_case(keyword));
        if let Some((keyword, token)) = keywords.into_iter().find(|(keyword, _)| is_next(keyword)) {
            code = &code[keyword.len()..];
            tokens.push(token);
        }
        let Some(character) = take_character(&mut code) else { return tokens };
        match character {
            '"' => tokens.extend(take_until(&mut code, '"').chars().map(Token::Literal)),
            '[' => tokens.extend(parse_bracket(take_until(&mut code, ']'))),
            '\\' => tokens.extend(take_character(&mut code).map(Token::Literal)),
            // These pad with the width of the next character, or fill the cell with it.
            '_' | '*' => tokens.extend(take_character(&mut code).map(|_| Token::Literal(' '))),
            'e' | 'E' if code.starts_with(['+', '-']) => {
                code = code[1..].trim_start_matches(['0', '#']);
                tokens.push(Token::Exponent);
            }
            ';' => tokens.push(Token::Separator),
            '0' | '#' | '?' => tokens.push(Token::Digit(character)),
            '@' => tokens.push(Token::Text),
            '.' => tokens.push(Token::Point),
            ',' => tokens.push(Token::Comma),
            '%' => tokens.push(Token::Percent),
            _ if "ymdhsYMDHS".contains(character) => tokens.push(Token::DatePart(character)),
            _ => tokens.push(Token::Literal(character)),
        }
    }
}

/// Returns `None` for a colour or a locale.
fn parse_bracket(text: &str) -> Option<Token> {
    if let Some(currency) = text.strip_prefix('$') {
        let symbol = currency.split('-').next().unwrap_or_default().trim();
        return (!symbol.is_empty()).then(|| Token::Currency(symbol.to_owned()));
    }
    let is_elapsed = !text.is_empty() && text.chars().all(|character| "hmsHMS".contains(character));
    if is_elapsed { Some(Token::Elapsed) } else { Condition::parse(text).map(Token::Condition) }
}

fn take_character(code: &mut &str) -> Option<char> {
    let character = code.chars().next()?;
    *code = &code[character.len_utf8()..];
    Some(character)
}

fn take_until<'a>(code: &mut &'a str, delimiter: char) -> &'a str {
    let content;
    (content, *code) = code.split_once(delimiter).unwrap_or((code, ""));
    content
}
