//! Parsers for the text of one cell.

mod date;
mod digits;
mod duration;
mod marks;
mod number;
mod words;

pub use date::{DateOrder, WrittenDate, looks_like_date};
pub use digits::{Amount, Decimal};
pub use duration::parse_duration;
pub use marks::{Mark, is_annotation, is_footnote_reference, is_missing, is_rule, parse_mark};
pub use number::{CURRENCY_SIGNS, WrittenNumber, get_scale_name, is_number};
pub use words::{
    TotalLabel, contains_word, has_foreign_words, is_code_name, is_english, is_unit_phrase, names_part,
    parse_total_label, starts_note,
};
