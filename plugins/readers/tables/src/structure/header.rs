//! Tells the header rows of a table from its titles and its data.

use std::collections::HashSet;
use std::ops::Range;

use super::{RowView, find_mode};
use crate::source::{CellClass, Merge, RawCell};
use crate::value::{is_rule, is_unit_phrase};

const SAMPLE_ROW_COUNT: usize = 64;
const MAX_HEADER_ROW_COUNT: usize = 8;
/// How far below a header its first figures can be.
pub const LOOKAHEAD_ROW_COUNT: usize = 12;
const MAX_SPANNER_LENGTH: usize = 80;

/// Returns the range of the first table's header rows. Titles precede it. It is empty if there is no header.
pub fn find_header(rows: &[RowView], header_row_count: Option<usize>) -> Range<usize> {
    let Some(anchor) = find_anchor(rows) else { return find_single_column_header(rows, header_row_count) };
    let start = extend_upward(rows, anchor);
    let end = match header_row_count {
        Some(count) => rows.len().min(start.saturating_add(count)),
        None if is_header(rows[anchor], &rows[anchor + 1..]) => extend_downward(rows, start..anchor + 1),
        None if start == anchor => {
            return find_header_above_sections(&rows[..=anchor]).unwrap_or(anchor..anchor);
        }
        None => anchor,
    };
    start..end
}

/// Finds the one label over a table's only column of figures, when section rows stand between the two.
/// The last of `rows` is the first row of data.
fn find_header_above_sections(rows: &[RowView]) -> Option<Range<usize>> {
    let (data_row, above) = rows.split_last()?;
    let stub_width = get_stub_width(*data_row);
    let index = above.iter().rposition(|row| row.has_empty_stub(stub_width))?;
    let is_adjacent = rows[index + 1..].iter().all(|row| !row.follows_blank);
    (is_adjacent && above.len() - index <= 3 && count_labels_over_figures(above[index], *data_row) > 0)
        .then_some(index..index + 1)
}

/// Returns the first row with figures among the first few of `rows`.
pub fn find_data_row<'s, 'a>(rows: &[RowView<'s, 'a>]) -> Option<RowView<'s, 'a>> {
    rows.iter().take(LOOKAHEAD_ROW_COUNT).copied().find(|row| row.has_figures())
}

/// Returns how many leading columns hold the labels of `data_row`. It is at least one.
pub fn get_stub_width(data_row: RowView) -> usize {
    let first_index = data_row.cells.iter().position(|cell| !cell.is_empty()).unwrap_or(0);
    let is_value = |index| matches!(data_row.get_class(index), CellClass::Figure | CellClass::Mark);
    let first_value = (first_index..data_row.cells.len()).find(|&index| is_value(index)).unwrap_or(0);
    // A year directly before the figures is one of them.
    let is_year = |index: &usize| data_row.get_class(*index) == CellClass::Year;
    let first_value = (first_index + 1..first_value).rev().take_while(is_year).last().unwrap_or(first_value);
    first_value.max(1)
}

fn find_single_column_header(rows: &[RowView], header_row_count: Option<usize>) -> Range<usize> {
    if let Some(count) = header_row_count {
        return 0..count.min(rows.len());
    }
    let is_value =
        |row: &RowView| !matches!(row.get_class(row.first_filled_index()), CellClass::Text | CellClass::Mark);
    match rows.iter().take(4).position(is_value) {
        Some(0) => 0..0,
        Some(index) if rows[index - 1].follows_blank => index - 1..index,
        _ => 0..1,
    }
}

/// Returns the index of the first row with several cells that is not part of a key-value preamble.
fn find_anchor(rows: &[RowView]) -> Option<usize> {
    let first = rows.iter().position(|row| !row.is_lone())?;
    let sample = &rows[first..rows.len().min(first + SAMPLE_ROW_COUNT)];
    let (usual_extent, _) = find_mode(sample.iter().filter(|row| !row.is_lone()).map(|row| row.extent()))?;
    let mut preamble_extent = sample[0].extent();
    for (index, pair) in sample.windows(2).enumerate() {
        let (previous, row) = (pair[0], pair[1]);
        if !previous.is_lone() {
            preamble_extent = preamble_extent.max(previous.extent());
            let is_narrow = previous.filled_count() <= 2 || previous.extent() * 2 <= usual_extent;
            let groups_columns =
                !row.follows_blank && previous.filled_cells().all(|(index, _)| previous.spans_columns(index));
            if !is_narrow || groups_columns || previous.has_spans() && !previous.is_filled(0) {
                break;
            }
        }
        let below = &sample[index + 2..];
        let is_wider = row.extent() > preamble_extent
            && below.iter().find(|next| !next.is_lone()).is_some_and(|next| next.extent() > preamble_extent);
        if row.is_lone() || !is_wider {
            continue;
        }
        let is_set_apart = row.follows_blank || previous.is_lone();
        let names_figures =
            find_data_row(below).is_some_and(|data_row| count_labels_over_figures(row, data_row) > 0);
        let starts_table = (is_set_apart || row.is_filled(sample[0].first_filled_index()))
            && !row.has_figures()
            && (is_set_apart || names_figures || preamble_extent * 2 <= usual_extent);
        return Some(first + if starts_table { index + 1 } else { 0 });
    }
    Some(first)
}

/// Returns how many of the row's words, years and dates stand above figures.
pub fn count_labels_over_figures(row: RowView, data_row: RowView) -> usize {
    let is_label = |class| matches!(class, CellClass::Text | CellClass::Year | CellClass::Date);
    let covers_figure = |index: usize| {
        let covered = (index + 1..).take_while(|&next| row.get_merge(next) == Merge::Left);
        [index].into_iter().chain(covered).any(|index| data_row.get_class(index) == CellClass::Figure)
    };
    row.filled_cells().filter(|&(index, cell)| is_label(cell.class) && covers_figure(index)).count()
}

/// The first row is a header unless it has values just where the next rows do, and nothing else sets it apart.
fn is_header(row: RowView, rest: &[RowView]) -> bool {
    let Some(below) = rest.iter().take(LOOKAHEAD_ROW_COUNT).find(|row| !row.is_lone()) else { return true };
    let is_value = |class| matches!(class, CellClass::Figure | CellClass::Year | CellClass::Date);
    let pairs = row.filled_cells().map(|(index, cell)| (cell.class, below.get_class(index)));
    let mut over_values = pairs.filter(|&(_, below)| is_value(below)).peekable();
    let has_figures = row.has_figures();
    let is_label = |(class, below)| {
        class == CellClass::Text || !has_figures && class != below && class != CellClass::Mark
    };
    let has_empty_corner = row.first_filled_index() > below.first_filled_index()
        && !is_value(below.get_class(below.first_filled_index()));
    let is_bold = |row: RowView| row.filled_cells().all(|(_, cell)| cell.attributes.is_bold);
    // Such as `age,1,2,3`.
    let counts_up = row.get_class(0) == CellClass::Text && row.extent() > 3 && is_consecutive(row, 1);
    over_values.peek().is_none()
        || over_values.any(is_label)
        || has_empty_corner
        || counts_up
        || row.is_year_sequence() && !below.is_year_sequence()
        || is_bold(row) && !is_bold(*below)
        || !has_figures
            && row.filled_cells().all(|(_, cell)| matches!(cell.class, CellClass::Text | CellClass::Mark))
}

/// Returns whether the cells from `start` on count up by one from 1 or 2.
fn is_consecutive(row: RowView, start: usize) -> bool {
    let mut numbers =
        row.filled_cells().filter(|(index, _)| *index >= start).map(|(_, cell)| cell.to_f64().map(f64::abs));
    let Some(Some(first @ (1.0 | 2.0))) = numbers.next() else { return false };
    numbers.zip(1..).all(|(number, step)| number == Some(first + f64::from(step)))
}

/// Returns whether the row only numbers the columns: `1,2,3,4` or `,(1),(2)`.
pub fn is_column_numbering(row: RowView, below: Option<&RowView>) -> bool {
    let Some(label_index) = below.map(|below| below.first_filled_index()) else { return false };
    let has_label_below = below.is_some_and(|below| below.get_class(label_index) != CellClass::Figure);
    let has_label = row.get_class(label_index) != CellClass::Figure && row.get_label(label_index).len() > 1;
    let has_brackets = row.filled_cells().all(|(_, cell)| cell.to_text().starts_with(['(', '[']));
    let start = row.find_first_figure().unwrap_or(0);
    let number_count = row.filled_cells().filter(|(index, _)| *index >= start).count();
    let min_count = if has_brackets {
        2
    } else if start > label_index && row.is_filled(label_index) {
        4
    } else {
        3
    };
    has_label_below && !has_label && is_consecutive(row, start) && number_count >= min_count
}

/// Returns whether the first column of `rows` has a figure in half or more of the first few of them.
fn has_figures_in_stub(rows: &[RowView]) -> bool {
    let sample = &rows[..rows.len().min(LOOKAHEAD_ROW_COUNT)];
    let stub_index = sample.first().map_or(0, |row| row.first_filled_index());
    sample.iter().filter(|row| row.get_class(stub_index) == CellClass::Figure).count() * 2 >= sample.len()
}

/// Includes the labels that span columns above the row at `anchor`.
fn extend_upward(rows: &[RowView], anchor: usize) -> usize {
    let data_row = find_data_row(&rows[anchor..]).unwrap_or(rows[anchor]);
    let stub_width = get_stub_width(data_row);
    let is_spanner = |index: usize| {
        let (row, below) = (rows[index], rows[index + 1]);
        let first_index = row.first_filled_index();
        let label = row.get_label(first_index);
        let is_only_header = index + 1 == anchor && below.has_figures();
        let is_group_label =
            (row.spans_columns(first_index) || first_index > stub_width) && !is_unit_phrase(&label);
        let continues_below = below.cells.iter().any(|cell| cell.merge == Merge::Above);
        continues_below
            || first_index >= stub_width
                && first_index < data_row.cells.len()
                && !below.follows_blank
                && !row.has_figures()
                && (is_only_header || label.len() <= MAX_SPANNER_LENGTH && (!row.is_lone() || is_group_label))
    };
    (anchor.saturating_sub(MAX_HEADER_ROW_COUNT)..anchor)
        .rev()
        .take_while(|&index| is_spanner(index))
        .last()
        .unwrap_or(anchor)
}

/// Returns the end of the header that begins with the rows in `header`.
pub fn extend_downward(rows: &[RowView], mut header: Range<usize>) -> usize {
    while header.len() < MAX_HEADER_ROW_COUNT
        && header.end + 1 < rows.len()
        && continues_header(&rows[header.clone()], rows[header.end], &rows[header.end + 1..])
    {
        header.end += 1;
    }
    header.end += count_metadata_rows(&rows[header.end..]);
    let has_last_key = rows.get(header.end).is_some_and(|row| row.is_lone())
        && names_date_column(&rows[header.clone()], &rows[header.end + 1..]);
    header.end + usize::from(has_last_key)
}

/// Under several header rows that each have a key, the only lone label above dated rows is one more key.
fn names_date_column(header: &[RowView], rest: &[RowView]) -> bool {
    header.len() > 1
        && header.iter().all(|row| row.is_filled(0))
        && rest.first().is_some_and(|row| matches!(row.get_class(0), CellClass::Date | CellClass::Year))
        && rest.iter().take(SAMPLE_ROW_COUNT).all(|row| !row.is_lone() || row.get_class(0) != CellClass::Text)
}

fn continues_header(header: &[RowView], row: RowView, rest: &[RowView]) -> bool {
    let upper = header[header.len() - 1];
    let data_row = find_data_row(rest);
    let stub_width = data_row.map_or(1, get_stub_width);
    let has_empty_stub = row.has_empty_stub(stub_width);
    let is_merged_with_header = row.cells.iter().any(|cell| cell.merge == Merge::Above);
    // Without figures, nothing shows where a header of many rows ends.
    if data_row.is_none() && header.len() > 1 {
        return false;
    }
    if is_merged_with_header && (has_empty_stub || !row.has_figures())
        || is_column_numbering(row, rest.first()) && !has_figures_in_stub(rest)
    {
        return true;
    }
    // A rule of dashes, or a row of units for columns that have none.
    let is_dash = |cell: &RawCell| cell.as_text().is_some_and(is_rule);
    if row.filled_cells().all(|(_, cell)| is_dash(cell)) {
        return true;
    }
    if row.is_lone() && !has_empty_stub {
        return names_date_column(header, rest);
    }
    let is_ambiguous = leaves_names_ambiguous(header, row, stub_width);
    let Some(data_row) = data_row else {
        return !row.has_figures()
            && !row.follows_blank
            && is_ambiguous
            && (upper.has_spans() || has_empty_stub);
    };
    if row.has_figures() {
        let has_label_below = data_row.get_class(data_row.first_filled_index()) == CellClass::Text;
        return has_empty_stub && is_ambiguous && has_label_below;
    }
    if count_labels_over_figures(row, data_row) == 0 {
        // A row such as `,N,%` has only marks and signs.
        return has_empty_stub
            && (row.is_unit_row(0)
                || is_ambiguous && row.filled_cells().any(|(_, cell)| cell.class != CellClass::Mark));
    }
    let key_index = data_row.first_filled_index();
    let is_word_over_key =
        row.get_class(key_index) == CellClass::Text && data_row.get_class(key_index) != CellClass::Text;
    let has_words =
        row.filled_cells().any(|(index, cell)| index >= stub_width && cell.class == CellClass::Text);
    let names_the_stub = header.iter().all(|upper| upper.has_empty_stub(stub_width)) && has_words;
    let repeats_stub = row.is_filled(key_index) && row.get_label(key_index) == upper.get_label(key_index);
    has_empty_stub
        || is_ambiguous
        || is_word_over_key
        || names_the_stub
        || has_words && upper.has_spans() && leaves_names_ambiguous(header, row, 0)
        || repeats_stub
        || row.is_unit_row(stub_width)
}

/// Returns whether `header` gives no name, or the same name, to some columns in which `row` has a cell.
fn leaves_names_ambiguous(header: &[RowView], row: RowView, stub_width: usize) -> bool {
    let mut names = HashSet::new();
    let mut indexes = row.filled_cells().map(|(index, _)| index).filter(|&index| index >= stub_width);
    indexes.any(|index| {
        let name: Vec<_> = header.iter().map(|upper| upper.get_label(index)).collect();
        name.iter().all(String::is_empty)
            || header[header.len() - 1].spans_columns(index)
            || !names.insert(name)
    })
}

/// Counts the rows such as `Unit`, `Frequency` and `Series ID` that stand between a header and dated rows.
fn count_metadata_rows(rows: &[RowView]) -> usize {
    let has_key = |class| move |row: &&RowView| row.get_class(0) == class;
    let count = rows.iter().take(2 * LOOKAHEAD_ROW_COUNT).take_while(has_key(CellClass::Text)).count();
    let is_dated =
        rows.get(count).is_some_and(|row| matches!(row.get_class(0), CellClass::Date | CellClass::Year));
    let has_words = |row: &RowView| {
        !row.has_figures() && row.filled_cells().skip(1).any(|(_, cell)| cell.class != CellClass::Mark)
    };
    let has_figures_below = find_data_row(&rows[count..]).is_some();
    match rows[..count].iter().rposition(has_words) {
        Some(last) if is_dated && has_figures_below => last + 1,
        _ => 0,
    }
}
