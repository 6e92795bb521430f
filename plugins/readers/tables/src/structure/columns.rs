//! Groups the source's columns into the table's. A currency sign, a closing bracket or a footnote mark can
//! have a column of its own, and one merged header can cover values that alternate between two columns.

use std::ops::Range;

use super::RowView;
use super::header_names::HeaderNames;
use crate::source::{CellClass, Content, RawCell};
use crate::value::{CURRENCY_SIGNS, is_footnote_reference, is_number};

#[derive(Clone, Default)]
pub struct SourceColumn {
    /// Indexes into the block's rows.
    pub span: Range<usize>,
    /// Its header labels from top to bottom.
    pub path: Vec<String>,
    pub unit: Option<String>,
    /// Whether it holds figures and not labels.
    pub is_measure: bool,
    pub is_total: bool,
}

impl SourceColumn {
    pub fn get_name(&self) -> String {
        self.path.join(" ")
    }

    /// Returns the column's cell in a row, joined with its affixes.
    pub fn assemble_cell<'a>(&self, cells: &[RawCell<'a>]) -> RawCell<'a> {
        let parts: Vec<_> =
            cells.iter().take(self.span.end).skip(self.span.start).filter(|cell| !cell.is_empty()).collect();
        let Some(&value) = parts.iter().find(|cell| get_affix(cell).is_none()) else {
            return parts
                .last()
                .filter(|_| self.span.len() == 1)
                .map(|&cell| cell.clone())
                .unwrap_or_default();
        };
        if parts.len() == 1 || value.class == CellClass::Mark {
            return value.clone();
        }
        let texts = parts.iter().map(|cell| match cell.content {
            // Unlike 1.234, 1.2340 cannot be taken for grouped digits.
            Content::Number(_) if cell.attributes.unit.is_none() && cell.to_text().contains('.') => {
                format!("{}0000", cell.to_text())
            }
            _ => cell.to_label(),
        });
        let mut joined =
            RawCell { content: Content::Text(texts.collect::<Vec<_>>().join(" ").into()), ..value.clone() };
        joined.classify();
        joined
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Affix {
    Prefix,
    Suffix,
}

fn get_affix(cell: &RawCell) -> Option<Affix> {
    let text = cell.as_text()?;
    let sign = text.trim_matches(['(', ' ']);
    if sign.is_empty() || CURRENCY_SIGNS.contains(&sign) {
        return Some(Affix::Prefix);
    }
    let is_letter_reference = is_footnote_reference(text) && cell.class != CellClass::Figure;
    (matches!(text, ")" | "%" | ")%" | "%)" | "p" | "r" | "e" | "E") || is_letter_reference)
        .then_some(Affix::Suffix)
}

/// What one source column holds in the rows that have several cells.
#[derive(Clone, Default)]
struct Contents {
    figure_count: usize,
    year_count: usize,
    text_count: usize,
    prefix_count: usize,
    /// The indexes of the rows in which it has a cell that is not an affix.
    value_rows: Vec<usize>,
    has_cells: bool,
}

impl Contents {
    fn is_measure(&self) -> bool {
        self.figure_count > 0
            && self.figure_count * 2 >= self.text_count
            && self.figure_count * 4 >= self.year_count
    }
}

/// What each source column of a body holds.
pub struct ColumnSurvey(Vec<Contents>);

impl ColumnSurvey {
    pub fn new(body: &[RowView], width: usize) -> Self {
        let mut columns = vec![Contents::default(); width];
        for (row_index, row) in body.iter().enumerate() {
            let is_lone = row.is_lone() && width > 1 && !row.has_figures();
            for (index, cell) in row.filled_cells() {
                let contents = &mut columns[index];
                contents.has_cells = true;
                match get_affix(cell) {
                    _ if is_lone => {}
                    Some(affix) => contents.prefix_count += usize::from(affix == Affix::Prefix),
                    None => {
                        contents.value_rows.push(row_index);
                        contents.figure_count += usize::from(cell.class == CellClass::Figure);
                        contents.year_count += usize::from(cell.class == CellClass::Year);
                        // The closing bracket of `(620` has a column of its own.
                        let is_open_amount =
                            cell.as_text().and_then(|text| text.strip_prefix('(')).is_some_and(is_number);
                        contents.text_count += usize::from(
                            matches!(cell.class, CellClass::Text | CellClass::Date) && !is_open_amount,
                        );
                    }
                }
            }
        }
        // Labels such as ages are mostly numbers, with a few words among them.
        let measure_count = columns.iter().filter(|contents| contents.is_measure()).count();
        if let Some(first) = columns
            .iter_mut()
            .find(|contents| contents.has_cells)
            .filter(|first| first.text_count > 0 && measure_count > 1)
        {
            first.figure_count = 0;
        }
        Self(columns)
    }

    /// Returns the number of columns before the first that holds figures or only marks.
    pub fn get_stub_width(&self) -> usize {
        let Some(first_measure) = self.0.iter().position(Contents::is_measure) else { return self.0.len() };
        let holds_labels = |contents: &Contents| contents.text_count + contents.year_count > 0;
        self.0[..first_measure].iter().rposition(holds_labels).map_or(0, |index| index + 1)
    }

    /// Unless `may_join`, each source column is a column of the table.
    pub fn group_columns(self, names: HeaderNames, may_join: bool) -> Vec<SourceColumn> {
        let stub_width = self.get_stub_width();
        let mut groups: Vec<(SourceColumn, Contents)> = Vec::new();
        for (index, ((contents, path), unit)) in
            self.0.into_iter().zip(names.paths).zip(names.units).enumerate()
        {
            let column = SourceColumn {
                span: index..index + 1,
                path,
                unit,
                is_measure: contents.is_measure(),
                is_total: false,
            };
            // A column that only a merged header covers has no name of its own.
            let is_covered = !contents.has_cells
                && groups.iter().rfind(|(left, _)| !left.path.is_empty()).is_some_and(|(left, contents)| {
                    contents.has_cells
                        && !left.is_measure
                        && contents.prefix_count == 0
                        && left.path == column.path
                });
            let column = if is_covered { SourceColumn { path: Vec::new(), ..column } } else { column };
            match groups.last_mut().filter(|(left, _)| may_join && left.span.start >= stub_width) {
                Some((left, left_contents)) if can_join((left, left_contents), (&column, &contents)) => {
                    left.span.end = index + 1;
                    left.is_measure |= column.is_measure;
                    if left.path.is_empty() {
                        (left.path, left.unit) = (column.path, column.unit);
                    }
                    left_contents.has_cells |= contents.has_cells;
                    left_contents.value_rows.extend(contents.value_rows);
                    left_contents.value_rows.sort_unstable();
                }
                _ => groups.push((column, contents)),
            }
        }
        groups.into_iter().map(|(column, _)| column).collect()
    }
}

fn can_join(
    (left, left_contents): (&SourceColumn, &Contents),
    (right, right_contents): (&SourceColumn, &Contents),
) -> bool {
    let is_prefix = |contents: &Contents| contents.prefix_count > 0 && contents.value_rows.is_empty();
    let has_same_name = right.path.is_empty()
        || right.path == left.path
        || left.path.starts_with(&right.path) && !right.is_measure;
    let is_disjoint =
        || right_contents.value_rows.iter().all(|row| left_contents.value_rows.binary_search(row).is_err());
    if is_prefix(left_contents) {
        return right.is_measure && (has_same_name || left.path.is_empty());
    }
    let is_empty_part = !left_contents.has_cells && !left.path.is_empty() && right.path == left.path;
    let continues_values = left.is_measure
        && right_contents.text_count == 0
        && !is_prefix(right_contents)
        && (right_contents.value_rows.is_empty() || !left.path.is_empty())
        && (right_contents.has_cells || !right.path.is_empty());
    is_empty_part || has_same_name && continues_values && is_disjoint()
}
