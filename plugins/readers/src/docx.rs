//! A Word document as passages with their sections, and tables.

use alala_sdk::prelude::*;
use alala_sdk::prose::Passage;
use binary_readers::{DocxDocument, read_docx};
use tables::ReadOptions;
use tables::output::Report;
use tables::passages::{self, PassageLabel};

use crate::embedded::write_grids;

pub fn read(bytes: &[u8], options: &ReadOptions, report: &mut Report) -> Result<String> {
    let DocxDocument { sections, tables } = read_docx(bytes)?;
    let passages = sections.iter().flat_map(|section| {
        let heading = section.heading.as_deref();
        // A heading with nothing under it may hold a fact itself.
        let text = heading.filter(|_| section.text.is_empty()).unwrap_or(&section.text);
        prose::split(text).into_iter().map(move |passage| Passage { section: heading, ..passage })
    });
    let passages: Vec<_> = passages.collect();
    ensure!(!passages.is_empty() || !tables.is_empty(), "it has no text");
    let mut summaries = Vec::new();
    if !passages.is_empty() {
        summaries.push(passages::write(passages, PassageLabel::Section, options.search.clone(), report)?);
    }
    let named_tables = (1..).zip(tables).map(|(number, grid)| (format!("table {number}"), grid)).collect();
    summaries.extend(write_grids(named_tables, "`search`", options, report));
    Ok(summaries.join("; "))
}
