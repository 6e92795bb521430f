//! Splits a `CREATE TABLE` statement into tokens.

/// SQLite's default limit on the depth of an expression.
const MAX_NESTING_DEPTH: usize = 1000;

#[derive(PartialEq)]
pub enum Token {
    /// A keyword, a name or a number.
    Word(String),
    /// A name or a string, without its quotes.
    Quoted(String),
    Symbol(char),
    /// The tokens between parentheses.
    Group(Vec<Token>),
}

impl Token {
    pub fn is_keyword(&self, keyword: &str) -> bool {
        matches!(self, Self::Word(word) if word.eq_ignore_ascii_case(keyword))
    }

    pub fn as_name(&self) -> Option<&str> {
        match self {
            Self::Word(name) | Self::Quoted(name) => Some(name),
            Self::Symbol(_) | Self::Group(_) => None,
        }
    }
}

/// Returns `None` if a quote or a parenthesis is unbalanced.
pub fn tokenize(mut sql: &str) -> Option<Vec<Token>> {
    let (mut tokens, mut enclosing) = (Vec::new(), Vec::new());
    while let Some(character) = sql.chars().next() {
        let start = sql;
        sql = &sql[character.len_utf8()..];
        match character {
            '-' if sql.starts_with('-') => sql = sql.split_once('\n').map_or("", |(_, rest)| rest),
            '/' if sql.starts_with('*') => sql = sql[1..].split_once("*/").map_or("", |(_, rest)| rest),
            '\'' | '"' | '`' => tokens.push(Token::Quoted(read_quoted(&mut sql, character)?)),
            '[' => tokens.push(Token::Quoted(read_quoted(&mut sql, ']')?)),
            '(' if enclosing.len() == MAX_NESTING_DEPTH => return None,
            '(' => enclosing.push(std::mem::take(&mut tokens)),
            ')' => {
                let group = std::mem::replace(&mut tokens, enclosing.pop()?);
                tokens.push(Token::Group(group));
            }
            _ if is_word_character(character) => {
                let word;
                (word, sql) = start.split_at(measure_word(start));
                tokens.push(Token::Word(word.to_owned()));
            }
            _ if character.is_whitespace() => {}
            _ => tokens.push(Token::Symbol(character)),
        }
    }
    enclosing.is_empty().then_some(tokens)
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '$' | '.') || !character.is_ascii()
}

/// The sign of an exponent, as in `1e-3`, is part of its number.
fn measure_word(sql: &str) -> usize {
    let is_number = sql.starts_with(|character: char| character.is_ascii_digit() || character == '.');
    let is_end = |&(index, character): &(usize, char)| {
        let is_exponent_sign =
            is_number && matches!(character, '+' | '-') && sql[..index].ends_with(['e', 'E']);
        !is_word_character(character) && !is_exponent_sign
    };
    sql.char_indices().find(is_end).map_or(sql.len(), |(index, _)| index)
}

/// Reads up to `quote`, which stands for itself where it is doubled.
fn read_quoted(sql: &mut &str, quote: char) -> Option<String> {
    let mut content = String::new();
    loop {
        let (text, rest) = sql.split_once(quote)?;
        content += text;
        *sql = rest.strip_prefix(quote).unwrap_or(rest);
        if sql.len() == rest.len() {
            return Some(content);
        }
        content.push(quote);
    }
}
