//! Interprets the operators that position text and paths. Images, clipping and glyph outlines are ignored.

mod fonts;
mod interpreter;
mod paths;
mod text_state;
mod widgets;

use std::rc::Rc;

pub use fonts::FontLoader;
use hayro_font::hayro_syntax::page::Page;
use hayro_font::kurbo::{Affine, Point, Rect, Vec2};
use interpreter::Interpreter;
pub use paths::Shapes;

/// Bounds the memory of one page. Nested form XObjects can multiply the text of a small file.
pub const MAX_GLYPH_COUNT: usize = 1_000_000;

/// A glyph other than white space. Coordinates are in points, and y grows downwards.
pub struct Glyph {
    pub text: Rc<str>,
    pub origin: Point,
    /// The unit vector in the direction of writing.
    pub direction: Vec2,
    pub width: f64,
    pub size: f64,
    pub is_bold: bool,
    /// Whether a space was drawn directly before it.
    pub follows_space: bool,
}

#[derive(Default)]
pub struct PageContent {
    /// In drawing order.
    pub glyphs: Vec<Glyph>,
    pub shapes: Shapes,
    pub page_bounds: Rect,
}

impl PageContent {
    pub fn is_mostly_unmapped(&self) -> bool {
        let unmapped_glyphs =
            self.glyphs.iter().filter(|glyph| glyph.text.contains(char::REPLACEMENT_CHARACTER));
        unmapped_glyphs.count() * 2 > self.glyphs.len()
    }
}

pub fn interpret_page<'a>(page: &Page<'a>, fonts: &mut FontLoader<'a>) -> PageContent {
    let transform = Affine::new(page.initial_transform(true).as_coeffs());
    let mut interpreter = Interpreter::new(fonts);
    let (width, height) = page.render_dimensions();
    interpreter.content.page_bounds = Rect::new(0.0, 0.0, width.into(), height.into());
    interpreter.run_page(page, transform);
    widgets::draw_widgets(page, transform, &mut interpreter);
    interpreter.content
}
