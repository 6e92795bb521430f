//! Turns cells into values.

use std::borrow::Cow;

use alala_sdk::{Cell, is_date};

use crate::source::{Content, Merge, RawCell};
use crate::value::{
    Amount, DateOrder, Decimal, Mark, WrittenDate, WrittenNumber, parse_duration, parse_mark,
};

/// How to read one source column.
#[derive(Clone, Copy, PartialEq)]
pub enum Conversion {
    /// It has no name and no cells.
    Skip,
    /// With whether line breaks are kept.
    Text(bool),
    Date(DateOrder),
    Seconds,
    Number(NumberConversion),
}

#[derive(Clone, Copy, PartialEq)]
pub struct NumberConversion {
    pub decimal: Decimal,
    pub is_bracket_minus: bool,
    /// Whether a suffix such as `M` multiplies the value, and is not the column's unit.
    pub applies_scale: bool,
    /// Whether a merged value is left out of all rows but its first.
    pub is_measure: bool,
    pub has_unit_column: bool,
    pub has_flag_column: bool,
}

impl Conversion {
    /// Appends the cell's value, then its unit and its flag if they have columns.
    #[inline]
    pub fn convert<'c>(self, cell: &'c RawCell, row: &mut Vec<Cell<'c>>) {
        match (self, &cell.content) {
            (Self::Skip, _) => {}
            (Self::Number(conversion), _) => conversion.convert(cell, row),
            (_, Content::Empty | Content::Uncalculated) => row.push(Cell::Missing),
            (Self::Text(false), Content::Text(text)) if text.contains('\n') => {
                row.push(cell.to_label().into())
            }
            (Self::Text(_), _) | (Self::Date(_), Content::Date(_)) => row.push(cell.to_text().into()),
            (Self::Date(_), Content::Text(text)) if is_date(text) => {
                row.push(Cell::Text(Cow::Borrowed(text)))
            }
            (Self::Date(order), _) => {
                row.push(WrittenDate::parse(&cell.to_text(), order).map(|date| date.to_string()).into())
            }
            (Self::Seconds, _) => {
                row.push(parse_duration(&cell.to_text()).map(|duration| duration.seconds).into())
            }
        }
    }
}

impl NumberConversion {
    #[inline]
    fn convert<'c>(self, cell: &'c RawCell, row: &mut Vec<Cell<'c>>) {
        let (amount, flag) = match &cell.content {
            _ if cell.merge == Merge::Above && self.is_measure => (None, None),
            Content::Number(amount) => (Some(*amount), None),
            Content::Text(text) => self.parse(text),
            Content::Flag(text) => (None, Some(&**text)),
            Content::Code(text) | Content::Date(text) => (None, Some(*text)),
            Content::Empty | Content::Uncalculated => (None, None),
        };
        row.push(match amount {
            Some(Amount::Integer(integer)) => Cell::Integer(integer),
            Some(Amount::Real(real)) => Cell::Number(real),
            None => Cell::Missing,
        });
        if self.has_unit_column {
            row.push(find_unit(cell).into());
        }
        if self.has_flag_column {
            row.push(flag.or_else(|| cell.get_status_marker()).into());
        }
    }

    /// Returns the value, and the mark or any text that stands in its place.
    #[inline]
    fn parse(self, text: &str) -> (Option<Amount>, Option<&str>) {
        if let Some(mut number) = WrittenNumber::parse(text) {
            number.has_brackets &= self.is_bracket_minus;
            if let Some(amount) = number.to_amount(self.decimal) {
                let scale = if self.applies_scale { number.scale } else { 0 };
                return (Some(amount.scale_by(scale)), Some(number.mark).filter(|mark| !mark.is_empty()));
            }
        }
        let flag = text.strip_prefix(": ").unwrap_or(text);
        (None, (parse_mark(text) != Some(Mark::Missing)).then_some(flag))
    }
}

/// Returns the unit that a number is written or formatted with.
pub fn find_unit<'c>(cell: &'c RawCell) -> Option<&'c str> {
    match &cell.content {
        Content::Number(_) => cell.attributes.unit.as_deref(),
        Content::Text(text) => WrittenNumber::parse(text)?.unit,
        _ => None,
    }
}
