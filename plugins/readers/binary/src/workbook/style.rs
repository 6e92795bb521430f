//! The parts of a cell's style that affect its meaning.

use std::collections::HashMap;
use std::rc::Rc;

use grid::Attributes;

use super::number_format::NumberFormat;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Font {
    pub is_bold: bool,
    pub is_superscript: bool,
}

impl Font {
    /// Converts the `bls` and `sss` fields of XLS and XLSB.
    pub fn from_binary(weight: u16, script: u16) -> Self {
        Self { is_bold: weight >= 600, is_superscript: script == 1 }
    }
}

#[derive(Clone, Default)]
pub struct Style {
    pub font: Font,
    /// In spaces.
    pub indent: u8,
    /// `None` is the general format.
    pub number_format: Option<Rc<NumberFormat>>,
}

impl Style {
    pub const PLAIN: Self =
        Self { font: Font { is_bold: false, is_superscript: false }, indent: 0, number_format: None };

    pub fn is_plain(&self) -> bool {
        self.font == Font::default() && self.indent == 0 && self.number_format.is_none()
    }
}

/// A run of rich text.
#[derive(Clone)]
pub struct TextRun {
    pub text: String,
    /// `None` if the run has the font of its cell.
    pub is_superscript: Option<bool>,
}

/// The runs of the shared strings that have several fonts, by index.
pub type RichStrings = HashMap<u32, Vec<TextRun>>;

/// The styles of an Excel workbook. Fonts and formats precede the styles that refer to them.
#[derive(Default)]
pub struct StyleTable {
    pub fonts: Vec<Font>,
    formats: HashMap<u16, Option<Rc<NumberFormat>>>,
    styles: Vec<Style>,
}

impl StyleTable {
    pub fn add_format(&mut self, format_id: u16, code: &str) {
        self.formats.insert(format_id, NumberFormat::parse(code).map(Rc::new));
    }

    pub fn add_style(&mut self, font_index: usize, format_id: u16, indent_level: u8) {
        let font = self.fonts.get(font_index).copied().unwrap_or_default();
        let parse_builtin = || NumberFormat::parse(get_builtin_code(format_id)).map(Rc::new);
        let number_format = self.formats.entry(format_id).or_insert_with(parse_builtin).clone();
        let indent = indent_level.saturating_mul(Attributes::SPACES_PER_INDENT_LEVEL);
        self.styles.push(Style { font, indent, number_format });
    }

    /// Returns `indent_level` unless the `alc` field of XLS or XLSB aligns right, where an indent is a margin.
    pub fn get_left_indent(alignment: u8, indent_level: u8) -> u8 {
        if alignment & 0x07 == 3 { 0 } else { indent_level }
    }

    pub fn get_style(&self, index: u32) -> &Style {
        self.styles.get(index as usize).unwrap_or(const { &Style::PLAIN })
    }

    /// Splits UTF-16 `text` at each `(offset, font_index)` of `font_changes`.
    pub fn split_runs(&self, text: &[u16], font_changes: &[(u16, u16)]) -> Vec<TextRun> {
        let mut runs = Vec::new();
        let (mut start, mut is_superscript) = (0, None);
        for &(offset, font_index) in font_changes {
            let end = usize::from(offset).clamp(start, text.len());
            runs.push(TextRun { text: String::from_utf16_lossy(&text[start..end]), is_superscript });
            start = end;
            is_superscript = self.fonts.get(usize::from(font_index)).map(|font| font.is_superscript);
        }
        runs.push(TextRun { text: String::from_utf16_lossy(&text[start..]), is_superscript });
        runs
    }
}

/// Returns a code with the meaning of a built-in format. The currency of formats 5 to 8, 42 and 44 depends on
/// the viewer's locale unless the file defines them, so they state no unit.
fn get_builtin_code(format_id: u16) -> &'static str {
    match format_id {
        9 | 10 | 67 | 68 => "0%",
        14..=17 | 22 | 27..=31 | 36 | 50..=58 | 71..=74 | 77 | 81 => "yyyy-mm-dd",
        18..=21 | 32..=35 | 75 | 76 => "h:mm",
        45..=47 | 78..=80 => "[h]:mm",
        _ => "General",
    }
}
