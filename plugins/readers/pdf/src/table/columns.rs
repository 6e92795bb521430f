//! Finds the columns of a region from its vertical rules and white space, and assigns phrases to them.

use std::ops::Range;

use super::{Cell, Region};
use crate::layout::{Interval, Line, Phrase, Word, sort_by_position};

const MAX_COLUMN_COUNT: usize = 256;
/// In points. A smaller overlap between a phrase and a column is ignored.
const OVERLAP_TOLERANCE: f64 = 0.3;
/// Numbers that never share a line are still two columns if they are further apart, as debits and credits
/// are.
const MIN_EXCLUSIVE_GAP: f64 = 1.0;
/// The smallest gap at which a header phrase is split between two columns.
const MIN_HEADER_GAP: f64 = 0.4;

pub struct Columns {
    /// The extent of the body text of each column, from left to right.
    pub spans: Vec<Interval>,
    /// The x of each vertical rule that crosses a line of the region, in ascending order.
    rule_positions: Vec<f64>,
}

/// How the lines of a region use a column and its right neighbour.
#[derive(Clone, Default)]
struct Usage {
    cell_count: usize,
    number_count: usize,
    /// The cells such as `(2)`, which refer to a note.
    reference_count: usize,
    /// The lines that have separate cells in both columns.
    shared_line_count: usize,
    /// The body cells that cover both columns.
    crossing_count: usize,
}

impl Columns {
    /// Returns `None` if there are fewer than two columns or more than [`MAX_COLUMN_COUNT`].
    pub fn new(region: Region, header_line_count: usize) -> Option<Self> {
        let (header, body) = region.lines.split_at(header_line_count);
        let crosses_line = |span: Interval| !span.select(region.lines, Line::get_middle).is_empty();
        let rules =
            region.rules.select_vertical(region.get_x_range()).iter().filter(|rule| crosses_line(rule.span));
        let mut columns =
            Self { spans: Vec::new(), rule_positions: rules.map(|rule| rule.position).collect() };

        // Narrow phrases come first, so that a spanning phrase finds the columns that it covers.
        let lines = body.iter().filter(|line| line.has_several_phrases() || region.is_lattice);
        let mut spans: Vec<Interval> =
            lines.flat_map(|line| &line.phrases).map(|phrase| phrase.span).collect();
        sort_by_position(&mut spans, |span| span.length());
        for span in spans {
            let range = columns.find_overlapping(span);
            match range.len() {
                _ if columns.has_rule(span.expand(-1.0)) => {}
                0 if columns.spans.len() == MAX_COLUMN_COUNT => return None,
                0 => columns.spans.insert(range.start, span),
                1 => columns.spans[range.start] = columns.spans[range.start].union(span),
                _ => {}
            }
        }
        if columns.spans.is_empty() {
            return None;
        }
        header.iter().rev().for_each(|line| columns.add_empty_columns(line, region.is_lattice));
        columns.merge_fragments(region, header_line_count);
        (columns.spans.len() > 1).then_some(columns)
    }

    /// Returns the cells of `line`, from left to right.
    pub fn assign_cells(&self, line: &Line, is_header: bool) -> Vec<Cell> {
        let can_split = is_header || line.has_several_phrases();
        let split = |phrase: &&Phrase| {
            self.split_phrase(phrase, is_header)
                .filter(|_| can_split)
                .unwrap_or_else(|| vec![(*phrase).clone()])
        };
        let mut phrases = line.phrases.iter().flat_map(split).peekable();
        let mut cells: Vec<Cell> = Vec::new();
        while let Some(phrase) = phrases.next() {
            let first_free = cells.last().map_or(0, |cell| cell.columns.end);
            let next_range =
                phrases.peek().map(|next| self.find_overlapping(next.span)).filter(|range| !range.is_empty());
            let mut range = self
                .choose_columns(phrase.span, first_free..next_range.map_or(usize::MAX, |range| range.start));
            if let Some(last) = cells.last_mut().filter(|last| range.start < last.columns.end) {
                if range.end > last.columns.end {
                    range.start = last.columns.end;
                } else if range.start > last.columns.start {
                    last.columns.end = range.start;
                } else {
                    last.phrases.push(phrase);
                    continue;
                }
            }
            cells.push(Cell::new(phrase, range));
        }
        cells
    }

    /// Returns the columns whose centre is in `x_range`.
    pub fn find_centered(&self, x_range: Interval) -> Range<usize> {
        let count_before = |x| self.spans.partition_point(|span| span.center() < x);
        count_before(x_range.start)..count_before(x_range.end)
    }

    pub fn get_span(&self, range: Range<usize>) -> Interval {
        self.spans[range.start].union(self.spans[range.end - 1])
    }

    /// Returns an empty range at the insertion index if `span` is in a gap.
    pub fn find_overlapping(&self, span: Interval) -> Range<usize> {
        let start = self.spans.partition_point(|column| column.end < span.start + OVERLAP_TOLERANCE);
        start..self.spans.partition_point(|column| column.start < span.end - OVERLAP_TOLERANCE).max(start)
    }

    /// Returns whether a rule separates every two neighbours in `range`.
    pub fn is_ruled(&self, range: Range<usize>) -> bool {
        self.spans[range].array_windows().all(|&[left, right]| self.has_rule_between(left, right))
    }

    fn has_rule(&self, x_range: Interval) -> bool {
        !x_range.select(&self.rule_positions, |&position| position).is_empty()
    }

    fn has_rule_between(&self, left: Interval, right: Interval) -> bool {
        self.has_rule(Interval::new(left.center(), right.center()))
    }

    /// A `span` in a gap goes to the neighbour on its side of a rule, else to the one in `free`, else to the
    /// nearer.
    fn choose_columns(&self, span: Interval, free: Range<usize>) -> Range<usize> {
        let range = self.find_overlapping(span);
        if !range.is_empty() {
            return range;
        }
        let (left, right) = (range.start.saturating_sub(1), range.start.min(self.spans.len() - 1));
        let left_cost = (
            self.has_rule_between(self.spans[left], span),
            !free.contains(&left),
            span.start - self.spans[left].end,
        );
        let right_cost = (
            self.has_rule_between(span, self.spans[right]),
            !free.contains(&right),
            self.spans[right].start - span.end,
        );
        let index = if left_cost < right_cost { left } else { right };
        index..index + 1
    }

    /// Splits a phrase that joins the cells of several columns because they are set close together.
    fn split_phrase(&self, phrase: &Phrase, is_header: bool) -> Option<Vec<Phrase>> {
        if self.find_overlapping(phrase.span).len() < 2 {
            return None;
        }
        let is_boundary = |previous: &Word, word: &Word| {
            let (gap, range) = (word.span.start - previous.span.end, self.choose_columns(word.span, 0..0));
            let is_monospaced =
                (gap - word.span.length() / word.text.chars().count() as f64).abs() < 0.01 * word.size;
            self.choose_columns(previous.span, 0..0).end <= range.start
                && word.is_separated_from(previous)
                && !word.is_superscript
                && (!is_header || gap > MIN_HEADER_GAP * word.size && !is_monospaced)
        };
        let chunks = phrase.words.chunk_by(|previous, word| !is_boundary(previous, word));
        let parts: Vec<Phrase> =
            chunks.map(|words| Phrase { id: phrase.id, ..Phrase::new(words.to_vec()) }).collect();
        (is_header || parts[1..].iter().all(|part| !part.is_words())).then_some(parts)
    }

    /// Adds the columns that have a name in the header `line` and no body cell.
    fn add_empty_columns(&mut self, line: &Line, is_lattice: bool) {
        for (index, phrase) in line.phrases.iter().enumerate() {
            let range = self.find_overlapping(phrase.span);
            let is_named = |column: &Interval, neighbor: Option<&&Phrase>| {
                !is_lattice && neighbor.is_some_and(|other| other.span.overlaps(*column))
            };
            let is_apart_from_left = self.spans[..range.start].last().is_none_or(|column| {
                self.has_rule_between(*column, phrase.span) || is_named(column, line.phrases[..index].last())
            });
            let is_apart_from_right = self.spans.get(range.start).is_none_or(|column| {
                self.has_rule_between(phrase.span, *column) || is_named(column, line.phrases.get(index + 1))
            });
            let is_new_column = range.is_empty() && is_apart_from_left && is_apart_from_right;
            if is_new_column && !self.has_rule(phrase.span) && self.spans.len() < MAX_COLUMN_COUNT {
                self.spans.insert(range.start, phrase.span);
            }
        }
    }

    /// Merges neighbours that are one column with mixed alignment or wide spaces.
    fn merge_fragments(&mut self, region: Region, header_line_count: usize) {
        /// Each pass merges disjoint pairs.
        const MAX_PASS_COUNT: usize = 6;
        for _ in 0..MAX_PASS_COUNT {
            let usages = self.measure_usage(region, header_line_count);
            let (mut merged, mut index) = (Vec::new(), 0);
            while index < self.spans.len() {
                let count = 1 + usize::from(
                    index + 1 < self.spans.len() && self.is_one_column(index, &usages, region),
                );
                merged.push(self.get_span(index..index + count));
                index += count;
            }
            if std::mem::replace(&mut self.spans, merged).len() == self.spans.len() {
                break;
            }
        }
    }

    fn is_one_column(&self, index: usize, usages: &[Usage], region: Region) -> bool {
        let (left, right) = (&usages[index], &usages[index + 1]);
        let is_numeric = |usage: &Usage| usage.number_count * 2 > usage.cell_count;
        let gap = (self.spans[index + 1].start - self.spans[index].end) / region.lines[0].size;
        if self.has_rule_between(self.spans[index], self.spans[index + 1]) {
            false
        } else if left.shared_line_count == 0 {
            region.is_lattice
                || !is_numeric(right)
                || left.number_count == 0 && left.crossing_count > 0
                || gap < MIN_EXCLUSIVE_GAP
        } else if is_numeric(left) && is_numeric(right) {
            (region.is_lattice || gap < MIN_EXCLUSIVE_GAP)
                && right.reference_count == right.cell_count
                && right.cell_count < left.cell_count
        } else if region.is_lattice {
            let is_regular = left.shared_line_count >= 3
                && left.shared_line_count * 2 > left.cell_count.max(right.cell_count);
            !(is_regular && left.crossing_count * 4 < left.shared_line_count)
        } else {
            left.crossing_count > left.shared_line_count
        }
    }

    fn measure_usage(&self, region: Region, header_line_count: usize) -> Vec<Usage> {
        let mut usages = vec![Usage::default(); self.spans.len()];
        for (index, line) in region.lines.iter().enumerate() {
            let is_header = index < header_line_count;
            let cells = self.assign_cells(line, is_header);
            for [cell, next] in cells.array_windows() {
                usages[cell.columns.end - 1].shared_line_count +=
                    usize::from(cell.columns.end == next.columns.start);
            }
            for cell in cells.iter().filter(|_| !is_header) {
                usages[cell.columns.start].cell_count += 1;
                usages[cell.columns.start].reference_count +=
                    usize::from(matches!(cell.get_first_phrase().text.as_bytes(), [b'(', _, b')']));
                usages[cell.columns.start].number_count += usize::from(!cell.is_words());
                usages[cell.columns.start..cell.columns.end - 1]
                    .iter_mut()
                    .for_each(|usage| usage.crossing_count += 1);
            }
        }
        usages
    }
}
