//! Splits delimited text into rows. The `csv` crate would copy every cell, skip the blank lines that separate
//! tables from their titles and notes, and let one stray quote swallow the rest of the file.

use std::borrow::Cow;

use alala_sdk::prelude::*;

use super::{Content, Dialect, RawCell, Row, RowReader};

#[derive(Clone)]
pub struct DelimitedReader<'a> {
    rest: &'a str,
    line_number: u32,
    dialect: Dialect,
}

impl<'a> RowReader<'a> for DelimitedReader<'a> {
    fn read_row(&mut self, row: &mut Row<'a>) -> Result<bool> {
        row.follows_blank = false;
        while !self.rest.is_empty() {
            row.number = self.line_number;
            row.cells.clear();
            let terminator_length = loop {
                row.cells.push(self.read_cell()?);
                match self.rest.as_bytes() {
                    [] => break 0,
                    [b'\r', b'\n', ..] => break 2,
                    [b'\r' | b'\n', ..] => break 1,
                    _ => self.rest = &self.rest[1..],
                }
            };
            self.rest = &self.rest[terminator_length..];
            self.line_number += 1;
            if row.cells.iter().any(|cell| !cell.is_empty()) {
                return Ok(true);
            }
            row.follows_blank = true;
        }
        Ok(false)
    }
}

impl<'a> DelimitedReader<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        Self { rest: text, line_number: 1, dialect }
    }

    /// Reads up to the next delimiter or line end.
    #[inline]
    fn read_cell(&mut self) -> Result<RawCell<'a>> {
        if self.dialect.delimiter == b' ' {
            self.rest = self.rest.trim_start_matches(' ');
        }
        let (padded, rest) = self.rest.split_at(self.measure_cell(self.rest));
        let mut text = Cow::Borrowed(trim(padded));
        let mut indent = count_indent(padded);
        if text.starts_with('"')
            && let Some(quoted) = self.read_quoted()?
        {
            indent = count_indent(&quoted);
            text = match quoted {
                Cow::Borrowed(quoted) => trim(quoted).into(),
                Cow::Owned(quoted) => trim(&quoted).to_owned().into(),
            };
        } else {
            self.rest = rest;
            if self.dialect.has_escapes && text != "\\N" {
                text = self.unescape(text);
            }
        }
        Ok(RawCell { indent, ..RawCell::new(Content::from_text(text)) })
    }

    #[inline]
    fn measure_cell(&self, text: &str) -> usize {
        let Dialect { delimiter, has_escapes } = self.dialect;
        let is_terminator = |byte| byte == delimiter || byte == b'\n' || byte == b'\r';
        let mut is_escaped = false;
        let length = if has_escapes {
            text.bytes().position(|byte| {
                let is_end = is_terminator(byte) && !(is_escaped && byte == delimiter);
                is_escaped = byte == b'\\' && !is_escaped;
                is_end
            })
        } else {
            text.bytes().position(is_terminator)
        };
        length.unwrap_or(text.len())
    }

    /// Returns `None` if the opening quote is part of the text, as in `"Big" Jim` or a ditto mark.
    fn read_quoted(&mut self) -> Result<Option<Cow<'a, str>>> {
        let body = &self.rest.trim_start()[1..];
        let is_lone_quote = self.measure_cell(body) == 0;
        // TSV has no quoting, although spreadsheets quote a cell with a line break in it.
        let may_be_literal = is_lone_quote || self.dialect.delimiter == b'\t';
        let reject_unclosed = || {
            let line_number = self.line_number;
            ensure!(
                may_be_literal,
                "a quote on line {line_number} is never closed; ask the user to close or remove it"
            );
            Ok(None)
        };
        let Some((end, has_inner_quotes)) = self.find_closing_quote(body) else { return reject_unclosed() };
        let (text, after) = (&body[..end], &body[end + 1..]);
        let (padding, rest) = after.split_at(self.measure_cell(after));
        let has_line_break = text.bytes().any(|byte| byte == b'\n' || byte == b'\r');
        if !trim(padding).is_empty() {
            return if has_line_break { reject_unclosed() } else { Ok(None) };
        }
        if has_line_break && self.joins_rows(text, is_lone_quote) {
            return Ok(None);
        }
        self.rest = rest;
        let mut text = Cow::from(text);
        if has_line_break {
            text = text.replace("\r\n", "\n").replace('\r', "\n").into();
            self.line_number += text.matches('\n').count() as u32;
        }
        Ok(Some(if has_inner_quotes { self.unescape(text) } else { text }))
    }

    /// Returns whether the quotes around `text` belong to cells of different rows: both are ditto marks, or the
    /// text holds tabs that delimit cells.
    fn joins_rows(&self, text: &str, is_opening_lone: bool) -> bool {
        let delimiter = char::from(self.dialect.delimiter);
        let has_delimiter = delimiter != '\n' && text.contains(delimiter);
        has_delimiter && (delimiter == '\t' || is_opening_lone && text.ends_with([delimiter, '\n', '\r']))
    }

    /// Returns the offset of the quote that ends `body`, and whether there are escapes before it.
    fn find_closing_quote(&self, body: &str) -> Option<(usize, bool)> {
        let escape = if self.dialect.has_escapes { b'\\' } else { b'"' };
        let (bytes, mut offset) = (body.as_bytes(), 0);
        loop {
            let has_escapes = offset > 0;
            offset += bytes.get(offset..)?.iter().position(|&byte| byte == b'"' || byte == escape)?;
            if bytes[offset] == b'"' && bytes.get(offset + 1) != Some(&b'"') {
                return Some((offset, has_escapes));
            }
            offset += 2;
        }
    }

    fn unescape(&self, text: Cow<'a, str>) -> Cow<'a, str> {
        if !self.dialect.has_escapes {
            return text.replace("\"\"", "\"").into();
        }
        if !text.contains('\\') {
            return text;
        }
        let delimiter = char::from(self.dialect.delimiter);
        let mut characters = text.chars().peekable();
        let unescaped = std::iter::from_fn(|| match characters.next()? {
            '\\' => characters.next_if(|next| ['"', '\\', delimiter].contains(next)).or(Some('\\')),
            character => Some(character),
        });
        unescaped.collect()
    }
}

#[inline]
fn count_indent(text: &str) -> u8 {
    text.bytes().take(u8::MAX.into()).take_while(|&byte| byte == b' ').count() as u8
}

/// `str::trim`, without decoding characters when there is plainly nothing to trim.
#[inline]
fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        _ => text.trim(),
    }
}
