//! Finds the title above a table and the notes below it.

use super::Table;
use crate::layout::{
    Interval, Line, Phrase, Rules, group_lines, is_figure_caption, is_list_marker, is_note, is_table_caption,
};

/// The greatest distance from a table to its caption or first note.
const MAX_DISTANCE: f64 = 3.5;
const MAX_LINE_PITCH: f64 = 1.65;
const MAX_NOTE_PITCH: f64 = 2.6;
const MAX_CAPTION_LINE_COUNT: usize = 6;
const MAX_UNLABELED_LINE_COUNT: usize = 4;
/// How far above and below a table its text is searched.
const CAPTION_REACH: f64 = 14.0;
const NOTE_REACH: f64 = 40.0;
/// Bounds the number of passes over the phrases of a page.
const MAX_TABLE_COUNT: usize = 128;

/// `phrases` are those outside the tables, sorted by [`Phrase::get_middle`].
pub fn attach_captions(tables: &mut [Table], phrases: &[&Phrase], rules: &Rules) {
    let bounds: Vec<_> =
        tables.iter().take(MAX_TABLE_COUNT).map(|table| (table.x_range, table.y_range)).collect();
    for table in tables.iter_mut().take(MAX_TABLE_COUNT) {
        let (Interval { start: top, end: bottom }, size) = (table.y_range, table.font_size);
        let top_rules =
            rules.select_horizontal(Interval::new(top - 2.0 * size, top)).iter().map(|rule| rule.span);
        let x_range = top_rules
            .rev()
            .find(|span| span.contains(table.x_range.center()))
            .map_or(table.x_range, |span| span.union(table.x_range));
        let stacked =
            bounds.iter().filter(|(other, _)| other.overlaps(table.x_range)).map(|(_, y_range)| y_range);
        let ceiling = stacked
            .clone()
            .map(|other| other.end)
            .filter(|&end| end < top)
            .fold(top - CAPTION_REACH * size, f64::max);
        let floor = stacked
            .map(|other| other.start)
            .filter(|&start| start > bottom)
            .fold(bottom + NOTE_REACH * size, f64::min);
        let select_lines = |y_range: Interval| {
            let candidates = y_range.select(phrases, |phrase| phrase.get_middle()).iter().copied();
            let is_label = |phrase: &Phrase| {
                is_table_caption(&phrase.text) && !bounds.iter().any(|(other, _)| other.overlaps(phrase.span))
            };
            group_lines(
                candidates.filter(|phrase| x_range.expand(size).overlaps(phrase.span) || is_label(phrase)),
            )
        };
        let (above, below) =
            (select_lines(Interval::new(ceiling, top)), select_lines(Interval::new(bottom, floor)));

        let mut caption = find_caption(&above, table);
        let mut notes = &below[..];
        // A caption under the table is followed by no other table.
        if !caption.iter().any(is_caption_start)
            && let Some(first) = below.first()
            && is_caption_start(first)
            && first.baseline - bottom < MAX_DISTANCE * size
            && let Some(paragraph) =
                below.chunk_by(|line, next| line.measure_pitch(next) < MAX_LINE_PITCH).next()
            && floor - paragraph[paragraph.len() - 1].baseline > first.baseline - bottom
        {
            (caption, notes) = below.split_at(paragraph.len().min(MAX_CAPTION_LINE_COUNT));
        }
        let notes = find_notes(notes, table);
        table.caption_lines = caption.iter().map(format_line).collect();
        let note_groups = notes.chunk_by(|_, line| !starts_note(line));
        table.footnotes =
            note_groups.map(|lines| lines.iter().map(format_line).collect::<Vec<_>>().join(" ")).collect();
        let baselines = caption.iter().chain(notes).map(|line| Interval::new(line.baseline, line.baseline));
        table.outer_y_range = baselines.fold(table.y_range, Interval::union);
    }
}

fn format_line(line: &Line) -> String {
    line.format_text().replace('\t', " ")
}

fn is_caption_start(line: &Line) -> bool {
    is_table_caption(line.get_first_text())
}

/// Returns the lines from a label such as `Table 3` down to the table, or else the heading directly above it.
fn find_caption<'a>(above: &'a [Line<'a>], table: &Table) -> &'a [Line<'a>] {
    if above.last().is_none_or(|last| {
        table.y_range.start - last.baseline > MAX_DISTANCE * table.font_size.max(last.size)
    }) {
        return &[];
    }
    let nearby =
        above.chunk_by(|line, next| line.measure_pitch(next) < MAX_DISTANCE).next_back().unwrap_or_default();
    let nearby = &nearby[nearby.len().saturating_sub(MAX_CAPTION_LINE_COUNT)..];
    if let Some(start) = nearby.iter().rposition(is_caption_start) {
        return &nearby[start..];
    }
    let is_same_paragraph = |line: &Line, next: &Line| {
        line.measure_pitch(next) < MAX_LINE_PITCH || next.get_first_text().starts_with(['(', '['])
    };
    let paragraph = nearby.chunk_by(is_same_paragraph).next_back().unwrap_or_default();
    let is_heading = |line: &Line| {
        !line.phrases[0].is_prose
            && !is_note(line.get_first_text())
            && !is_figure_caption(line.get_first_text())
    };
    let is_sentence = matches!(paragraph, [_, .., last] if last.format_text().ends_with('.'));
    if paragraph.len() <= MAX_UNLABELED_LINE_COUNT && !is_sentence && paragraph.iter().all(is_heading) {
        paragraph
    } else {
        &[]
    }
}

/// Returns the leading lines of `below` that start as notes, continue one, or are set smaller than the table.
fn find_notes<'a>(below: &'a [Line<'a>], table: &Table) -> &'a [Line<'a>] {
    let is_note_line = |(index, line): &(usize, &Line)| {
        let is_marked = starts_note(line) || line.size < 0.92 * table.font_size;
        !is_caption_start(line)
            && !is_figure_caption(line.get_first_text())
            && match below[..*index].last() {
                None => is_marked && line.baseline - table.y_range.end < MAX_DISTANCE * table.font_size,
                Some(previous) => {
                    let pitch = previous.measure_pitch(line);
                    is_marked && pitch < MAX_NOTE_PITCH
                        || pitch < MAX_LINE_PITCH && line.size < 1.05 * previous.size
                }
            }
    };
    &below[..below.iter().enumerate().take_while(is_note_line).count()]
}

fn starts_note(line: &Line) -> bool {
    let word = &line.phrases[0].words[0];
    is_note(line.get_first_text())
        || word.is_superscript
        || is_list_marker(&word.text)
        || word.text.starts_with(['*', '†', '‡', '§', '¹', '²', '³'])
}
