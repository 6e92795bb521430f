//! What runs along a chart: times, numbers or categories.

use std::collections::HashMap;

use alala_types::{ChartKind, Kind};
use anyhow::{Result, bail, ensure};

use super::labels::clean;
use super::reading::LARGEST;
use super::time::{self, DAY, Period};
use super::{MOST_BARS, Series, has_bars};
use crate::record::{Cell, StoredColumn};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scale {
    /// In seconds.
    Time(Period),
    Number,
    /// At 0, 1, 2 and so on.
    Categories,
}

#[derive(Debug)]
pub(super) struct Domain {
    pub name: String,
    pub scale: Scale,
    /// Each distinct x in order, with its label.
    pub slots: Vec<(f64, String)>,
}

impl Domain {
    /// The domain, and where on it each cell is.
    pub fn of(kind: ChartKind, column: &StoredColumn, cells: &[Cell]) -> Result<(Self, Vec<f64>)> {
        let numbers = || cells.iter().map(|cell| cell.as_number().filter(|it| it.abs() <= LARGEST)).collect();
        let (scale, mut places) = match (times(kind, column, cells)?, numbers()) {
            (Some((period, places)), _) => (Scale::Time(period), places),
            (None, Some(places)) => (Scale::Number, places),
            (None, None) => (Scale::Categories, by_first_appearance(cells)),
        };
        ensure!(
            kind != ChartKind::Scatter || scale != Scale::Categories,
            "a scatter chart needs numbers or dates in `x`, but {} has text; use a bar chart",
            column.sql_name,
        );
        let mut order: Vec<_> = (0..cells.len()).collect();
        order.sort_by(|&a, &b| places[a].total_cmp(&places[b]));
        order.dedup_by_key(|row| places[*row]);
        let slots = order.iter().map(|&row| (places[row], clean(&cells[row].to_string()))).collect();
        let mut domain = Self { name: clean(&column.heading()), scale, slots };

        // Bars keep to a time axis, where an absent period shows, unless it would leave them hair-thin.
        let span = domain.slots[order.len() - 1].0 - domain.slots[0].0;
        let fits = matches!(scale, Scale::Time(_)) && span / domain.band() <= 2.0 * MOST_BARS as f64;
        if has_bars(kind) && (!fits || kind == ChartKind::HorizontalBar) {
            places.iter_mut().for_each(|x| *x = domain.slots.partition_point(|slot| slot.0 < *x) as f64);
            domain.slots.iter_mut().enumerate().for_each(|(place, slot)| slot.0 = place as f64);
            domain.scale = Scale::Categories;
        }
        Ok((domain, places))
    }

    pub fn is_in_utc(&self) -> bool {
        self.scale == Scale::Time(Period::Instant) && self.slots[0].1.parse::<jiff::Timestamp>().is_ok()
    }

    /// The room that each slot has.
    pub fn band(&self) -> f64 {
        self.slots.array_windows().map(|[a, b]| b.0 - a.0).reduce(f64::min).unwrap_or(1.0)
    }

    /// Starts a new run after each missing value, absent category and absent period.
    pub fn mark_gaps(&self, all: &mut [Series]) {
        let slots = || self.slots.iter().map(|slot| slot.0);
        for series in all {
            let own = || series.points.iter().map(|point| point.x);
            let longest = match self.scale {
                Scale::Number => f64::INFINITY,
                Scale::Categories => 1.0,
                Scale::Time(Period::Day) if series.points.len() > 5 && !own().any(time::is_weekend) => {
                    // Markets close for weekends and holidays.
                    longest_step(own()).max(5.0 * DAY)
                }
                Scale::Time(Period::Day | Period::Instant) => longest_step(own()),
                Scale::Time(_) => longest_step(slots()),
            };
            for place in 1..series.points.len() {
                let (before, x) = (&series.points[place - 1], series.points[place].x);
                series.points[place].run =
                    before.run + usize::from(before.y.is_nan() || x - before.x > longest);
            }
        }
    }
}

/// The longest step that skips nothing. Times with no rhythm have a gap only where a step stands out.
fn longest_step(times: impl Iterator<Item = f64>) -> f64 {
    let mut steps: Vec<_> = times.collect::<Vec<_>>().array_windows().map(|[a, b]| b - a).collect();
    steps.sort_by(f64::total_cmp);
    let Some(&usual) = steps.get(steps.len().saturating_sub(1) / 2) else { return f64::INFINITY };
    let regular = steps.iter().filter(|&&step| (step - usual).abs() <= usual * 0.15).count();
    usual * if regular * 2 >= steps.len() { 1.5 } else { 10.0 }
}

fn times(kind: ChartKind, column: &StoredColumn, cells: &[Cell]) -> Result<Option<(Period, Vec<f64>)>> {
    let name = column.name.to_lowercase();
    let is_named = column.kind == Kind::Date || ["year", "date", "period"].iter().any(|it| name.contains(it));
    let could_be_year = |number: f64| {
        kind != ChartKind::Scatter && column.unit.is_none() && (1500.0..=2200.0).contains(&number)
    };
    let parse = |cell: &Cell| {
        let text = cell.to_string();
        time::parse(text.trim()).filter(|_| is_named || text.parse().ok().is_none_or(could_be_year))
    };
    let Some(parsed) = cells.iter().map(parse).collect::<Option<Vec<_>>>() else { return Ok(None) };
    let finest = parsed.iter().map(|it| it.0).fold(parsed[0].0, Period::min);
    if let Some(other) = parsed.iter().position(|it| it.0.max(Period::Day) != parsed[0].0.max(Period::Day)) {
        bail!(
            "{} mixes periods of different lengths, such as {} and {}; keep one kind with query_tables",
            column.sql_name,
            cells[0],
            cells[other],
        );
    }
    Ok(Some((finest, parsed.into_iter().map(|it| it.1).collect())))
}

fn by_first_appearance(cells: &[Cell]) -> Vec<f64> {
    let mut seen = HashMap::new();
    let place = |cell: &Cell| {
        let next = seen.len() as f64;
        *seen.entry(cell.to_string()).or_insert(next)
    };
    cells.iter().map(place).collect()
}
