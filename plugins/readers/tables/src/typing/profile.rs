//! What the cells of a column have in common, gathered in one pass over them.

use super::date_profile::DateProfile;
use super::number_profile::NumberProfile;
use crate::output::truncate;
use crate::source::{Content, RawCell};
use crate::value::{
    Mark, TotalLabel, WrittenNumber, looks_like_date, parse_duration, parse_mark, parse_total_label,
};

/// How far other text may outnumber the values before a column's cells are not parsed any more.
const MAX_TEXT_SURPLUS: usize = 200;
const MAX_LISTED_MARK_COUNT: usize = 6;
/// Longer text is not an exact total label.
const MAX_TOTAL_LABEL_LENGTH: usize = 12;

/// A cell to name in a message.
#[derive(Clone)]
pub struct Example {
    pub row_number: u32,
    pub text: String,
}

impl Example {
    /// Keeps the example with the lowest row number in `slot`.
    #[inline]
    pub fn record(slot: &mut Option<Self>, row_number: u32, text: &str) {
        if slot.as_ref().is_none_or(|known| row_number < known.row_number) {
            *slot = Some(Self { row_number, text: truncate(text, 40) });
        }
    }
}

#[derive(Clone, Default)]
pub struct Profile {
    pub cell_count: usize,
    pub numbers: NumberProfile,
    pub dates: DateProfile,
    pub duration_count: usize,
    pub has_certain_duration: bool,
    /// Cells that are no value and no mark.
    pub text_count: usize,
    pub first_text: Option<Example>,
    /// The first text such as `007` or `A17`, which shows that the numbers beside it are identifiers.
    pub first_code: Option<Example>,
    /// Text that looks like a date and cannot be read as one.
    pub broken_date_count: usize,
    pub total_label_count: usize,
    /// Some of the distinct marks that stand for a value, other than the usual ones for "missing".
    pub marks: Vec<String>,
    /// Whether a mark has letters, which could also be a label.
    pub has_letter_marks: bool,
    /// Marks that a flag column keeps.
    pub flag_count: usize,
    pub first_error: Option<Example>,
    pub first_uncalculated: Option<Example>,
}

impl Profile {
    #[inline]
    pub fn observe(&mut self, cell: &RawCell, row_number: u32) {
        match &cell.content {
            Content::Empty => return,
            Content::Text(text) => self.observe_text(text, row_number),
            Content::Number(amount) => self.numbers.observe_stored(*amount, cell.attributes.unit.as_deref()),
            Content::Date(_) => self.dates.count += 1,
            Content::Code(text) => {
                self.text_count += 1;
                Example::record(&mut self.first_code, row_number, text);
            }
            Content::Flag(_) => self.flag_count += 1,
            Content::Uncalculated => Example::record(&mut self.first_uncalculated, row_number, ""),
        }
        self.cell_count += 1;
        self.numbers.has_status_marks |= cell.get_status_marker().is_some();
    }

    #[inline]
    pub fn observe_text(&mut self, text: &str, row_number: u32) {
        if self.text_count > MAX_TEXT_SURPLUS + self.numbers.count + self.dates.count + self.duration_count {
            self.total_label_count += usize::from(is_exact_total(text));
        } else if let Some(mark) = parse_mark(text) {
            self.observe_mark(mark, text, row_number);
        } else if !self.dates.observe_iso(text)
            && !WrittenNumber::parse(text)
                .is_some_and(|number| self.numbers.observe_written(number, text, row_number))
        {
            self.observe_other(text, row_number);
        }
    }

    fn observe_mark(&mut self, mark: Mark, text: &str, row_number: u32) {
        self.has_letter_marks |= text.contains(char::is_alphabetic) && !text.contains(['/', '.']);
        self.flag_count += usize::from(mark == Mark::Flag);
        match mark {
            Mark::Missing => {}
            Mark::FormulaError => Example::record(&mut self.first_error, row_number, text),
            Mark::Symbol | Mark::Flag => {
                if self.marks.len() < MAX_LISTED_MARK_COUNT && !self.marks.iter().any(|known| known == text) {
                    self.marks.push(text.to_owned());
                }
            }
        }
    }

    fn observe_other(&mut self, text: &str, row_number: u32) {
        let has_digits = text.bytes().any(|byte| byte.is_ascii_digit());
        if has_digits && self.dates.observe_written(text, row_number) {
            return;
        }
        if let Some(duration) = parse_duration(text) {
            self.duration_count += 1;
            self.has_certain_duration |= duration.is_certain;
            return;
        }
        self.text_count += 1;
        self.total_label_count += usize::from(is_exact_total(text));
        self.broken_date_count += usize::from(has_digits && looks_like_date(text));
        Example::record(&mut self.first_text, row_number, text);
        if has_digits && !text.contains([' ', '\n', '(', '–']) {
            Example::record(&mut self.first_code, row_number, text);
        }
    }
}

#[inline]
pub fn is_exact_total(text: &str) -> bool {
    // The byte test spares most cells of a large file the word splitting.
    let may_be_total = text.len() <= MAX_TOTAL_LABEL_LENGTH
        && text.as_bytes().windows(4).any(|window| window.eq_ignore_ascii_case(b"otal") || window == b"samt");
    may_be_total && parse_total_label(text) == Some(TotalLabel::Exact)
}
