//! A table's labels as terms, and its values by column.

use std::collections::HashMap;
use std::rc::Rc;

use alala_types::Kind;
use anyhow::Result;

use super::cells::Position;
use crate::evidence::language::{Term, Terms, extract_terms, find_country_code, is_default_term};
use crate::record::{Cell, Operation, Source, StoredColumn, StoredTable};
use crate::store::Tables;

/// The rows of a larger table are not loaded, so its cells can be confirmed only through a query.
pub(super) const MAX_CELL_COUNT: u64 = 1_000_000;
/// How many labels of each column of such a table are loaded.
const MAX_LABEL_COUNT: usize = 10_000;
const MAX_LABEL_LENGTH: usize = 300;

#[derive(Clone, Default)]
pub(in crate::evidence) struct Label {
    pub text: String,
    pub terms: Terms,
    /// The year, month and day with which it ends, each 0 if absent.
    pub period: Option<(u16, u8, u8)>,
}

impl Label {
    pub fn new(text: &str) -> Self {
        let text = format!("{text:.MAX_LABEL_LENGTH$}");
        let (terms, mut period) = (extract_terms(&text), (0, 0, 0));
        for term in &terms {
            match *term {
                Term::Year(year) => period.0 = year,
                Term::Quarter(quarter) => period.1 = quarter * 3,
                Term::Month(month) => period.1 = month,
                Term::Day(day) => period.2 = day,
                _ => {}
            }
        }
        Self { text, terms, period: (period != (0, 0, 0)).then_some(period) }
    }

    /// Whether it is empty, or a word such as "Total".
    pub fn is_default(&self) -> bool {
        self.terms.iter().all(is_default_term)
    }

    pub fn is_country(&self) -> bool {
        self.terms.iter().any(|term| matches!(term, Term::Country(_)))
    }
}

/// A column that tells rows apart.
pub(in crate::evidence) struct Dimension {
    pub column: usize,
    /// Its distinct values.
    pub labels: Vec<Label>,
    /// For each row, an index into `labels`.
    label_indices: Vec<u32>,
    pub is_period: bool,
}

impl Dimension {
    fn new(column: usize, texts: Vec<String>, label_indices: Vec<u32>) -> Self {
        let mut labels: Vec<_> = texts.iter().map(|text| Label::new(text)).collect();
        let is_common = |count: usize| count > 0 && count * 10 >= texts.len() * 7;
        // Fewer than 7 in 10 of the codes of US states are also country codes.
        if is_common(texts.iter().filter_map(|text| find_country_code(text)).count()) {
            for label in &mut labels {
                if let Some(code) = find_country_code(&label.text) {
                    label.terms = [Term::Country(code)].into();
                }
            }
        }
        let is_period = is_common(labels.iter().filter(|label| label.period.is_some()).count());
        Self { column, labels, label_indices, is_period }
    }

    /// Returns a dimension whose labels have the terms of both `parent` and `child`.
    pub fn join(parent: &Self, child: &Self) -> Self {
        let (mut known, mut labels) = (HashMap::new(), Vec::new());
        let encode = |row: usize| {
            *known.entry((parent.label_indices[row], child.label_indices[row])).or_insert_with(|| {
                let mut label = child.get_label(row).clone();
                label.terms.extend(parent.get_label(row).terms.iter().cloned());
                label.period = label.period.max(parent.get_label(row).period);
                labels.push(label);
                labels.len() as u32 - 1
            })
        };
        let label_indices = (0..child.label_indices.len()).map(encode).collect();
        Self { column: child.column, labels, label_indices, is_period: child.is_period }
    }

    pub fn get_label_index(&self, row: usize) -> usize {
        self.label_indices[row] as usize
    }

    pub fn get_label(&self, row: usize) -> &Label {
        &self.labels[self.get_label_index(row)]
    }

    pub fn is_same(&self, row: usize, other_row: usize) -> bool {
        self.label_indices[row] == self.label_indices[other_row]
    }
}

pub(in crate::evidence) struct TableIndex<'a> {
    pub source: &'a Source,
    pub table: &'a StoredTable,
    pub dimensions: Vec<Dimension>,
    /// One for each column. In a query's result they come from the inputs, never from an alias.
    pub headings: Vec<Label>,
    /// The terms of its title and caption, and of the call that fetched it.
    pub title_terms: Terms,
    /// Every term in or around it.
    pub vocabulary: Rc<Terms>,
    /// For each loaded row, whether it is a total or a parent.
    pub total_rows: Vec<bool>,
    /// By column, with NaN for a missing value. Empty for a column that is not numeric.
    values: Vec<Vec<f64>>,
}

impl<'a> TableIndex<'a> {
    pub(super) fn load(
        source: &'a Source,
        table: &'a StoredTable,
        headings: Vec<Label>,
        tables: &mut Tables,
    ) -> Result<Self> {
        let columns = (0..table.columns.len()).filter(|&column| is_dimension(source, table, column));
        let mut encoded: Vec<_> =
            columns.map(|column| (column, HashMap::new(), Vec::new(), Vec::new())).collect();
        let (mut values, mut total_rows) = (vec![Vec::new(); table.columns.len()], Vec::new());
        let row_type = table.columns.iter().position(StoredColumn::is_row_type);
        if table.row_count * table.columns.len() as u64 > MAX_CELL_COUNT {
            for (column, _, texts, _) in &mut encoded {
                *texts = tables.list_distinct(table, &table.columns[*column].sql_name, MAX_LABEL_COUNT)?;
            }
        } else {
            tables.each_row(table, |row| {
                for (column, known, texts, label_indices) in &mut encoded {
                    label_indices.push(*known.entry(row[*column].to_string()).or_insert_with_key(|text| {
                        texts.push(text.clone());
                        texts.len() as u32 - 1
                    }));
                }
                for (column, cell) in row.iter().enumerate() {
                    if table.columns[column].kind.is_numeric() {
                        values[column].push(cell.as_number().unwrap_or(f64::NAN));
                    }
                }
                total_rows.push(row_type.is_some_and(|column| row[column] != Cell::Missing));
                Ok(())
            })?;
        }
        let dimensions: Vec<_> = encoded
            .into_iter()
            .map(|(column, _, texts, indices)| Dimension::new(column, texts, indices))
            .collect();

        let mut title_terms = Terms::new();
        let mut vocabulary = Terms::new();
        if source.query.is_none() {
            let caption = table.caption.as_deref().unwrap_or_default();
            title_terms = extract_terms(&format!("{}; {}; {caption:.1000}", source.title(), table.title));
            let arguments = format!("{:.1000}", source.arguments.to_string());
            let codes = arguments.split(|c: char| !c.is_alphabetic()).filter_map(find_country_code);
            vocabulary.extend(codes.map(Term::Country));
            let notes = table.notes.join("\n");
            vocabulary
                .extend(extract_terms(&format!("{arguments}; {:.2000}; {notes:.2000}", source.output.text)));
        }
        let labels = dimensions.iter().flat_map(|dimension| &dimension.labels).chain(&headings);
        vocabulary.extend(labels.flat_map(|label| &label.terms).chain(&title_terms).cloned());
        Ok(Self {
            source,
            table,
            dimensions,
            headings,
            title_terms,
            vocabulary: Rc::new(vocabulary),
            total_rows,
            values,
        })
    }

    /// Returns 0 for a table over `MAX_CELL_COUNT`.
    pub fn get_row_count(&self) -> usize {
        self.total_rows.len()
    }

    pub fn get_value(&self, position: Position) -> Option<f64> {
        self.values[position.column].get(position.row).copied().filter(|value| !value.is_nan())
    }

    pub fn get_values(&self, column: usize) -> &[f64] {
        &self.values[column]
    }

    /// Returns the indices of the columns that hold quantities.
    pub fn list_measures(&self) -> impl Iterator<Item = usize> {
        let columns = self.table.columns.iter().enumerate();
        columns.filter(|(_, column)| column.kind.is_numeric() && !column.is_label()).map(|(index, _)| index)
    }

    /// Returns the dimensions that label the cells of `column`.
    pub fn list_dimensions(&self, column: usize) -> impl Iterator<Item = &Dimension> {
        self.dimensions.iter().filter(move |dimension| dimension.column != column)
    }

    /// Returns the row's labels and the column's heading.
    pub fn list_labels(&self, position: Position) -> impl Iterator<Item = &Label> {
        let labels =
            self.list_dimensions(position.column).filter(move |_| position.row < self.get_row_count());
        labels
            .map(move |dimension| dimension.get_label(position.row))
            .chain([&self.headings[position.column]])
    }

    /// Returns the latest period among the cell's labels, joining a year and a month from separate columns.
    pub fn get_period(&self, position: Position) -> Option<(u16, u8, u8)> {
        let periods = self.list_labels(position).filter_map(|label| label.period);
        periods.reduce(|a, b| (a.0.max(b.0), a.1.max(b.1), a.2.max(b.2)))
    }

    /// Returns the cell's row labels for a reader: `France, 2019`.
    pub fn format_row(&self, position: Position) -> String {
        let dimensions = self.list_dimensions(position.column).filter(|dimension| dimension.labels.len() > 1);
        let labels = dimensions.map(|dimension| &dimension.get_label(position.row).text);
        let labels: Vec<_> =
            labels.filter(|text| !text.is_empty()).take(4).map(|text| format!("{text:.60}")).collect();
        if labels.is_empty() { format!("row {}", position.row + 1) } else { labels.join(", ") }
    }

    /// Returns the labels that tell `position` from `other`, for a reader.
    pub fn format_difference(&self, position: Position, other: Position) -> String {
        match position.row == other.row {
            true => format!("{:.80}", self.table.columns[position.column].name),
            false => self.format_row(position),
        }
    }
}

fn is_dimension(source: &Source, table: &StoredTable, index: usize) -> bool {
    let column = &table.columns[index];
    let analysis = source.get_analysis(index);
    // Whole numbers in the first column are keys, such as ages.
    let is_key = index == 0 && column.kind == Kind::Integer && table.columns.len() > 1;
    let is_copied = analysis.is_none_or(|analysis| analysis.operation == Operation::Copy);
    column.is_label() || column.kind == Kind::Unit || is_key && is_copied && column.unit.is_none()
}
