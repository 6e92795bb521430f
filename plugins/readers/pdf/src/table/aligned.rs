//! Finds tables by the alignment of their phrases.

use std::ops::Range;

use super::header::has_values;
use super::rows::MAX_OVERLAP_PITCH;
use super::{Region, Table, plausibility, side_by_side};
use crate::layout::{
    Interval, Line, Phrase, Rules, find_median, is_figure_caption, is_list_marker, is_note, is_table_caption,
    starts_as_continuation,
};

const MAX_ROW_PITCH: f64 = 4.2;
/// A greater pitch is a blank line.
const MAX_ADJACENT_PITCH: f64 = 1.9;
/// The most consecutive lines with one phrase: section labels and wrapped cells.
const MAX_LABEL_LINE_COUNT: usize = 6;
/// How many preceding rows a line is compared with.
const LOOKBACK_COUNT: usize = 6;

/// `obstacles` has the x and y ranges of the tables that were already found.
pub fn find_aligned_tables(lines: &[Line], rules: &Rules, obstacles: &[(Interval, Interval)]) -> Vec<Table> {
    let is_obstructed = |line: &Line, next: &Line| {
        obstacles.iter().any(|(x_range, y_range)| {
            line.get_gap(next).contains(y_range.center()) && x_range.overlaps(line.span.union(next.span))
        })
    };
    let mut tables = Vec::new();
    for block in
        lines.chunk_by(|line, next| line.measure_pitch(next) < MAX_ROW_PITCH && !is_obstructed(line, next))
    {
        let (mut floor, mut cursor) = (0, 0);
        while let Some(offset) = block[cursor..].iter().position(is_row) {
            let start = cursor + offset;
            cursor = start + measure_run(&block[start..], rules);
            let range = adjust_edges(&block[floor..], start - floor..cursor - floor, rules);
            let region = Region { lines: &block[floor..][range.clone()], rules, is_lattice: false };
            if let Some(table) = Table::new(region).filter(|table| plausibility::is_plausible(table, region))
            {
                tables.extend(side_by_side::split_table(table, region));
                floor += range.end;
                cursor = cursor.max(floor);
            }
        }
    }
    tables
}

fn is_annotation(line: &Line) -> bool {
    let text = line.get_first_text();
    (is_table_caption(text) || is_figure_caption(text) || is_note(text)) && !has_values(line)
}

fn is_row(line: &Line) -> bool {
    let is_marker = |phrase: &Phrase| {
        is_list_marker(&phrase.text) || phrase.size < 0.85 * line.phrases[1].size && phrase.text.len() <= 2
    };
    let is_list_item = matches!(line.phrases[..], [marker, text] if text.is_words() && is_marker(marker));
    line.has_several_phrases()
        && !is_list_item
        && !is_annotation(line)
        && (has_values(line) || !line.phrases[0].is_prose)
}

/// Returns the number of `lines` up to the last row of the table that starts at the first.
fn measure_run(lines: &[Line], rules: &Rules) -> usize {
    let mut rows = vec![&lines[0]];
    let (mut end, mut has_data) = (1, has_values(&lines[0]));
    for (index, line) in lines.iter().enumerate().skip(1) {
        let recent_rows = &rows[rows.len().saturating_sub(LOOKBACK_COUNT)..];
        let labels = &lines[end..index];
        if !is_row(line) {
            if is_annotation(line)
                || labels.len() == MAX_LABEL_LINE_COUNT
                || is_paragraph(line, labels, recent_rows)
            {
                break;
            }
            continue;
        }
        let pitch = lines[end - 1..=index]
            .array_windows()
            .map(|[line, next]| line.measure_pitch(next))
            .fold(0.0, f64::max);
        let row_pitch = find_median(recent_rows.array_windows().map(|[row, next]| row.measure_pitch(next)))
            .unwrap_or(0.0);
        let is_detached = pitch > MAX_ADJACENT_PITCH.max(1.4 * row_pitch);
        let has_heading = !labels.is_empty() && has_values(recent_rows[recent_rows.len() - 1]);
        let starts_header = has_data
            && (is_detached || has_heading)
            && is_header_line(line, recent_rows, &lines[index..], rules);
        let is_misaligned = has_data && (is_detached || has_heading) && !is_aligned(line, recent_rows);
        if starts_header || is_misaligned {
            break;
        }
        has_data |= has_values(line);
        rows.push(line);
        end = index + 1;
    }
    end
}

/// Returns whether `line` is running text that reaches from the first column into the values of the `rows`.
fn is_paragraph(line: &Line, labels: &[Line], rows: &[&Line]) -> bool {
    let x_range = Interval::from_union(rows.iter().map(|row| row.span));
    let second_column =
        find_median(rows.iter().map(|row| row.phrases[1].span.center())).unwrap_or(x_range.end);
    let is_wide =
        |line: &Line| line.span.start < x_range.start + 3.0 * line.size && line.span.end > second_column;
    is_wide(line)
        && (line.phrases[0].is_prose
            || labels.last().is_some_and(is_wide)
            || line.get_first_text().ends_with('.'))
}

/// Returns whether `line` has names where the `rows` have numbers.
fn is_header_line(line: &Line, rows: &[&Line], following: &[Line], rules: &Rules) -> bool {
    let is_above_number = |span: Interval| {
        rows.iter().filter(|row| has_values(row)).any(|row| {
            !span
                .expand(line.size)
                .select(&row.phrases[1..], |phrase| phrase.span.center())
                .iter()
                .all(|phrase| phrase.is_words())
        })
    };
    let is_underlined =
        following.get(1).is_some_and(|next| rules.measure_coverage(line.get_gap(next), line.span) > 0.5);
    !has_values(line)
        && (is_underlined || line.phrases[1..].iter().any(|phrase| is_above_number(phrase.span)))
}

/// Returns whether most phrases of `line` are in the columns of the `rows`.
fn is_aligned(line: &Line, rows: &[&Line]) -> bool {
    let is_in_column = |span: Interval| {
        rows.iter().any(|row| {
            let index = row.phrases.partition_point(|phrase| phrase.span.end < span.start);
            row.phrases[index..].iter().take(2).filter(|phrase| phrase.span.overlaps(span)).count() == 1
        })
    };
    line.phrases[1..].iter().filter(|phrase| is_in_column(phrase.span)).count() * 3
        >= (line.phrases.len() - 1) * 2
}

/// Drops a page header or footer from the ends of `range`, and adds spanning headers above and wrapped cells
/// below.
fn adjust_edges(lines: &[Line], Range { mut start, mut end }: Range<usize>, rules: &Rules) -> Range<usize> {
    let get_pitch = |index: usize| lines[index - 1].measure_pitch(&lines[index]);
    let row_pitch = find_median((start + 1..end).map(get_pitch)).unwrap_or(1.2);
    let is_detached = |index: usize| get_pitch(index) > MAX_ADJACENT_PITCH.max(1.4 * row_pitch);
    let max_phrase_count = lines[start..end].iter().map(|line| line.phrases.len()).max().unwrap_or(0);
    if let Some(next) = (start + 1..end).find(|&index| is_row(&lines[index]))
        && (start + 1..=next).any(is_detached)
        && !has_values(&lines[next])
        && lines[start].phrases.len() < max_phrase_count
        && lines[start].span.start < lines[next].span.start + lines[next].size
    {
        start = next;
    }
    let rows = || lines[start..end].iter().filter(|line| line.has_several_phrases());
    let x_range = Interval::from_union(rows().map(|row| row.span));
    let stub_end = find_median(rows().map(|row| row.phrases[0].span.end)).unwrap_or(x_range.start);
    let is_ruled_above =
        |index: usize| rules.measure_coverage(lines[index - 1].get_gap(&lines[index]), x_range) > 0.9;

    // A line is part of the header if it is under a rule across the table, or stands over the value columns
    // only.
    let is_inside = |line: &Line| {
        !is_annotation(line)
            && !line.phrases[0].is_prose
            && x_range.expand(2.0 * line.size).measure_overlap(line.span) >= line.span.length()
    };
    let has_top_rule = |index: usize| {
        let line = &lines[index];
        rules.measure_coverage(Interval::new(line.baseline - 2.0 * line.size, line.get_middle()), x_range)
            > 0.9
            && (index == 0 || is_ruled_above(index) || get_pitch(index) > 2.0)
    };
    let first_row = start;
    let candidates = (start.saturating_sub(MAX_LABEL_LINE_COUNT)..start).rev();
    let candidates: Vec<usize> = candidates
        .take_while(|&index| is_inside(&lines[index]) && get_pitch(index + 1) < 1.3 * MAX_ADJACENT_PITCH)
        .collect();
    let is_over_values = |&&index: &&usize| lines[index].span.start > stub_end;
    if let Some(&top) = candidates
        .iter()
        .find(|&&index| has_top_rule(index))
        .filter(|&top| !has_top_rule(first_row) || is_over_values(&top))
    {
        start = top;
    } else if !has_top_rule(first_row) {
        let is_header = |index: &&usize| {
            is_over_values(index)
                && !is_title(&lines[**index], x_range)
                && get_pitch(**index + 1) < MAX_ADJACENT_PITCH
        };
        start = candidates.iter().take_while(is_header).last().copied().unwrap_or(start);
    }

    while let Some(line) = lines.get(end)
        && get_pitch(end) < 1.45
        && is_inside(line)
        && !is_ruled_above(end)
        && !line.has_several_phrases()
        && line.size > 0.95 * lines[end - 1].size
        && (get_pitch(end) < MAX_OVERLAP_PITCH || is_wrapped_cell(line, &lines[end - 1]))
    {
        end += 1;
    }
    start..end
}

fn is_title(line: &Line, x_range: Interval) -> bool {
    (line.span.center() - x_range.center()).abs() < line.size
}

/// Returns whether `line` continues exactly one phrase of words in the line `above`.
fn is_wrapped_cell(line: &Line, above: &Line) -> bool {
    let mut overlapping = above.phrases.iter().filter(|phrase| phrase.span.overlaps(line.span));
    let (Some(phrase), None) = (overlapping.next(), overlapping.next()) else { return false };
    let is_indented = line.span.start > phrase.span.start + 0.3 * line.size;
    let is_first_column = phrase.id == above.phrases[0].id;
    phrase.is_words() && (starts_as_continuation(line.get_first_text()) || is_indented || !is_first_column)
}
