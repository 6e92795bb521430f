use std::io::Write;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use rust_xlsxwriter::{Format, FormatBorder, Workbook, Worksheet};

use super::looks_like_formula;
use crate::record::{Cell, StoredTable, Transcript};
use crate::render::report_parts::facts;
use crate::render::{Correction, figure_detail, figure_summary, list_annotations, plural, status_word};
use crate::store::Tables;

/// Excel's limits: rows below a header, UTF-16 units in a cell and in a sheet's name, and the
/// first whole number that it would round.
const SHEET_ROWS: u64 = 1_048_575;
const CELL_UNITS: usize = 32_767;
const NAME_UNITS: usize = 31;
const ROUNDED: u64 = 1_000_000_000_000_000;
/// In characters, each of which takes at most two UTF-16 units.
const MAX_DETAIL_LENGTH: usize = CELL_UNITS / 2;

/// A sheet for each table, one of sources and one of the answers' figures. Gives a note for each table that had to be split.
pub fn xlsx(transcript: &Transcript, tables: &mut Tables, out: impl Write + Send) -> Result<Vec<String>> {
    let (mut book, mut notes) = (Workbook::new(), Vec::new());
    for table in transcript.tables() {
        let parts = parts(table.row_count);
        for (place, rows) in parts.iter().enumerate() {
            let name = sheet_name(table, (parts.len() > 1).then_some(place + 1));
            write_table(add_sheet(&mut book, &name)?, table, rows.clone(), tables)?;
        }
        notes.extend((parts.len() > 1).then(|| {
            format!(
                "{} has more rows than Excel's sheets hold, so it is split over {}",
                table.name,
                plural(parts.len(), "sheet")
            )
        }));
    }
    write_sources(add_sheet(&mut book, "Sources")?, transcript)?;
    if transcript
        .answers()
        .any(|answer| !answer.figures.is_empty() || transcript.find_draft(answer).is_some())
    {
        write_figures(add_sheet(&mut book, "Figures")?, transcript)?;
    }
    book.save_to_writer(out)?;
    Ok(notes)
}

/// Rows are written strictly from the top down.
fn add_sheet<'a>(book: &'a mut Workbook, name: &str) -> Result<&'a mut Worksheet> {
    Ok(book.add_worksheet_with_constant_memory()?.set_name(name)?.set_freeze_panes(1, 0)?)
}

fn parts(rows: u64) -> Vec<Range<u64>> {
    (0..rows.max(1)).step_by(SHEET_ROWS as usize).map(|start| start..rows.min(start + SHEET_ROWS)).collect()
}

/// It starts with the table's SQL name, so no two are alike.
fn sheet_name(table: &StoredTable, part: Option<usize>) -> String {
    let part = part.map(|number| format!(" ({number})")).unwrap_or_default();
    let title = table.title.replace(|c: char| c.is_control() || r"[]:*?/\'".contains(c), " ");
    let mut units = 0;
    let fits = |c: &char| {
        units += c.len_utf16();
        units <= NAME_UNITS
    };
    format!("{}{part} {title}", table.name).chars().take_while(fits).collect::<String>().trim_end().to_owned()
}

fn write_table(
    sheet: &mut Worksheet,
    table: &StoredTable,
    rows: Range<u64>,
    tables: &mut Tables,
) -> Result<()> {
    const PAGE: u64 = 4096;
    let sample = tables.rows(table, 0..200)?;
    let headings = table.columns.iter().enumerate().map(|(place, column)| {
        let widest = sample.iter().map(|row| console::measure_text_width(&row[place].to_string())).max();
        let heading = column.heading();
        let width = widest.unwrap_or(0).max(console::measure_text_width(&heading) + 2);
        (heading, width.clamp(8, 60) as u8 + 2)
    });
    write_header(sheet, headings, rows.end - rows.start)
        .with_context(|| format!("the header of {}", table.name))?;
    for start in rows.clone().step_by(PAGE as usize) {
        for (row, place) in tables.rows(table, start..rows.end.min(start + PAGE))?.into_iter().zip(start..) {
            write_row(sheet, (place - rows.start + 1) as u32, row)
                .with_context(|| format!("cannot export row {} of {}", place + 1, table.name))?;
        }
    }
    Ok(())
}

fn write_sources(sheet: &mut Worksheet, transcript: &Transcript) -> Result<()> {
    let mut rows = Vec::new();
    for source in transcript.sources() {
        let tables = source.tables.iter().flat_map(|table| {
            let size = ("Table", format!("{}, {}", table.name, plural(table.row_count, "row")));
            let annotations =
                list_annotations(table).map(|(label, text)| (label, format!("{}: {text}", table.name)));
            [size].into_iter().chain(annotations)
        });
        let facts = facts(source).into_iter().map(|(label, fact)| (label, fact.text().to_owned()));
        rows.extend(tables.chain(facts).map(|(label, value)| {
            let texts = [source.title().to_owned(), label.to_owned(), value].map(Cell::Text);
            [Cell::Integer(source.number.into())].into_iter().chain(texts).collect::<Vec<_>>()
        }));
    }
    let headings = [("Source", 10), ("Title", 36), ("Fact", 20), ("Value", 100)];
    write_header(sheet, headings.map(|(name, width)| (name.to_owned(), width)), rows.len() as u64)?;
    rows.into_iter().zip(1..).try_for_each(|(row, number)| write_row(sheet, number, row))
}

fn write_figures(sheet: &mut Worksheet, transcript: &Transcript) -> Result<()> {
    let mut rows = Vec::new();
    for (answer, number) in transcript.answers().zip(1..) {
        let figures = answer
            .figures
            .iter()
            .map(|figure| (figure.text.as_str(), status_word(figure.status), figure_detail(figure)));
        let changes =
            Correction::find(answer, transcript).into_iter().flat_map(|correction| correction.changes);
        let summary = figure_summary(answer).map(|summary| ("", "summary", summary));
        let lines = figures.chain(changes.map(|change| ("", "corrected", change))).chain(summary);
        rows.extend(lines.map(|(figure, status, detail)| {
            let texts =
                [figure, status, &detail].map(|text| Cell::Text(format!("{text:.MAX_DETAIL_LENGTH$}")));
            [Cell::Integer(number)].into_iter().chain(texts).collect::<Vec<_>>()
        }));
    }
    let headings = [("Answer", 10), ("Figure", 20), ("Status", 14), ("Evidence", 120)];
    write_header(sheet, headings.map(|(name, width)| (name.to_owned(), width)), rows.len() as u64)?;
    rows.into_iter().zip(1..).try_for_each(|(row, number)| write_row(sheet, number, row))
}

fn write_header(
    sheet: &mut Worksheet,
    headings: impl IntoIterator<Item = (String, u8)>,
    rows: u64,
) -> Result<()> {
    let (bold, mut last) = (Format::new().set_bold().set_border_bottom(FormatBorder::Thin), 0);
    for ((heading, width), column) in headings.into_iter().zip(0..) {
        sheet.set_column_width(column, width)?;
        write_text(sheet, 0, column, heading, Some(&bold))?;
        last = column;
    }
    sheet.autofilter(0, 0, rows as u32, last)?;
    Ok(())
}

fn write_row(sheet: &mut Worksheet, row: u32, cells: Vec<Cell>) -> Result<()> {
    for (cell, column) in cells.into_iter().zip(0..) {
        match cell {
            Cell::Missing => {}
            Cell::Text(text) => write_text(sheet, row, column, text, None)?,
            Cell::Integer(long) if long.unsigned_abs() >= ROUNDED => {
                write_text(sheet, row, column, long.to_string(), None)?
            }
            Cell::Integer(integer) => drop(sheet.write_number(row, column, integer as f64)?),
            Cell::Number(number) => drop(sheet.write_number(row, column, number)?),
        }
    }
    Ok(())
}

fn write_text(
    sheet: &mut Worksheet,
    row: u32,
    column: u16,
    text: String,
    format: Option<&Format>,
) -> Result<()> {
    ensure!(
        text.len() <= CELL_UNITS || text.encode_utf16().count() <= CELL_UNITS,
        "a cell is longer than the 32,767 characters that Excel holds; export its table as .csv"
    );
    // The prefix keeps it text even after the cell is edited.
    let quoted = looks_like_formula(&text).then(|| format.cloned().unwrap_or_default().set_quote_prefix());
    match quoted.as_ref().or(format) {
        Some(format) => sheet.write_string_with_format(row, column, text, format)?,
        None => sheet.write_string(row, column, text)?,
    };
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_on_exactly_one_sheet() {
        assert_eq!([parts(0).len(), parts(SHEET_ROWS).len()], [1, 1]);
        assert_eq!(parts(SHEET_ROWS + 1), [0..SHEET_ROWS, SHEET_ROWS..SHEET_ROWS + 1]);
    }

    #[test]
    fn any_title_makes_a_sheet_name() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let piece = |_| random.choice(["'", "a/b", "[", "😀", " ", "\n", "History", ":"]).unwrap();
            let title = (0..12).map(piece).collect();
            let table = StoredTable { name: "t3_2".into(), title, ..StoredTable::default() };
            let name = sheet_name(&table, Some(2));
            assert!(name.starts_with("t3_2 (2)") && name.encode_utf16().count() <= NAME_UNITS);
            Worksheet::new().set_name(name).unwrap();
        }
    }
}
