//! The names and kinds of a result's columns.

use alala_types::{Column, Kind};

use super::compile::{DataType, Value};
use crate::record::Cell;

/// Describes the column at `index` of `cells`, which has rows of `width`, and makes each cell fit its kind.
/// `value` is its compiled expression, if the query compiled.
pub(super) fn describe_column(
    name: &str,
    value: Option<&Value>,
    cells: &mut [Cell],
    index: usize,
    width: usize,
) -> Column {
    let copied = value.and_then(|value| value.copied.as_deref());
    let is_date = value.is_some_and(|value| value.data_type == DataType::Date);
    let origin = copied.map(|column| column.kind).or(is_date.then_some(Kind::Date));
    let has_any = |predicate: fn(&Cell) -> bool| cells.iter().skip(index).step_by(width).any(predicate);
    let kind = if has_any(|cell| matches!(cell, Cell::Text(_))) {
        origin.filter(|kind| !kind.is_numeric()).unwrap_or(Kind::Text)
    } else if has_any(|cell| matches!(cell, Cell::Number(_))) {
        Kind::Number
    } else if has_any(|cell| matches!(cell, Cell::Integer(_))) {
        Kind::Integer
    } else {
        origin.unwrap_or(Kind::Number)
    };
    for cell in cells.iter_mut().skip(index).step_by(width) {
        match cell {
            Cell::Number(number) if !number.is_finite() => *cell = Cell::Missing,
            Cell::Integer(_) | Cell::Number(_) if !kind.is_numeric() => *cell = Cell::Text(cell.to_string()),
            _ => {}
        }
    }
    let name = copied.filter(|column| column.sql_name == name).map_or(name, |column| &column.name);
    Column { is_total: copied.is_some_and(|column| column.is_total), ..Column::new(name, kind) }
}
