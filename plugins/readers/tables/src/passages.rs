//! The table that prose is cited from.

use alala_sdk::TableSchema;
use alala_sdk::prelude::*;
use alala_sdk::prose::Passage;

use crate::output::Report;
use crate::search::{Match, Search, summarize};

const BEST_PASSAGE_COUNT: usize = 8;

/// How a reader finds a passage in the original.
#[derive(Clone, Copy)]
pub enum PassageLabel {
    SectionAndLine,
    Section,
    /// A passage's `line` holds its page.
    Page,
    /// A passage's `line` holds its sheet row.
    SheetRow,
}

/// Writes the table `passages`, and returns a summary.
pub fn write(
    passages: Vec<Passage>,
    label: PassageLabel,
    search: Option<Search>,
    report: &mut Report,
) -> Result<String> {
    write_named("passages", passages, label, search, report)
}

pub(crate) fn write_named(
    name: &str,
    mut passages: Vec<Passage>,
    label: PassageLabel,
    mut search: Option<Search>,
    report: &mut Report,
) -> Result<String> {
    let total_count = passages.len();
    if let Some(search) = &mut search {
        let best = prose::best(&passages, search.query, BEST_PASSAGE_COUNT);
        if best.len() > 1 {
            report.add_note("The best match is first.");
        }
        if !best.is_empty() {
            // Passages are ranked, so one need not have every word to count as found.
            (passages, search.best) = (best, Match::Every);
        }
    }
    let mut columns = match label {
        PassageLabel::SectionAndLine => vec![Column::text("section"), Column::integer("line")],
        PassageLabel::Section => vec![Column::text("section")],
        // As text, these label citations.
        PassageLabel::Page => vec![Column::text("page")],
        PassageLabel::SheetRow => vec![Column::text("sheet_row")],
    };
    columns.push(Column::passage("passage"));
    let mut table =
        report.create_table(TableSchema { name: name.into(), columns, ..TableSchema::default() })?;
    passages.iter().try_for_each(|&Passage { section, line, text }| match label {
        PassageLabel::SectionAndLine => table.push(&row![section, line, text]),
        PassageLabel::Section => table.push(&row![section, text]),
        PassageLabel::Page => table.push(&row![format!("page {line}"), text]),
        PassageLabel::SheetRow => table.push(&row![format!("row {line}"), text]),
    })?;
    summarize(&mut table, passages.len(), total_count, "passage", search.as_ref())
}
