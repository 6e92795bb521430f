//! Loads fonts and maps character codes to text.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use hayro_font::hayro_cmap::BfString;
use hayro_font::hayro_syntax::object::{Array, Dict, Name, ObjectIdentifier};
use hayro_font::kurbo::Vec2;
use hayro_font::{CMapResolverFn, CharCode, Font, FontCache, FontGlyph, FontResolverFn, StandardFont};

const LIGATURES: [&str; 7] = ["ff", "fi", "fl", "ffi", "ffl", "st", "st"];
const BOLD_NAME_PARTS: [&str; 5] = ["bold", "black", "heavy", "demi", "cmbx"];
const MIN_BOLD_WEIGHT: f64 = 600.0;

pub struct FontLoader<'a> {
    cache: FontCache<'a>,
    fonts: HashMap<ObjectIdentifier, Rc<LoadedFont<'a>>>,
    font_resolver: FontResolverFn,
    cmap_resolver: CMapResolverFn,
}

impl<'a> FontLoader<'a> {
    pub fn new() -> Self {
        Self {
            cache: FontCache::new(),
            fonts: HashMap::new(),
            // Text and widths come from the font dictionary, so one substitute serves every missing font
            // program.
            font_resolver: Arc::new(|_| Some(StandardFont::Helvetica.get_font_data())),
            cmap_resolver: Arc::new(|_| None),
        }
    }

    pub fn load_font(&mut self, dictionary: &Dict<'a>) -> Option<Rc<LoadedFont<'a>>> {
        let font = self.cache.font(dictionary, &self.font_resolver, &self.cmap_resolver)?;
        let font = LoadedFont { font, is_bold: is_bold(dictionary), characters: RefCell::default() };
        Some(Rc::new(font))
    }

    /// Loads the font `name` of a `/Font` resource dictionary.
    pub fn load_resource(&mut self, fonts: &Dict<'a>, name: &Name) -> Option<Rc<LoadedFont<'a>>> {
        let id = fonts.get_ref(&**name).map(ObjectIdentifier::from);
        if let Some(font) = id.and_then(|id| self.fonts.get(&id)) {
            return Some(font.clone());
        }
        let font = self.load_font(&fonts.get(&**name)?)?;
        self.fonts.extend(id.map(|id| (id, font.clone())));
        Some(font)
    }
}

pub struct LoadedFont<'a> {
    pub font: Font<'a>,
    pub is_bold: bool,
    characters: RefCell<HashMap<u32, Character>>,
}

#[derive(Clone)]
pub struct Character {
    pub text: Rc<str>,
    /// In ems.
    pub advance: Vec2,
}

impl Character {
    pub fn make_unmapped() -> Self {
        Self { text: "\u{FFFD}".into(), advance: Vec2::new(0.5, 0.0) }
    }
}

impl LoadedFont<'_> {
    pub fn get_character(&self, code: CharCode) -> Character {
        self.characters.borrow_mut().entry(code.value).or_insert_with(|| self.decode_character(code)).clone()
    }

    fn decode_character(&self, code: CharCode) -> Character {
        let unicode = match self.font.glyph(self.font.map_code(code), code) {
            FontGlyph::Outline(glyph) => glyph.as_unicode(),
            FontGlyph::Type3(glyph) => glyph.as_unicode(),
        };
        let text = match unicode.unwrap_or(BfString::Char(char::REPLACEMENT_CHARACTER)) {
            BfString::Char(character) => normalize_character(character),
            BfString::String(text) => text.chars().map(normalize_character).collect(),
        };
        Character { text: text.into(), advance: self.font.code_advance(code) / 1000.0 }
    }
}

fn normalize_character(character: char) -> String {
    match character {
        'ﬀ'..='ﬆ' => LIGATURES[character as usize - 'ﬀ' as usize].into(),
        // A soft hyphen that is drawn is visible, and may be a minus sign.
        '\u{AD}' => "-".into(),
        _ if character.is_control() && !character.is_whitespace() => char::REPLACEMENT_CHARACTER.into(),
        _ => character.into(),
    }
}

fn is_bold(dictionary: &Dict) -> bool {
    let name =
        dictionary.get::<Name>("BaseFont").map(|name| name.as_str().to_ascii_lowercase()).unwrap_or_default();
    let descendant = dictionary.get::<Array>("DescendantFonts").and_then(|fonts| fonts.iter::<Dict>().next());
    let descriptor = descendant.as_ref().unwrap_or(dictionary).get::<Dict>("FontDescriptor");
    BOLD_NAME_PARTS.iter().any(|part| name.contains(part))
        || descriptor.and_then(|descriptor| descriptor.get::<f64>("FontWeight")) >= Some(MIN_BOLD_WEIGHT)
}
