//! Finds tables that a lattice of connected rules delimits.

use super::header::has_values;
use super::{Region, Table, plausibility};
use crate::layout::{
    Interval, Line, Phrase, Rule, Rules, group_lines, is_note, is_table_caption, sort_by_position,
};

/// In points. Rules that come this close are connected.
const JOINT_TOLERANCE: f64 = 2.5;
/// Bounds the number of passes over the phrases of a page.
const MAX_LATTICE_COUNT: usize = 64;
const MAX_ADJACENT_PITCH: f64 = 2.2;

struct Lattice {
    x_range: Interval,
    y_range: Interval,
}

/// `phrases` must be sorted by [`Phrase::get_middle`], and each `id` must be its index.
pub fn find_ruled_tables(phrases: &[Phrase], rules: &Rules) -> Vec<Table> {
    let mut lattices = find_lattices(rules);
    lattices.retain(|lattice| {
        lattice.y_range.select(phrases, Phrase::get_middle).len() >= 4 && lattice.x_range.length() > 30.0
    });
    sort_by_position(&mut lattices, |lattice| lattice.x_range.length() * lattice.y_range.length());
    let mut is_taken = vec![false; phrases.len()];
    let mut tables = Vec::new();
    for lattice in &lattices[lattices.len().saturating_sub(MAX_LATTICE_COUNT)..] {
        let select_lines = |x_range: Interval, y_range: Interval| {
            let candidates = y_range.select(phrases, Phrase::get_middle).iter();
            group_lines(
                candidates.filter(|phrase| !is_taken[phrase.id] && x_range.contains(phrase.span.center())),
            )
        };
        let lines = select_lines(lattice.x_range, lattice.y_range);
        let region = Region { lines: trim_captions(&lines, lattice, rules), rules, is_lattice: true };
        let Some(table) = Table::new(region).filter(|table| plausibility::is_plausible(table, region)) else {
            continue;
        };
        let Interval { start: top, end: bottom } = lattice.y_range;
        let reach = MAX_ADJACENT_PITCH * table.font_size;
        let above = select_lines(lattice.x_range, Interval::new(top - reach, top));
        let below = select_lines(lattice.x_range, Interval::new(bottom, bottom + reach));
        let mut left = select_lines(Interval::new(f64::MIN, lattice.x_range.start), lattice.y_range);
        left.retain(|line| {
            !rules.has_vertical(
                Interval::new(line.span.end, lattice.x_range.start - 2.0 * JOINT_TOLERANCE),
                line.get_middle(),
            )
        });
        let lacks_header = table.header_row_count == 0
            && above.last().is_some_and(|line| line.phrases.len() + 1 >= table.columns.len().max(3));
        let lacks_body = !region.lines.iter().any(has_values) && below.iter().any(has_values);
        // `aligned` finds the whole of a table that is ruled only in part.
        if !lacks_header && !lacks_body && !lacks_stub(&table, region.lines, &left) {
            table.iterate_phrase_ids().for_each(|id| is_taken[id] = true);
            tables.push(table);
        }
    }
    tables
}

/// Returns the bounds of each connected component that has both horizontal and vertical rules.
fn find_lattices(rules: &Rules) -> Vec<Lattice> {
    let horizontal_count = rules.horizontal.len();
    let mut parents: Vec<usize> = (0..horizontal_count + rules.vertical.len()).collect();
    for (index, vertical) in rules.vertical.iter().enumerate() {
        let y_range = vertical.span.expand(JOINT_TOLERANCE);
        let first = rules.horizontal.partition_point(|rule| rule.position < y_range.start);
        for (other, horizontal) in (first..).zip(rules.select_horizontal(y_range)) {
            if horizontal.span.expand(JOINT_TOLERANCE).contains(vertical.position) {
                let root = find_root(&mut parents, other);
                let vertical_root = find_root(&mut parents, horizontal_count + index);
                parents[root] = vertical_root;
            }
        }
    }
    let mut components: Vec<Option<Lattice>> = parents.iter().map(|_| None).collect();
    for (index, &Rule { position, span }) in rules.horizontal.iter().chain(&rules.vertical).enumerate() {
        let point = Interval::new(position, position);
        let (x_range, y_range) = if index < horizontal_count { (span, point) } else { (point, span) };
        let lattice = components[find_root(&mut parents, index)].get_or_insert(Lattice { x_range, y_range });
        *lattice =
            Lattice { x_range: lattice.x_range.union(x_range), y_range: lattice.y_range.union(y_range) };
    }
    components.into_iter().skip(horizontal_count).flatten().collect()
}

fn find_root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}

/// Removes the title and the notes that are inside the frame. Returns no lines if no inner vertical rule
/// crosses any.
fn trim_captions<'a>(lines: &'a [Line<'a>], lattice: &Lattice, rules: &Rules) -> &'a [Line<'a>] {
    let is_divided = |line: &Line| {
        let text_range =
            Interval::from_union(lines.first().into_iter().chain(lines.last()).map(|line| line.span))
                .union(line.span);
        let inner_range = lattice.x_range.expand(-4.0 * JOINT_TOLERANCE).union(text_range.expand(-1.0));
        rules.has_vertical(inner_range, line.get_middle())
    };
    if !lines.iter().any(is_divided) {
        return &[];
    }
    let is_text = |line: &Line| is_table_caption(line.get_first_text()) || is_note(line.get_first_text());
    let is_row = |line: &Line| is_divided(line) || line.has_several_phrases() && !is_text(line);
    let start = lines.iter().position(is_row).unwrap_or(0);
    &lines[start..lines.iter().rposition(is_row).map_or(start, |last| last + 1)]
}

/// Returns whether the row labels of a lattice of numbers are the lines to the `left` of it.
fn lacks_stub(table: &Table, lines: &[Line], left: &[Line]) -> bool {
    let first_column = &table.group_by_column()[0];
    let is_row_label = |label: &&Line| {
        let tolerance = Interval::new(label.baseline, label.baseline).expand(0.3 * label.size);
        let is_label = label.phrases.last().is_some_and(|phrase| !phrase.is_prose && phrase.is_words());
        is_label && !tolerance.select(lines, |line| line.baseline).is_empty()
    };
    first_column.iter().filter(|cell| cell.is_number()).count() * 2 > first_column.len()
        && left.iter().filter(is_row_label).count() * 4
            >= (table.row_count - table.header_row_count).max(left.len()) * 3
}
