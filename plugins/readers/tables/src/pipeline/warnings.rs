//! What a reader must be told about a table's structure.

use alala_sdk::{PARENT_ROW, ROW_TYPE_COLUMN, SECTION_COLUMN, TOTAL_ROW};

use super::Source;
use crate::output::{Remarks, format_list, truncate};
use crate::source::{CellClass, RawCell};
use crate::structure::{Block, Record, RowView, SourceTable};

impl Source<'_> {
    pub(super) fn remark_on_header(&self, block: &Block, block_count: usize, remarks: &mut Remarks) {
        let is_guess = self.options.header_row_count.is_none();
        let remedy = |text: &'static str| if self.options.is_final { "" } else { text };
        match &block.header[..] {
            [] if is_guess && self.grid.is_none_or(|(grid, _)| grid.header_row_count.is_none()) => remarks
                .warn(format!(
                    "The first row looks like data, so the columns have no names.{}",
                    remedy(" If it is the header, read again with header_rows=1.")
                )),
            [first, _, ..] if is_guess => remarks.note(format!(
                "{} rows from {} were joined as the header.{}",
                block.header.len(),
                remarks.describe_row(first.number),
                remedy(" `header_rows` sets another count.")
            )),
            _ => {}
        }
        let mut rows = block.header.iter().chain(&block.body);
        if let (Some(first), Some(last), 2..) = (rows.next(), block.body.last(), block_count) {
            let (first, last) = (remarks.describe_row(first.number), remarks.describe_row(last.number));
            remarks.note(format!(
                "It is one of {block_count} tables, from {first} to {last}.{}",
                remedy(" `range` reads other cells as one table.")
            ));
        }
    }

    pub(super) fn remark_on_hidden_cells(
        &self,
        block: &Block,
        table: &mut SourceTable,
        remarks: &mut Remarks,
    ) {
        let Some((grid, grid_columns)) = self.grid else { return };
        let (first, last) =
            (block.body.first().map_or(0, |row| row.number), block.body.last().map_or(0, |row| row.number));
        let has_bulk_rows = block.body.iter().any(|row| row.run_index.is_some());
        let hidden: Vec<_> = match has_bulk_rows {
            true => grid
                .hidden_rows
                .range(
                    first - 1..if block.notes.is_empty() {
                        u32::MAX
                    } else {
                        last.max(block.notes[0].number - 1)
                    },
                )
                .map(|row| row + 1)
                .collect(),
            false => table
                .records
                .iter()
                .map(|record| record.number)
                .filter(|number| grid.hidden_rows.contains(&(number - 1)))
                .collect(),
        };
        if !hidden.is_empty() {
            let cause = if grid.has_filter { "A filter hides" } else { "The sheet hides" };
            let total =
                if has_bulk_rows { String::new() } else { format!(" of the {}", table.records.len()) };
            let numbers = format_list(hidden.iter().map(u32::to_string), 10);
            remarks.warn(format!(
                "{cause} {}{total} rows (sheet rows {numbers}). The table includes them.",
                hidden.len()
            ));
        }
        let is_hidden = |index: usize| {
            grid_columns
                .get(block.first_column + index)
                .is_some_and(|column| grid.hidden_columns.contains(column))
        };
        let mut names = Vec::new();
        for column in table
            .columns
            .iter_mut()
            .filter(|column| !column.path.is_empty() && column.span.clone().all(is_hidden))
        {
            names.push(format!(
                "{:?} ({})",
                column.get_name(),
                self.get_column_letters(block.first_column + column.span.start).unwrap_or_default()
            ));
            column.path.last_mut().into_iter().for_each(|label| label.push_str(" (hidden)"));
        }
        if !names.is_empty() {
            remarks.warn(format!(
                "The sheet hides column {}. The table includes it, with \"(hidden)\" in its name.",
                format_list(names, 5)
            ));
        }
    }
}

pub fn remark_on_totals(table: &SourceTable, remarks: &mut Remarks) {
    let label_columns = table.list_label_columns();
    let list_rows = |row_type| {
        let records = table.records.iter().filter(|record| record.row_type == Some(row_type));
        let describe = |record: &Record| {
            let labels = label_columns.iter().filter_map(|&index| record.get_cell(index));
            let label = labels.map(RawCell::to_label).collect::<Vec<_>>().join(" ");
            format!("{:?} ({})", truncate(&label, 40), remarks.describe_row(record.number))
        };
        Some(format_list(records.map(describe), 4)).filter(|list| !list.is_empty())
    };
    let (totals, parents) = (list_rows(TOTAL_ROW), list_rows(PARENT_ROW));
    if let Some(list) = totals {
        remarks.warn_once(
            "totals",
            format!("Totals: {list}. Leave them out of sums with `{ROW_TYPE_COLUMN} IS NULL`."),
        );
    }
    if let Some(list) = parents {
        remarks.warn(format!("Parents: {list}. The rows under a parent may be only part of it, so add up one level of `{SECTION_COLUMN}`."));
    }
    if let Some((name, sum, total)) = find_excess(table) {
        remarks.warn(format!(
            "The rows with no `{ROW_TYPE_COLUMN}` add up to {sum} in column {name:?}, but its total is {total}: \
             some of them may be subtotals or parts of others."
        ));
    }
    let total_columns = table
        .columns
        .iter()
        .filter(|column| column.is_total)
        .map(|column| format!("{:?}", truncate(&column.get_name(), 40)));
    if let Some(list) = Some(format_list(total_columns, 4)).filter(|list| !list.is_empty()) {
        remarks.note(format!("Totals of other columns: {list}."));
    }
}

/// Returns the first measure's name, sum and grand total, if its rows are parts of that total and exceed it.
fn find_excess(table: &SourceTable) -> Option<(String, f64, f64)> {
    let index = table.columns.iter().position(|column| column.is_measure)?;
    let list_values = |row_type| {
        let records = table.records.iter().filter(move |record| record.row_type == row_type);
        records.filter_map(|record| record.get_cell(index)?.to_f64())
    };
    let [total] = list_values(Some(TOTAL_ROW)).collect::<Vec<_>>()[..] else { return None };
    let sum: f64 = list_values(None).sum();
    let is_flat = table.records.iter().all(|record| record.section.is_none() && record.run_index.is_none());
    let exceeds_total =
        is_flat && list_values(None).all(|value| (0.0..=total).contains(&value)) && sum > total * 1.02;
    exceeds_total.then(|| (table.columns[index].get_name(), (sum * 1e6).round() / 1e6, total))
}

/// Lists the numbered superscripts, which are in no cell's text and no flag.
pub fn remark_on_markers(block: &Block, remarks: &mut Remarks) {
    let cells =
        block.header.iter().chain(&block.body).flat_map(|row| row.filled_cells().map(|(_, cell)| cell));
    let is_flag = |cell: &RawCell| cell.class == CellClass::Figure && cell.get_status_marker().is_some();
    let marked = cells.filter(|cell| !is_flag(cell)).filter_map(|cell| {
        Some(format!("{} [{}]", truncate(&cell.to_label(), 30), cell.attributes.marker.as_ref()?))
    });
    if let Some(list) = Some(format_list(marked, 10)).filter(|list| !list.is_empty()) {
        remarks.note(format!("Cells with a footnote: {list}."));
    }
}

/// Two stray quotes in one column make one cell of the rows between them.
pub fn remark_on_line_breaks(block: &Block, delimiter: Option<u8>, remarks: &mut Remarks) {
    let Some(delimiter) = delimiter.map(char::from) else { return };
    let looks_like_rows = |row: &RowView, index: usize, text: &str| {
        let counts: Vec<_> = text.lines().map(|line| line.matches(delimiter).count()).collect();
        let expected_count = row.cells.len() - 1;
        matches!(&counts[..], [first, inner @ .., last] if expected_count > 0 && *first == expected_count - index && *last == index && inner.iter().all(|&count| count == expected_count))
    };
    let has_swallowed_rows = |row: &&RowView| {
        row.filled_cells().any(|(index, cell)| {
            cell.as_text().is_some_and(|text| text.contains('\n') && looks_like_rows(row, index, text))
        })
    };
    if let Some(row) = block.body.iter().find(has_swallowed_rows) {
        remarks.warn(format!(
            "A quoted cell on line {} spans lines that look like rows; if its quotes are stray, ask the user to remove them.",
            row.number
        ));
    }
}
