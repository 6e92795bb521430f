//! A backend for plotters. Its own SVG backend fixes colours and has no groups or titles, so its
//! charts could have neither a dark mode nor values on hover. Here everything is drawn in
//! `currentColor`, and of plotters' colours only the opacity counts.

use std::cell::RefCell;
use std::convert::Infallible;

use anyhow::Result;
use maud::{Html, html};
use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind,
};

use super::labels::width;

/// Plotters counts in whole units, which as pixels would make lines jagged.
const UNITS_PER_PIXEL: f64 = 10.0;
pub(super) const LINE_HEIGHT: f64 = 1.25;

type Drawn<T = ()> = Result<T, DrawingErrorKind<Infallible>>;

pub(super) struct Canvas {
    size: (f64, f64),
    drawn: RefCell<String>,
}

impl Canvas {
    pub fn new(width: f64, height: f64) -> Self {
        Self { size: (width, height), drawn: RefCell::default() }
    }

    /// What `draw` draws, for the caller to put in a group.
    pub fn capture<E>(&self, draw: impl FnOnce() -> Result<(), E>) -> Result<Html, E> {
        draw().map(|()| Html::from_already_escaped(self.drawn.take()))
    }

    fn add(&self, markup: Html) -> Drawn {
        self.drawn.borrow_mut().push_str(&markup.into_string());
        Ok(())
    }
}

pub(super) fn units(pixels: f64) -> i32 {
    (pixels * UNITS_PER_PIXEL).round() as i32
}

pub(super) fn pixels(units: i32) -> f64 {
    f64::from(units) / UNITS_PER_PIXEL
}

/// Lines of text from `y`, the middle of the first, downwards.
pub(super) fn text(lines: &str, (x, y): (f64, f64), size: f64, anchor: &str) -> Html {
    html! {
        @for (place, line) in lines.lines().enumerate() {
            @let baseline = y + size * (0.35 + place as f64 * LINE_HEIGHT);
            text x=(pixels(units(x))) y=(pixels(units(baseline))) font-size=(size) text-anchor=(anchor)
                fill="currentColor" { (line) }
        }
    }
}

fn opacity(colour: BackendColor) -> Option<f64> {
    Some(colour.alpha).filter(|alpha| *alpha < 1.0)
}

impl DrawingBackend for &Canvas {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        (units(self.size.0) as u32, units(self.size.1) as u32)
    }

    fn ensure_prepared(&mut self) -> Drawn {
        Ok(())
    }

    fn present(&mut self) -> Drawn {
        Ok(())
    }

    fn draw_pixel(&mut self, at: BackendCoord, colour: BackendColor) -> Drawn {
        self.draw_rect(at, (at.0 + 1, at.1 + 1), &colour, true)
    }

    fn draw_line<S: BackendStyle>(&mut self, from: BackendCoord, to: BackendCoord, style: &S) -> Drawn {
        self.draw_path([from, to], style)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        style: &S,
    ) -> Drawn {
        let points: Vec<_> = path.into_iter().map(|(x, y)| format!("{},{}", pixels(x), pixels(y))).collect();
        self.add(html! {
            @if style.color().alpha > 0.0 && points.len() > 1 {
                polyline points=(points.join(" ")) fill="none" stroke="currentColor"
                    stroke-width=(pixels(style.stroke_width() as i32)) opacity=[opacity(style.color())] {}
            }
        })
    }

    fn draw_rect<S: BackendStyle>(
        &mut self,
        a: BackendCoord,
        b: BackendCoord,
        style: &S,
        fill: bool,
    ) -> Drawn {
        // A bar of zero stays visible, unlike a missing one.
        let side = |from: i32, to: i32| pixels(to - from).max(0.6);
        self.add(html! {
            rect x=(pixels(a.0)) y=(pixels(a.1)) width=(side(a.0, b.0)) height=(side(a.1, b.1))
                fill="currentColor" fill-opacity=[(!fill).then_some(0.25)]
                stroke=[(!fill).then_some("currentColor")] opacity=[opacity(style.color())] {}
        })
    }

    fn draw_circle<S: BackendStyle>(
        &mut self,
        at: BackendCoord,
        radius: u32,
        style: &S,
        fill: bool,
    ) -> Drawn {
        self.add(html! {
            circle.paper[!fill] cx=(pixels(at.0)) cy=(pixels(at.1)) r=(pixels(radius as i32))
                fill=(if fill { "currentColor" } else { "#fff" }) stroke=[(!fill).then_some("currentColor")]
                stroke-width=[(!fill).then_some(1.5)] opacity=[opacity(style.color())] {}
        })
    }

    fn draw_text<S: BackendTextStyle>(&mut self, lines: &str, style: &S, (x, y): BackendCoord) -> Drawn {
        let size = style.size();
        let anchor = match style.anchor().h_pos {
            HPos::Left => "start",
            HPos::Center => "middle",
            HPos::Right => "end",
        };
        let further_lines = (lines.lines().count() as f64 - 1.0) * size * LINE_HEIGHT;
        let shift = match style.anchor().v_pos {
            VPos::Top => size / 2.0,
            VPos::Center => -further_lines / 2.0,
            VPos::Bottom => -further_lines - size / 2.0,
        };
        let lines = text(lines, (pixels(x), pixels(y) + shift), size, anchor);
        self.add(html! { g opacity=[opacity(style.color())] { (lines) } })
    }

    fn estimate_text_size<S: BackendTextStyle>(&self, text: &str, style: &S) -> Drawn<(u32, u32)> {
        Ok((units(width(text, style.size())) as u32, units(style.size()) as u32))
    }
}
