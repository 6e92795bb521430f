//! Turns header rows into a path of labels for each column.

use std::collections::{HashMap, HashSet};

use super::RowView;
use super::header::is_column_numbering;
use crate::output::truncate;
use crate::source::{CellClass, Merge};
use crate::value::{contains_word, is_rule};

const MAX_METADATA_VALUE_COUNT: usize = 8;

#[derive(Default)]
pub struct HeaderNames {
    /// For each column, its labels from top to bottom.
    pub paths: Vec<Vec<String>>,
    /// For each column, the cell of a row that is labelled `Unit`.
    pub units: Vec<Option<String>>,
    /// The metadata rows that no name needs.
    pub notes: Vec<String>,
}

impl HeaderNames {
    /// `has_explicit_spans` says that a label covers several columns only if its cell is merged.
    pub fn new(
        header: &[RowView],
        body: &[RowView],
        width: usize,
        stub_width: usize,
        has_explicit_spans: bool,
    ) -> Self {
        let is_numbering = |index: usize| {
            index > 0 && is_column_numbering(header[index], header.get(index + 1).or(body.first()))
        };
        let rows: Vec<_> =
            (0..header.len()).filter(|&index| !is_numbering(index)).map(|index| header[index]).collect();
        let is_dated = body
            .iter()
            .find(|row| !row.is_lone())
            .is_some_and(|row| matches!(row.get_class(0), CellClass::Date | CellClass::Year));
        let is_unit_row = |row: &RowView| {
            row.filled_count() > 1
                && row.get_label(0).len() < 20
                && contains_word(&row.get_label(0), "unit units")
        };
        let keyed_count = rows.iter().skip(1).rev().take_while(|row| row.is_filled(0)).count();
        let keyed_rows = &rows[rows.len() - keyed_count..];
        let has_metadata = is_dated && keyed_count > 2 || keyed_rows.iter().any(is_unit_row);
        let (label_rows, metadata_rows) =
            rows.split_at(rows.len() - if has_metadata { keyed_count } else { 0 });

        let paths = build_paths(label_rows, width, stub_width, has_explicit_spans);
        let mut names = Self { paths, units: vec![None; width], notes: Vec::new() };
        for row in metadata_rows {
            if is_unit_row(row) {
                row.filled_cells()
                    .skip(1)
                    .for_each(|(index, cell)| names.units[index] = Some(cell.to_label()));
            }
            if !names.add_if_distinguishing(*row) && !is_unit_row(row) {
                names.notes.push(summarize_metadata(*row));
            }
        }
        names
    }

    /// Adds the row's cells to the paths if they tell columns of the same name apart.
    fn add_if_distinguishing(&mut self, row: RowView) -> bool {
        let distinct_count = self.paths.iter().skip(1).collect::<HashSet<_>>().len();
        let extended =
            self.paths.iter().enumerate().skip(1).map(|(index, path)| (path, row.get_label(index)));
        let is_distinguishing = extended.collect::<HashSet<_>>().len() > distinct_count;
        if is_distinguishing {
            row.filled_cells().skip(1).for_each(|(index, cell)| self.paths[index].push(cell.to_label()));
        }
        is_distinguishing
    }
}

fn summarize_metadata(row: RowView) -> String {
    let mut values: Vec<_> =
        row.filled_cells().skip(1).map(|(_, cell)| truncate(&cell.to_label(), 100)).collect();
    if values.iter().all(|value| *value == values[0]) {
        values.truncate(1);
    }
    let ellipsis = if values.len() > MAX_METADATA_VALUE_COUNT { ", …" } else { "" };
    values.truncate(MAX_METADATA_VALUE_COUNT);
    format!("{}: {}{ellipsis}", row.get_label(0), values.join(", "))
}

/// Where `lower` repeats its labels in groups and `upper` has one unmerged label somewhere over each group,
/// maps each column to the column of that label.
fn find_centred_labels(upper: RowView, lower: RowView, stub_width: usize) -> HashMap<usize, usize> {
    let indexes: Vec<_> =
        lower.filled_cells().map(|(index, _)| index).filter(|&index| index >= stub_width).collect();
    let first_label = indexes.first().map(|&index| lower.get_label(index));
    let groups: Vec<_> = indexes.chunk_by(|_, &index| Some(lower.get_label(index)) != first_label).collect();
    let map_group = |group: &&[usize]| {
        let [source] = group.iter().copied().filter(|&index| upper.is_filled(index)).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        (group.len() == groups[0].len())
            .then(|| group.iter().map(|&index| (index, source)).collect::<Vec<_>>())
    };
    let sources: Option<Vec<_>> = groups.iter().map(map_group).collect();
    sources.filter(|_| groups.len() > 1 && !upper.has_spans()).into_iter().flatten().flatten().collect()
}

/// A label over a group of columns is given to each of them.
fn build_paths(
    rows: &[RowView],
    width: usize,
    stub_width: usize,
    has_explicit_spans: bool,
) -> Vec<Vec<String>> {
    // CSV keeps no merges, so there any empty cell may continue the label on its left.
    let has_implicit_spans: Vec<_> = rows.iter().map(|row| !has_explicit_spans && !row.has_spans()).collect();
    let centred_sources: Vec<_> =
        rows.windows(2).map(|pair| find_centred_labels(pair[0], pair[1], stub_width)).collect();
    let get_source = |level: usize, index: usize| {
        // CSV keeps the one unit of all columns in the first of them.
        let is_shared_unit = level > 0
            && rows[level].filled_count() == 1
            && rows[level].is_filled(stub_width)
            && rows[level].is_unit_row(0);
        let shared_source = (is_shared_unit
            && has_implicit_spans[level]
            && index > stub_width
            && rows[level - 1].is_filled(index))
        .then_some(stub_width);
        centred_sources
            .get(level)
            .and_then(|sources| sources.get(&index))
            .copied()
            .or(shared_source)
            .unwrap_or(index)
    };
    let mut open_labels = vec![String::new(); rows.len()];
    let build_path = |index: usize| {
        let labels: Vec<_> = rows
            .iter()
            .enumerate()
            .map(|(level, row)| {
                Some(row.get_label(get_source(level, index)))
                    .filter(|label| !is_rule(label))
                    .unwrap_or_default()
            })
            .collect();
        let mut is_new_group = index == stub_width;
        for (level, row) in rows.iter().enumerate() {
            is_new_group |= !labels[level].is_empty() && labels[level] != open_labels[level];
            let has_lower_label = labels[level + 1..].iter().any(|label| !label.is_empty());
            let continues_implicitly =
                has_implicit_spans[level] && labels[level].is_empty() && has_lower_label && !is_new_group;
            if row.get_merge(index) != Merge::Left && !continues_implicitly {
                open_labels[level].clone_from(&labels[level]);
            }
        }
        let mut path: Vec<_> = open_labels.iter().filter(|label| !label.is_empty()).cloned().collect();
        path.dedup();
        if path.len() < 2 {
            // A label with none below it names one column only.
            open_labels
                .iter_mut()
                .zip(&has_implicit_spans)
                .filter(|(_, is_implicit)| **is_implicit)
                .for_each(|(label, _)| label.clear());
        }
        path
    };
    (0..width).map(build_path).collect()
}
