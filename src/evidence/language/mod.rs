//! Reduces sentences and labels to comparable terms, in English, German, French, Spanish, Italian,
//! Portuguese and Dutch.

mod countries;
mod cues;
mod lexicon;
mod periods;
mod tokens;

pub(super) use countries::find_country_code;
pub(super) use cues::{Cue, Direction, split_ordinal_prefix};
pub(super) use lexicon::{CONTRAST_SETS, is_default_term};
pub(super) use tokens::{Term, Terms, Token, extract_terms, tokenize};
