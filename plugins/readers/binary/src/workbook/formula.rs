//! Recognizes the formulas that add up a column or a row.

use grid::CellRange;

/// Bounds the work for each cell that shares a formula.
const MAX_FORMULA_LENGTH: usize = 2048;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SumAxis {
    Column,
    Row,
}

/// Returns the axis along which `formula` adds up other cells of its own column or row.
pub fn find_sum_axis(formula: &str, (row, column): (u32, u32)) -> Option<SumAxis> {
    let ranges = parse_addends(formula)?;
    let lies_in = |range: &std::ops::Range<u32>, index| range.start == index && range.len() == 1;
    // A lone reference copies a cell, whereas `SUM(B2)` is the total of a group with one member.
    let has_several_cells = ranges.len() > 1 || ranges[0].rows.len() > 1 || ranges[0].columns.len() > 1;
    if ranges.iter().all(|range| lies_in(&range.columns, column) && !range.rows.contains(&row)) {
        (has_several_cells || formula.contains('(')).then_some(SumAxis::Column)
    } else if ranges.iter().all(|range| lies_in(&range.rows, row) && !range.columns.contains(&column)) {
        has_several_cells.then_some(SumAxis::Row)
    } else {
        None
    }
}

/// Returns the ranges of a formula that has only references, `+`, `SUM` and the summing `SUBTOTAL`.
pub fn parse_addends(formula: &str) -> Option<Vec<CellRange>> {
    if formula.len() > MAX_FORMULA_LENGTH || formula.contains(['*', '/', '-', '!', '"']) {
        return None;
    }
    let mut formula = formula.to_ascii_uppercase().replace(';', ",");
    formula.retain(|character| !matches!(character, ' ' | '$' | '='));
    // Each of these adds its arguments, as a bare parenthesis does.
    let formula = formula.replace("SUBTOTAL(9,", "(").replace("SUBTOTAL(109,", "(").replace("SUM(", "(");
    let terms = formula.split(['+', ',']).map(|term| term.trim_matches(['(', ')']));
    let ranges: Vec<_> = terms.filter(|term| !term.is_empty()).map(parse_range).collect::<Option<_>>()?;
    (!ranges.is_empty()).then_some(ranges)
}

/// Parses `B3` or `B3:F20`.
pub fn parse_range(text: &str) -> Option<CellRange> {
    let (first, last) = text.split_once(':').unwrap_or((text, text));
    let (first, last) = (parse_position(first)?, parse_position(last)?);
    Some(CellRange {
        rows: first.0.min(last.0)..first.0.max(last.0) + 1,
        columns: first.1.min(last.1)..first.1.max(last.1) + 1,
    })
}

/// Parses `B3` into its row and column indexes.
pub fn parse_position(text: &str) -> Option<(u32, u32)> {
    let letter_count = text.bytes().take_while(u8::is_ascii_alphabetic).count();
    let (letters, digits) = (1..=3).contains(&letter_count).then(|| text.split_at(letter_count))?;
    let column =
        letters.bytes().fold(0, |sum, letter| sum * 26 + u32::from(letter.to_ascii_uppercase() - b'A') + 1);
    Some((digits.parse::<u32>().ok()?.checked_sub(1)?, column - 1))
}
