//! Whether a number is anywhere in a source.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use alala_types::Kind;
use anyhow::Result;

use super::cells::rounds_to;
use super::proportion::Proportion;
use crate::evidence::reading::{Style, Written, declared_scale, read};
use crate::record::{Cell, Source};
use crate::store::Tables;

/// Each source's numbers in order, gathered when it is first asked about.
#[derive(Default)]
pub(super) struct Contents(HashMap<u32, Vec<f64>>);

impl Contents {
    /// A value that rounds to the number, and the range of those that would.
    pub fn find(
        &mut self,
        source: &Source,
        number: &Written,
        tables: &mut Tables,
    ) -> Result<Option<(f64, [f64; 2])>> {
        let values = match self.0.entry(source.number) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(gather(source, tables)?),
        };
        let columns = source.tables.iter().flat_map(|table| &table.columns);
        let declared = columns.filter_map(|column| declared_scale(&column.heading()));
        let proportions = number.notation.into_iter().flat_map(|it| Proportion::Ambiguous.factors(it));
        let cell_scales = [1.0].into_iter().chain(proportions.map(|(factor, _)| factor)).chain(declared);
        let factors =
            cell_scales.flat_map(|cell| number.scales.iter().map(move |own| cell / own)).chain([1.0]);
        let (low, high) = number.bounds();
        let mut candidates = factors.flat_map(|factor| [(factor, low / factor), (factor, -high / factor)]);
        Ok(candidates.find_map(|(factor, from)| {
            let value = *values.get(values.partition_point(|&value| value < from - from.abs() * 1e-13))?;
            rounds_to(value, factor, number).map(|range| (value, range))
        }))
    }
}

fn gather(source: &Source, tables: &mut Tables) -> Result<Vec<f64>> {
    let mut values: Vec<_> = source.tables.iter().map(|table| table.row_count as f64).collect();
    add_text(&source.output.text, None, &mut values);
    for table in &source.tables {
        for text in table.caption.iter().chain(&table.warnings).chain(&table.notes) {
            add_text(text, None, &mut values);
        }
        tables.each_row(table, |row| {
            for (cell, column) in row.iter().zip(&table.columns) {
                match (cell, column.kind) {
                    (Cell::Text(text), Kind::Passage) => add_text(text, None, &mut values),
                    // A number that stayed text, or one in a remark. Codes such as `A17` have none.
                    (Cell::Text(text), Kind::Text)
                        if text.starts_with(|c: char| !c.is_alphabetic()) || text.len() > 40 =>
                    {
                        add_text(text, Some(Style::Point), &mut values);
                    }
                    (other, _) => values.extend(other.as_number()),
                }
            }
            Ok(())
        })?;
    }
    values.sort_unstable_by(f64::total_cmp);
    Ok(values)
}

fn add_text(text: &str, style: Option<Style>, values: &mut Vec<f64>) {
    if let Ok(plain) = text.parse::<i64>() {
        return values.push(plain as f64);
    }
    for number in
        read(text, style.unwrap_or_else(|| Style::of(text))).iter().filter(|it| it.value.is_finite())
    {
        values.extend(number.scales.iter().map(|scale| number.signed() * scale));
    }
}
