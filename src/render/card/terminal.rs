use anyhow::Result;
use console::{Alignment, measure_text_width};

use super::{excerpt, parts, qualifier, undrawn, value, web_address, whole};
use crate::plugin::{Found, Part};
use crate::record::Source;
use crate::render::chart::Plot;
use crate::render::numbers::grouped;
use crate::render::text_table::{fit, wrap_words};
use crate::render::{TextTable, inert_line, list_annotations};
use crate::store::Tables;

const MOST_ROWS: u64 = 50;

/// Inert lines. Only an address or a number can make one wider than `width`.
pub fn text(source: &Source, tables: &mut Tables, width: usize) -> Result<Vec<String>> {
    let (parts, fault) = parts(source, tables);
    let mut writer = Writer { source, tables, width };
    Ok([wrap_words(&fault.unwrap_or_default(), width), writer.parts(&parts)?].concat())
}

struct Writer<'a> {
    source: &'a Source,
    tables: &'a mut Tables,
    width: usize,
}

impl Writer<'_> {
    fn parts(&mut self, parts: &[Part]) -> Result<Vec<String>> {
        Ok(parts.iter().map(|part| self.part(part)).collect::<Result<Vec<_>>>()?.join(&String::new()))
    }

    fn part(&mut self, part: &Part) -> Result<Vec<String>> {
        let width = self.width;
        let wrap = |text: &str| wrap_words(text, width);
        Ok(match part {
            Part::Metrics(items) | Part::KeyValues(items) => pairs(items, width),
            Part::Text(text) => (value(text) + &qualifier(text)).lines().flat_map(wrap).collect(),
            Part::Badge(text) => wrap(&format!("‹{}{}›", value(text), qualifier(text))),
            Part::Link { label, url } => wrap(&value(label))
                .into_iter()
                .chain(web_address(url).map(|url| format!("  {url}")))
                .collect(),
            Part::Image { alt, .. } => wrap(&format!("Image: {}", value(alt))),
            Part::Table { table, columns } => {
                let (table, rows) = excerpt(table, columns, MOST_ROWS, self.tables)?;
                let more = table.row_count - rows.len() as u64;
                let mut lines = TextTable::of(&table, &rows).lines(Some(width));
                lines.extend((more > 0).then(|| format!("… and {} more rows", grouped(more))));
                lines.extend(
                    table.incomplete.iter().flat_map(|reason| wrap(&format!("Incomplete: {reason}"))),
                );
                lines.extend(
                    list_annotations(&table).flat_map(|(label, text)| wrap(&format!("{label}: {text}"))),
                );
                lines
            }
            Part::Chart { chart, table } => match Plot::new(chart, self.source, table, self.tables) {
                Ok(plot) => plot.text(width),
                Err(error) => [wrap(&undrawn(&error)), self.part(&whole(table))?].concat(),
            },
            Part::Section { title, parts } => {
                let rule = "─".repeat(measure_text_width(&inert_line(title)).min(width));
                [wrap(title), vec![rule], self.parts(parts)?].concat()
            }
            Part::Grid(parts) => self.parts(parts)?,
        })
    }
}

fn pairs(items: &[(&str, Found)], width: usize) -> Vec<String> {
    let widest = items.iter().map(|(label, _)| measure_text_width(&inert_line(label))).max();
    let label_width = widest.unwrap_or(0).min(width / 2);
    let pair = |(label, found): &(&str, Found)| {
        let lines =
            wrap_words(&(value(found) + &qualifier(found)), width.saturating_sub(label_width + 2).max(24));
        let labels = std::iter::once(inert_line(label)).chain(std::iter::repeat(String::new()));
        labels
            .zip(lines)
            .map(move |(label, line)| format!("{}  {line}", fit(&label, label_width, Alignment::Left)))
    };
    items.iter().flat_map(pair).collect()
}
