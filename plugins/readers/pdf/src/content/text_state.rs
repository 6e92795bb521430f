//! The text parameters of the graphics state, and the positioning of glyphs.

use std::rc::Rc;

use hayro_font::CharCode;
use hayro_font::kurbo::{Affine, Point, Vec2};

use super::fonts::{Character, LoadedFont};
use super::{Glyph, MAX_GLYPH_COUNT};

/// In ems. Greater character spacing separates words or cells, so it is no part of a glyph's width.
const MAX_LETTER_SPACING: f64 = 0.2;
const MAX_COORDINATE: f64 = 1e7;

#[derive(Clone, Default)]
pub struct TextState<'a> {
    pub font: Option<Rc<LoadedFont<'a>>>,
    pub font_size: f64,
    pub character_spacing: f64,
    pub word_spacing: f64,
    /// `None` is 100%.
    pub horizontal_scale: Option<f64>,
    pub leading: f64,
    pub rise: f64,
    /// Whether glyphs are filled and stroked, which simulates bold.
    pub is_stroked: bool,
    line_matrix: Affine,
    text_matrix: Affine,
    follows_space: bool,
}

impl TextState<'_> {
    pub fn start_line(&mut self, matrix: Affine) {
        (self.line_matrix, self.text_matrix) = (matrix, matrix);
    }

    pub fn move_line(&mut self, x: f64, y: f64) {
        self.start_line(self.line_matrix * Affine::translate((x, y)));
    }

    /// Applies a number of a `TJ` array, which is in thousandths of an em.
    pub fn adjust_position(&mut self, adjustment: f64) {
        self.advance(self.get_writing_axis() * (-adjustment / 1000.0 * self.font_size));
    }

    /// Appends the glyphs of the string `bytes` to `glyphs`. `transform` maps user space to the page.
    pub fn show_string(&mut self, bytes: &[u8], transform: Affine, glyphs: &mut Vec<Glyph>) {
        let (font, axis) = (self.font.clone(), self.get_writing_axis());
        let linear_part = (transform * self.text_matrix).with_translation(Vec2::ZERO);
        let map_vector = |vector: Vec2| (linear_part * (vector * self.font_size).to_point()).to_vec2();
        let direction = map_vector(Vec2::new(axis.x, -axis.y)).normalize();
        let size = map_vector(axis.turn_90()).cross(direction).abs();
        let is_letter_spaced = self.character_spacing.abs() < MAX_LETTER_SPACING * self.font_size.abs();
        let letter_spacing = if is_letter_spaced { self.character_spacing } else { 0.0 };
        let is_bold = self.is_stroked || font.as_ref().is_some_and(|font| font.is_bold);

        let mut offset = 0;
        while offset < bytes.len() && glyphs.len() < MAX_GLYPH_COUNT {
            let code = font.as_ref().map_or(CharCode::default(), |font| font.font.read_code(bytes, offset));
            offset += usize::from(code.len.max(1));
            let Character { text, advance } =
                font.as_ref().map_or_else(Character::make_unmapped, |font| font.get_character(code));
            let origin = transform * self.get_position();
            self.advance(advance * self.font_size + axis * letter_spacing);
            let width = (transform * self.get_position() - origin).hypot();
            let word_spacing = if (code.value, code.len) == (32, 1) { self.word_spacing } else { 0.0 };
            self.advance(axis * (self.character_spacing - letter_spacing + word_spacing));

            let is_in_range =
                [origin.x, origin.y, width, size].iter().all(|value| value.abs() < MAX_COORDINATE);
            if text.trim().is_empty() {
                self.follows_space |= !text.is_empty();
            } else if is_in_range && size > 0.0 {
                let follows_space = std::mem::take(&mut self.follows_space);
                glyphs.push(Glyph { text, origin, direction, width, size, is_bold, follows_space });
            }
        }
    }

    fn advance(&mut self, offset: Vec2) {
        self.text_matrix *= Affine::translate((offset.x * self.horizontal_scale.unwrap_or(1.0), offset.y));
    }

    fn get_position(&self) -> Point {
        self.text_matrix * Point::new(0.0, self.rise)
    }

    fn get_writing_axis(&self) -> Vec2 {
        let is_horizontal = self.font.as_ref().is_none_or(|font| font.font.is_horizontal());
        if is_horizontal { Vec2::new(1.0, 0.0) } else { Vec2::new(0.0, 1.0) }
    }
}
