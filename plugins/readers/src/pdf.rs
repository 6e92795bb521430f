//! A PDF as passages with their pages, and tables.

use alala_sdk::prelude::*;
use alala_sdk::prose::Passage;
use grid::{Grid, Location};
use pdf_reader::{PdfDocument, SCANNED_CAUSE, UNMAPPED_CAUSE, read_pdf};
use tables::output::{Report, format_count, format_list};
use tables::passages::{self, PassageLabel};
use tables::{Decimal, ReadOptions, is_english};

use crate::arguments::Settings;
use crate::embedded::write_grids;

pub fn read(bytes: Vec<u8>, settings: &Settings, report: &mut Report) -> Result<String> {
    let PdfDocument { page_count, pages, tables, scanned_pages, unmapped_pages } =
        read_pdf(bytes, settings.parse_pages()?.as_ref())?;
    let passages = pages.iter().flat_map(|page| {
        prose::split(&page.text).into_iter().map(|passage| Passage { line: page.number as usize, ..passage })
    });
    let passages: Vec<_> = passages.collect();
    for (numbers, cause) in [(scanned_pages, SCANNED_CAUSE), (unmapped_pages, UNMAPPED_CAUSE)] {
        if !numbers.is_empty() {
            report.add_note(format!(
                "Not read, for having {cause}: page {}.",
                format_list(numbers.iter().map(u32::to_string), 30)
            ));
        }
    }
    let sample: Vec<_> = passages.iter().take(50).map(|passage| passage.text).collect();
    let language_decimal = is_english(&sample.join(" ")).then_some(Decimal::Point);
    let options = ReadOptions { language_decimal, ..settings.options.clone() };
    let mut summaries = vec![format_count(page_count, "page")];
    if !passages.is_empty() {
        summaries.push(passages::write(passages, PassageLabel::Page, options.search.clone(), report)?);
    }
    let named_tables = tables.into_iter().map(|grid| (name_table(&grid), grid)).collect();
    summaries.extend(write_grids(named_tables, "`pages`", &options, report));
    Ok(summaries.join("; "))
}

fn name_table(grid: &Grid) -> String {
    match &grid.location {
        Location::Pages(pages) if let [(_, first), .., (_, last)] = pages[..] => {
            format!("pages {first}-{last}")
        }
        Location::Pages(pages) if let [(_, page)] = pages[..] => format!("page {page}"),
        _ => "table".into(),
    }
}
