//! From a source of rows to written tables.

mod warnings;

use std::collections::HashSet;

use alala_sdk::TableSchema;
use alala_sdk::prelude::*;
use alala_sdk::prose::Passage;
use grid::{Grid, Location, format_column};
use warnings::{remark_on_line_breaks, remark_on_markers, remark_on_totals};

use crate::ReadOptions;
use crate::output::{Address, Remarks, Report, TableSource, format_count, truncate, write_table};
use crate::passages::{self, PassageLabel};
use crate::source::{CellClass, DelimitedReader, Dialect, GridIndex, GridReader, Row, RowReader, Scan};
use crate::structure::{Block, Hints, RowView, SourceTable, find_blocks};
use crate::typing::{DecimalContext, resolve_brackets};
use crate::value::has_foreign_words;

/// As many as SQLite takes.
const MAX_COLUMN_COUNT: usize = 2000;
const MAX_CAPTION_LENGTH: usize = 1000;
const MAX_NAME_LENGTH: usize = 80;
const MAX_FOOTNOTE_COUNT: usize = 30;

/// Writes the tables of CSV or similar text, and returns a summary. The first table is called `name`.
pub fn read_delimited(text: &str, name: &str, options: &ReadOptions, report: &mut Report) -> Result<String> {
    let (dialect, has_directive) = Dialect::detect(text);
    let mut reader = DelimitedReader::new(text, dialect);
    if has_directive {
        reader.read_row(&mut Row::default())?;
    }
    if dialect.delimiter == b' ' {
        report.add_note("Its columns are separated by spaces.");
    }
    let summaries =
        Source { name, grid: None, delimiter: Some(dialect.delimiter), options }.read(reader, report)?;
    Ok(match &summaries[..] {
        [(_, summary)] => summary.clone(),
        _ => join_summaries(summaries),
    })
}

/// Writes the tables of a grid that is not empty, and returns a summary. Their names begin with `name`.
pub fn read_grid(mut grid: Grid, name: &str, options: &ReadOptions, report: &mut Report) -> Result<String> {
    grid.sort();
    let index = GridIndex::new(&grid);
    let source = Source { name, grid: Some((&grid, &index.columns)), delimiter: None, options };
    source.read(GridReader::new(&index), report).map(join_summaries)
}

fn join_summaries(summaries: Vec<(String, String)>) -> String {
    let summaries: Vec<_> =
        summaries.into_iter().map(|(name, summary)| format!("{name}: {summary}")).collect();
    summaries.join("; ")
}

struct Source<'s> {
    name: &'s str,
    /// With the grid column at each index of a row.
    grid: Option<(&'s Grid, &'s [u32])>,
    delimiter: Option<u8>,
    options: &'s ReadOptions<'s>,
}

impl Source<'_> {
    /// Returns each table's name and summary.
    fn read<'a>(&self, reader: impl RowReader<'a>, report: &mut Report) -> Result<Vec<(String, String)>> {
        let range = self.options.range.as_ref();
        let numbers =
            range.map_or(0..u32::MAX, |range| range.rows.start + 1..range.rows.end.saturating_add(1));
        let columns = range.map_or(0..usize::MAX, |range| {
            self.find_index(range.columns.start)..self.find_index(range.columns.end)
        });
        let scan = Scan::new(reader, numbers, columns.end.min(columns.start + MAX_COLUMN_COUNT + 1))?;
        let rows = RowView::restrict(&scan.rows.iter().map(RowView::from).collect::<Vec<_>>(), &columns);
        ensure!(!rows.is_empty(), if range.is_some() { "`range` holds no cells" } else { "it has no rows" });
        ensure!(
            rows.iter().all(|row| row.extent() <= MAX_COLUMN_COUNT),
            "it has over {MAX_COLUMN_COUNT} columns; read fewer with `range`, or ask the user for rows and columns to be swapped"
        );
        if self.is_prose(&rows) {
            return Ok(vec![self.write_prose(&rows, report)?]);
        }
        let hints = Hints {
            is_single_table: range.is_some() || self.grid.is_some_and(|(grid, _)| grid.is_single_table),
            has_no_titles: range.is_some(),
            header_row_count: self.options.header_row_count,
            last_header_row: self.grid.and_then(|(grid, _)| grid.header_row_count),
        };
        let blocks = find_blocks(&rows, hints);
        let names = self.name_tables(&blocks);
        let (block_count, mut summaries) = (blocks.len(), Vec::new());
        for (index, (mut block, name)) in blocks.into_iter().zip(names).enumerate() {
            if report.is_full() {
                report.add_note(format!(
                    "Left out of {}: {}. `sheet` and `range` read them.",
                    self.name,
                    format_count(block_count - index, "table")
                ));
                break;
            }
            block.first_column += columns.start;
            summaries.push(self.write_block(block, name, &scan, block_count, report)?);
        }
        Ok(summaries)
    }

    /// Returns the index in a row of the first column at or after the source's `column`.
    fn find_index(&self, column: u32) -> usize {
        self.grid.map_or(column as usize, |(_, columns)| columns.partition_point(|&known| known < column))
    }

    fn get_location(&self) -> Option<&Location> {
        self.grid.map(|(grid, _)| &grid.location)
    }

    /// A sheet of contents or explanations has sentences in cells of their own, and no figures.
    fn is_prose(&self, rows: &[RowView]) -> bool {
        let lone_rows = || rows.iter().filter(|row| row.is_lone());
        let is_list = lone_rows().all(|row| row.is_filled(rows[0].first_filled_index()))
            && rows.iter().skip(1).all(|row| !row.follows_blank);
        matches!(self.get_location(), Some(Location::Sheet(_)))
            && self.options.range.is_none()
            && !is_list
            && lone_rows().count() * 3 > rows.len() * 2
            && lone_rows().any(|row| row.to_sentence().len() > 40)
            && rows.iter().all(|row| !row.has_figures() && row.run_index.is_none())
    }

    fn write_prose(&self, rows: &[RowView], report: &mut Report) -> Result<(String, String)> {
        let sentences: Vec<_> = rows.iter().map(|row| (row.number, row.to_sentence())).collect();
        let passages = sentences.iter().flat_map(|(number, text)| {
            prose::split(text).into_iter().map(|passage| Passage { line: *number as usize, ..passage })
        });
        let summary = passages::write_named(
            self.name,
            passages.collect(),
            PassageLabel::SheetRow,
            self.options.search.clone(),
            report,
        )?;
        Ok((self.name.to_owned(), summary))
    }

    fn write_block<'a, R: RowReader<'a>>(
        &self,
        mut block: Block<'_, 'a>,
        name: String,
        scan: &Scan<'a, R>,
        block_count: usize,
        report: &mut Report,
    ) -> Result<(String, String)> {
        let mut remarks = Remarks::new(
            self.get_location().map_or(Address::Line, |location| Address::Grid(location.clone())),
        );
        // Bulk rows follow the last header row directly if the body has no row in memory.
        if let Some(last) = block.header.last().filter(|row| row.run_index.is_some()) {
            block.body.insert(0, RowView { cells: &[], ..*last });
        }
        let (width, has_row_names) = self.measure_width(&block, scan)?;
        let is_typeset = self.grid.is_some_and(|(grid, _)| grid.is_single_table);
        let mut table = SourceTable::new(&block, width, is_typeset);
        if has_row_names {
            let mut path = Vec::new();
            table.columns.iter_mut().for_each(|column| std::mem::swap(&mut column.path, &mut path));
        }

        let outside = self.grid.map(|(grid, _)| grid);
        let titles: Vec<_> = outside
            .and_then(|grid| grid.caption.clone())
            .into_iter()
            .chain(block.titles.iter().map(|row| row.to_sentence()))
            .collect();
        let footnotes: Vec<_> = block
            .notes
            .iter()
            .map(|row| row.to_footnote())
            .chain(outside.into_iter().flat_map(|grid| grid.footnotes.clone()))
            .collect();
        let notes = [&titles[..], &footnotes[..]].concat();
        resolve_brackets(&mut table, &notes, &mut remarks);
        table.mark_totals();
        remark_on_totals(&table, &mut remarks);
        self.remark_on_header(&block, block_count, &mut remarks);
        self.remark_on_hidden_cells(&block, &mut table, &mut remarks);
        remark_on_markers(&block, &mut remarks);
        remark_on_line_breaks(&block, self.delimiter, &mut remarks);
        table.metadata.drain(..).for_each(|line| remarks.note(line));
        footnotes.iter().take(MAX_FOOTNOTE_COUNT).for_each(|line| {
            remarks.note(format!("Below the table: {}", truncate(line, MAX_CAPTION_LENGTH)))
        });

        let header_text = table.columns.iter().map(|column| column.get_name()).chain(titles.iter().cloned());
        // The row labels stand in for a header that is missing.
        let labels = block
            .body
            .iter()
            .take(20)
            .filter(|row| block.header.is_empty() && row.get_class(0) == CellClass::Text)
            .map(|row| row.get_label(0));
        let header_text = header_text.chain(labels).collect::<Vec<_>>().join(" ");
        let decimal_context = DecimalContext {
            given: self.options.decimal,
            language: self.options.language_decimal,
            delimiter: self.delimiter,
            has_english_header: header_text.contains(char::is_alphabetic) && !has_foreign_words(&header_text),
            is_final: self.options.is_final,
        };
        let column_letters = table
            .columns
            .iter()
            .map(|column| self.get_column_letters(block.first_column + column.span.start))
            .collect();
        let schema = TableSchema {
            name,
            caption: (!titles.is_empty()).then(|| truncate(&titles.join(" / "), MAX_CAPTION_LENGTH)),
            ..TableSchema::default()
        };
        let source = TableSource {
            table,
            scan,
            first_column: block.first_column,
            column_letters,
            notes: &notes,
            decimal_context,
        };
        write_table(&source, schema, self.options.search.clone(), remarks, report)
    }

    /// Returns the number of source columns, and whether the header lacks a name for R's row names.
    ///
    /// Fails if a row of delimited text has more cells than the header, since its values would be in the wrong columns.
    fn measure_width<R>(&self, block: &Block, scan: &Scan<R>) -> Result<(usize, bool)> {
        let extents = block.body.iter().flat_map(|row| {
            let run = row
                .run_index
                .map(|index| scan.runs[index].widest)
                .filter(|_| row.cells.len() == row.extent() || self.delimiter.is_some());
            [(row.extent(), row.number)]
                .into_iter()
                .chain(run.map(|(extent, number)| (extent.saturating_sub(block.first_column), number)))
        });
        let header_width = block
            .header
            .iter()
            .chain(block.body.first().filter(|_| block.header.is_empty()))
            .map(|row| row.cells.len())
            .max()
            .unwrap_or(0);
        let Some(delimiter) = self.delimiter.filter(|_| self.options.range.is_none()) else {
            return Ok((extents.map(|(extent, _)| extent).fold(header_width, usize::max), false));
        };
        let Some((extent, number)) = extents.clone().find(|&(extent, _)| extent > header_width) else {
            return Ok((header_width.max(1), false));
        };
        let mut names = HashSet::new();
        let has_row_names = block.header.len() == 1
            && block.body.len() > 1
            && extents.clone().all(|(extent, _)| extent <= header_width + 1)
            && block.body.iter().all(|row| {
                row.cells.len() == header_width + 1
                    && row.cells[1].indent == 0
                    && names.insert(row.get_label(0))
            });
        // A spanning label can be the last cell of a header row that has no trailing delimiters.
        let is_ragged_header =
            block.header.len() > 1 && block.body.iter().all(|row| row.is_lone() || row.cells.len() == extent);
        ensure!(
            has_row_names || is_ragged_header,
            "line {number} has {extent} cells, but the table has {header_width} columns; ask the user to put quotes \
             around any value that holds {:?}, or read one table with `range`",
            char::from(delimiter)
        );
        Ok((extent, has_row_names))
    }

    fn get_column_letters(&self, index: usize) -> Option<String> {
        let (grid, columns) = self.grid?;
        matches!(grid.location, Location::Sheet(_)).then_some(format_column(*columns.get(index)?))
    }

    /// One of several tables is also named after its title, or the head of its row labels if that tells them apart.
    fn name_tables(&self, blocks: &[Block]) -> Vec<String> {
        let get_stub_head = |block: &Block| {
            block.header.first().filter(|row| row.get_class(0) == CellClass::Text).map(|row| row.get_label(0))
        };
        let has_untitled_table = blocks.iter().any(|block| block.titles.iter().all(|row| row.is_unit_row(0)));
        let has_distinct_heads =
            blocks.iter().filter_map(get_stub_head).collect::<HashSet<_>>().len() == blocks.len();
        let name_table = |block: &Block| {
            let get_title = |row: &RowView| row.get_label(row.first_filled_index());
            let numbered_title = block.titles.iter().rfind(|row| row.is_numbered_title()).map(get_title);
            let title = block.titles.iter().rfind(|row| !row.is_unit_row(0)).map(get_title);
            let label = numbered_title
                .or(get_stub_head(block).filter(|_| has_distinct_heads && has_untitled_table))
                .or(title);
            match label.filter(|label| blocks.len() > 1 && label != self.name) {
                Some(label) if self.grid.is_none() => truncate(&label, MAX_NAME_LENGTH),
                Some(label) => format!("{}: {}", self.name, truncate(&label, MAX_NAME_LENGTH)),
                None => self.name.to_owned(),
            }
        };
        blocks.iter().map(name_table).collect()
    }
}
