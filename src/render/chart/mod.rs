//! Charts of stored tables: read and checked once, then drawn as SVG or as text.

mod axis;
mod canvas;
mod domain;
mod frame;
mod labels;
mod marks;
mod reading;
mod svg;
mod terminal;
#[cfg(test)]
mod tests;
mod thinning;
mod time;

use alala_types::{Chart, ChartKind};
use anyhow::{Context, Result, ensure};

use self::domain::{Domain, Scale};
use self::labels::{clean, listed};
use super::numbers::grouped;
use crate::record::{Source, StoredTable, Transcript};
use crate::store::Tables;

/// Dark colours and hover marks, for a page that shows [`Plot::inline`].
pub const CSS: &str = include_str!("chart.css");

const MOST_SERIES: usize = 30;
/// With most of them in grey.
const MOST_SERIES_IF_HIGHLIGHTED: usize = 100;
const MOST_BARS: usize = 300;

/// A chart's data, resolved and checked.
#[derive(Debug)]
pub struct Plot {
    kind: ChartKind,
    title: String,
    domain: Domain,
    series: Vec<Series>,
    /// What the first and the second axis measure, with their units.
    captions: [String; 2],
    notes: Vec<String>,
    credit: String,
}

#[derive(Debug, Default)]
struct Series {
    name: String,
    /// The SQL name of its column.
    column: String,
    unit: Option<String>,
    /// 1 for the second axis.
    axis: usize,
    /// None for grey.
    colour: Option<usize>,
    /// In the order of x, without missing values.
    points: Vec<Point>,
}

#[derive(Clone, Debug, Default)]
struct Point {
    x: f64,
    y: f64,
    /// From 1.
    row: u64,
    /// Its x as the table has it or, in a scatter chart, its row's name.
    label: String,
    flag: Option<String>,
    /// A line joins only the points of one run.
    run: usize,
    /// Another bar or dot is highlighted.
    muted: bool,
}

impl Plot {
    /// An error says what to ask for instead.
    pub fn new(chart: &Chart, source: &Source, table: &StoredTable, tables: &mut Tables) -> Result<Self> {
        let reading::Reading { domain, series, captions, mut notes } = reading::read(chart, table, tables)?;
        notes.extend(table.incomplete.iter().map(|reason| format!("Incomplete: {reason}")));
        notes.extend(source.query.iter().flat_map(|query| query.notes.clone()));
        let title = [&chart.title, source.title()].into_iter().find(|title| !title.trim().is_empty());
        let mut plot = Self {
            kind: chart.kind,
            title: clean(title.unwrap_or(&table.title)),
            domain,
            series,
            captions,
            notes: notes.iter().map(|note| clean(note)).collect(),
            credit: credit(source, &[source]),
        };
        plot.check_bars()?;
        plot.highlight(&chart.highlight)?;
        plot.thin();
        Ok(plot)
    }

    /// A chart that names a table by its SQL name. A computed table is credited to what it came from.
    pub fn in_conversation(chart: &Chart, transcript: &Transcript, tables: &mut Tables) -> Result<Self> {
        let (source, table) = transcript.table(&chart.table).with_context(|| {
            let names: Vec<_> = transcript.tables().map(|table| &table.name).collect();
            match names.is_empty() {
                true => "there is no table yet; fetch the data first".to_owned(),
                false => format!("there is no table {:?}, only {}", chart.table, listed(names, 40)),
            }
        })?;
        let credit = credit(source, &transcript.with_inputs(&[source.number]));
        Ok(Self { credit, ..Self::new(chart, source, table, tables)? })
    }

    /// What it shows, in a sentence or two.
    pub fn summary(&self) -> String {
        let names = listed(self.series.iter().map(|series| &series.name), 6);
        let by_x = |a: &&Point, b: &&Point| a.x.total_cmp(&b.x);
        let span = match (self.points().min_by(by_x), self.points().max_by(by_x)) {
            (Some(first), Some(last)) if self.kind != ChartKind::Scatter && first.x < last.x => {
                format!(", from {} to {}", first.label, last.label)
            }
            _ => String::new(),
        };
        let notes: String = self.notes.iter().map(|note| format!(" {note}")).collect();
        format!("{names} by {}{span}.{notes}", self.domain.name)
    }

    fn points(&self) -> impl Iterator<Item = &Point> {
        self.series.iter().flat_map(|series| &series.points)
    }

    fn on_axis(&self, axis: usize) -> impl Iterator<Item = &Series> {
        self.series.iter().filter(move |series| series.axis == axis)
    }

    fn bars_per_slot(&self) -> usize {
        if has_bars(self.kind) && self.kind != ChartKind::StackedBar { self.on_axis(0).count() } else { 1 }
    }

    fn check_bars(&self) -> Result<()> {
        let bars = self.domain.slots.len() * self.bars_per_slot();
        ensure!(
            bars <= MOST_BARS || !has_bars(self.kind) && self.domain.scale != Scale::Categories,
            "{} {} cannot be read; the most is {MOST_BARS}. Aggregate or keep the largest with query_tables, \
             or draw a line over dates or numbers",
            grouped(bars),
            if has_bars(self.kind) { "bars" } else { "categories" },
        );
        Ok(())
    }

    /// Gives out colours. A name picks a series or else the bars or dots with that label.
    fn highlight(&mut self, names: &[String]) -> Result<()> {
        let same = |name: &String, other: &str| clean(name).eq_ignore_ascii_case(other);
        let is_series = |name: &String, it: &Series| same(name, &it.name) || same(name, &it.column);
        let (of_series, of_points): (Vec<_>, Vec<_>) =
            names.iter().partition(|name| self.series.iter().any(|series| is_series(name, series)));
        for name in &of_points {
            ensure!(
                self.kind != ChartKind::Line && self.points().any(|point| same(name, &point.label)),
                "there is no {name:?} to highlight; the series are {}",
                listed(self.series.iter().map(|series| &series.name), MOST_SERIES),
            );
        }
        let mut colours = 0..;
        for series in &mut self.series {
            if of_series.is_empty() || of_series.iter().any(|name| is_series(name, series)) {
                series.colour = colours.next();
            }
            for point in &mut series.points {
                point.muted = !of_points.is_empty() && !of_points.iter().any(|it| same(it, &point.label));
            }
        }
        ensure!(colours.start <= MOST_SERIES, too_many_series());
        Ok(())
    }
}

fn has_bars(kind: ChartKind) -> bool {
    !matches!(kind, ChartKind::Line | ChartKind::Scatter)
}

fn too_many_series() -> String {
    format!(
        "too many series: the most is {MOST_SERIES}, or {MOST_SERIES_IF_HIGHLIGHTED} with a few named in \
         `highlight`. Filter or aggregate with query_tables"
    )
}

fn credit(source: &Source, inputs: &[&Source]) -> String {
    let fetched = inputs.iter().filter(|input| input.query.is_none());
    let mut names: Vec<_> =
        fetched.map(|it| clean(it.output.credit.as_deref().unwrap_or(it.title()))).collect();
    names.dedup();
    match &source.query {
        None => format!("Source: {}", listed(names, 5)),
        Some(query) if !query.has_data => "No source: the model supplied these values.".to_owned(),
        Some(query) if names.is_empty() => format!("Source: computed from {}", listed(&query.tables, 5)),
        Some(_) => format!("Source: computed from {}", listed(names, 5)),
    }
}
