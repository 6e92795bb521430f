//! Numbers as people read them.

use crate::record::{Cell, StoredColumn};

/// Puts commas between the thousands of a plain decimal.
pub fn grouped(decimal: impl ToString) -> String {
    let mut text = decimal.to_string();
    let start = usize::from(text.starts_with('-'));
    let mut end = text.find('.').unwrap_or(text.len());
    while end > start + 3 {
        end -= 3;
        text.insert(end, ',');
    }
    text
}

/// Such as `1 row` or `1,200 rows`.
pub fn plural(count: impl ToString, noun: &str) -> String {
    let count = grouped(count);
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// A cell in full. What may be a code gets no commas.
pub fn cell_text(cell: &Cell, column: Option<&StoredColumn>) -> String {
    match cell.as_number() {
        None if *cell == Cell::Missing => "–".to_owned(),
        Some(number) if number.abs() >= 1e4 && !column.is_none_or(StoredColumn::is_label) => grouped(cell),
        _ => cell.to_string(),
    }
}

/// To the nearest `step`, in the scale that suits numbers as large as `size`: `1.5M`, `−0.25`.
pub fn rounded(value: f64, size: f64, step: f64) -> String {
    let decimals = |step: f64| (-step.log10() - 1e-9).ceil().max(0.0) as usize;
    let text = match size {
        _ if value == 0.0 => "0".to_owned(),
        ..1e-5 | 1e15.. => {
            format!("{value:.*e}", decimals(step / 10f64.powf(value.abs().log10().floor())).min(15))
        }
        _ => {
            let scales = [(1e12, "T"), (1e9, "B"), (1e6, "M")];
            let (scale, suffix) = scales.into_iter().find(|it| size >= it.0).unwrap_or((1.0, ""));
            grouped(format!("{:.*}", decimals(step / scale), value / scale)) + suffix
        }
    };
    text.replace('-', "−")
}

/// To four significant digits, or to the unit below a million.
pub fn short(value: f64) -> String {
    let text = rounded(value, value.abs(), 10f64.powf(value.abs().log10().floor() - 3.0));
    let (digits, suffix) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    match digits.contains('.') {
        true => format!("{}{suffix}", digits.trim_end_matches('0').trim_end_matches('.')),
        false => text,
    }
}
