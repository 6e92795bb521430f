//! Draws the values of AcroForm fields at the positions of their widget annotations.

use std::iter::successors;

use hayro_font::hayro_syntax::object::{Array, Dict, Name, Object, Stream};
use hayro_font::hayro_syntax::page::Page;
use hayro_font::kurbo::{Affine, Point, Rect, Vec2};

use super::interpreter::{GraphicsState, Interpreter, get_form_matrix};
use super::{Glyph, MAX_GLYPH_COUNT};

/// The Hidden and NoView annotation flags.
const INVISIBLE_FLAGS: u32 = 1 << 1 | 1 << 5;
const PASSWORD_FLAG: u32 = 1 << 13;
const PUSH_BUTTON_FLAG: u32 = 1 << 16;
const MAX_FIELD_DEPTH: usize = 16;
/// In points, for a value that has no appearance stream.
const VALUE_FONT_SIZE: f64 = 10.0;

pub fn draw_widgets<'a>(page: &Page<'a>, transform: Affine, interpreter: &mut Interpreter<'_, 'a>) {
    let Some(annotations) = page.raw().get::<Array>("Annots") else { return };
    for annotation in annotations.filter_iter::<Dict>() {
        if annotation.get::<Name>("Subtype").is_some_and(|subtype| subtype.as_str() == "Widget")
            && annotation.get::<u32>("F").unwrap_or(0) & INVISIBLE_FLAGS == 0
            && let Some(bounds) = get_rectangle(&annotation, "Rect")
            && let Some(value) = get_field_value(&annotation)
        {
            // The appearance has the value as the reader sees it, with its number format.
            let glyph_count = interpreter.content.glyphs.len();
            if let Some(appearance) =
                annotation.get::<Dict>("AP").and_then(|streams| streams.get::<Stream>("N"))
                && let Some(form_bounds) = get_rectangle(appearance.dict(), "BBox")
            {
                let source = get_form_matrix(&appearance).transform_rect_bbox(form_bounds);
                let placement = Affine::translate(bounds.origin().to_vec2())
                    * Affine::scale_non_uniform(
                        bounds.width() / source.width(),
                        bounds.height() / source.height(),
                    )
                    * Affine::translate(-source.origin().to_vec2());
                interpreter.run_form(
                    &appearance,
                    page.resources(),
                    GraphicsState::new(transform * placement),
                    1,
                );
            }
            let glyphs = &mut interpreter.content.glyphs;
            if !is_current_appearance(&glyphs[glyph_count..], &value) {
                glyphs.truncate(glyph_count);
                draw_value(&value, transform.transform_rect_bbox(bounds), glyphs);
            }
        }
    }
}

/// Returns whether `glyphs` show `value`. A program that fills a form may leave the old appearance in place.
fn is_current_appearance(glyphs: &[Glyph], value: &str) -> bool {
    let text: String = glyphs.iter().map(|glyph| &*glyph.text).collect();
    let parse_number = |text: &str| text.replace([',', '$', '€', '£'], "").parse::<f64>().ok();
    let decimal_count = text.rsplit_once('.').map_or(0, |(_, decimals)| decimals.len());
    let is_other_number =
        parse_number(&text).zip(value.parse::<f64>().ok()).is_some_and(|(shown, stored)| {
            let get_digits = |text: &str| text.replace(|character: char| !character.is_ascii_digit(), "");
            (shown.abs() - stored.abs()).abs() > 0.51 * 0.1_f64.powi(decimal_count as i32)
                && get_digits(&text).trim_matches('0') != get_digits(value).trim_matches('0')
        });
    !text.is_empty() && !text.contains(char::REPLACEMENT_CHARACTER) && !is_other_number
}

fn draw_value(value: &str, bounds: Rect, glyphs: &mut Vec<Glyph>) {
    let words: Vec<&str> = value.split_whitespace().take(MAX_GLYPH_COUNT - glyphs.len()).collect();
    let (text, size) = (words.join(" "), VALUE_FONT_SIZE.min(bounds.height()));
    if !text.is_empty() && size > 0.0 && bounds.is_finite() {
        glyphs.push(Glyph {
            origin: Point::new(
                bounds.x0 + 1.0,
                (bounds.center().y + 0.35 * size).min(bounds.y0 + 1.5 * size),
            ),
            direction: Vec2::new(1.0, 0.0),
            width: (0.5 * size * text.chars().count() as f64).min(0.9 * bounds.width()),
            text: text.into(),
            size,
            is_bold: false,
            follows_space: true,
        });
    }
}

/// Returns the text of a field, or `☒` or `☐` for a check box or radio button.
fn get_field_value(widget: &Dict) -> Option<String> {
    let iterate_fields =
        || successors(Some(widget.clone()), |field| field.get("Parent")).take(MAX_FIELD_DEPTH);
    let flags = iterate_fields().find_map(|field| field.get::<u32>("Ff")).unwrap_or(0);
    if flags & (PASSWORD_FLAG | PUSH_BUTTON_FLAG) != 0 {
        return None;
    }
    if iterate_fields().find_map(|field| field.get::<Name>("FT"))?.as_str() == "Btn" {
        let state = widget.get::<Name>("AS").or_else(|| widget.get("V"));
        return Some(if state.is_some_and(|state| state.as_str() != "Off") { "☒" } else { "☐" }.into());
    }
    let decode_object = |object| match object {
        Object::String(string) => Some(decode_text_string(string.as_bytes())),
        Object::Number(number) => Some(number.as_f64().to_string()),
        _ => None,
    };
    match iterate_fields().find_map(|field| field.get::<Object>("V"))? {
        Object::Array(choices) => {
            Some(choices.iter().filter_map(decode_object).collect::<Vec<_>>().join("; "))
        }
        object => decode_object(object),
    }
}

/// Decodes UTF-16BE or UTF-8 after a byte order mark, and otherwise PDFDocEncoding.
fn decode_text_string(bytes: &[u8]) -> String {
    const CHARACTERS_FROM_128: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{FFFD}€";
    let decode_byte = |&byte: &u8| {
        let special = byte.checked_sub(128).and_then(|index| CHARACTERS_FROM_128.chars().nth(index.into()));
        special.unwrap_or(byte.into())
    };
    match bytes {
        [0xFE, 0xFF, text @ ..] => String::from_utf16be_lossy(text),
        [0xEF, 0xBB, 0xBF, text @ ..] => String::from_utf8_lossy(text).into_owned(),
        _ => bytes.iter().map(decode_byte).collect(),
    }
}

fn get_rectangle(dictionary: &Dict, key: &str) -> Option<Rect> {
    dictionary.get::<[f64; 4]>(key).map(|[x0, y0, x1, y1]| Rect::new(x0, y0, x1, y1).abs())
}
