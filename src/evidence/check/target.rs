//! What a marker names.

use std::ops::Range;

use alala_types::Kind;
use anyhow::Result;

use super::cells::{Cited, Place};
use crate::evidence::markers::Marker;
use crate::evidence::reading::{Notation, Role, Style, Written, read};
use crate::record::{CitedCell, Source, StoredColumn, StoredTable, Transcript};
use crate::store::Tables;

pub(super) struct Target {
    pub span: Range<usize>,
    pub source: u32,
    /// What it names that does not exist.
    pub fault: Option<String>,
    pub cell: Option<Cited>,
    /// Numbers in the names, units and labels around the cell, like those in "aged 15–64".
    pub label_numbers: Vec<LabelNumber>,
}

pub(super) struct LabelNumber {
    pub text: String,
    value: f64,
    notation: Option<Notation>,
}

impl LabelNumber {
    fn all_in(label: &str) -> Vec<Self> {
        // An underscore would hide the numbers in `age_15_64`.
        let label = format!("{label:.300}").replace('_', " / ");
        let numbers = read(&label, Style::Point).into_iter().filter(|it| it.role != Role::Structure);
        numbers
            .map(|it| Self { text: label[it.span].to_owned(), value: it.value, notation: it.notation })
            .collect()
    }

    pub fn could_be(&self, number: &Written) -> bool {
        (self.value, self.notation) == (number.value, number.notation)
    }
}

impl Target {
    pub fn of(marker: &Marker, transcript: &Transcript, tables: &mut Tables) -> Result<Self> {
        let mut target = Self {
            span: marker.span.clone(),
            source: marker.source,
            fault: None,
            cell: None,
            label_numbers: Vec::new(),
        };
        match locate(marker, transcript) {
            Err(fault) => target.fault = Some(fault),
            Ok((source, place)) => {
                let mut texts = vec![source.title().to_owned()];
                if let Some((table, row, column)) = place {
                    let cited = Cited::read(source, (table, row, column), transcript, tables)?;
                    let CitedCell { labels, measure, unit, .. } = &cited.cell;
                    texts.extend(
                        labels
                            .iter()
                            .map(|(_, label)| label.to_string())
                            .chain([measure.clone()])
                            .chain(unit.clone()),
                    );
                    target.cell = Some(cited);
                }
                target.label_numbers = texts.iter().flat_map(|text| LabelNumber::all_in(text)).collect();
            }
        }
        Ok(target)
    }

    /// Whether the model meant one cell, rightly or not.
    pub fn names_a_cell(&self) -> bool {
        self.cell.is_some() || self.fault.is_some()
    }
}

fn locate<'a>(
    marker: &Marker,
    transcript: &'a Transcript,
) -> Result<(&'a Source, Option<Place<'a>>), String> {
    let Marker { source: number, table: name, .. } = marker;
    let source = transcript.source(*number).ok_or_else(|| format!("there is no source {number}"))?;
    let Some(row) = marker.row else { return Ok((source, None)) };
    let named = source.tables.iter().find(|table| table.name == *name);
    // With no table's number given, a column that only one table has says which is meant.
    let has_column =
        |table: &&StoredTable| marker.column.as_ref().is_none_or(|column| table.column(column).is_some());
    let holders: Vec<_> = source.tables.iter().filter(has_column).collect();
    let only = holders.first().copied().filter(|_| holders.len() == 1 && !name.contains('_'));
    let table = named
        .filter(has_column)
        .or(only)
        .or(named)
        .ok_or_else(|| format!("source {number} has no table {name}"))?;
    if !(1..=table.row_count).contains(&row) {
        return Err(format!("{} has no row {row}", table.name));
    }
    let column = match &marker.column {
        Some(column) => {
            let by_heading = || {
                table.columns.iter().position(|it| {
                    it.heading() == *column || column.starts_with(&format!("{} (", it.sql_name))
                })
            };
            Some(
                table
                    .column(column)
                    .or_else(by_heading)
                    .ok_or_else(|| format!("{} has no column {column:.60}", table.name))?,
            )
        }
        None => sole_value_column(table),
    };
    Ok((source, column.map(|column| (table, row, column))))
}

fn sole_value_column(table: &StoredTable) -> Option<usize> {
    let only = |wanted: fn(&StoredColumn) -> bool| {
        let mut places = (0..table.columns.len()).filter(|&place| wanted(&table.columns[place]));
        places.next().filter(|_| places.next().is_none())
    };
    only(|column| column.kind == Kind::Passage)
        .or_else(|| only(|column| column.kind.is_numeric() && !column.is_label()))
}
