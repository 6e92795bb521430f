//! Groups the lines of a table's body into rows.

use super::{Cell, Columns, Region};
use crate::layout::{Interval, Line, ends_with_connector, find_median, starts_as_continuation};

/// Lines with a smaller pitch overlap, as those of vertically centred cells do.
pub const MAX_OVERLAP_PITCH: f64 = 0.85;
pub const MAX_WRAP_PITCH: f64 = 1.6;
/// The greatest ratio of line pitch to row pitch that identifies a wrapped cell.
const MAX_WRAP_RATIO: f64 = 0.87;

pub struct Row {
    /// The cells of each of its lines, in reading order.
    pub cells: Vec<Cell>,
    /// The range of y in which a rule separates it from the previous row.
    pub ruled_gap: Option<Interval>,
}

struct BodyLine<'a> {
    line: &'a Line<'a>,
    cells: Vec<Cell>,
    /// Whether it has a number in a numeric column or, in a table of text, starts a record.
    has_values: bool,
    is_below_rule: bool,
}

impl BodyLine<'_> {
    /// Returns the first cell that has words or is in the first column.
    fn get_label(&self) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.columns.start == 0 || cell.is_words())
    }

    fn starts_record(&self) -> bool {
        self.has_values
            && self.get_label().is_some_and(|label| !starts_as_continuation(&label.get_first_phrase().text))
    }
}

pub fn group_rows(body: Region, columns: &Columns) -> Vec<Row> {
    let (lines, has_numeric_column) = classify_lines(body, columns);
    let bands: Vec<&[BodyLine]> = lines.chunk_by(|_, line| !line.is_below_rule).collect();
    let count_records = |band: &[BodyLine]| band.iter().filter(|line| line.starts_record()).count();
    let single_record_count = bands.iter().filter(|band| count_records(band) <= 1).count();
    let is_row_ruled = match (body.is_lattice, has_numeric_column) {
        (true, true) => single_record_count * 2 >= bands.len(),
        (true, false) => bands.len() > 1,
        (false, true) => single_record_count >= 3 && single_record_count * 10 >= count_records(&lines) * 7,
        (false, false) => bands.len() >= 3,
    };
    let value_pairs = lines.array_windows().filter(|[line, next]| line.has_values && next.has_values);
    let row_pitch = find_median(value_pairs.map(|[line, next]| line.line.measure_pitch(next.line)));

    let mut row_starts = Vec::new();
    for band in bands {
        let value_line_count = band.iter().filter(|line| line.has_values).count();
        let has_section = !body.is_lattice && band.len() > 1 && is_section_label(&band[0], &band[1]);
        if is_row_ruled
            && !has_section
            && (!has_numeric_column || count_records(band) <= 1 && value_line_count <= 2)
        {
            row_starts.extend((0..band.len()).map(|index| index == 0));
        } else {
            row_starts.extend(find_row_starts(band, columns, row_pitch));
        }
    }

    let mut rows: Vec<Row> = Vec::new();
    for (index, (line, starts_row)) in lines.into_iter().zip(row_starts).enumerate() {
        match rows.last_mut() {
            Some(row) if !starts_row => row.cells.extend(line.cells),
            _ => {
                let ruled_gap = line.is_below_rule.then(|| body.lines[index - 1].get_gap(line.line));
                rows.push(Row { cells: line.cells, ruled_gap });
            }
        }
    }
    rows
}

/// Also returns whether any column after the first is numeric.
fn classify_lines<'a>(body: Region<'a>, columns: &Columns) -> (Vec<BodyLine<'a>>, bool) {
    let line_cells: Vec<Vec<Cell>> =
        body.lines.iter().map(|line| columns.assign_cells(line, false)).collect();
    let mut balances = vec![0_i64; columns.spans.len()];
    for cell in line_cells.iter().flatten().filter(|cell| cell.columns.start > 0) {
        balances[cell.columns.start] += if cell.is_words() { -1 } else { 2 };
    }
    let has_numeric_column = balances.iter().any(|&balance| balance > 0);
    let x_range = body.get_x_range();
    let lines = body.lines.iter().zip(line_cells).enumerate().map(|(index, (line, cells))| {
        let has_values = if has_numeric_column {
            cells.iter().any(|cell| balances[cell.columns.start] > 0 && !cell.is_words())
        } else {
            cells.len() > 1 && cells[0].columns.start == 0 && !starts_as_continuation(line.get_first_text())
        };
        let is_below_rule = body.lines[..index].last().is_some_and(|previous| {
            let gap = previous.get_gap(line);
            let last_column = columns.spans[columns.spans.len() - 1];
            let covers_last_column =
                has_numeric_column && body.rules.measure_coverage(gap, last_column) > 0.9;
            covers_last_column || body.rules.measure_coverage(gap, x_range) > 0.4
        });
        BodyLine { line, cells, has_values, is_below_rule }
    });
    (lines.collect(), has_numeric_column)
}

/// Returns whether each line of `band` starts a row. A row has at most one line with values.
fn find_row_starts(band: &[BodyLine], columns: &Columns, row_pitch: Option<f64>) -> Vec<bool> {
    let get_pitch =
        |index: usize| band.get(index).map_or(f64::MAX, |line| band[index - 1].line.measure_pitch(line.line));
    let mut row_has_values = band[0].has_values;
    let later_starts = (1..band.len()).map(|index| {
        let (previous, line, pitch) = (&band[index - 1], &band[index], get_pitch(index));
        let is_nearer_next = get_pitch(index + 1) < MAX_WRAP_RATIO * pitch && band[index + 1].has_values;
        let is_tight = row_pitch.is_some_and(|row_pitch| pitch < MAX_WRAP_RATIO * row_pitch);
        let starts_row = if line.has_values && row_has_values {
            pitch > MAX_OVERLAP_PITCH || share_column(previous, line) || !previous.has_values
        } else if !line.has_values && row_has_values && is_nearer_next {
            true
        } else {
            pitch > MAX_OVERLAP_PITCH
                && (pitch > MAX_WRAP_PITCH || !continues_text(previous, line, is_tight, columns))
        };
        row_has_values = line.has_values || row_has_values && !starts_row;
        starts_row
    });
    std::iter::once(true).chain(later_starts).collect()
}

fn share_column(line: &BodyLine, other: &BodyLine) -> bool {
    line.cells.iter().any(|cell| {
        other.cells.binary_search_by_key(&cell.columns.start, |other| other.columns.start).is_ok()
    })
}

fn is_section_label(line: &BodyLine, next: &BodyLine) -> bool {
    let (label, next_label) = (line.line.phrases[0], next.line.phrases[0]);
    !line.has_values && (label.text.ends_with(':') || label.is_bold() && !next_label.is_bold())
}

/// Returns whether `line` continues the cells of `previous`. `is_tight` says that they are closer than rows
/// are.
fn continues_text(previous: &BodyLine, line: &BodyLine, is_tight: bool, columns: &Columns) -> bool {
    let Some(label) = line.get_label() else { return is_tight && previous.cells[0].columns.start == 0 };
    let Some(above) = previous.cells.iter().find(|cell| cell.columns.start == label.columns.start) else {
        return is_tight && !is_section_label(previous, line);
    };
    let (upper, lower) = (above.get_last_phrase(), label.get_first_phrase());
    if is_section_label(previous, line)
        || upper.is_bold() != lower.is_bold()
        || !upper.is_words() && !is_tight
    {
        return false;
    }
    let column = columns.spans[label.columns.start];
    let is_full =
        upper.words.len() > 1 && upper.span.length() + lower.words[0].span.length() > 0.8 * column.length();
    is_tight && (is_full || previous.has_values)
        || ends_with_connector(&upper.text)
        || starts_as_continuation(&lower.text)
            && (is_full || !line.has_values)
            && !is_outdented(upper.span, lower.span, lower.size, line)
        || label.columns.start > 0 && !line.has_values
}

/// A lowercase label that starts left of the line above it begins a section.
fn is_outdented(upper: Interval, lower: Interval, size: f64, line: &BodyLine) -> bool {
    line.cells[0].columns.start == 0
        && lower.start < upper.start - 0.5 * size
        && lower.length() < upper.length()
}
