//! What can be said of a query from its tokens alone, which is all there is for one that does not compile.

use anyhow::{Result, anyhow};
use sqlparser::dialect::SQLiteDialect;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer};

pub(super) struct Tokens(Vec<TokenWithSpan>);

impl Tokens {
    pub fn new(sql: &str) -> Result<Self> {
        let tokens = Tokenizer::new(&SQLiteDialect {}, sql).tokenize_with_location();
        let mut tokens = tokens.map_err(|error| anyhow!("the SQL has a syntax error: {error}"))?;
        tokens.retain(|token| !matches!(token.token, Token::Whitespace(_)));
        Ok(Self(tokens))
    }

    fn iter(&self) -> impl Iterator<Item = &Token> {
        self.0.iter().map(|token| &token.token)
    }

    pub fn is_query(&self) -> bool {
        let first = self.iter().find(|token| **token != Token::LParen);
        matches!(first, Some(Token::Word(word)) if matches!(word.keyword, Keyword::SELECT | Keyword::WITH | Keyword::VALUES))
    }

    /// Whether it may name one of SQLite's own tables, for which a string serves too.
    pub fn has_internal_name(&self) -> bool {
        self.iter().any(|token| match token {
            Token::SingleQuotedString(text) => {
                let name = text.to_ascii_lowercase();
                name.starts_with("sqlite_") && (name.ends_with("_master") || name.ends_with("_schema"))
            }
            other => other.to_string().to_ascii_lowercase().contains("sqlite_"),
        })
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.iter().any(|token| matches!(token, Token::Word(word) if word.value.eq_ignore_ascii_case(name)))
    }

    pub fn has_remainder(&self) -> bool {
        self.iter().any(|token| *token == Token::Mod)
    }

    pub fn list_numbers(&self) -> Vec<f64> {
        let texts = self.iter().filter_map(|token| match token {
            Token::Number(text, _) | Token::SingleQuotedString(text) => Some(text),
            _ => None,
        });
        texts.filter_map(|text| text.parse().ok()).collect()
    }

    /// Returns `sql`, which these are the tokens of, with divisions that keep their remainders.
    pub fn make_division_exact(&self, sql: &str) -> String {
        let slashes = self.0.iter().filter(|token| token.token == Token::Div);
        let mut locations = slashes.map(|token| (token.span.start.line, token.span.start.column)).peekable();
        let mut exact = String::new();
        for (line_number, line) in (1..).zip(sql.split_inclusive('\n')) {
            for (column_number, character) in (1..).zip(line.chars()) {
                exact.extend(locations.next_if_eq(&(line_number, column_number)).map(|_| " * 1.0 "));
                exact.push(character);
            }
        }
        exact
    }
}
