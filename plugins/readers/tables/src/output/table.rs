//! Writes the rows of one table.

use alala_sdk::prelude::*;
use alala_sdk::{Origin, OriginKind, TOTAL_ROW, TableSchema};

use super::{Remarks, Report};
use crate::search::{Match, Search, summarize};
use crate::source::{BulkRun, RawCell, RowReader, Scan};
use crate::structure::SourceTable;
use crate::typing::{Conversion, DecimalContext, find_unit, is_exact_total};

/// With more breaks in its numbering, a table has no origin.
const MAX_ORIGIN_RUN_COUNT: usize = 2000;

/// A table, and the scan that holds its bulk rows.
pub struct TableSource<'t, 'a, R> {
    pub table: SourceTable<'a>,
    pub scan: &'t Scan<'a, R>,
    /// The index in a source row of the table's first column.
    pub first_column: usize,
    /// The letters of each column, if the source has them.
    pub column_letters: Vec<Option<String>>,
    /// The caption and the footnotes.
    pub notes: &'t [String],
    pub decimal_context: DecimalContext,
}

/// A record or a bulk row.
pub(super) struct RowRef<'r, 'a> {
    pub number: u32,
    pub cells: &'r [RawCell<'a>],
    section: Option<&'r str>,
    row_type: Option<&'static str>,
    is_bulk: bool,
}

impl<'a, R: RowReader<'a>> TableSource<'_, 'a, R> {
    pub(super) fn runs(&self) -> impl Iterator<Item = &BulkRun<R>> {
        self.table.records.iter().filter_map(|record| Some(&self.scan.runs[record.run_index?]))
    }

    pub(super) fn for_each_row(&self, mut visit: impl FnMut(RowRef<'_, 'a>) -> Result<()>) -> Result<()> {
        let width = self.table.columns.len();
        for record in &self.table.records {
            if record.cells.iter().any(|cell| !cell.is_empty()) {
                let section = record.section.as_deref();
                visit(RowRef {
                    number: record.number,
                    cells: &record.cells,
                    section,
                    row_type: record.row_type,
                    is_bulk: false,
                })?;
            }
            let Some(run_index) = record.run_index else { continue };
            self.scan.runs[run_index].for_each_row(|row| {
                let cells = row.cells.get(self.first_column..).unwrap_or_default();
                let cells = &cells[..cells.len().min(width)];
                if cells.iter().all(RawCell::is_empty) {
                    return Ok(());
                }
                visit(RowRef { number: row.number, cells, section: None, row_type: None, is_bulk: true })
            })?;
        }
        Ok(())
    }

    /// Returns the number of each row, and whether `search` keeps it.
    fn apply_search(&self, search: &mut Search) -> Result<Vec<(u32, bool)>> {
        let mut grades: Vec<(u32, Match)> = Vec::new();
        let mut text = String::new();
        self.for_each_row(|row| {
            text.clear();
            text.extend(row.section);
            row.cells.iter().for_each(|cell| text.extend([" ", &cell.to_text()]));
            grades.push((row.number, search.grade(&text)));
            Ok(())
        })?;
        search.best = grades.iter().map(|&(_, grade)| grade).max().unwrap_or(Match::None);
        Ok(grades.into_iter().map(|(number, grade)| (number, grade == search.best)).collect())
    }

    /// Returns the first number and the length of each run of rows, or `None` if the numbers have gaps that
    /// the scan did not record.
    fn list_row_runs(&self) -> Option<Vec<(u32, usize)>> {
        let mut runs = Vec::new();
        for record in &self.table.records {
            runs.extend(record.cells.iter().any(|cell| !cell.is_empty()).then_some((record.number, 1)));
            if let Some(run) = record.run_index.map(|index| &self.scan.runs[index]) {
                let is_whole = (run.last_number - run.first_number) as usize + 1 == run.row_count
                    && self.first_column == 0;
                runs.push(is_whole.then_some((run.first_number, run.row_count))?);
            }
        }
        Some(runs)
    }
}

fn build_origin(runs: impl IntoIterator<Item = (u32, usize)>, remarks: &Remarks) -> Option<Origin> {
    let mut origin = Origin { kind: remarks.address.get_origin_kind()?, row_runs: Vec::new() };
    let mut row = 1;
    for (number, length) in runs {
        let source_number = remarks.address.get_source_number(number);
        if origin.get_source_number(row) != Some(source_number.into()) {
            origin.row_runs.push((row, source_number));
        }
        row += length as u64;
    }
    (origin.row_runs.len() <= MAX_ORIGIN_RUN_COUNT || origin.kind == OriginKind::Page).then_some(origin)
}

/// Writes the table, and returns its name and how many rows it has.
pub fn write_table<'a, R: RowReader<'a>>(
    source: &TableSource<'_, 'a, R>,
    mut schema: TableSchema,
    search: Option<Search>,
    mut remarks: Remarks,
    report: &mut Report,
) -> Result<(String, String)> {
    let max_row_count = source.table.records.len() + source.runs().map(|run| run.row_count).sum::<usize>();
    let mut plan = source.plan(max_row_count, &mut remarks)?;
    let names: Vec<_> = plan.columns.iter().map(|column| &column.name).collect();
    let mut search = search.and_then(|search| search.without_names(&names));
    let selection = search.as_mut().map(|search| source.apply_search(search)).transpose()?;
    schema.origin = match &selection {
        Some(rows) => build_origin(
            rows.iter().filter(|(_, is_kept)| *is_kept).map(|&(number, _)| (number, 1)),
            &remarks,
        ),
        None => source.list_row_runs().and_then(|runs| build_origin(runs, &remarks)),
    };
    schema.columns = std::mem::take(&mut plan.columns);
    let (warnings, notes) = remarks.finish();
    schema.warnings = warnings;
    schema.notes.extend(notes);

    let mut writer = report.create_table(schema)?;
    let (mut row_count, mut kept_count) = (0, 0);
    let empty_cell = RawCell::default();
    let used_width = plan
        .conversions
        .iter()
        .rposition(|conversion| *conversion != Conversion::Skip)
        .map_or(0, |index| index + 1);
    let mut buffer: Vec<Cell> = Vec::new();
    source.for_each_row(|row| {
        row_count += 1;
        if selection.as_ref().is_some_and(|rows| !rows[row_count - 1].1) {
            return Ok(());
        }
        kept_count += 1;
        let mut values = recycle(std::mem::take(&mut buffer));
        values.extend(plan.has_sections.then(|| row.section.into()));
        for (index, conversion) in plan.conversions[..used_width].iter().enumerate() {
            conversion.convert(row.cells.get(index).unwrap_or(&empty_cell), &mut values);
        }
        if !plan.shared_unit_columns.is_empty() {
            values.push(
                plan.shared_unit_columns.iter().find_map(|&index| find_unit(row.cells.get(index)?)).into(),
            );
        }
        if plan.has_row_types {
            let is_total =
                |&index: &usize| row.cells.get(index).and_then(RawCell::as_text).is_some_and(is_exact_total);
            let is_bulk_total = row.is_bulk && plan.total_label_columns.iter().any(is_total);
            values.push(row.row_type.or(is_bulk_total.then_some(TOTAL_ROW)).into());
        }
        writer.push(&values)?;
        buffer = recycle(values);
        Ok(())
    })?;
    let summary = summarize(&mut writer, kept_count, row_count, "row", search.as_ref())?;
    Ok((writer.name, summary))
}

/// Empties `cells` and gives them a new lifetime. Collecting in place keeps the allocation.
#[inline]
fn recycle<'n>(mut cells: Vec<Cell>) -> Vec<Cell<'n>> {
    cells.clear();
    cells.into_iter().map(Cell::into_owned).collect()
}
