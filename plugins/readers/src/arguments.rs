use alala_sdk::prelude::*;
use binary_readers::Container;
use encoding_rs::Encoding;
use pdf_reader::PageSelection;
use tables::decode::parse_encoding;
use tables::output::{Report, format_list};
use tables::search::Search;
use tables::{Decimal, ReadOptions};

use crate::format::Format;

// The arguments that `files_read` and `web_read` share. Doc comments here reach the model.
#[derive(Default, Deserialize, JsonSchema)]
pub struct ReadArguments {
    /// Keep only rows or passages with these words.
    pub search: Option<String>,
    /// One sheet, archive member or database table.
    pub sheet: Option<String>,
    /// Such as 2-5,9.
    pub pages: Option<String>,
    /// This and the rest only if a result asks. Such as B3:F20.
    pub range: Option<String>,
    pub header_rows: Option<u8>,
    pub decimal: Option<Decimal>,
    pub encoding: Option<String>,
}

/// Parsed [`ReadArguments`].
#[derive(Clone)]
pub struct Settings<'a> {
    pub options: ReadOptions<'a>,
    pub sheet: Option<&'a str>,
    pub pages: Option<&'a str>,
    pub encoding: Option<&'static Encoding>,
}

impl ReadArguments {
    pub(crate) fn parse(&self) -> Result<Settings<'_>> {
        let range = get_nonblank(&self.range);
        // A range can name its sheet, as in `'Table 1'!B3:F20`.
        let qualified = range.and_then(|range| range.rsplit_once('!'));
        let options = ReadOptions {
            search: get_nonblank(&self.search).and_then(Search::new),
            decimal: self.decimal,
            range: qualified.map(|(_, cells)| cells).or(range).map(str::parse).transpose()?,
            header_row_count: self.header_rows.map(usize::from),
            ..ReadOptions::default()
        };
        Ok(Settings {
            options,
            sheet: qualified.map(|(sheet, _)| sheet.trim_matches('\'')).or(get_nonblank(&self.sheet)),
            pages: get_nonblank(&self.pages),
            encoding: get_nonblank(&self.encoding).map(parse_encoding).transpose()?,
        })
    }
}

/// Models often fill an optional argument with an empty string.
fn get_nonblank(argument: &Option<String>) -> Option<&str> {
    argument.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

impl Settings<'_> {
    /// Returns whether the caller takes the document for a table.
    pub fn selects_cells(&self) -> bool {
        self.options.range.is_some() || self.options.header_row_count > Some(0)
    }

    pub fn parse_pages(&self) -> Result<Option<PageSelection>> {
        self.pages.map(str::parse).transpose()
    }

    /// Keeps the items whose name `sheet` selects: by name in any case, else by the end of a path, else by number.
    pub fn select_by_name<T>(
        &self,
        mut items: Vec<T>,
        noun: &str,
        get_name: impl Fn(&T) -> &str,
    ) -> Result<Vec<T>> {
        let Some(sheet) = self.sheet else { return Ok(items) };
        let find_name =
            |is_match: &dyn Fn(&str) -> bool| items.iter().position(|item| is_match(get_name(item).trim()));
        let index = find_name(&|name| name == sheet)
            .or_else(|| find_name(&|name| name.to_lowercase() == sheet.to_lowercase()))
            .or_else(|| find_name(&|name| name.rsplit('/').next() == Some(sheet)))
            .or_else(|| sheet.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < items.len()));
        let list_names = || format_list(items.iter().map(|item| format!("{:?}", get_name(item))), 50);
        let index = index
            .with_context(|| format!("it has no {noun} {sheet:?}; set `sheet` to one of {}", list_names()))?;
        Ok(vec![items.swap_remove(index)])
    }

    pub fn note_unused_arguments(&self, format: Format, report: &mut Report) {
        let is_archive = matches!(format, Format::Binary(Container::Gzip | Container::Zip));
        let has_sheets = matches!(format, Format::Binary(Container::Workbook | Container::Sqlite));
        let has_no_grid = matches!(
            format,
            Format::Json
                | Format::JsonLines
                | Format::Markdown
                | Format::Binary(Container::Parquet | Container::Sqlite)
        );
        let arguments = [
            ("sheet", self.sheet.is_some() && !has_sheets),
            ("pages", self.pages.is_some() && format != Format::Pdf),
            ("range", self.options.range.is_some() && has_no_grid),
            ("header_rows", self.options.header_row_count.is_some() && has_no_grid),
        ];
        for (name, _) in arguments.into_iter().filter(|&(_, is_unused)| is_unused && !is_archive) {
            report.add_note(format!("`{name}` does not apply to this format, and was ignored."));
        }
    }
}
