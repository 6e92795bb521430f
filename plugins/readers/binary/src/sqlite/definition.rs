//! Finds the columns of a table, and their positions in its records, from its `CREATE TABLE` statement.

use std::collections::HashMap;

use alala_sdk::prelude::*;

use super::record::MAX_COLUMN_COUNT;
use super::token::{Token, tokenize};
use crate::typed_table::convert_float;

const TABLE_CONSTRAINTS: [&str; 5] = ["CONSTRAINT", "PRIMARY", "UNIQUE", "CHECK", "FOREIGN"];
const COLUMN_CONSTRAINTS: [&str; 11] = [
    "CONSTRAINT",
    "PRIMARY",
    "NOT",
    "NULL",
    "UNIQUE",
    "CHECK",
    "DEFAULT",
    "COLLATE",
    "REFERENCES",
    "GENERATED",
    "AS",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Affinity {
    Numeric,
    Real,
    Text,
    Blob,
}

pub struct ColumnDefinition {
    pub name: String,
    pub affinity: Affinity,
    /// `None` if the default is not a literal.
    pub default: Option<Cell<'static>>,
    pub record_index: usize,
    /// Whether it is an `INTEGER PRIMARY KEY`, whose value is the key of the b-tree.
    pub is_row_id: bool,
    can_be_row_id: bool,
}

pub struct TableDefinition {
    pub columns: Vec<ColumnDefinition>,
    /// The names of the generated columns that are not stored.
    pub virtual_columns: Vec<String>,
}

impl TableDefinition {
    pub fn parse(sql: &str) -> Option<Self> {
        let tokens = tokenize(sql)?;
        let mut table = Self { columns: Vec::new(), virtual_columns: Vec::new() };
        let mut key_names = Vec::new();
        for item in split_list(tokens.iter().find_map(get_group)?) {
            let (first, rest) = item.split_first()?;
            let after_key = find_after(item, &["PRIMARY", "KEY"]);
            if TABLE_CONSTRAINTS.iter().any(|keyword| first.is_keyword(keyword)) {
                let key_terms =
                    after_key.and_then(|tokens| get_group(tokens.first()?)).into_iter().flat_map(split_list);
                key_names.extend(key_terms.filter_map(|term| term.first()?.as_name()));
            } else if find_after(rest, &["AS"])
                .is_some_and(|tokens| !tokens.get(1).is_some_and(|token| token.is_keyword("STORED")))
            {
                table.virtual_columns.push(first.as_name()?.to_owned());
            } else {
                key_names.extend(after_key.and(first.as_name()));
                table.columns.push(ColumnDefinition::parse(first.as_name()?, rest, table.columns.len()));
            }
        }
        let indexes: HashMap<_, _> =
            table.columns.iter().map(|column| column.name.to_ascii_lowercase()).zip(0..).collect();
        let key_indexes = key_names.iter().map(|name| indexes.get(&name.to_ascii_lowercase()).copied());
        let key_indexes: Vec<usize> = key_indexes.collect::<Option<_>>()?;
        if find_after(&tokens, &["WITHOUT", "ROWID"]).is_some() {
            table.move_key_first(&key_indexes);
        } else if let [index] = *key_indexes {
            table.columns[index].is_row_id = table.columns[index].can_be_row_id;
        }
        (1..=MAX_COLUMN_COUNT).contains(&table.columns.len()).then_some(table)
    }

    /// The records of a `WITHOUT ROWID` table start with the columns of its key.
    fn move_key_first(&mut self, key_indexes: &[usize]) {
        let mut is_assigned = vec![false; self.columns.len()];
        let order = key_indexes.iter().copied().chain(0..self.columns.len());
        for (record_index, index) in
            order.filter(|&index| !std::mem::replace(&mut is_assigned[index], true)).enumerate()
        {
            self.columns[index].record_index = record_index;
        }
    }
}

impl ColumnDefinition {
    fn parse(name: &str, tokens: &[Token], record_index: usize) -> Self {
        let type_tokens = tokens
            .iter()
            .take_while(|token| !COLUMN_CONSTRAINTS.iter().any(|keyword| token.is_keyword(keyword)));
        let type_words: Vec<_> = type_tokens.map(|token| token.as_name().unwrap_or("()")).collect();
        let type_name = type_words.join(" ").to_ascii_uppercase();
        let affinity = find_affinity(&type_name);
        // `ON DELETE SET DEFAULT` is not the column's default.
        let default_index = (0..tokens.len()).find(|&index| {
            tokens[index].is_keyword("DEFAULT") && (index == 0 || !tokens[index - 1].is_keyword("SET"))
        });
        Self {
            name: name.to_owned(),
            affinity,
            default: default_index
                .map_or(Some(Cell::Missing), |index| parse_literal(&tokens[index + 1..], affinity)),
            record_index,
            is_row_id: false,
            can_be_row_id: type_name == "INTEGER"
                && find_after(tokens, &["PRIMARY", "KEY", "DESC"]).is_none(),
        }
    }
}

fn find_affinity(type_name: &str) -> Affinity {
    use Affinity::{Blob, Numeric, Real, Text};
    let rules = [
        ("INT", Numeric),
        ("CHAR", Text),
        ("CLOB", Text),
        ("TEXT", Text),
        ("BLOB", Blob),
        ("REAL", Real),
        ("FLOA", Real),
        ("DOUB", Real),
    ];
    let default = if type_name.is_empty() { Blob } else { Numeric };
    rules.into_iter().find(|(part, _)| type_name.contains(part)).map_or(default, |(_, affinity)| affinity)
}

/// Parses the literal that starts `tokens`.
fn parse_literal(tokens: &[Token], affinity: Affinity) -> Option<Cell<'static>> {
    let convert_number = |text: String| {
        let number = parse_number(&text)?;
        Some(if affinity == Affinity::Text { Cell::Text(text.into()) } else { number })
    };
    match tokens {
        [Token::Group(group), ..] if matches!(**group, [_] | [Token::Symbol(_), _]) => {
            parse_literal(group, affinity)
        }
        [Token::Quoted(text), ..] => {
            let number =
                parse_number(text.trim()).filter(|_| matches!(affinity, Affinity::Numeric | Affinity::Real));
            Some(number.unwrap_or_else(|| Cell::Text(text.clone().into())))
        }
        [token, ..] if token.is_keyword("NULL") => Some(Cell::Missing),
        [token, ..] if token.is_keyword("TRUE") => Some(Cell::Integer(1)),
        [token, ..] if token.is_keyword("FALSE") => Some(Cell::Integer(0)),
        [Token::Symbol('-'), Token::Word(digits), ..] => convert_number(format!("-{digits}")),
        [Token::Symbol('+'), Token::Word(digits), ..] | [Token::Word(digits), ..] => {
            convert_number(digits.clone())
        }
        _ => None,
    }
}

fn parse_number(text: &str) -> Option<Cell<'static>> {
    let parse_real = || text.parse().ok().filter(|number: &f64| number.is_finite()).map(convert_float);
    text.parse().ok().map(Cell::Integer).or_else(parse_real)
}

fn get_group(token: &Token) -> Option<&[Token]> {
    match token {
        Token::Group(tokens) => Some(tokens),
        _ => None,
    }
}

fn split_list(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.split(|token| *token == Token::Symbol(','))
}

/// Returns the tokens after the first occurrence of `keywords`.
fn find_after<'a>(tokens: &'a [Token], keywords: &[&str]) -> Option<&'a [Token]> {
    let is_match =
        |window: &[Token]| window.iter().zip(keywords).all(|(token, keyword)| token.is_keyword(keyword));
    tokens.windows(keywords.len()).position(is_match).map(|index| &tokens[index + keywords.len()..])
}
