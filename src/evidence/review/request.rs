//! Writes the review's request. Nothing in it shows a value, or which cell was cited.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;
use serde_json::json;

use super::Review;
use crate::evidence::check::{Check, Position, TableIndex, Undecided, list_passage_numbers};
use crate::evidence::language::extract_terms;
use crate::record::Transcript;
use crate::store::Tables;

/// Of a longer table, the rows that share the most terms with the items are listed.
const MAX_ROW_COUNT: usize = 150;
const MAX_EXCERPT_LENGTH: usize = 1500;

fn quote(text: &str) -> String {
    json!(text).to_string()
}

impl Review {
    /// Returns the user message, or `None` if no item fits in `max_length` bytes. Items that do not fit are dropped.
    pub fn format_request(
        &mut self,
        max_length: usize,
        transcript: &Transcript,
        tables: &mut Tables,
    ) -> Result<Option<String>> {
        let mut check = Check::new("", transcript, tables);
        let question = transcript.user_messages().next_back().map_or("", |message| &message.text);
        while !self.items.is_empty() {
            let mut request = format!("Question: {}\n", quote(&format!("{question:.1000}")));
            let mut items_by_table = BTreeMap::<String, Vec<&Undecided>>::new();
            for item in &self.items {
                let index = check.load_index(&item.cited.cell.table)?;
                let siblings = check.list_siblings(&index, item.cited.position.column).into_iter().take(4);
                for name in
                    siblings.filter(|_| item.cited.passage.is_none()).chain([item.cited.cell.table.as_str()])
                {
                    items_by_table.entry(name.to_owned()).or_default().push(item);
                }
            }
            for (name, items) in items_by_table {
                request += &self.describe_table(&*check.load_index(&name)?, &items, transcript)?;
            }
            request += "\nItems:\n";
            for (id, item) in (1..).zip(&self.items) {
                let headings = if item.headings.is_empty() {
                    String::new()
                } else {
                    format!(" under {}", json!(item.headings))
                };
                writeln!(
                    request,
                    "{id}.{}{headings} {}",
                    if item.needs_relation { " compare" } else { "" },
                    quote(&self.mask_figures(item))
                )?;
            }
            if request.len() <= max_length {
                return Ok(Some(request));
            }
            self.items.truncate(self.items.len() / 2);
        }
        Ok(None)
    }

    /// Returns the item's text with each figure's digits masked, and without citations.
    fn mask_figures(&self, item: &Undecided) -> String {
        let (text, own) = (&self.text, &item.number.span);
        let start = text
            .ceil_char_boundary(item.passage_span.start.max(own.start.saturating_sub(MAX_EXCERPT_LENGTH)));
        let end = text.floor_char_boundary(item.passage_span.end.min(own.end + MAX_EXCERPT_LENGTH));
        let (mut masked, mut offset) = (String::new(), start);
        for span in self.hidden_spans.iter().filter(|span| span.end > start && span.start < end) {
            masked += &text[offset..span.start.max(offset)];
            offset = span.end;
            let figure = &text[span.clone()];
            if !figure.starts_with('[') {
                masked += &mask_digits(figure, if span == own { "<FIGURE>" } else { "<n>" });
            }
        }
        masked += &text[offset.min(end)..end];
        match item.number.value.is_nan() {
            true => {
                format!("{} (<FIGURE> is the value that \"{}\" is about)", masked.trim(), &text[own.clone()])
            }
            false => masked.trim().to_owned(),
        }
    }

    fn describe_table(
        &self,
        index: &TableIndex,
        items: &[&Undecided],
        transcript: &Transcript,
    ) -> Result<String> {
        let table = index.table;
        let caption = table.caption.as_deref().unwrap_or(&table.title);
        let mut text = format!(
            "\nTable {}: {} {}\n",
            table.name,
            quote(&format!("{:.200}", index.source.title())),
            quote(&format!("{caption:.500}"))
        );
        if index.source.query.is_some() {
            for source in transcript.with_inputs(&[index.source.number]) {
                for input in source.tables.iter().filter(|input| {
                    source.query.as_ref().is_some()
                        || index.source.query.iter().any(|query| query.tables.contains(&input.name))
                }) {
                    let columns: Vec<_> = input
                        .columns
                        .iter()
                        .take(60)
                        .map(|column| format!("{} = {:.80}", column.sql_name, column.heading()))
                        .collect();
                    match &source.query {
                        Some(query) => {
                            writeln!(text, "{} is the result of {}", input.name, quote(&query.sql))?
                        }
                        None => writeln!(
                            text,
                            "{} is {} with {}",
                            input.name,
                            quote(input.caption.as_deref().unwrap_or(source.title())),
                            json!(columns)
                        )?,
                    }
                }
            }
        }
        let mut passages: Vec<_> = items
            .iter()
            .filter_map(|item| {
                Some((item.cited.cell.row, &item.cited.cell.column, item.cited.passage.as_ref()?))
            })
            .collect();
        passages.sort();
        passages.dedup();
        for (row, column, passage) in &passages {
            writeln!(text, "Passage {}:{row}:{column}: {}", table.name, quote(&mask_passage(passage)))?;
        }
        if passages.len() == items.len() || items.iter().all(|item| item.cited.passage.is_some()) {
            return Ok(text);
        }
        let value_column = items[0].cited.position.column;
        text += "Columns:\n";
        let is_cited = |column: usize| {
            items
                .iter()
                .any(|item| item.cited.cell.table == table.name && item.cited.position.column == column)
        };
        let measures: Vec<_> = index.list_measures().collect();
        for (_, column) in table
            .columns
            .iter()
            .enumerate()
            .filter(|(column, _)| measures.contains(column) || is_cited(*column))
        {
            writeln!(text, "{} {}", column.sql_name, quote(&format!("{:.200}", column.heading())))?;
        }
        let names: Vec<_> = index
            .list_dimensions(value_column)
            .map(|dimension| format!("{:.80}", table.columns[dimension.column].name))
            .collect();
        writeln!(text, "Rows, labelled by {}:", json!(names))?;
        for row in self.select_rows(index, items) {
            let labels: Vec<_> = index
                .list_dimensions(value_column)
                .map(|dimension| format!("{:.150}", dimension.get_label(row).text))
                .collect();
            writeln!(text, "{} {}", row + 1, json!(labels))?;
        }
        Ok(text)
    }

    fn select_rows(&self, index: &TableIndex, items: &[&Undecided]) -> Vec<usize> {
        let mut selected = Vec::new();
        for item in items {
            let terms = extract_terms(&format!("{} {}", item.headings.join(" "), self.mask_figures(item)));
            let count_shared = |row: usize| {
                index
                    .list_labels(Position { row, column: 0 })
                    .chain(index.dimensions.first().map(|first| first.get_label(row)))
                    .map(|label| label.terms.intersection(&terms).count())
                    .sum::<usize>()
            };
            let mut rows: Vec<_> = (0..index.get_row_count()).collect();
            rows.sort_by_cached_key(|&row| std::cmp::Reverse(count_shared(row)));
            // The cited row comes with its neighbours, so that it does not stand out.
            let block = item.cited.position.row / 10 * 10;
            selected.extend(
                rows.into_iter().take(MAX_ROW_COUNT).chain(block..index.get_row_count().min(block + 10)),
            );
        }
        selected.sort_unstable();
        selected.dedup();
        selected
    }
}

/// Replaces a figure's digits with `mask`, keeping its currency, scale and percent sign.
fn mask_digits(figure: &str, mask: &str) -> String {
    match figure.find(|c: char| c.is_ascii_digit()).zip(figure.rfind(|c: char| c.is_ascii_digit())) {
        Some((first, last)) => format!("{}{mask}{}", &figure[..first], &figure[last + 1..]),
        None => mask.to_owned(),
    }
}

fn mask_passage(passage: &str) -> String {
    let (mut masked, mut offset) = (String::new(), 0);
    for (slot, number) in (1..).zip(list_passage_numbers(passage)) {
        masked += &passage[offset..number.span.start];
        masked += &mask_digits(&passage[number.span.clone()], &format!("<#{slot}>"));
        offset = number.span.end;
    }
    masked + &passage[offset..]
}
