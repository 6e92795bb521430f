//! Splits a region whose lines run through several tables.

use super::{Cell, Region, Table, plausibility};
use crate::layout::{Interval, Line, Phrase, group_lines};

/// The smallest ratio of the gap between two tables to any gap between the value columns before it.
const MIN_GAP_RATIO: f64 = 1.5;

/// Returns the tables that stand side by side in `region`, or `table` if there is only one.
pub fn split_table(table: Table, region: Region) -> Vec<Table> {
    let boundaries = find_boundaries(&table, region);
    if boundaries.is_empty() {
        return vec![table];
    }
    let mut parts: Vec<Vec<&Phrase>> = vec![Vec::new(); boundaries.len() + 1];
    for phrase in region.lines.iter().flat_map(|line| &line.phrases) {
        parts[boundaries.partition_point(|&x| x < phrase.span.center())].push(phrase);
    }
    let build_part = |phrases| {
        let lines = group_lines(phrases);
        let region = Region { lines: &lines[lines.iter().position(Line::has_several_phrases)?..], ..region };
        Table::new(region).filter(|part| plausibility::is_plausible(part, region))
    };
    parts.into_iter().map(build_part).collect::<Option<_>>().unwrap_or_else(|| vec![table])
}

/// Returns the x before each column that is the first of another table.
fn find_boundaries(table: &Table, region: Region) -> Vec<f64> {
    let columns = table.group_by_column();
    let is_numeric = |index: usize| {
        columns[index].iter().filter(|cell| !cell.is_words()).count() * 2 > columns[index].len()
    };
    let get_name = |index: usize| {
        table.split_cells().0.iter().rfind(|cell| cell.columns.contains(&index)).map(Cell::format_text)
    };
    let get_gap = |index: usize| Interval::new(table.columns[index - 1].end, table.columns[index].start);
    let rules = region.rules.select_horizontal(table.y_range.expand(table.font_size));
    let get_rows = |index: usize| columns[index].iter().map(|cell| cell.rows.start);

    let (mut boundaries, mut first) = (Vec::new(), 0);
    for index in 2..columns.len().saturating_sub(1) {
        let gap = get_gap(index);
        let repeats_stub = get_name(index).is_some() && get_name(index) == get_name(0);
        let is_crossed = |span: Interval| {
            rules.iter().any(|rule| rule.span.start < span.start && span.end < rule.span.end)
        };
        let has_own_rules =
            !is_crossed(gap) && is_crossed(get_gap(index - 1)) && is_crossed(get_gap(index + 1));
        let is_far = (first + 2..index)
            .chain([index + 1])
            .all(|other| gap.length() > MIN_GAP_RATIO * get_gap(other).length());
        let has_own_rows = !get_rows(index).eq(get_rows(first))
            && get_rows(index).eq(get_rows(index + 1))
            && get_rows(index - 1).eq(get_rows(first));
        let is_stub = !is_numeric(index) && is_numeric(index - 1) && is_numeric(index + 1);
        if index >= first + 2
            && (repeats_stub || is_stub && !is_crossed(gap) && (has_own_rules || is_far || has_own_rows))
        {
            boundaries.push(gap.center());
            first = index;
        }
    }
    boundaries
}
