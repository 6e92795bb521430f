//! Where the plot goes on the page, with its axes and grid.

use alala_types::ChartKind;
use anyhow::Result;
use maud::Html;
use plotters::prelude::{BLACK, Cartesian2d, ChartBuilder, ChartContext, Color, IntoDrawingArea, IntoFont};
use plotters::prelude::{LabelAreaPosition, PathElement, TRANSPARENT};

use super::axis::{Axis, LABEL_SIZE};
use super::canvas::{Canvas, LINE_HEIGHT, units};
use super::domain::Scale;
use super::labels::{width, wrap};
use super::{Plot, has_bars};
use crate::render::numbers::short;

pub(super) const WIDTH: f64 = 720.0;
pub(super) const MARGIN: f64 = 16.0;
/// Each line of a series' name.
pub(super) const NAME_GAP: f64 = 15.0;
pub(super) const NAME_ROOM: f64 = 170.0;
pub(super) const MUTED: f64 = 0.72;

pub(super) type Panel<'a> = ChartContext<'a, &'a Canvas, Cartesian2d<Axis, Axis>>;

/// The edges are those of the plot itself, in pixels.
pub(super) struct Frame {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
    /// Bars run to the right.
    pub sideways: bool,
    pub domain: Axis,
    pub values: Vec<Axis>,
}

impl Frame {
    pub fn new(plot: &Plot, top: f64) -> Self {
        let values = plot.value_axes(5);
        let left = MARGIN + values[0].label_width() + 10.0;
        let names = || plot.named_lines().map(|series| width(&series.name, LABEL_SIZE).min(NAME_ROOM) + 22.0);
        let beside = values.get(1).map(|axis| axis.label_width() + 10.0).into_iter().chain(names());
        let right = WIDTH - MARGIN - beside.fold(24.0, f64::max);
        // Upright bars lie down when their labels do not fit beneath them.
        let could_turn = has_bars(plot.kind) && plot.domain.scale == Scale::Categories && values.len() == 1;
        if plot.kind == ChartKind::HorizontalBar || could_turn && !plot.labels_fit(right - left) {
            return Self::sideways(plot, top);
        }
        let bottom = top + (names().count() as f64 * NAME_GAP).max(300.0);
        Self { left, right, top, bottom, sideways: false, domain: plot.domain_axis(right - left), values }
    }

    fn sideways(plot: &Plot, top: f64) -> Self {
        let label = |(x, label): &(f64, String)| (*x, wrap(label, LABEL_SIZE, 230.0, 2));
        let ticks: Vec<_> = plot.domain.slots.iter().map(label).collect();
        let count = ticks.len() as f64;
        let least = if ticks.iter().any(|tick| tick.1.contains('\n')) { 36.0 } else { 22.0 };
        let bottom =
            top + count * (plot.bars_per_slot() as f64 * 17.0).max(least).max((200.0 / count).min(44.0));
        let (domain, mut values) = (Axis { range: count - 0.5..-0.5, ticks }, plot.value_axes(7));
        let (left, right) = (MARGIN + domain.label_width() + 10.0, WIDTH - MARGIN - 24.0);
        // Each bar's value stands beyond its end.
        let axis = &mut values[0];
        let per_pixel = (axis.range.end - axis.range.start) / (right - left);
        for point in plot.points().filter(|_| plot.kind != ChartKind::StackedBar) {
            let end = point.y + (width(&short(point.y), LABEL_SIZE) * per_pixel * 1.3).copysign(point.y);
            axis.range = axis.range.start.min(end)..axis.range.end.max(end);
        }
        Self { left, right, top, bottom, sideways: true, domain, values }
    }

    /// Where the labels beneath the plot end.
    pub fn end(&self) -> f64 {
        let lines = self.orient(&self.domain, &self.values[0]).0.ticks.iter().map(|it| it.1.lines().count());
        self.bottom + 8.0 + lines.max().unwrap_or(1) as f64 * LABEL_SIZE * LINE_HEIGHT
    }

    /// What runs across, and what runs up.
    pub fn orient<T>(&self, along: T, value: T) -> (T, T) {
        if self.sideways { (value, along) } else { (along, value) }
    }

    /// The plot as one of the value axes measures it, and its axes drawn.
    pub fn panel<'a>(&self, plot: &Plot, canvas: &'a Canvas, axis: usize) -> Result<(Panel<'a>, Html)> {
        let (across, up) = self.orient(&self.domain, &self.values[axis]);
        let (left, right) = (units(self.left), units(WIDTH - self.right));
        let area = canvas.into_drawing_area().margin(units(self.top), 0, 0, 0);
        let mut builder = ChartBuilder::on(&area);
        let below = units(self.end() - self.bottom);
        match axis {
            0 => builder.y_label_area_size(left).margin_right(right).x_label_area_size(below),
            _ => builder.margin_left(left).right_y_label_area_size(right).margin_bottom(below),
        };
        let mut panel = builder.build_cartesian_2d(across.clone(), up.clone())?;
        let (across_label, up_label) = (|x: &f64| across.label(*x), |y: &f64| up.label(*y));
        let line = |opacity| BLACK.mix(opacity).stroke_width(units(1.0) as u32);
        let markup = canvas.capture(|| {
            let mut mesh = panel.configure_mesh();
            mesh.x_label_formatter(&across_label).y_label_formatter(&up_label);
            mesh.label_style(("sans-serif", LABEL_SIZE).into_font().color(&BLACK.mix(MUTED)));
            mesh.bold_line_style(line(0.12)).light_line_style(TRANSPARENT).axis_style(TRANSPARENT);
            for side in [LabelAreaPosition::Left, LabelAreaPosition::Right, LabelAreaPosition::Bottom] {
                mesh.set_tick_mark_size(side, units(4.0));
            }
            if axis == 1 || !self.sideways && has_bars(plot.kind) {
                mesh.disable_x_mesh();
            }
            if axis == 1 || self.sideways {
                mesh.disable_y_mesh();
            }
            mesh.draw()?;
            let ends = [self.domain.range.start, self.domain.range.end].map(|x| self.orient(x, 0.0));
            match axis == 0 && (0.0..=1.0).contains(&self.values[0].share(0.0)) {
                true => panel.plotting_area().draw(&PathElement::new(ends, line(0.55))),
                false => Ok(()),
            }
        })?;
        Ok((panel, markup))
    }
}
