//! Case folding beyond ASCII, and regular expressions.

use std::borrow::Cow;

use regex::{Regex, RegexBuilder};
use rusqlite::functions::Context;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Error, Result};

use super::{FLAGS, REFUSAL_PREFIX};
use crate::store::cell_of;

const MAX_REGEX_BYTES: usize = 1 << 20;

pub(super) fn register(db: &Connection) -> Result<()> {
    db.create_scalar_function("lower", 1, FLAGS, |context| {
        Ok(get_text(context, 0).map(|text| text.to_lowercase()))
    })?;
    db.create_scalar_function("upper", 1, FLAGS, |context| {
        Ok(get_text(context, 0).map(|text| text.to_uppercase()))
    })?;
    db.create_collation("NOCASE", |left, right| {
        left.chars().flat_map(char::to_lowercase).cmp(right.chars().flat_map(char::to_lowercase))
    })?;
    db.create_scalar_function("regexp", 2, FLAGS, |context| match_pattern(context, str::to_owned))?;
    [2, 3].into_iter().try_for_each(|argument_count| {
        db.create_scalar_function("like", argument_count, FLAGS, |context| {
            let escape = (context.len() == 3).then(|| get_text(context, 2)?.chars().next()).flatten();
            match_pattern(context, |pattern| translate_like(pattern, escape))
        })
    })
}

fn get_text<'a>(context: &'a Context<'_>, index: usize) -> Option<Cow<'a, str>> {
    match context.get_raw(index) {
        ValueRef::Null => None,
        ValueRef::Text(bytes) => Some(String::from_utf8_lossy(bytes)),
        other => Some(cell_of(other).to_string().into()),
    }
}

/// Matches the second argument against the first, which `translate` turns into a regular expression.
fn match_pattern(context: &Context<'_>, translate: impl FnOnce(&str) -> String) -> Result<Option<bool>> {
    let (Some(pattern), Some(text)) = (get_text(context, 0), get_text(context, 1)) else { return Ok(None) };
    let regex = match context.get_aux::<Regex>(0)? {
        Some(regex) => regex,
        None => {
            let regex = RegexBuilder::new(&translate(&pattern)).size_limit(MAX_REGEX_BYTES).build();
            let describe = |error| {
                Error::UserFunctionError(format!("{REFUSAL_PREFIX}the pattern is invalid: {error}").into())
            };
            context.set_aux(0, regex.map_err(describe)?)?
        }
    };
    Ok(Some(regex.is_match(&text)))
}

fn translate_like(pattern: &str, escape: Option<char>) -> String {
    let (mut regex, mut is_escaped) = ("(?is)^".to_owned(), false);
    for character in pattern.chars() {
        match (std::mem::take(&mut is_escaped), character) {
            (false, _) if Some(character) == escape => is_escaped = true,
            (false, '%') => regex += ".*",
            (false, '_') => regex += ".",
            _ => regex += &regex::escape(character.encode_utf8(&mut [0; 4])),
        }
    }
    regex + "$"
}
