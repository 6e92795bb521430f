//! A1 notation.

use std::ops::Range;
use std::str::FromStr;

use alala_sdk::prelude::*;

/// A rectangle of cells, counted from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CellRange {
    pub rows: Range<u32>,
    pub columns: Range<u32>,
}

/// Parses `B3:F20`, `B:F`, `3:20`, `B3:F` or `B3`. An omitted bound is open, and `B3` alone is a top left corner.
impl FromStr for CellRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (first, last) = text.split_once(':').unwrap_or((text, ""));
            let (first_row, first_column) = parse_reference(first)?;
            let (last_row, last_column) = parse_reference(last)?;
            let rows = first_row.map_or(0, |row| row - 1)..last_row.unwrap_or(u32::MAX);
            let columns = first_column.map_or(0, |column| column - 1)..last_column.unwrap_or(u32::MAX);
            (!rows.is_empty() && !columns.is_empty()).then_some(Self { rows, columns })
        };
        parse().with_context(|| {
            format!("range {text:?} is invalid; write it like \"B3:F20\", \"B:F\" or \"3:20\"")
        })
    }
}

/// Returns the row and column numbers, counted from 1, that `text` states.
fn parse_reference(text: &str) -> Option<(Option<u32>, Option<u32>)> {
    let text = text.trim().replace('$', "").to_ascii_uppercase();
    let digits = text.trim_start_matches(|character: char| character.is_ascii_uppercase());
    let letters = text.strip_suffix(digits).filter(|letters| letters.len() <= 3)?;
    let column =
        letters.bytes().map(|letter| u32::from(letter - b'A') + 1).reduce(|sum, digit| sum * 26 + digit);
    let row = if digits.is_empty() { None } else { Some(digits.parse().ok().filter(|&row| row > 0)?) };
    Some((row, column))
}

/// Returns the letters of the column at `index`: `A` for 0, `AA` for 26.
pub fn format_column(index: u32) -> String {
    let letter = char::from(b'A' + (index % 26) as u8);
    match index / 26 {
        0 => letter.to_string(),
        prefix => format!("{}{letter}", format_column(prefix - 1)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formatted_columns_parse_back() {
        for index in 0..16_384 {
            let range: CellRange = format!("{0}7:{0}9", format_column(index)).parse().unwrap();
            assert_eq!(range, CellRange { rows: 6..9, columns: index..index + 1 });
        }
    }

    #[test]
    fn omitted_bounds_are_open_and_reversed_bounds_are_rejected() {
        assert_eq!("3:20".parse::<CellRange>().unwrap(), CellRange { rows: 2..20, columns: 0..u32::MAX });
        assert_eq!("$b$3:f".parse::<CellRange>().unwrap(), CellRange { rows: 2..u32::MAX, columns: 1..6 });
        for text in ["F3:B20", "A0:B2", "Sales", "A1:B2:C3"] {
            assert!(text.parse::<CellRange>().unwrap_err().to_string().contains("is invalid"), "{text}");
        }
    }
}
