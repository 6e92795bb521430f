mod archive;
mod binary_excel;
mod docx;
mod number_format;
mod ods;
mod parquet;
mod sqlite;
mod xlsx;

use std::io::{Cursor, Write};

use alala_sdk::prelude::*;
use binary_readers::{TypedTable, Workbook};
use grid::Grid;
use zip::write::{SimpleFileOptions, ZipWriter};

fn write_zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Returns a relationships part, in which each ID is its target.
fn write_relationships(targets: &[(&str, &str)]) -> Vec<u8> {
    let uri = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let format_entry = |(kind, target): &(&str, &str)| {
        format!(r#"<Relationship Id="{target}" Type="{uri}/{kind}" Target="{target}"/>"#)
    };
    format!("<Relationships>{}</Relationships>", targets.iter().map(format_entry).collect::<String>()).into()
}

fn read_first_sheet(bytes: &[u8]) -> Result<Grid> {
    let mut workbook = Workbook::open(bytes)?;
    workbook.read_sheet(&workbook.sheets().first().context("no sheet")?.name)
}

/// Describes each cell as its address, value and attributes.
fn describe_cells(grid: &Grid) -> Vec<String> {
    let describe = |cell: grid::GridCell| {
        let attributes = cell.attributes;
        let parts = [
            Some(format!("{}{} {:?}", grid::format_column(cell.column), cell.row + 1, cell.value)),
            attributes.unit.clone(),
            attributes.marker.as_ref().map(|marker| format!("^{marker}")),
            (attributes.indent > 0).then(|| format!("indent={}", attributes.indent)),
            attributes.is_bold.then(|| "bold".into()),
            attributes.is_column_sum.then(|| "column_sum".into()),
            attributes.is_row_sum.then(|| "row_sum".into()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    grid.cells().map(describe).collect()
}

fn collect_rows(table: &TypedTable) -> Result<Vec<Vec<Cell<'static>>>> {
    let mut rows = Vec::new();
    table.for_each_row(|row| {
        rows.push(row.iter().cloned().map(Cell::into_owned).collect());
        Ok(())
    })?;
    Ok(rows)
}

#[track_caller]
fn assert_error<T>(result: Result<T>, expected: &str) {
    let message = result.err().expect("the read succeeded").to_string();
    assert!(message.contains(expected), "{message}");
}

/// Asserts that `read` never panics on mutations of `bytes`, and that it accepts some and refuses others.
#[track_caller]
fn assert_survives_mutation<T>(bytes: &[u8], read: impl Fn(&[u8]) -> Result<T>) {
    const ATTEMPT_COUNT: usize = 400;
    let mut random = fastrand::Rng::with_seed(12);
    let mut success_count = 0;
    for _ in 0..ATTEMPT_COUNT {
        let mut mutated = bytes.to_vec();
        for _ in 0..random.usize(1..4) {
            let replacements = [0, 0xff, b'9', random.u8(..), bytes[random.usize(..bytes.len())]];
            mutated[random.usize(..bytes.len())] = random.choice(replacements).unwrap();
        }
        success_count += usize::from(read(&mutated).is_ok());
    }
    assert!((1..ATTEMPT_COUNT).contains(&success_count), "{success_count} reads succeeded");
}
