//! Reads a web page as passages and tables, and a MediaWiki article as tables.

mod cell;
mod infobox;
mod language;
mod outline;
mod parser;
mod style;
mod table;
mod tag;
mod text;
mod tree;
mod writer;

use alala_sdk::prelude::*;
use alala_sdk::prose::Passage;
pub use language::find_language_decimal;
use outline::Outline;
use parser::{Page, PageKind};
use tables::ReadOptions;
use tables::output::{Report, truncate};
use tables::passages::{self, PassageLabel};
pub use tag::find_meta_charset;

const MAX_TITLE_LENGTH: usize = 200;

/// Writes a page's main text by section and then its tables, and returns a summary.
pub fn read_html(html: &str, options: &ReadOptions, report: &mut Report) -> Result<String> {
    let Page { title, language, body } = Page::parse(html, PageKind::WebPage)?;
    let Outline { sections, tables, .. } = Outline::new(&body);
    let passages = sections.iter().flat_map(|section| {
        let passages = prose::split(&section.text).into_iter();
        passages.map(|passage| Passage { section: section.heading.as_deref(), ..passage })
    });
    let passages: Vec<_> = passages.collect();
    ensure!(
        !passages.is_empty() || !tables.is_empty(),
        "it has no text, so it may be drawn by scripts, which are not run; try a link to its data or a PDF"
    );
    report.title = title.map(|title| truncate(&title, MAX_TITLE_LENGTH));

    let mut summaries = Vec::new();
    if !passages.is_empty() && !report.is_full() {
        summaries.push(passages::write(passages, PassageLabel::Section, options.search.clone(), report)?);
    }
    summaries.extend(writer::write_tables(tables, language.as_deref(), options, report));
    Ok(summaries.join("; "))
}

/// Writes the infoboxes and tables in the HTML that MediaWiki's `action=parse` gives, and returns a summary of
/// each. Reference marks, navigation boxes, sidebars and message boxes are omitted.
pub fn read_article_tables(html: &str, options: &ReadOptions, report: &mut Report) -> Result<Vec<String>> {
    let Page { language, body, .. } = Page::parse(html, PageKind::WikiArticle)?;
    Ok(writer::write_tables(Outline::new(&body).tables, language.as_deref(), options, report))
}

#[cfg(test)]
mod tests;
