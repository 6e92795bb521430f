//! A block as columns and records, with its sections and totals.

use std::rc::Rc;

use super::columns::ColumnSurvey;
use super::header_names::HeaderNames;
use super::{Block, RowView, SourceColumn, sections, stubs, totals};
use crate::source::{CellClass, Content, Merge, RawCell, get_extent};

/// A row of the body, with at most a cell for each of the table's columns.
#[derive(Clone, Default)]
pub struct Record<'a> {
    pub number: u32,
    pub cells: Vec<RawCell<'a>>,
    pub follows_blank: bool,
    pub run_index: Option<usize>,
    /// Whether its only cell is merged across columns.
    pub is_banner: bool,
    /// Whether one of its values is merged from the row above.
    pub shares_value: bool,
    /// Whether the rows under it repeat its outer label.
    pub starts_group: bool,
    /// The labels of its parents, outermost first.
    pub section: Option<Rc<str>>,
    /// [`alala_sdk::TOTAL_ROW`] or [`alala_sdk::PARENT_ROW`].
    pub row_type: Option<&'static str>,
}

impl<'a> Record<'a> {
    pub fn get_cell(&self, index: usize) -> Option<&RawCell<'a>> {
        self.cells.get(index).filter(|cell| !cell.is_empty())
    }

    pub fn set_cell(&mut self, index: usize, cell: RawCell<'a>) {
        self.cells.resize(self.cells.len().max(index + 1), RawCell::default());
        self.cells[index] = cell;
    }
}

/// A table whose cells are not typed yet.
pub struct SourceTable<'a> {
    pub columns: Vec<SourceColumn>,
    pub records: Vec<Record<'a>>,
    /// How many of the leading columns hold row labels.
    pub stub_width: usize,
    /// Header rows and headings that are in no name and no section.
    pub metadata: Vec<String>,
}

impl<'a> SourceTable<'a> {
    /// `width` counts the block's source columns. `is_typeset` says that the format is for reading, as PDF is,
    /// so that its spans are explicit and a row with only a label is a section.
    pub fn new(block: &Block<'_, 'a>, width: usize, is_typeset: bool) -> Self {
        let survey = ColumnSurvey::new(&block.body, width);
        let stub_width = survey.get_stub_width();
        let (header, leading_rows) = split_leading_section(block, stub_width);
        let mut names = HeaderNames::new(header, &block.body, width, stub_width, is_typeset);
        let metadata = std::mem::take(&mut names.notes);
        // Sections and joined columns need every row in memory.
        let is_in_memory = block.body.iter().all(|row| row.run_index.is_none());
        let columns = survey.group_columns(names, is_in_memory);
        let records =
            leading_rows.iter().chain(&block.body).map(|row| build_record(*row, &columns)).collect();
        let mut table = Self { columns, records, stub_width, metadata };
        if is_in_memory {
            stubs::collapse_staircase(&mut table);
            stubs::join_wrapped_labels(&mut table, is_typeset);
            stubs::fill_group_labels(&mut table);
            sections::extract_sections(&mut table, is_typeset, header.len());
        }
        table
    }

    /// Marks the rows and columns that are totals of others.
    pub fn mark_totals(&mut self) {
        totals::mark_total_rows(self);
        totals::mark_total_columns(self);
    }

    /// Returns the columns that name the rows: the stub, or all but the measures if a measure comes first.
    pub fn list_label_columns(&self) -> Vec<usize> {
        let is_label = |index: &usize| {
            if self.stub_width > 0 {
                *index < self.stub_width
            } else {
                *index == 0 || !self.columns[*index].is_measure
            }
        };
        (0..self.columns.len()).filter(is_label).collect()
    }

    /// Returns the index of the innermost column of row labels.
    pub fn find_label_column(&self) -> Option<usize> {
        let holds_text = |index: &usize| {
            let cells = self.records.iter().filter_map(|record| record.get_cell(*index));
            let (text_count, count) = cells.fold((0, 0), |(text_count, count), cell| {
                (text_count + usize::from(cell.class == CellClass::Text), count + 1)
            });
            text_count * 2 > count
        };
        (0..self.stub_width).rev().find(holds_text).or((self.stub_width > 0).then_some(0))
    }
}

/// A last header row such as `number` is the first section, if the body has others such as `percent`.
fn split_leading_section<'b, 's, 'a>(
    block: &'b Block<'s, 'a>,
    stub_width: usize,
) -> (&'b [RowView<'s, 'a>], &'b [RowView<'s, 'a>]) {
    let is_spanner = |row: &RowView| {
        row.filled_count() == 1
            && row.has_empty_stub(stub_width.max(1))
            && row.get_class(row.first_filled_index()) != CellClass::Figure
            && row.get_class(row.first_filled_index()) != CellClass::Mark
    };
    let list_kinds = |rows: &[RowView]| -> Vec<_> {
        rows.iter().filter(|row| is_spanner(row)).map(|row| row.is_unit_row(0)).collect()
    };
    let body_kinds = list_kinds(&block.body);
    let varies_in_body = |row: &&RowView| is_spanner(row) && body_kinds.contains(&row.is_unit_row(0));
    let trailing_count = block.header.iter().skip(1).rev().take_while(|row| is_spanner(row)).count();
    let trailing = &block.header[block.header.len() - trailing_count..];
    let kept_count = trailing.iter().take_while(|row| !varies_in_body(row)).count();
    block.header.split_at(block.header.len() - trailing_count + kept_count)
}

fn build_record<'a>(row: RowView<'_, 'a>, columns: &[SourceColumn]) -> Record<'a> {
    let columns = columns.iter().take_while(|column| column.span.start < row.cells.len());
    let shares_value =
        columns.clone().any(|column| column.is_measure && row.get_merge(column.span.start) == Merge::Above);
    let assemble = |column: &SourceColumn| {
        let cell = if column.span.len() == 1 {
            row.cells[column.span.start].clone()
        } else {
            column.assemble_cell(row.cells)
        };
        // A merged value counts once, and a label that is merged from a header is no part of the body.
        let is_repeat =
            cell.merge == Merge::Above && (column.is_measure || row.filled_count() == 1 && row.has_spans());
        if is_repeat { RawCell::new(Content::Empty) } else { cell }
    };
    let mut cells: Vec<_> = columns.map(assemble).collect();
    cells.truncate(get_extent(&cells));
    let is_banner = row.filled_count() == 1 && row.spans_columns(row.first_filled_index());
    Record {
        number: row.number,
        cells,
        follows_blank: row.follows_blank,
        run_index: row.run_index,
        is_banner,
        shares_value,
        ..Record::default()
    }
}
