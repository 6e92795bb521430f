use std::borrow::Cow;

use alala_sdk::is_date;
use grid::{Attributes, GridCell, Value};

use crate::value::{Amount, WrittenNumber, looks_like_date, parse_mark};

static NO_ATTRIBUTES: Attributes = Attributes::NONE;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Content<'a> {
    #[default]
    Empty,
    /// Trimmed, and not empty.
    Text(Cow<'a, str>),
    Code(&'a str),
    Number(Amount),
    Date(&'a str),
    /// Text that has the form of a number and is not the cell's value.
    Flag(Cow<'a, str>),
    Uncalculated,
}

impl<'a> Content<'a> {
    /// `text` is trimmed. A number in full-width characters, as East Asian keyboards type it, becomes ASCII.
    #[inline]
    pub fn from_text(text: Cow<'a, str>) -> Self {
        const FULL_WIDTH_OFFSET: u32 = '０' as u32 - '0' as u32;
        let is_full_width = |character| matches!(character, '％'..='９');
        match text.as_bytes() {
            [] => Self::Empty,
            [0xef, ..]
                if text
                    .chars()
                    .all(|character| is_full_width(character) || character.is_ascii_punctuation()) =>
            {
                let narrow = |character| {
                    char::from_u32(
                        character as u32 - if is_full_width(character) { FULL_WIDTH_OFFSET } else { 0 },
                    )
                };
                Self::Text(text.chars().filter_map(narrow).collect())
            }
            _ => Self::Text(text),
        }
    }
}

/// How a cell takes part in a merged range.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Merge {
    #[default]
    None,
    /// It continues the cell on its left, and has no content.
    Left,
    /// It continues the cell above it, and has a copy of its content.
    Above,
}

/// What a cell looks like, for telling headers from data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum CellClass {
    #[default]
    Empty,
    /// A number that is not a year.
    Figure,
    /// An integer that could be a year.
    Year,
    Date,
    /// A mark in place of a value.
    Mark,
    Text,
}

/// A cell before its column is typed.
#[derive(Clone, Debug)]
pub struct RawCell<'a> {
    pub content: Content<'a>,
    pub attributes: &'a Attributes,
    pub merge: Merge,
    /// In spaces.
    pub indent: u8,
    /// Set by [`Self::classify`].
    pub class: CellClass,
}

impl Default for RawCell<'_> {
    fn default() -> Self {
        Self::new(Content::Empty)
    }
}

impl<'a> From<GridCell<'a>> for RawCell<'a> {
    fn from(GridCell { value, attributes, .. }: GridCell<'a>) -> Self {
        let content = match value {
            // A cell that holds only a superscript is a footnote in place of a value.
            Value::Text("") => {
                Content::Text(format!("[{}]", attributes.marker.as_deref().unwrap_or("")).into())
            }
            Value::Text(text) => Content::from_text(text.into()),
            Value::Code(text) => Content::Code(text),
            Value::Number(number) if number.fract() == 0.0 && number.abs() < 1e18 => {
                Content::Number(Amount::Integer(number as i64))
            }
            Value::Number(number) => Content::Number(Amount::Real(number)),
            Value::Integer(integer) => Content::Number(Amount::Integer(integer)),
            Value::Date(text) => Content::Date(text),
            Value::Uncalculated => Content::Uncalculated,
        };
        Self { attributes, indent: attributes.indent, ..Self::new(content) }
    }
}

impl<'a> RawCell<'a> {
    #[inline]
    pub fn new(content: Content<'a>) -> Self {
        Self { content, attributes: &NO_ATTRIBUTES, merge: Merge::None, indent: 0, class: CellClass::Empty }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        matches!(self.content, Content::Empty)
    }

    /// Returns whether the cell has content that is not a copy from a merged range.
    pub fn is_filled(&self) -> bool {
        !self.is_empty() && self.merge == Merge::None
    }

    /// Returns the text of a cell that is stored as text.
    #[inline]
    pub fn as_text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Returns a superscript such as `p` or `*` that qualifies the value. A numbered footnote does not.
    #[inline]
    pub fn get_status_marker(&self) -> Option<&'a str> {
        self.attributes.marker.as_deref().filter(|marker| !marker.contains(char::is_numeric))
    }

    /// Returns any content as text.
    pub fn to_text(&self) -> Cow<'_, str> {
        match &self.content {
            Content::Empty | Content::Uncalculated => "".into(),
            Content::Text(text) | Content::Flag(text) => Cow::Borrowed(text),
            Content::Code(text) | Content::Date(text) => (*text).into(),
            Content::Number(amount) => {
                let number = match amount {
                    Amount::Integer(integer) => integer.to_string(),
                    Amount::Real(real) => real.to_string(),
                };
                match self.attributes.unit.as_deref() {
                    None => number.into(),
                    Some("%") => format!("{number}%").into(),
                    Some(unit) => format!("{number} {unit}").into(),
                }
            }
        }
    }

    /// Returns the content as one line of text.
    pub fn to_label(&self) -> String {
        self.to_text().replace('\n', " ")
    }

    /// Returns the number, reading an ambiguous `1.234` with a decimal point.
    pub fn to_f64(&self) -> Option<f64> {
        match &self.content {
            Content::Number(amount) => Some(amount.to_f64()),
            Content::Text(text) => WrittenNumber::parse(text)?.to_any_amount().map(Amount::to_f64),
            _ => None,
        }
    }

    pub fn classify(&mut self) {
        let is_year = |amount| matches!(amount, Amount::Integer(1700..=2200));
        self.class = match &self.content {
            Content::Empty => CellClass::Empty,
            Content::Number(amount) if is_year(*amount) && self.attributes.unit.is_none() => CellClass::Year,
            Content::Number(_) | Content::Uncalculated => CellClass::Figure,
            Content::Code(_) => CellClass::Text,
            Content::Flag(_) => CellClass::Mark,
            Content::Date(_) => CellClass::Date,
            Content::Text(text) if parse_mark(text).is_some() => CellClass::Mark,
            Content::Text(text) => {
                match WrittenNumber::parse(text).and_then(|number| Some((number, number.to_any_amount()?))) {
                    Some((number, _))
                        if number.digits.len() == 4
                            && number.unit.is_none()
                            && number.scale == 0
                            && !number.has_minus
                            && matches!(number.digits.parse(), Ok(1700..=2200)) =>
                    {
                        CellClass::Year
                    }
                    Some(_) => CellClass::Figure,
                    None if is_date(text) || text.contains(char::is_numeric) && looks_like_date(text) => {
                        CellClass::Date
                    }
                    None => CellClass::Text,
                }
            }
        };
    }
}
