//! Totals and subtotals, by their label, formula or arithmetic.

use std::collections::{HashMap, HashSet};

use alala_sdk::{PARENT_ROW, TOTAL_ROW};

use super::sum_search::{MAX_PART_COUNT, SumSearch, Vector};
use super::{Record, SourceTable};
use crate::source::{CellClass, RawCell};
use crate::value::{TotalLabel, parse_total_label};

/// How many of a row's values are compared.
const MAX_VECTOR_LENGTH: usize = 24;

pub fn mark_total_rows(table: &mut SourceTable) {
    let label_index = table.find_label_column();
    let measures = list_measures(table, MAX_VECTOR_LENGTH);
    let label_columns = table.list_label_columns();
    let records = &mut table.records;
    if measures.is_empty() {
        return;
    }
    let stated = StatedTotals::new(records, &label_columns, &measures);
    for index in 0..records.len() {
        if stated.is_total(records, index) {
            records[index].row_type = Some(TOTAL_ROW);
        }
    }
    stated.clear_parents_with_totals(records);
    // A period is no total of other periods, and rows that are not in memory cannot be added up.
    let has_names = label_index.is_some_and(|index| {
        records.iter().any(|record| record.get_cell(index).is_some_and(|cell| cell.class == CellClass::Text))
    });
    if !has_names || records.iter().any(|record| record.run_index.is_some()) {
        return;
    }
    let vectors: Vec<Vector> = records
        .iter()
        .map(|record| measures.iter().map(|&index| get_value(record, index)).collect())
        .collect();
    let is_aggregate = records.iter().map(|record| record.row_type.is_some()).collect();
    let emphasized =
        [0, records.len() - 1].into_iter().filter(|&index| is_emphasized_maximum(records, &vectors, index));
    for index in emphasized.chain(SumSearch::new(&vectors, is_aggregate).find_totals()).collect::<Vec<_>>() {
        records[index].row_type = Some(TOTAL_ROW);
    }
}

pub fn mark_total_columns(table: &mut SourceTable) {
    let measures = list_measures(table, MAX_PART_COUNT);
    let SourceTable { records, columns, .. } = table;
    for &index in &measures {
        let has_label =
            columns[index].path.iter().any(|label| parse_total_label(label) == Some(TotalLabel::Exact));
        let cells = || records.iter().filter_map(|record| record.get_cell(index));
        columns[index].is_total =
            has_label || cells().filter(|cell| cell.attributes.is_row_sum).count() * 2 > cells().count();
    }
    let sample = || records.iter().take(MAX_VECTOR_LENGTH);
    let vectors: Vec<Vector> =
        measures.iter().map(|&index| sample().map(|record| get_value(record, index)).collect()).collect();
    let is_aggregate = measures.iter().map(|&index| columns[index].is_total).collect();
    if records.len() > 2 {
        SumSearch::new(&vectors, is_aggregate)
            .find_totals()
            .into_iter()
            .for_each(|index| columns[measures[index]].is_total = true);
    }
}

fn list_measures(table: &SourceTable, max_count: usize) -> Vec<usize> {
    (0..table.columns.len()).filter(|&index| table.columns[index].is_measure).take(max_count).collect()
}

fn get_value(record: &Record, index: usize) -> Option<f64> {
    record.get_cell(index)?.to_f64()
}

/// Finds the totals that a label, a missing label or a formula suggests.
struct StatedTotals<'t> {
    label_columns: &'t [usize],
    measures: &'t [usize],
    /// Every label and section in lower case, with how many rows have it.
    label_counts: HashMap<String, usize>,
}

impl<'t> StatedTotals<'t> {
    fn new(records: &[Record], label_columns: &'t [usize], measures: &'t [usize]) -> Self {
        let mut totals = Self { label_columns, measures, label_counts: HashMap::new() };
        if records.iter().any(|record| totals.find_total_label(record).is_some()) {
            for record in records {
                let sections =
                    record.section.iter().flat_map(|section| section.split(" > ")).map(String::from);
                for label in totals.labels(record).map(RawCell::to_label).chain(sections).collect::<Vec<_>>()
                {
                    *totals.label_counts.entry(label.to_lowercase()).or_default() += 1;
                }
            }
        }
        totals
    }

    fn labels<'r, 'a>(&self, record: &'r Record<'a>) -> impl Iterator<Item = &'r RawCell<'a>> {
        self.label_columns.iter().filter_map(|&column| record.get_cell(column))
    }

    /// An invoice has its label directly before the amount, in a column of figures.
    fn find_total_label(&self, record: &Record) -> Option<(TotalLabel, String)> {
        let cells = self.labels(record).chain(record.cells.iter().find(|cell| !cell.is_empty()));
        cells
            .filter_map(|cell| Some((parse_total_label(cell.as_text()?)?, cell.to_label().to_lowercase())))
            .max()
    }

    fn is_total(&self, records: &[Record], index: usize) -> bool {
        let record = &records[index];
        let values = || self.measures.iter().filter_map(|&column| record.get_cell(column));
        if values().filter(|cell| cell.attributes.is_column_sum).count() * 2 > values().count() {
            return true;
        }
        let Some((kind, label)) = self.find_total_label(record) else {
            // A letter such as `c` is a suppression mark among figures, but a name among labels.
            let is_placeholder = |cell: &RawCell| {
                cell.class == CellClass::Mark && !cell.to_text().chars().all(char::is_alphabetic)
            };
            return self.labels(record).all(is_placeholder) && self.is_sum_of_rows_above(records, index);
        };
        let is_repeated = self.label_counts.get(&label).is_some_and(|&count| count > 1);
        if kind == TotalLabel::Exact {
            // In a ledger, one dated row called `TOTAL` is a payment to a company.
            let is_dated = self.labels(record).any(|cell| cell.class == CellClass::Date);
            return !is_dated || is_repeated || index + 1 == records.len();
        }
        let is_outermost = record
            .get_cell(self.label_columns[0])
            .is_some_and(|cell| cell.to_label().to_lowercase() == label);
        let has_inner_label =
            is_outermost && self.labels(record).skip(1).any(|cell| cell.class == CellClass::Text);
        let is_styled = record.row_type == Some(PARENT_ROW)
            || record.follows_blank
            || self.labels(record).any(|cell| cell.attributes.is_bold);
        let names_other_rows = self.label_counts.contains_key(&strip_total_words(&label));
        // A group called `Total pigs` is no total of the others.
        !(kind == TotalLabel::Prefix
            && (has_inner_label && is_repeated || self.label_counts.get(&label) == Some(&records.len())))
            && (is_styled
                || names_other_rows
                || self.is_sum_of_rows_above(records, index)
                || self.dominates_neighbours(records, index))
    }

    /// Returns whether a value is the exact sum of two or more rows above it: all totals, or all others.
    fn is_sum_of_rows_above(&self, records: &[Record], index: usize) -> bool {
        let is_sum = |column: usize, are_totals: bool| {
            let Some(total) = get_value(&records[index], column).filter(|&total| total != 0.0) else {
                return false;
            };
            let rows = records[..index]
                .iter()
                .rev()
                .take(MAX_PART_COUNT)
                .filter(|row| row.row_type.is_some() == are_totals);
            let sums = rows.filter_map(|row| get_value(row, column)).scan(0.0, |sum, value| {
                *sum += value;
                Some(*sum)
            });
            sums.skip(1).any(|sum| (sum - total).abs() <= total.abs() * 1e-9)
        };
        let value_count =
            self.measures.iter().filter(|&&column| get_value(&records[index], column).is_some()).count();
        let sum_count =
            self.measures.iter().filter(|&&column| is_sum(column, false) || is_sum(column, true)).count();
        sum_count > 0 && sum_count * 2 >= value_count
    }

    /// Returns whether the row begins or ends its section, and is larger than the two rows beside it together.
    fn dominates_neighbours(&self, records: &[Record], index: usize) -> bool {
        let record = &records[index];
        let is_sibling = |row: &&Record| row.section == record.section;
        let above: Vec<_> = records[..index].iter().rev().take(2).take_while(is_sibling).collect();
        let below: Vec<_> = records[index + 1..].iter().take(2).take_while(is_sibling).collect();
        let get_size = |row: &Record| get_value(row, self.measures[0]).map_or(0.0, f64::abs);
        above.is_empty() != below.is_empty()
            && get_size(record) >= above.iter().chain(&below).map(|row| get_size(row)).sum()
    }

    /// A parent that is followed by `Total` and its own name has an amount of its own, as in a ledger.
    fn clear_parents_with_totals(&self, records: &mut [Record]) {
        let totals = records.iter().filter(|record| record.row_type == Some(TOTAL_ROW));
        let names: HashSet<_> =
            totals.filter_map(|record| Some(strip_total_words(&self.find_total_label(record)?.1))).collect();
        for record in records.iter_mut().filter(|record| record.row_type == Some(PARENT_ROW)) {
            if self.labels(record).any(|cell| names.contains(&cell.to_label().to_lowercase())) {
                record.row_type = None;
            }
        }
    }
}

/// Returns `north` for `north total`, `north (total)` and `total for north`.
fn strip_total_words(label: &str) -> String {
    let words = label.split_whitespace().filter(|word| *word != "for" && parse_total_label(word).is_none());
    words.collect::<Vec<_>>().join(" ").trim_matches([',', '-', ' ']).to_owned()
}

/// A national figure in bold can exceed all of its regions without being their exact sum.
fn is_emphasized_maximum(records: &[Record], vectors: &[Vector], index: usize) -> bool {
    let is_bold = |record: &Record| {
        record.cells.iter().find(|cell| !cell.is_empty()).is_some_and(|cell| cell.attributes.is_bold)
    };
    let others =
        || vectors.iter().enumerate().filter(move |&(other, _)| other != index).map(|(_, vector)| vector);
    let exceeds_others = |(component, value): (usize, &Option<f64>)| {
        value.is_some_and(|value| {
            others().filter_map(|vector| vector[component]).all(|other| value >= 2.0 * other)
        })
    };
    records.len() > 3
        && is_bold(&records[index])
        && records.iter().filter(|record| is_bold(record)).count() <= 2
        && vectors[index].iter().enumerate().filter(|&pair| exceeds_others(pair)).count() * 2
            > vectors[index].len()
}
