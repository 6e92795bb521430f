//! The text and attributes of a table cell.

use grid::{Attributes, RichText};

use crate::text::is_zero_width;
use crate::tree::{Element, Node};

const PIXELS_PER_SPACE: i16 = 4;

/// The formatting that an element inherits.
#[derive(Clone, Copy, Default)]
struct Format {
    is_bold: bool,
    is_superscript: bool,
    indent: i16,
}

#[derive(Default)]
struct CellBuilder {
    text: RichText,
    attributes: Attributes,
    /// The last character that is not white space or a superscript.
    last_character: Option<char>,
    /// The white space to write before the next character.
    separator: Option<char>,
    /// Whether the next digit must not continue a number.
    is_at_boundary: bool,
}

pub fn read_cell(cell: &Element, row: &Element) -> (RichText, Attributes) {
    let mut builder = CellBuilder::default();
    builder.push_children(cell, Format { is_bold: row.is_bold == Some(true), ..Format::default() });
    (builder.text, builder.attributes)
}

impl CellBuilder {
    fn push_children(&mut self, element: &Element, inherited: Format) {
        let format = Format {
            is_bold: element.is_bold.unwrap_or(inherited.is_bold),
            indent: inherited.indent.saturating_add(element.indent),
            ..inherited
        };
        for (index, node) in element.children.iter().enumerate() {
            match node {
                Node::Text(text) if format.is_superscript => {
                    self.text.push_superscript(&text.replace(is_zero_width, ""))
                }
                Node::Text(text) => self.push_text(text, format),
                Node::Element(child) => {
                    let is_numerator = matches!(element.children.get(index + 1), Some(Node::Text(next)) if next.starts_with('⁄'));
                    self.mark_boundary(child);
                    self.push_children(
                        child,
                        Format {
                            is_superscript: format.is_superscript || child.is_superscript && !is_numerator,
                            ..format
                        },
                    );
                    self.mark_boundary(child);
                }
            }
        }
    }

    fn mark_boundary(&mut self, element: &Element) {
        self.is_at_boundary |= element.is_detached || element.is_superscript;
        if element.breaks_line() {
            self.separator = Some('\n');
        }
    }

    fn push_text(&mut self, text: &str, format: Format) {
        let mut run = String::new();
        for character in text.chars().filter(|&character| !is_zero_width(character)) {
            match self.last_character {
                // A browser collapses ASCII white space, so only the other kinds indent.
                None if character.is_ascii_whitespace() => {}
                None if character.is_whitespace() => {
                    let width = if character == '\u{2003}' { 4 } else { 1 };
                    self.attributes.indent = self.attributes.indent.saturating_add(width);
                }
                None => {
                    let space_count = (format.indent / PIXELS_PER_SPACE).clamp(0, u8::MAX.into()) as u8;
                    self.attributes.indent = self.attributes.indent.saturating_add(space_count);
                    self.attributes.is_bold = format.is_bold;
                    self.push_character(&mut run, character, None);
                }
                Some(_) if character.is_whitespace() => _ = self.separator.get_or_insert(' '),
                Some(last) => {
                    // A space could be read as a thousands separator.
                    let splits_digits = self.is_at_boundary && last.is_numeric() && character.is_numeric();
                    self.attributes.is_bold &= format.is_bold;
                    self.push_character(
                        &mut run,
                        character,
                        if splits_digits { Some('\n') } else { self.separator },
                    );
                }
            }
        }
        if !run.is_empty() {
            self.text.push(&run);
        }
    }

    fn push_character(&mut self, run: &mut String, character: char, separator: Option<char>) {
        run.extend(separator.into_iter().chain([character]));
        (self.last_character, self.separator, self.is_at_boundary) = (Some(character), None, false);
    }
}
