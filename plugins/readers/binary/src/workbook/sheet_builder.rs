//! Turns the styled cells of any workbook format into a grid.

use std::collections::BTreeSet;
use std::ops::Range;

use alala_sdk::prelude::*;
use calamine::{DataRef, Dimensions};
use grid::{Attributes, CellRange, Grid, RichText, Value};

use super::formula::SumAxis;
use super::layout::{HiddenRanges, Position};
use super::number_format::{Epoch, FormattedValue};
use super::style::{Style, TextRun};

#[derive(Clone, Copy)]
pub enum Content<'a> {
    Empty,
    Text(&'a str),
    Runs(&'a [TextRun]),
    Number(f64),
    Date(&'a str),
    Uncalculated,
}

pub struct SheetBuilder {
    grid: Grid,
    epoch: Epoch,
}

impl SheetBuilder {
    pub fn new(epoch: Epoch) -> Self {
        Self { grid: Grid::default(), epoch }
    }

    /// Adds a value from `calamine`. `runs` are those of its text, if that is rich.
    pub fn add_data(
        &mut self,
        position: Position,
        data: &DataRef,
        runs: Option<&[TextRun]>,
        style: &Style,
        sum_axis: Option<SumAxis>,
    ) -> Result<()> {
        let has_superscript = |runs: &&[TextRun]| {
            style.font.is_superscript || runs.iter().any(|run| run.is_superscript == Some(true))
        };
        let convert_text = |text| runs.filter(has_superscript).map_or(Content::Text(text), Content::Runs);
        let content = match data {
            DataRef::Empty => Content::Empty,
            DataRef::SharedString(text) => convert_text(text),
            DataRef::String(text) | DataRef::DurationIso(text) => convert_text(text),
            DataRef::DateTimeIso(text) => Content::Text(text),
            DataRef::Bool(is_true) => Content::Text(if *is_true { "true" } else { "false" }),
            DataRef::Error(error) => Content::Text(&error.to_string()),
            DataRef::Int(integer) => Content::Number(*integer as f64),
            DataRef::Float(number) => Content::Number(*number),
            DataRef::DateTime(datetime) => Content::Number(datetime.as_f64()),
        };
        self.add_cell(position, content, style, sum_axis)
    }

    pub fn add_cell(
        &mut self,
        (row, column): Position,
        content: Content,
        style: &Style,
        sum_axis: Option<SumAxis>,
    ) -> Result<()> {
        let mut attributes = Attributes {
            indent: style.indent,
            is_bold: style.font.is_bold,
            is_column_sum: sum_axis == Some(SumAxis::Column),
            is_row_sum: sum_axis == Some(SumAxis::Row),
            ..Attributes::NONE
        };
        let formatted;
        let value = match content {
            Content::Empty => return Ok(()),
            Content::Runs(runs) => {
                let mut text = RichText::default();
                for run in runs.iter().filter(|run| !run.text.is_empty()) {
                    if run.is_superscript.unwrap_or(style.font.is_superscript) {
                        text.push_superscript(&run.text);
                    } else {
                        text.push(&run.text);
                    }
                }
                return self.grid.set_rich_text(row, column, text, attributes);
            }
            Content::Text(text) if style.font.is_superscript => {
                attributes.marker = Some(text.trim().to_owned()).filter(|marker| !marker.is_empty());
                Value::Text("")
            }
            Content::Number(number) if style.font.is_superscript && is_footnote_number(number) => {
                attributes.marker = Some(number.abs().to_string());
                Value::Text("")
            }
            Content::Number(number) => match &style.number_format {
                None => Value::Number(number),
                Some(format) => {
                    formatted = format.apply(number, self.epoch, &mut attributes);
                    match &formatted {
                        FormattedValue::Number(number) => Value::Number(*number),
                        FormattedValue::Code(code) => Value::Code(code),
                        FormattedValue::Date(date) => Value::Date(date),
                        FormattedValue::Time(time) => Value::Text(time),
                    }
                }
            },
            Content::Text(text) => Value::Text(text),
            Content::Date(date) => Value::Date(date),
            Content::Uncalculated => Value::Uncalculated,
        };
        self.grid.set(row, column, value, &attributes)
    }

    pub fn finish(self, merges: Vec<CellRange>, hidden: HiddenRanges) -> Grid {
        let mut grid = self.grid;
        grid.sort();
        grid.merges = merges;
        grid.merges.retain(|merge| !merge.rows.is_empty() && !merge.columns.is_empty());
        grid.hidden_rows = select_indexes(hidden.rows, grid.cells().map(|cell| cell.row));
        grid.hidden_columns = select_indexes(hidden.columns, grid.cells().map(|cell| cell.column));
        grid.has_filter = hidden.has_filter && !grid.hidden_rows.is_empty();
        grid
    }
}

/// Excel stores a typed `(2)` as -2. Larger numbers and fractions are values, whatever their font.
fn is_footnote_number(number: f64) -> bool {
    number.fract() == 0.0 && (1.0..100.0).contains(&number.abs())
}

pub fn convert_merges(merges: Vec<Dimensions>) -> Vec<CellRange> {
    let convert = |Dimensions { start, end }| CellRange {
        rows: start.0..end.0.saturating_add(1),
        columns: start.1..end.1.saturating_add(1),
    };
    merges.into_iter().map(convert).collect()
}

/// Returns those of `indexes` that lie in one of the disjoint `ranges`.
fn select_indexes(mut ranges: Vec<Range<u32>>, indexes: impl Iterator<Item = u32>) -> BTreeSet<u32> {
    let mut selected = BTreeSet::new();
    if !ranges.is_empty() {
        ranges.sort_unstable_by_key(|range| range.end);
        selected.extend(indexes.filter(|index| {
            ranges
                .get(ranges.partition_point(|range| range.end <= *index))
                .is_some_and(|range| range.contains(index))
        }));
    }
    selected
}
