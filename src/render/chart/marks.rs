//! Lines, bars and dots. Each value is a group with its cell's address and a title to show on hover.

use alala_types::ChartKind;
use anyhow::Result;
use maud::{Html, html};
use plotters::prelude::{BLACK, Circle, Color, PathElement, Rectangle, ShapeStyle};

use super::axis::LABEL_SIZE;
use super::canvas::{Canvas, pixels, text, units};
use super::frame::{Frame, MUTED, NAME_GAP, NAME_ROOM, Panel};
use super::labels::{spread, width, wrap};
use super::{Plot, Point, Series, has_bars};
use crate::render::numbers::{grouped, short};

/// For a light page. `chart.css` has the dark ones.
const COLOURS: [&str; 10] = [
    "#1f6fb5", "#d1551b", "#1b8a62", "#8f55b8", "#a87b00", "#cf4380", "#0f8fa3", "#7d5a44", "#66851a",
    "#4a4fc4",
];
const GREY: &str = "#a9b0b8";
pub(super) const INK: &str = "#1c2127";

pub(super) struct Pen<'a, 'c> {
    pub plot: &'a Plot,
    pub frame: &'a Frame,
    pub canvas: &'a Canvas,
    pub panel: &'a Panel<'c>,
}

impl Plot {
    pub(super) fn is_line(&self, series: &Series) -> bool {
        self.kind == ChartKind::Line || has_bars(self.kind) && series.axis == 1
    }

    /// The lines that are named at their ends, where they need no legend.
    pub(super) fn named_lines(&self) -> impl Iterator<Item = &Series> {
        let count = self.series.len();
        let applies = self.kind == ChartKind::Line && count > 1 && self.on_axis(1).next().is_none();
        self.series.iter().filter(move |series| applies && (series.colour.is_some() || count <= 12))
    }

    /// A series' marks, in its colour. Where only a legend tells series apart, each further round of
    /// the colours is paler.
    pub(super) fn painted(&self, series: &Series, marks: Html) -> Html {
        let hue = series.colour.map(|colour| colour % COLOURS.len());
        let round =
            series.colour.filter(|_| self.named_lines().next().is_none()).unwrap_or(0) / COLOURS.len();
        html! {
            g data-series=(series.name) data-column=(series.column) color=(hue.map_or(GREY, |hue| COLOURS[hue]))
                class=(hue.map_or("grey".to_owned(), |hue| format!("colour-{hue}")))
                opacity=[[None, Some(0.6), Some(0.32)][round]] { (marks) }
        }
    }
}

impl Pen<'_, '_> {
    pub fn series(&self, series: &Series) -> Result<Html> {
        let marks = match self.plot.kind {
            _ if self.plot.is_line(series) => self.line(series)?,
            ChartKind::Scatter => self.dots(series)?,
            _ => self.bars(series)?,
        };
        Ok(self.plot.painted(series, html! { (marks) (self.name(series)) }))
    }

    fn line(&self, series: &Series) -> Result<Html> {
        let is_busy = self.plot.series.iter().filter(|it| it.colour.is_some()).count() > 8;
        let thickness =
            if series.colour.is_none() || is_busy || series.points.len() > 300 { 1.3 } else { 2.2 };
        let style = BLACK.stroke_width(units(thickness) as u32);
        let runs = || series.points.chunk_by(|a, b| a.run == b.run);
        let path =
            |run: &[Point]| PathElement::new(run.iter().map(|it| (it.x, it.y)).collect::<Vec<_>>(), style);
        let radius = if series.points.len() > 100 { 1.6 } else { 3.0 };
        Ok(html! {
            (self.canvas.capture(|| runs().try_for_each(|run| self.panel.plotting_area().draw(&path(run))))?)
            @for run in runs() {
                @for point in run {
                    // A point with no neighbour has no line to show it.
                    @let is_seen = run.len() == 1 || point.flag.is_some();
                    @let dot = if is_seen { self.dot(point, radius, 1.0) } else { self.dot(point, 4.0, 0.0) };
                    (self.value(series, point, dot?))
                }
            }
        })
    }

    fn dots(&self, series: &Series) -> Result<Html> {
        let (radius, opacity) = if self.plot.points().count() > 500 { (1.8, 0.55) } else { (4.0, 0.8) };
        let picks = series.points.iter().any(|point| point.muted);
        let mut points: Vec<_> = series.points.iter().collect();
        points.sort_by_key(|point| !point.muted);
        Ok(html! {
            @for point in points {
                (self.value(series, point, self.dot(point, radius, opacity)?))
                @if picks && !point.muted {
                    @let (x, y) = self.place(point.x, point.y);
                    @let (shift, anchor) = if x > self.frame.right - NAME_ROOM { (-8.0, "end") } else { (8.0, "start") };
                    (text(&wrap(&point.label, LABEL_SIZE, NAME_ROOM, 1), (x + shift, y), LABEL_SIZE, anchor))
                }
            }
        })
    }

    fn dot(&self, point: &Point, radius: f64, opacity: f64) -> Result<Html> {
        let dot = Circle::new((point.x, point.y), units(radius), fill(point, opacity));
        Ok(self.canvas.capture(|| self.panel.plotting_area().draw(&dot))?)
    }

    fn bars(&self, series: &Series) -> Result<Html> {
        let Self { plot, frame, .. } = self;
        let (count, room) = (plot.bars_per_slot(), plot.domain.band() * 0.78);
        let place = plot.on_axis(0).position(|it| std::ptr::eq(it, series)).unwrap_or(0) % count;
        let thickness = room / count as f64;
        let in_pixels = (frame.right - frame.left) * frame.domain.share(frame.domain.range.start + thickness);
        let has_values = plot.kind != ChartKind::StackedBar
            && frame.values.len() == 1
            && (frame.sideways || plot.points().all(|it| width(&short(it.y), 11.0) <= in_pixels));
        let bar = |point: &Point| {
            let (start, base) = (point.x - room / 2.0 + place as f64 * thickness, plot.base(series, point));
            let corners = [frame.orient(start, base), frame.orient(start + thickness * 0.96, base + point.y)];
            // A line in front of the bars has to stand out.
            let bar = Rectangle::new(corners, fill(point, if frame.values.len() > 1 { 0.6 } else { 1.0 }));
            let (x, y) = self.place(start + thickness / 2.0, point.y);
            let (at, anchor) = match (frame.sideways, point.y < 0.0) {
                (true, false) => ((x + 5.0, y), "start"),
                (true, true) => ((x - 5.0, y), "end"),
                (false, false) => ((x, y - 8.0), "middle"),
                // Above the axis, where there is always room.
                (false, true) => ((x, self.place(start, 0.0).1 - 8.0), "middle"),
            };
            anyhow::Ok(html! {
                (self.value(series, point, self.canvas.capture(|| self.panel.plotting_area().draw(&bar))?))
                @if has_values { (ink(text(&short(point.y), at, 11.0, anchor))) }
            })
        };
        Ok(html! { @for point in &series.points { (bar(point)?) } })
    }

    /// A line's name beside the plot, clear of the others and tied to the line's end.
    fn name(&self, series: &Series) -> Html {
        let end = |series: &Series| series.points.last().map_or((0.0, 0.0), |it| self.place(it.x, it.y));
        let mut named: Vec<_> = self.plot.named_lines().collect();
        named.sort_by(|a, b| end(a).1.total_cmp(&end(b).1));
        let mut heights: Vec<_> = named.iter().map(|it| end(it).1).collect();
        let has_long = named.len() <= 10 && named.iter().any(|it| width(&it.name, LABEL_SIZE) > NAME_ROOM);
        let lines = if has_long { 2 } else { 1 };
        spread(&mut heights, NAME_GAP * lines as f64, self.frame.top, self.frame.bottom);
        let ((x, y), right) = (end(series), self.frame.right);
        html! {
            @if let Some(place) = named.iter().position(|it| std::ptr::eq(*it, series)) {
                path d=(format!("M{:.1} {y}H{:.1}L{:.1} {:.1}", x + 3.0, right + 3.0, right + 18.0, heights[place]))
                    fill="none" stroke="currentColor" stroke-width="0.8" stroke-dasharray="1 2.5" {}
                @let name = text(&wrap(&series.name, LABEL_SIZE, NAME_ROOM, lines), (right + 22.0, heights[place]), LABEL_SIZE, "start");
                g { title { (series.name) } @if series.colour.is_some() { (name) } @else { (ink(name)) } }
            }
        }
    }

    fn value(&self, series: &Series, point: &Point, mark: Html) -> Html {
        html! {
            g.grey[point.muted] color=[point.muted.then_some(GREY)] data-row=(point.row) {
                title {
                    @if self.plot.series.len() > 1 { (series.name) " · " }
                    (point.label) ": "
                    @if self.plot.kind == ChartKind::Scatter && self.plot.domain.scale == super::Scale::Number {
                        (self.plot.domain.name) " " (short(point.x)) ", "
                    }
                    (grouped(point.y))
                    @if let Some(unit) = &series.unit { " " (unit) }
                    @if let Some(flag) = &point.flag { " (" (flag) ")" }
                }
                (mark)
            }
        }
    }

    fn place(&self, along: f64, value: f64) -> (f64, f64) {
        let (x, y) = self.panel.backend_coord(&self.frame.orient(along, value));
        (pixels(x), pixels(y))
    }
}

/// A flagged value is hollow.
fn fill(point: &Point, opacity: f64) -> ShapeStyle {
    ShapeStyle { filled: point.flag.is_none(), ..BLACK.mix(opacity).into() }
}

/// Quiet text, whatever the colour around it.
pub(super) fn ink(text: Html) -> Html {
    html! { g.ink color=(INK) opacity=(MUTED) { (text) } }
}
