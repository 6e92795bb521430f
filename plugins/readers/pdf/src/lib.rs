//! Extracts text and grids of cells from the layout of PDF pages.
//!
//! `content` interprets a page into glyphs and paths, `layout` groups them into phrases, lines and rules,
//! and `table` finds the tables among those. `page` runs the three stages.

mod content;
mod layout;
mod page;
mod selection;
mod table;

use alala_sdk::prelude::*;
use grid::Grid;
use hayro_font::hayro_syntax::{LoadPdfError, Pdf};
pub use selection::PageSelection;

use crate::content::FontLoader;
use crate::table::TableJoiner;

/// Why a page is in [`PdfDocument::scanned_pages`].
pub const SCANNED_CAUSE: &str = "no text, as in a scan";
/// Why a page is in [`PdfDocument::unmapped_pages`].
pub const UNMAPPED_CAUSE: &str = "fonts that do not say which letters they draw";

/// The content of the selected pages. Page numbers count from 1.
#[derive(Default)]
pub struct PdfDocument {
    /// The number of pages in the file, selected or not.
    pub page_count: usize,
    /// The pages that were read. The text of a page that has only table cells is empty.
    pub pages: Vec<PageText>,
    pub tables: Vec<Grid>,
    /// Pages that draw no text.
    pub scanned_pages: Vec<u32>,
    /// Pages on which most glyphs have no Unicode mapping.
    pub unmapped_pages: Vec<u32>,
}

/// The text outside the tables of a page, in reading order, with blank lines between paragraphs.
#[derive(Debug)]
pub struct PageText {
    pub number: u32,
    pub text: String,
}

/// Reads the selected `pages`, or all. Fails if none of them has readable text.
pub fn read_pdf(bytes: Vec<u8>, pages: Option<&PageSelection>) -> Result<PdfDocument> {
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(_) => {
            anyhow!("it is encrypted; ask the user for a copy saved without a password")
        }
        LoadPdfError::Invalid => anyhow!("it is damaged or not a PDF; ask the user for another copy"),
    })?;
    let mut document = PdfDocument { page_count: pdf.pages().len(), ..PdfDocument::default() };
    ensure!(document.page_count > 0, "it has no pages, so it may be damaged; ask the user for another copy");
    if let Some(selection) = pages {
        selection.validate(document.page_count)?;
    }

    let (mut fonts, mut joiner) = (FontLoader::new(), TableJoiner::default());
    for (number, page) in (1..).zip(pdf.pages().iter()) {
        if pages.is_some_and(|selection| !selection.contains(number)) {
            continue;
        }
        let content = content::interpret_page(page, &mut fonts);
        ensure!(
            content.glyphs.len() < content::MAX_GLYPH_COUNT,
            "page {number} has over {} glyphs; exclude it with pages, or ask the user for another copy",
            content::MAX_GLYPH_COUNT
        );
        if content.glyphs.is_empty() {
            document.scanned_pages.push(number);
        } else if content.is_mostly_unmapped() {
            document.unmapped_pages.push(number);
        } else {
            let layout = page::analyze_page(&content);
            document.pages.push(PageText { number, text: layout.text });
            joiner.add_page(number, layout.y_range, layout.tables, &layout.text_lines);
        }
    }
    ensure!(
        !document.pages.is_empty(),
        "{} have {}; ask the user for a copy that has been through text recognition (OCR)",
        if pages.is_some() { "the selected pages" } else { "its pages" },
        if document.unmapped_pages.is_empty() { SCANNED_CAUSE } else { UNMAPPED_CAUSE }
    );
    document.tables = joiner.into_grids()?;
    Ok(document)
}
