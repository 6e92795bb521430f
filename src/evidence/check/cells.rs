//! A cited cell, and whether a written number agrees with it.

use std::ops::Range;

use alala_types::Kind;
use anyhow::{Context, Result};

use super::proportion::{Proportion, Setting};
use crate::evidence::reading::{Style, Written, declared_scale, mentioned_scales, read};
use crate::record::{Cell, CitedCell, Source, StoredTable, Transcript};
use crate::store::Tables;

/// A passage is stored with its figure only this far; the whole is in its table.
const KEPT_TEXT: usize = 1000;
const MAX_VALUE_LENGTH: usize = 120;

/// A table, a row from 1, and a column.
pub(super) type Place<'a> = (&'a StoredTable, u64, usize);

/// A cell's zero-based indices in its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::evidence) struct Position {
    pub row: usize,
    pub column: usize,
}

#[derive(Clone)]
pub(in crate::evidence) struct Cited {
    pub cell: CitedCell,
    pub is_label: bool,
    pub is_prose: bool,
    /// The whole text of a cell that is too long to be a value.
    pub passage: Option<String>,
    pub position: Position,
    /// The cell's number, or each number in its text.
    values: Vec<Quantity>,
}

#[derive(Clone)]
struct Quantity {
    value: f64,
    /// Its span in the cell's text, if it has one.
    span: Range<usize>,
    /// Those that it may be in.
    scales: Vec<f64>,
    proportion: Proportion,
}

/// A value that rounds to a figure.
pub(in crate::evidence) struct Agreement {
    pub value: f64,
    /// The figure's magnitude in the cell's scale.
    pub stated: f64,
    /// The value's span in the cell's text, if it has one.
    pub span: Range<usize>,
    /// The values that would.
    pub range: [f64; 2],
    /// False if it rests on a guess at whether the value is a fraction, a percentage or basis points.
    pub is_certain: bool,
}

impl Cited {
    pub(super) fn read(
        source: &Source,
        (table, row, place): Place<'_>,
        transcript: &Transcript,
        tables: &mut Tables,
    ) -> Result<Self> {
        let cells = tables
            .rows(table, row - 1..row)?
            .pop()
            .with_context(|| format!("{} has lost row {row}", table.name))?;
        let (column, value) = (&table.columns[place], &cells[place]);
        let others = || {
            table
                .columns
                .iter()
                .zip(&cells)
                .filter(|(other, cell)| *other != column && **cell != Cell::Missing)
        };
        let row_unit =
            table.unit_column(place).map(|index| cells[index].to_string()).filter(|unit| !unit.is_empty());
        let labels: Vec<_> = others()
            .filter(|(other, _)| other.is_label())
            .map(|(it, cell)| (it.sql_name.clone(), cell.clone()))
            .collect();
        let unit = column.unit.clone().or(row_unit).filter(|_| !column.is_label());

        let all_labels = labels.iter().map(|(_, label)| label.to_string()).collect::<Vec<_>>().join(" ");
        let proportion = |size: f64| {
            let unit = unit.as_deref().unwrap_or_default();
            Proportion::of(&Setting { source, column, unit, labels: &all_labels, size }, transcript)
        };
        let values = match value {
            Cell::Missing => Vec::new(),
            Cell::Text(text) => {
                let mut numbers = read(text, Style::of(text));
                numbers.retain(|it| it.value.is_finite());
                let of_bare = match &numbers[..] {
                    [only] if only.span.len() == text.trim().len() => proportion(only.value),
                    _ => Proportion::Unstated,
                };
                let quantity = |it: Written| {
                    let proportion = it.notation.map_or(of_bare, Proportion::Stated);
                    Quantity { value: it.signed(), span: it.span, scales: it.scales, proportion }
                };
                numbers.into_iter().map(quantity).collect()
            }
            number => {
                // SDMX, the format of statistical offices, gives the scale as a power of ten in each row.
                let power = others()
                    .find(|(it, _)| column.sql_name == "obs_value" && it.sql_name.ends_with("unit_mult"));
                let declared = unit
                    .as_deref()
                    .and_then(declared_scale)
                    .or_else(|| declared_scale(&column.name).filter(|_| source.query.is_none()))
                    .or_else(|| Some(10f64.powf(power?.1.as_number()?)));
                let possible = || {
                    // The model chose the names in a query's result, so they set no scale.
                    if source.query.is_some() {
                        return vec![1.0];
                    }
                    let own = format!("{} {}", unit.as_deref().unwrap_or_default(), column.name);
                    let (caption, notes) =
                        (table.caption.as_deref().unwrap_or_default(), table.notes.join("\n"));
                    let (title, text) = (source.title(), &source.output.text);
                    let nearby = format!("{own} {title} {caption} {text:.2000} {notes:.2000} {all_labels}");
                    [1.0].into_iter().chain(mentioned_scales(&nearby, Style::Point)).collect()
                };
                let value = number.as_number().unwrap_or_default();
                let scales = declared.map_or_else(possible, |scale| vec![scale]);
                vec![Quantity { value, span: 0..0, scales, proportion: proportion(value.abs()) }]
            }
        };
        let passage = match value {
            Cell::Text(text) if column.kind == Kind::Passage || text.len() > MAX_VALUE_LENGTH => {
                Some(text.clone())
            }
            _ => None,
        };
        let value = if let Cell::Text(text) = value {
            Cell::Text(format!("{text:.KEPT_TEXT$}"))
        } else {
            value.clone()
        };
        let (flag, origin) = (table.format_flags(&cells, place), table.format_origin(row, place));
        let (table, measure) = (table.name.clone(), column.name.clone());
        Ok(Self {
            is_label: column.is_label() && column.kind != Kind::Text,
            is_prose: matches!(value, Cell::Text(_)),
            passage,
            position: Position { row: row as usize - 1, column: place },
            cell: CitedCell {
                table,
                column: column.sql_name.clone(),
                row,
                value,
                measure,
                labels,
                unit,
                flag,
                origin,
            },
            values,
        })
    }

    /// The most certain way in which the cell rounds to the number, if it does.
    pub fn agreement(&self, number: &Written) -> Option<Agreement> {
        self.list_agreements(number).min_by_key(|agreement| !agreement.is_certain)
    }

    /// Returns one agreement for each of the cell's numbers that rounds to `number`.
    pub fn list_agreements(&self, number: &Written) -> impl Iterator<Item = Agreement> {
        self.values.iter().filter_map(|quantity| quantity.agreement(number))
    }

    /// Returns the cell's only value, and its scale if that is certain.
    pub fn get_quantity(&self) -> Option<(f64, Option<f64>)> {
        let [quantity] = &self.values[..] else { return None };
        Some((quantity.value, <[f64; 1]>::try_from(&quantity.scales[..]).ok().map(|[scale]| scale)))
    }

    /// Returns what multiplies the cell's value into a percentage, if the source states that it is one.
    pub fn get_percent_factor(&self) -> Option<f64> {
        match self.values.first()?.proportion {
            Proportion::Stated(notation) => Some(100.0 / notation.in_whole()),
            Proportion::Fraction | Proportion::LikelyFraction => Some(100.0),
            Proportion::Ambiguous | Proportion::Unstated => None,
        }
    }
}

impl Quantity {
    fn agreement(&self, number: &Written) -> Option<Agreement> {
        let value = self.value;
        let factors = match number.notation {
            Some(notation) => self.proportion.factors(notation),
            None => self.scales.iter().map(|&scale| (scale, true)).collect(),
        };
        factors.into_iter().find_map(|(factor, is_certain)| {
            let round =
                |own: &f64| Some((rounds_to(value, factor / own, number)?, number.value * own / factor));
            let (range, stated) = number.scales.iter().find_map(round)?;
            Some(Agreement {
                value,
                stated,
                span: self.span.clone(),
                range,
                is_certain: is_certain || value == 0.0,
            })
        })
    }
}

/// A figure with no sign takes the value's. Its wording must then give the sign, as "fell by 3.2%" does.
pub(super) fn rounds_to(value: f64, factor: f64, number: &Written) -> Option<[f64; 2]> {
    let (low, high) = number.bounds();
    let (low, high) = (low / factor * (1.0 - 1e-13), high / factor * (1.0 + 1e-13));
    let range = if number.is_negative.unwrap_or(value < 0.0) { [-high, -low] } else { [low, high] };
    (range[0]..=range[1]).contains(&value).then_some(range)
}
