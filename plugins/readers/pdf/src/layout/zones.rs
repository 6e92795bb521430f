//! Splits a page at the gutters between its columns of prose.

use super::{Interval, Line, Phrase, Rules, cluster_by_position, group_lines};

/// These two bound the number of passes over the phrases of a page.
const MAX_SPLIT_DEPTH: usize = 6;
const MAX_CANDIDATE_COUNT: usize = 8;
const MIN_PROSE_LINE_COUNT: usize = 3;
/// The distance from a margin of prose to the line that is tested as a gutter.
const GUTTER_OFFSET: f64 = 0.35;
/// A line at the top or bottom that is further from the columns is a page header or footer.
const MAX_EDGE_PITCH: f64 = 3.0;

struct Gutter {
    x: f64,
    lines: std::ops::Range<usize>,
}

/// Returns the lines of each single-column zone, in reading order.
pub fn split_zones<'a>(phrases: Vec<&'a Phrase>, rules: &Rules) -> Vec<Vec<Line<'a>>> {
    let mut zones = Vec::new();
    split_zone(group_lines(phrases), rules, 0, &mut zones);
    zones
}

fn split_zone<'a>(mut lines: Vec<Line<'a>>, rules: &Rules, depth: usize, zones: &mut Vec<Vec<Line<'a>>>) {
    let candidates = if depth < MAX_SPLIT_DEPTH { list_candidates(&lines) } else { Vec::new() };
    let gutters = candidates.into_iter().flat_map(|x| find_gutters(&lines, x, rules));
    let Some(gutter) = gutters.max_by_key(|gutter| gutter.lines.len()) else {
        zones.extend((!lines.is_empty()).then_some(lines));
        return;
    };
    let below = lines.split_off(gutter.lines.end);
    let beside = lines.drain(gutter.lines.start..).flat_map(|line| line.phrases);
    let (left, right): (Vec<_>, Vec<_>) = beside.partition(|phrase| phrase.span.center() < gutter.x);
    for part in [lines, group_lines(left), group_lines(right), below] {
        split_zone(part, rules, depth + 1, zones);
    }
}

/// Returns the x beside each of the most frequent margins of prose.
fn list_candidates(lines: &[Line]) -> Vec<f64> {
    let prose = lines.iter().flat_map(|line| &line.phrases).filter(|phrase| phrase.is_prose);
    let has_same_margin =
        |first: &&&Phrase, phrase: &&&Phrase| phrase.span.start - first.span.start < 2.0 * first.size;
    let mut columns = cluster_by_position(prose.collect(), |phrase| phrase.span.start, has_same_margin);
    super::sort_by_position(&mut columns, |column| -(column.len() as f64));
    let mut candidates = Vec::new();
    for column in columns.iter().take(MAX_CANDIDATE_COUNT) {
        let offset = GUTTER_OFFSET * column[0].size;
        let typical_end = super::find_median(column.iter().map(|phrase| phrase.span.end)).unwrap_or_default();
        let ends = column
            .iter()
            .map(|phrase| phrase.span.end)
            .filter(|&end| end < typical_end + 5.0 * column[0].size);
        candidates.extend([column[0].span.start - offset, ends.fold(typical_end, f64::max) + offset]);
    }
    candidates
}

/// Returns the runs of lines that nothing crosses at `x`, and that have prose on one side and text on the
/// other.
fn find_gutters(lines: &[Line], x: f64, rules: &Rules) -> Vec<Gutter> {
    let is_open = |line: &Line| !line.phrases.iter().any(|phrase| phrase.span.contains(x));
    let (mut gutters, mut end) = (Vec::new(), 0);
    for run in lines
        .chunk_by(|line, next| is_open(line) && is_open(next) && !rules.has_horizontal(line.get_gap(next), x))
    {
        let start = end;
        end += run.len();
        let has_prose =
            |line: &Line| get_neighbors(line, x).into_iter().flatten().any(|phrase| phrase.is_prose);
        let (Some(first), Some(last)) = (run.iter().position(has_prose), run.iter().rposition(has_prose))
        else {
            continue;
        };
        let is_table_row = |line: &Line| {
            let [left, right] = get_neighbors(line, x);
            left.zip(right).is_some_and(|(left, right)| !left.is_prose && !right.is_words())
        };
        let is_detached = |index: usize| run[index].measure_pitch(&run[index + 1]) > MAX_EDGE_PITCH;
        let top = if run[..first].iter().any(is_table_row) {
            first
        } else {
            usize::from(first > 0 && is_detached(0))
        };
        let bottom = if run[last + 1..].iter().any(is_table_row) {
            last + 1
        } else {
            run.len() - usize::from(last + 1 < run.len() && is_detached(run.len() - 2))
        };
        if separates_columns(&run[top..bottom], x) {
            gutters.push(Gutter { x, lines: start + top..start + bottom });
        }
    }
    gutters
}

/// Rejects the gap after the markers of a list, and the gap between long labels and their numbers.
fn separates_columns(lines: &[Line], x: f64) -> bool {
    let [left, right] =
        [0, 1].map(|side| lines.iter().filter_map(|line| get_neighbors(line, x)[side]).collect::<Vec<_>>());
    let count_prose = |side: &[&Phrase]| side.iter().filter(|phrase| phrase.is_prose).count();
    let is_column = |side: &[&Phrase]| {
        side.iter().any(|phrase| phrase.is_words() && phrase.span.length() > 3.0 * phrase.size)
    };
    let left_lines = lines.iter().flat_map(|line| &line.phrases).filter(|phrase| phrase.span.end < x);
    let left_width = Interval::from_union(left_lines.map(|phrase| phrase.span)).length();
    let has_values_on_right = right.iter().filter(|phrase| phrase.is_number()).count() * 2 > right.len()
        && count_prose(&left) * 2 < left.len();
    count_prose(&left).max(count_prose(&right)) >= MIN_PROSE_LINE_COUNT
        && left_width > 6.0 * lines[0].size
        && (is_column(&right) || right.len() > MIN_PROSE_LINE_COUNT)
        && !has_values_on_right
}

/// Returns the nearest phrases of `line` to the left and to the right of `x`.
fn get_neighbors<'a>(line: &Line<'a>, x: f64) -> [Option<&'a Phrase>; 2] {
    let (left, right) = line.phrases.split_at(line.phrases.partition_point(|phrase| phrase.span.start < x));
    [left.last().copied(), right.first().copied()]
}
