//! Finds the delimiter and the escaping of delimited text from its first rows.

use std::cmp::Reverse;

use super::{DelimitedReader, Row, RowReader, get_extent};
use crate::structure::find_mode;
use crate::value::is_number;

/// In order of preference: commas occur inside cells more than the others do.
const DELIMITERS: [u8; 4] = *b"\t;|,";
/// The delimiter of a file with one column.
const NO_DELIMITER: u8 = b'\n';
const SAMPLE_ROW_COUNT: usize = 64;
const SAMPLE_LENGTH: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub struct Dialect {
    pub delimiter: u8,
    /// Whether a backslash escapes a quote or a delimiter.
    pub has_escapes: bool,
}

impl Dialect {
    /// Returns the dialect, and whether the first line is Excel's `sep=` directive.
    pub fn detect(text: &str) -> (Self, bool) {
        let directive = match text.trim_start_matches('"').as_bytes() {
            [b's', b'e', b'p', b'=', delimiter, b'"' | b'\r' | b'\n', ..] if delimiter.is_ascii() => {
                Some(*delimiter)
            }
            _ => None,
        };
        let sample = &text[..text.floor_char_boundary(SAMPLE_LENGTH)];
        let standard = Self::new(directive.unwrap_or_else(|| detect_delimiter(sample)));
        let escaped = Self { has_escapes: true, ..standard };
        let has_escapes = has_escaped_quote(text, standard.delimiter)
            || sample.contains('\\')
                && escaped.count_regular_rows(sample) > standard.count_regular_rows(sample);
        (if has_escapes { escaped } else { standard }, directive.is_some())
    }

    fn new(delimiter: u8) -> Self {
        Self { delimiter, has_escapes: false }
    }

    /// The sample ends at the first row that cannot be read.
    fn read_sample(self, text: &str) -> Vec<Row<'_>> {
        let (mut reader, mut row) = (DelimitedReader::new(text, self), Row::default());
        let read_next = || reader.read_row(&mut row).unwrap_or(false).then(|| row.clone());
        std::iter::from_fn(read_next).take(SAMPLE_ROW_COUNT).collect()
    }

    /// Returns how many rows of the sample have its most common width above one.
    fn count_regular_rows(self, text: &str) -> usize {
        let widths = self.read_sample(text).into_iter().map(|row| row.cells.len());
        find_mode(widths.filter(|&width| width > 1)).map_or(0, |(_, count)| count)
    }
}

/// In standard CSV, a quote after a backslash is doubled or ends its cell.
fn has_escaped_quote(text: &str, delimiter: u8) -> bool {
    let bytes = text.as_bytes();
    memchr::memmem::find_iter(bytes, b"\\\"").any(|offset| {
        bytes.get(offset + 2).is_some_and(|&next| next != delimiter && !b"\"\r\n ".contains(&next))
    }) && delimiter != b'\t'
}

/// Returns the delimiter that splits the most rows into the same number of cells.
fn detect_delimiter(text: &str) -> u8 {
    let lines: Vec<_> =
        text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).take(SAMPLE_ROW_COUNT).collect();
    let score = |delimiter: u8| {
        lines.iter().find(|line| line.as_bytes().contains(&delimiter))?;
        let sample = Dialect::new(delimiter).read_sample(text);
        let widths = || sample.iter().map(|row| row.cells.len());
        let (_, regular_count) = find_mode(widths().filter(|&width| width > 1))?;
        // Under a header of one cell, this is one column whose values contain the delimiter.
        let start = widths().position(|width| width > 1)?;
        let is_sporadic = regular_count < 2 || regular_count * 3 < sample.len() - start;
        let is_in_numbers = lines.iter().skip(start).all(|line| is_number(line.trim()));
        (start == 0 || !(is_sporadic || is_in_numbers)).then_some((regular_count, delimiter))
    };
    match DELIMITERS.into_iter().filter_map(score).min_by_key(|&(count, _)| Reverse(count)) {
        Some((_, delimiter)) => delimiter,
        None if is_space_delimited(text) => b' ',
        None => NO_DELIMITER,
    }
}

/// Every row has the same number of words, and one position holds a number in every row under the first.
fn is_space_delimited(text: &str) -> bool {
    let sample = Dialect::new(b' ').read_sample(text);
    let [header, rows @ ..] = &sample[..] else { return false };
    let width = rows.first().map_or(0, |row| get_extent(&row.cells));
    let is_numeric = |index: usize| rows.iter().all(|row| row.cells[index].as_text().is_some_and(is_number));
    // R writes no name above its row names.
    let has_names = get_extent(&header.cells) == width || width > 2 && get_extent(&header.cells) == width - 1;
    rows.len() > 1
        && width > 1
        && has_names
        && rows.iter().all(|row| get_extent(&row.cells) == width)
        && (0..width).any(is_numeric)
}

/// Returns whether text with no telling file name is a table and not prose.
pub fn is_delimited(text: &str) -> bool {
    let (dialect, has_directive) = Dialect::detect(text);
    let sample = dialect.read_sample(text);
    let Some((width, regular_count)) =
        find_mode(sample.iter().map(|row| row.cells.len()).filter(|&width| width > 1))
    else {
        return false;
    };
    let rows: Vec<_> = sample.iter().filter(|row| row.cells.len() == width).collect();
    let is_indented = rows.iter().all(|row| row.cells[0].is_empty());
    let number_count =
        |index: usize| rows.iter().filter(|row| row.cells[index].as_text().is_some_and(is_number)).count();
    let has_numeric_column = (0..width).any(|index| number_count(index) * 2 >= rows.len());
    // Prose has a space after each comma.
    let is_tight = rows.iter().all(|row| row.cells.iter().all(|cell| cell.indent == 0));
    let is_uniform = regular_count == sample.len() && (is_tight || dialect.delimiter == b'\t');
    has_directive
        || regular_count > 1
            && !is_indented
            && (is_uniform || has_numeric_column && regular_count * 3 >= sample.len() * 2)
}
