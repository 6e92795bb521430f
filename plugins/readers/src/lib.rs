//! Reads a document, as people really save or publish it, into tables and passages. This crate chooses the
//! format's reader, and passes its grids to the pipeline in `tables`.

mod archive;
mod arguments;
mod docx;
mod embedded;
mod format;
mod pdf;
mod typed;
mod workbook;

use alala_sdk::prelude::*;
pub use arguments::ReadArguments;
use arguments::Settings;
use binary_readers::{Container, Workbook, ZipArchive, detect_container, read_parquet, read_sqlite};
use format::Format;
pub use tables::output::format_count;
use tables::output::{Combination, Report, format_list};
use tables::{decode, text};

const MAX_OUTLINE_ITEM_COUNT: usize = 100;

pub struct Document<'a> {
    /// What messages call it. Its extension is a clue to its format.
    pub name: &'a str,
    /// As a server gave it, with any charset.
    pub content_type: Option<&'a str>,
    pub bytes: Vec<u8>,
}

impl Document<'_> {
    /// Writes the document's tables, and says what is in them and how they were read.
    pub fn read(self, arguments: &ReadArguments) -> Result<Output> {
        let (name, mut report) = (self.name, Report::default());
        let summary = self
            .write_tables(&arguments.parse()?, 0, &mut report)
            .with_context(|| format!("cannot read {name}"))?;
        Ok(Output::new(format!("{name}: {summary}.{report}")).title(report.title.as_deref().unwrap_or(name)))
    }

    /// `depth` counts the archives that contain the document.
    fn write_tables(self, settings: &Settings, depth: usize, report: &mut Report) -> Result<String> {
        ensure!(!self.bytes.is_empty(), "it is empty");
        let format = Format::detect(&self);
        settings.note_unused_arguments(format, report);
        let Self { name, bytes, content_type } = self;
        let options = &settings.options;
        let mut decode_text = |bytes: Vec<u8>| {
            let find_meta_charset =
                || (format == Format::Html).then(|| html_reader::find_meta_charset(&bytes))?;
            let declared =
                settings.encoding.or_else(|| decode::find_charset(content_type?)).or_else(find_meta_charset);
            let text = decode::decode(bytes, declared, report)?;
            ensure!(!text.trim_start().is_empty(), "it is empty");
            Ok(text)
        };
        match format {
            Format::Pdf => pdf::read(bytes, settings, report),
            Format::Binary(Container::Workbook) => workbook::read(&bytes, settings, report),
            Format::Binary(Container::Docx) => docx::read(&bytes, options, report),
            Format::Binary(Container::Parquet) => {
                typed::write_table(&read_parquet(bytes)?, "rows", options, report)
            }
            Format::Binary(Container::Sqlite) => typed::write_tables(read_sqlite(bytes)?, settings, report),
            Format::Binary(Container::Gzip) => archive::read_gzip(name, bytes, settings, depth, report),
            Format::Binary(Container::Zip) => archive::read_zip(&bytes, settings, depth, report),
            Format::Html => html_reader::read_html(&decode_text(bytes)?, options, report),
            Format::Delimited => tables::read_delimited(&decode_text(bytes)?, "rows", options, report),
            Format::Json | Format::JsonLines => {
                json_reader::read_json(&decode_text(bytes)?, format == Format::JsonLines, options, report)
            }
            Format::Markdown => {
                text::read(decode_text(bytes)?, text::markdown_headings(), options.search.clone(), report)
            }
            Format::Text | Format::TextOrDelimited => match decode_text(bytes)? {
                text if settings.selects_cells()
                    || format == Format::TextOrDelimited && tables::is_delimited(&text) =>
                {
                    tables::read_delimited(&text, "rows", options, report)
                }
                text => text::read(text, |_| None, options.search.clone(), report),
            },
        }
    }
}

/// Reads the files at `paths` as one table with a `file` column, or as one for each set of columns.
/// `load` is called twice for each path, so that only one file is in memory.
pub fn read_combined(
    name: &str,
    paths: &[&str],
    load: impl Fn(&str) -> Result<Vec<u8>>,
    arguments: &ReadArguments,
) -> Result<Output> {
    let settings = arguments.parse()?;
    let mut report = Report::default();
    let mut read_all = |mut combination: Combination| {
        for &path in paths {
            combination.path = path.to_owned();
            report.combination = Some(combination);
            let document = Document { name: path, content_type: None, bytes: load(path)? };
            let result = document.write_tables(&settings, 0, &mut report);
            result.with_context(|| format!("cannot read {path}, one of the files that match {name}"))?;
            combination = report.combination.take().unwrap_or_default();
        }
        Ok::<_, Error>(combination)
    };
    let mut combination = read_all(Combination::default())?;
    combination.start_writing()?;
    let summary = read_all(combination)?.summarize();
    Ok(Output::new(format!("{name}: {}; {summary}.{report}", format_count(paths.len(), "file"))).title(name))
}

/// Returns whether a file with this name may have an outline.
pub fn may_have_outline(name: &str) -> bool {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    matches!(extension.as_deref(), Some("xlsx" | "xlsm" | "xlsb" | "xls" | "ods" | "zip"))
}

/// Returns the names of a workbook's sheets or of an archive's members.
pub fn read_outline(bytes: &[u8]) -> Option<String> {
    let names = match detect_container(bytes)? {
        Container::Workbook => {
            let sheets = Workbook::open(bytes).ok()?.sheets().into_iter();
            sheets.map(|sheet| if sheet.is_hidden { sheet.name + " (hidden)" } else { sheet.name }).collect()
        }
        Container::Zip => ZipArchive::open(bytes).ok()?.member_names(),
        _ => return None,
    };
    Some(format_list(names, MAX_OUTLINE_ITEM_COUNT))
}

#[cfg(test)]
mod tests;
