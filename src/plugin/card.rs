//! A card's names looked up in a result, both to validate a plugin and to show the card.

use alala_types::{Block, Chart, ChartKind, Field, Item, Output};
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::record::{Cell, StoredColumn, StoredTable};
use crate::store::Tables;

const MOST_DEPTH: usize = 4;
/// Blocks and labelled values together.
const MOST_PARTS: usize = 200;
/// Tables, charts and images, which are costly to show.
const MOST_EXHIBITS: usize = 20;

/// A block whose names all exist.
#[derive(Debug)]
pub enum Part<'a> {
    Metrics(Vec<(&'a str, Found<'a>)>),
    KeyValues(Vec<(&'a str, Found<'a>)>),
    Text(Found<'a>),
    Badge(Found<'a>),
    Link { label: Found<'a>, url: Found<'a> },
    Table { table: &'a StoredTable, columns: Vec<usize> },
    Chart { chart: &'a Chart, table: &'a StoredTable },
    Image { url: Found<'a>, alt: Found<'a> },
    Section { title: &'a str, parts: Vec<Self> },
    Grid(Vec<Self>),
}

/// A field's value.
#[derive(Debug)]
pub struct Found<'a> {
    pub value: Cell,
    /// For a table's cell.
    pub column: Option<&'a StoredColumn>,
    pub unit: Option<String>,
    pub flag: Option<String>,
}

/// The parts of an output's card, which are none if it has no card.
pub fn resolve_card<'a>(
    output: &'a Output,
    stored: &'a [StoredTable],
    tables: &mut Tables,
) -> Result<Vec<Part<'a>>> {
    let mut resolver = Resolver { data: &output.data, stored, tables, parts: 0, exhibits: 0 };
    resolver.blocks(output.card.as_deref().unwrap_or_default(), 1).context("the card is broken")
}

struct Resolver<'a, 't> {
    data: &'a Value,
    stored: &'a [StoredTable],
    tables: &'t mut Tables,
    parts: usize,
    exhibits: usize,
}

impl<'a> Resolver<'a, '_> {
    fn blocks(&mut self, blocks: &'a [Block], depth: usize) -> Result<Vec<Part<'a>>> {
        ensure!(depth <= MOST_DEPTH, "its blocks nest more than {MOST_DEPTH} deep");
        self.count(blocks.len())?;
        blocks.iter().map(|block| self.block(block, depth)).collect()
    }

    fn block(&mut self, block: &'a Block, depth: usize) -> Result<Part<'a>> {
        self.exhibits +=
            usize::from(matches!(block, Block::Table { .. } | Block::Chart(_) | Block::Image { .. }));
        ensure!(self.exhibits <= MOST_EXHIBITS, "it has more than {MOST_EXHIBITS} tables, charts and images");
        Ok(match block {
            Block::Metrics(items) => Part::Metrics(self.items(items)?),
            Block::KeyValues(items) => Part::KeyValues(self.items(items)?),
            Block::Text(field) => Part::Text(self.field(field)?),
            Block::Badge(field) => Part::Badge(self.field(field)?),
            Block::Link { label, url } => Part::Link { label: self.field(label)?, url: self.field(url)? },
            Block::Image { url, alt } => Part::Image { url: self.field(url)?, alt: self.field(alt)? },
            Block::Table { table, columns } => {
                let table = self.table(table)?;
                ensure!(
                    columns.len() <= table.columns.len(),
                    "it names more columns than {:?} has",
                    table.title
                );
                let columns = match columns.is_empty() {
                    true => (0..table.columns.len()).collect(),
                    false => columns.iter().map(|name| find_column(table, name)).collect::<Result<_>>()?,
                };
                Part::Table { table, columns }
            }
            Block::Chart(chart) => {
                let table = self.table(&chart.table)?;
                ChartColumns::find(chart, table)?;
                Part::Chart { chart, table }
            }
            Block::Section { title, blocks } => {
                Part::Section { title, parts: self.blocks(blocks, depth + 1)? }
            }
            Block::Grid(blocks) => Part::Grid(self.blocks(blocks, depth + 1)?),
        })
    }

    fn items(&mut self, items: &'a [Item]) -> Result<Vec<(&'a str, Found<'a>)>> {
        self.count(items.len())?;
        items.iter().map(|item| Ok((item.label.as_str(), self.field(&item.value)?))).collect()
    }

    fn count(&mut self, parts: usize) -> Result<()> {
        self.parts += parts;
        ensure!(self.parts <= MOST_PARTS, "it has more than {MOST_PARTS} blocks and values; use a table");
        Ok(())
    }

    fn field(&mut self, field: &Field) -> Result<Found<'a>> {
        let value = match field {
            Field::Text(text) => excerpt(text),
            Field::Data(pointer) => match self.data.pointer(pointer) {
                None => bail!("the data has no {pointer:.200}; a pointer looks like /station/name"),
                Some(Value::Array(_) | Value::Object(_)) => bail!("{pointer:.200} is not a single value"),
                Some(Value::Bool(it)) => excerpt(if *it { "yes" } else { "no" }),
                Some(Value::String(text)) => excerpt(text),
                Some(number_or_null) => serde_json::from_value(number_or_null.clone())?,
            },
            Field::Cell { table, row, column } => return self.cell(self.table(table)?, *row, column),
        };
        Ok(Found { value, column: None, unit: None, flag: None })
    }

    fn cell(&mut self, table: &'a StoredTable, row: i64, column: &str) -> Result<Found<'a>> {
        let (column, count) = (find_column(table, column)?, table.row_count);
        let place = if row < 0 { count.checked_add_signed(row) } else { (row as u64).checked_sub(1) };
        let place = place.filter(|place| *place < count).with_context(|| {
            format!("table {:?} has no row {row}: it has {count}, counted from 1", table.title)
        })?;
        let row = self.tables.rows(table, place..place + 1)?.concat();
        let value = match &row[column] {
            Cell::Text(text) => excerpt(text),
            other => other.clone(),
        };
        let beside = |place: Option<usize>| Some(row[place?].to_string()).filter(|it| !it.is_empty());
        let unit = table.columns[column].unit.clone().or_else(|| beside(table.unit_column(column)));
        let is_measure = value.as_number().is_some() && !table.columns[column].is_label();
        let (unit, flag) =
            (unit.filter(|_| is_measure), beside(table.flag_column(column)).filter(|_| is_measure));
        Ok(Found { value, column: Some(&table.columns[column]), unit, flag })
    }

    fn table(&self, title: &str) -> Result<&'a StoredTable> {
        self.stored.iter().find(|table| table.title == title).with_context(|| {
            let titles: Vec<_> = self.stored.iter().map(|table| &table.title).collect();
            format!("there is no table {title:?}, only {titles:?}")
        })
    }
}

fn excerpt(text: &str) -> Cell {
    Cell::Text(match text.char_indices().nth(4000) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    })
}

/// The places of the columns that a chart names.
pub struct ChartColumns {
    pub x: usize,
    /// Each with its axis: 0, or 1 for the second.
    pub y: Vec<(usize, usize)>,
    pub series: Option<usize>,
}

impl ChartColumns {
    pub fn find(chart: &Chart, table: &StoredTable) -> Result<Self> {
        ensure!(!chart.y.is_empty(), "`y` needs a numeric column of: {}", outline(table));
        ensure!(
            chart.y2.is_empty() || chart.kind != ChartKind::HorizontalBar,
            "horizontal bars have no second axis; leave `y2` out, or use `bar`"
        );
        let x = find_column(table, &chart.x)?;
        let mut y = Vec::new();
        for (name, axis) in chart.y.iter().map(|it| (it, 0)).chain(chart.y2.iter().map(|it| (it, 1))) {
            let place = find_column(table, name)?;
            ensure!(
                table.columns[place].kind.is_numeric(),
                "{name:?} is not numeric. In every kind of chart, `x` has the labels and `y` the numbers. \
                 The columns are: {}",
                outline(table),
            );
            ensure!(place != x && y.iter().all(|&(other, _)| other != place), "{name:?} is named twice");
            y.push((place, axis));
        }
        let series = chart.series.as_deref().map(|name| find_column(table, name)).transpose()?;
        // Splitting by x would give each value a series of its own.
        Ok(Self { x, y, series: series.filter(|&series| series != x) })
    }
}

fn find_column(table: &StoredTable, name: &str) -> Result<usize> {
    table.column(name).with_context(|| format!("there is no column {name:?}, only: {}", outline(table)))
}

fn outline(table: &StoredTable) -> String {
    let column = |it: &StoredColumn| {
        format!("{}{}", it.sql_name, if it.kind.is_numeric() { " (numeric)" } else { "" })
    };
    let more = if table.columns.len() > 80 { ", …" } else { "" };
    table.columns.iter().take(80).map(column).collect::<Vec<_>>().join(", ") + more
}
