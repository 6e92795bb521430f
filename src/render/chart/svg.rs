//! The whole picture, from top to bottom: title, legend, captions, plot, notes and source.

use alala_types::ChartKind;
use anyhow::Result;
use maud::{Html, html};

use super::axis::LABEL_SIZE;
use super::canvas::{Canvas, LINE_HEIGHT, text};
use super::domain::Scale;
use super::frame::{Frame, MARGIN, WIDTH};
use super::labels::{width, wrap};
use super::marks::{INK, Pen, ink};
use super::{CSS, Plot, Series};

const ROOM: f64 = WIDTH - 2.0 * MARGIN;

impl Plot {
    /// A file that stands alone, light or dark as its viewer is. It has no ids, so a page can hold several.
    pub fn svg(&self) -> Result<String> {
        let backdrop = html! { style { (Html::from_already_escaped_const(CSS)) } rect.paper width="100%" height="100%" fill="#fff" {} };
        Ok(self.picture(backdrop)?.into_string())
    }

    /// For a page that includes [`CSS`]. It has no styles or background of its own.
    pub fn inline(&self) -> Result<Html> {
        self.picture(html! {})
    }

    fn picture(&self, backdrop: Html) -> Result<Html> {
        let mut y = MARGIN;
        let title = paragraph(&wrap(&self.title, 18.5, ROOM, 3), 17.0, &mut y);
        y += 6.0;
        let header = html! { g font-weight="600" { (title) } (self.legend(&mut y)) (self.captions(&mut y)) };

        let frame = Frame::new(self, y + 16.0);
        let canvas = Canvas::new(WIDTH, frame.end());
        let panels = (0..frame.values.len()).map(|axis| frame.panel(self, &canvas, axis));
        let panels = panels.collect::<Result<Vec<_>>>()?;
        let pen = |axis: usize| Pen { plot: self, frame: &frame, canvas: &canvas, panel: &panels[axis].0 };
        let mut back_to_front: Vec<_> = self.series.iter().collect();
        back_to_front.sort_by_key(|series| (series.axis, series.colour.is_some()));

        let names_x = self.domain.scale == Scale::Number;
        y = frame.end() + if names_x { 30.0 } else { 10.0 };
        let footer = html! {
            @if names_x {
                @let middle = (frame.left + frame.right) / 2.0;
                (text(&wrap(&self.domain.name, LABEL_SIZE, 500.0, 1), (middle, y - 18.0), LABEL_SIZE, "middle"))
            }
            (paragraph(&wrap(&self.notes.join(" "), 11.0, ROOM, 12), 11.0, &mut y))
            (paragraph(&wrap(&self.credit, 11.0, ROOM, 3), 11.0, &mut y))
        };
        let height = (y + MARGIN - 4.0).ceil();
        Ok(html! {
            svg.alala-chart xmlns="http://www.w3.org/2000/svg" width=(WIDTH) height=(height)
                viewBox=(format!("0 0 {WIDTH} {height}")) role="img" aria-label=(self.title) color=(INK)
                font-family="Inter, 'Helvetica Neue', Arial, sans-serif" stroke-linejoin="round"
                stroke-linecap="round" {
                desc { (self.summary()) }
                (backdrop) (header)
                @for (_, axes) in &panels { (axes) }
                @for series in back_to_front { (pen(series.axis).series(series)?) }
                (ink(self.empty_slots(&frame)))
                (ink(footer))
            }
        })
    }

    fn legend(&self, y: &mut f64) -> Html {
        if self.series.len() == 1 || self.named_lines().next().is_some() {
            return html! {};
        }
        let sides = if self.on_axis(1).next().is_some() { [" (left)", " (right)"] } else { ["", ""] };
        let (coloured, grey): (Vec<_>, Vec<_>) = self.series.iter().partition(|it| it.colour.is_some());
        let name = |series: &Series| match (series.colour, grey.len()) {
            (None, count @ 2..) => format!("{count} others"),
            _ => wrap(&series.name, LABEL_SIZE, 280.0, 1) + sides[series.axis],
        };
        let mut x = MARGIN;
        let mut entry = |series: &Series| {
            let name = name(series);
            let room = width(&name, LABEL_SIZE) + 28.0;
            if x + room > WIDTH {
                (x, *y) = (MARGIN, *y + 18.0);
            }
            let (left, middle) = (x.round(), *y + 9.0);
            x += room;
            let (tall, radius) = match self.kind {
                _ if self.is_line(series) => (3.0, 1.5),
                ChartKind::Scatter => (11.0, 5.5),
                _ => (11.0, 2.0),
            };
            let swatch = html! {
                rect x=(left) y=(middle - tall / 2.0) width="11" height=(tall) rx=(radius) fill="currentColor" {}
            };
            html! { (self.painted(series, swatch)) (text(&name, (left + 16.0, middle), LABEL_SIZE, "start")) }
        };
        let legend =
            html! { g.legend { @for series in coloured.iter().chain(grey.first()) { (entry(series)) } } };
        *y += 26.0;
        legend
    }

    /// Each axis' measure and unit, upright above it.
    fn captions(&self, y: &mut f64) -> Html {
        let room = if self.captions[1].is_empty() { ROOM } else { ROOM / 2.0 - 10.0 };
        let [left, right] = self.captions.each_ref().map(|caption| wrap(caption, LABEL_SIZE, room, 2));
        let middle = *y + LABEL_SIZE / 2.0;
        *y += left.lines().count().max(right.lines().count()) as f64 * LABEL_SIZE * LINE_HEIGHT;
        ink(html! {
            (text(&left, (MARGIN, middle), LABEL_SIZE, "start"))
            (text(&right, (WIDTH - MARGIN, middle), LABEL_SIZE, "end"))
        })
    }

    /// A category with no bar would pass for zero.
    fn empty_slots(&self, frame: &Frame) -> Html {
        let is_empty = |x: &f64| self.series.iter().all(|series| series.at(*x).is_none());
        let slots = &self.domain.slots;
        let has_room = super::has_bars(self.kind) && (frame.sideways || slots.len() <= 14);
        let (along, zero) = (|x: f64| frame.domain.share(x), frame.values[0].share(0.0));
        html! {
            @for x in slots.iter().map(|slot| slot.0).filter(|x| has_room && is_empty(x)) {
                @let (across, up) = frame.orient(along(x), zero);
                @let x = frame.left + across * (frame.right - frame.left);
                @let y = frame.bottom - up * (frame.bottom - frame.top);
                @let (at, anchor) = if frame.sideways { ((x + 5.0, y), "start") } else { ((x, y - 8.0), "middle") };
                g font-style="italic" { (text("no data", at, 11.0, anchor)) }
            }
        }
    }
}

/// Lines at the left margin, which move `y` past them.
fn paragraph(lines: &str, size: f64, y: &mut f64) -> Html {
    let markup = text(lines, (MARGIN, *y + size / 2.0), size, "start");
    *y += lines.lines().count() as f64 * size * LINE_HEIGHT;
    markup
}
