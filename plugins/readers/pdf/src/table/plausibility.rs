//! Rejects regions that are charts, lists, tables of contents or prose.

use super::{Cell, Region, Table};
use crate::layout::{Interval, Phrase, is_list_marker, is_year};

/// The most curves that a table has, as a share of its smaller side. Rounded corners and icons stay below it.
const MAX_CURVE_SHARE: f64 = 0.6;
const MIN_AXIS_LABEL_COUNT: usize = 4;

pub fn is_plausible(table: &Table, region: Region) -> bool {
    let columns = table.group_by_column();
    let body = table.split_cells().1;
    let full_row_count =
        body.chunk_by(|a, b| a.rows.start == b.rows.start).filter(|row| row.len() > 1).count();
    let body_row_count = table.row_count - table.header_row_count;
    let density = body.len() as f64 / (body_row_count * columns.len()) as f64;
    let is_numeric = |cells: &Vec<&Cell>| {
        cells.iter().any(|cell| cell.is_number())
            && cells.iter().filter(|cell| cell.is_words()).count() * 2 < cells.len()
    };
    let numeric_column_count = columns[1..].iter().filter(|cells| is_numeric(cells)).count();
    let header_cell_count = table.split_cells().0.len();
    let has_header = header_cell_count + 1 >= columns.len() && header_cell_count > 0;

    let curve_length = region.rules.measure_curves(table.x_range, table.y_range);
    let has_curves = curve_length > MAX_CURVE_SHARE * table.x_range.length().min(table.y_range.length());
    let is_regular = has_header && density > 0.8 && full_row_count >= 3;
    // Descending years look like an axis, but have a value beside each of them.
    let has_series =
        density > 0.95 && columns[1..].iter().any(|cells| is_numeric(cells) && !is_value_axis(cells));
    let has_axis = !has_series && columns.iter().any(|cells| is_value_axis(cells));
    let has_data_labels =
        columns.iter().any(|cells| is_scattered(cells)) || count_stray_numbers(body) * 3 > body_row_count;
    let is_sparse = !has_header && full_row_count * 2 <= body_row_count;
    if full_row_count == 0
        || is_sparse
        || table.row_count < 2
        || (has_curves || has_axis || has_data_labels) && !is_regular
    {
        return false;
    }
    if region.is_lattice {
        let is_page_frame = body_row_count < 3 && body.iter().any(|cell| cell.phrases.len() > 20);
        return !is_page_frame
            && (density > 0.4 || has_header && full_row_count * 2 >= body_row_count.min(6));
    }
    let min_density = if body_row_count < 4 { 0.75 } else { 0.4 };
    if density < min_density && !has_header
        || full_row_count * 3 < body_row_count
        || is_list(&columns)
        || is_contents(&columns, has_header)
    {
        return false;
    }
    let is_framed = [table.y_range.start, table.y_range.end].iter().all(|&y| {
        region.rules.measure_coverage(Interval::new(y, y).expand(1.5 * table.font_size), table.x_range) > 0.9
    });
    match numeric_column_count {
        0 => {
            let prose_count = body.iter().filter(|cell| cell.get_first_phrase().is_prose).count();
            let is_grid =
                columns.len() >= 3 && density > 0.8 && full_row_count >= 3 && prose_count * 4 < body.len();
            has_header && full_row_count >= 2 && (is_framed || is_grid)
        }
        1 => full_row_count >= 3 || has_header && (full_row_count == 2 || is_framed),
        _ => full_row_count >= 2 || has_header,
    }
}

fn parse_number(cell: &Cell) -> Option<f64> {
    cell.get_first_phrase()
        .text
        .replace([',', ' ', '%', '$', '€', '£'], "")
        .replace(['−', '–'], "-")
        .parse()
        .ok()
}

/// Matches numbers that descend in equal steps at equal distances.
fn is_value_axis(cells: &[&Cell]) -> bool {
    let ticks: Vec<(f64, f64)> = cells
        .iter()
        .filter_map(|cell| Some((parse_number(cell)?, cell.get_first_phrase().baseline)))
        .collect();
    let steps: Vec<(f64, f64)> =
        ticks.array_windows().map(|[upper, lower]| (upper.0 - lower.0, lower.1 - upper.1)).collect();
    let is_same_step =
        |a: &(f64, f64), b: &(f64, f64)| (a.0 - b.0).abs() < 1e-6 * a.0.abs() && (a.1 - b.1).abs() < 1.0;
    steps
        .chunk_by(is_same_step)
        .any(|run| run.len() + 1 >= MIN_AXIS_LABEL_COUNT && run[0].0 > 0.0 && run.len() * 3 > steps.len())
}

/// Matches numbers that have no common left edge, right edge or centre, as the labels at the ends of bars do.
fn is_scattered(cells: &[&Cell]) -> bool {
    let numbers: Vec<&Phrase> =
        cells.iter().map(|cell| cell.get_first_phrase()).filter(|phrase| phrase.is_number()).collect();
    let pairs = numbers.array_windows().filter(|[upper, lower]| upper.text.len() == lower.text.len());
    let is_unaligned = |[upper, lower]: &&[&Phrase; 2]| {
        let (a, b) = (upper.span, lower.span);
        [a.start - b.start, a.end - b.end, a.center() - b.center()]
            .iter()
            .all(|offset| offset.abs() > 0.1 * upper.size)
    };
    let unaligned_count = pairs.clone().filter(is_unaligned).count();
    unaligned_count >= 3 && unaligned_count * 3 > pairs.count() * 2
}

/// Counts the rows that have only a number, other than a year, in the first column.
fn count_stray_numbers(body: &[Cell]) -> usize {
    let is_stray =
        |cell: &Cell| cell.columns.start == 0 && cell.is_number() && !is_year(&cell.get_first_phrase().text);
    body.chunk_by(|a, b| a.rows.start == b.rows.start)
        .filter(|row| matches!(row, [cell] if is_stray(cell)))
        .count()
}

fn is_list(columns: &[Vec<&Cell>]) -> bool {
    let is_marker = |cell: &&Cell| is_list_marker(&cell.get_first_phrase().text);
    columns.len() == 2 && columns[0].iter().all(is_marker) && columns[1].iter().all(|cell| cell.is_words())
}

/// Matches titles that end in ascending page numbers at a wide right margin, with no header.
fn is_contents(columns: &[Vec<&Cell>], has_header: bool) -> bool {
    let [.., titles, last] = columns else { return false };
    let page_numbers: Vec<u16> = last
        .iter()
        .filter_map(|cell| cell.get_first_phrase().text.parse().ok().filter(|&number| number < 1500))
        .collect();
    let is_wide = columns[0].first().zip(last.first()).is_some_and(|(title, number)| {
        number.get_span().end - title.get_span().start > 25.0 * title.get_first_phrase().size
    });
    !has_header
        && columns.len() <= 4
        && is_wide
        && page_numbers.len() * 5 >= last.len() * 4
        && page_numbers.is_sorted()
        && titles.iter().filter(|cell| cell.is_words()).count() * 2 > titles.len()
}
