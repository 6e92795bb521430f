//! Ranges and their ticks.

use std::ops::Range;

use alala_types::ChartKind;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::RangedCoordf64;

use super::domain::Scale;
use super::labels::{width, wrap};
use super::{Plot, Point, Series, has_bars, time};
use crate::render::numbers::rounded;

pub(super) const LABEL_SIZE: f64 = 12.0;

#[derive(Clone, Debug)]
pub(super) struct Axis {
    pub range: Range<f64>,
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// From one round number to another, in at least `least_steps` steps.
    fn round((low, high): (f64, f64), wanted_steps: usize, least_steps: usize) -> Self {
        let size = low.abs().max(high.abs());
        let (low, high) = match high - low {
            _ if size < 1e-200 => (0.0, 1.0),
            span if span <= size * 1e-12 => (low - size / 10.0, high + size / 10.0),
            _ => (low, high),
        };
        let rough = (high - low) / wanted_steps as f64;
        let power = 10f64.powf(rough.log10().floor());
        let step = power * [1.0, 2.0, 5.0].into_iter().find(|it| it * power * 1.3 >= rough).unwrap_or(10.0);
        let first = (low / step + 1e-9).floor();
        let steps = (((high / step - 1e-9).ceil() - first) as usize).max(least_steps).max(1);
        let at = |place: usize| (first + place as f64) * step;
        let tick = |place| (at(place), rounded(at(place), size, step));
        Self { range: at(0)..at(steps), ticks: (0..=steps).map(tick).collect() }
    }

    /// How far along a value is, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        (value - self.range.start) / (self.range.end - self.range.start)
    }

    pub fn label(&self, value: f64) -> String {
        self.ticks.iter().find(|tick| tick.0 == value).map(|tick| tick.1.clone()).unwrap_or_default()
    }

    pub fn label_width(&self) -> f64 {
        self.ticks.iter().map(|tick| width(&tick.1, LABEL_SIZE)).fold(0.0, f64::max)
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, pixels: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range()).map(value, pixels)
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.iter().map(|tick| tick.0).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl Plot {
    /// One axis, or two that share their grid lines.
    pub(super) fn value_axes(&self, steps: usize) -> Vec<Axis> {
        let span = |axis: usize| {
            let ends = self
                .on_axis(axis)
                .flat_map(|series| series.points.iter().map(move |point| self.base(series, point) + point.y));
            let (low, high) = extent(ends);
            // A bar's length is its value. A line starts at zero when that costs little room.
            let from_zero = axis == 0 && has_bars(self.kind) || low > 0.0 && low < high / 4.0;
            if from_zero { (low.min(0.0), high.max(0.0)) } else { (low, high) }
        };
        let spans: Vec<_> = (0..2).filter(|&axis| self.on_axis(axis).next().is_some()).map(span).collect();
        let most = spans.iter().map(|&span| Axis::round(span, steps, 0).ticks.len() - 1).max().unwrap_or(0);
        spans.into_iter().map(|span| Axis::round(span, steps, most)).collect()
    }

    /// Where a bar starts. Positive and negative values stack apart.
    pub(super) fn base(&self, series: &Series, point: &Point) -> f64 {
        if self.kind != ChartKind::StackedBar || series.axis != 0 {
            return 0.0;
        }
        let below = self.on_axis(0).take_while(|other| !std::ptr::eq(*other, series));
        below.filter_map(|it| it.at(point.x)).map(|it| it.y).filter(|y| (*y < 0.0) == (point.y < 0.0)).sum()
    }

    /// The axis along the domain, with labels that fit in this many pixels.
    pub(super) fn domain_axis(&self, pixels: f64) -> Axis {
        let (slots, band) = (&self.domain.slots, self.domain.band());
        let has_slots = has_bars(self.kind) || self.domain.scale == Scale::Categories;
        let (low, high) = match has_slots {
            true => extent(slots.iter().map(|slot| slot.0)),
            false => extent(self.points().map(|point| point.x)),
        };
        // A lone bar keeps the width of one among three.
        let margin = match () {
            () if low == high => band * 1.5,
            () if has_slots => band / 2.0,
            () if self.kind == ChartKind::Scatter => (high - low) / 40.0,
            () => 0.0,
        };
        let range = low - margin..high + margin;
        let room = pixels * band / (range.end - range.start);
        let ticks = match self.domain.scale {
            Scale::Number => return Axis::round((low, high), (pixels / 90.0).max(2.0) as usize, 0),
            Scale::Categories => {
                let widest = slots.iter().map(|slot| width(&slot.1, LABEL_SIZE)).fold(0.0, f64::max);
                let every =
                    if self.labels_fit(pixels) { 1.0 } else { ((widest.min(70.0) + 8.0) / room).ceil() };
                let label = |(x, label): &(f64, String)| (*x, wrap(label, LABEL_SIZE, room * every - 4.0, 3));
                slots.iter().step_by(every as usize).map(label).collect()
            }
            Scale::Time(period) => {
                let own = slots.iter().filter(|slot| (low..=high).contains(&slot.0));
                match low == high || own.clone().all(|slot| width(&slot.1, LABEL_SIZE) + 16.0 <= room) {
                    true => own.cloned().collect(),
                    false => time::ticks(period, &range, (pixels / 55.0).max(3.0) as usize),
                }
            }
        };
        Axis { range, ticks }
    }

    /// Whether every category can be named in full beneath its slot.
    pub(super) fn labels_fit(&self, pixels: f64) -> bool {
        let room = pixels / self.domain.slots.len().max(3) as f64 - 4.0;
        self.domain.slots.iter().all(|slot| !wrap(&slot.1, LABEL_SIZE, room, 2).contains('…'))
    }
}

impl Series {
    pub(super) fn at(&self, x: f64) -> Option<&Point> {
        self.points.binary_search_by(|point| point.x.total_cmp(&x)).ok().map(|place| &self.points[place])
    }
}

pub(super) fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)))
}
