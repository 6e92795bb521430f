//! The declarations of a `style` attribute that affect how text is read.

#[derive(Default)]
pub struct Style {
    /// `display: none`
    pub is_removed: bool,
    /// It keeps its position, but shows nothing.
    pub is_invisible: bool,
    pub is_block: bool,
    pub is_superscript: bool,
    pub is_bold: Option<bool>,
    /// The sum of the left padding, the left margin and `text-indent`, in CSS pixels.
    pub indent: i16,
}

impl Style {
    pub fn parse(declarations: &str) -> Self {
        let mut style = Self::default();
        let (mut padding, mut margin, mut text_indent) = (None, None, None);
        for (property, value) in
            declarations.to_ascii_lowercase().split(';').filter_map(|text| text.split_once(':'))
        {
            let value = value.trim().trim_end_matches("!important").trim_end();
            match property.trim() {
                "display" => (style.is_removed, style.is_block) = (value == "none", value == "block"),
                "visibility" => style.is_invisible |= value == "hidden",
                "opacity" => style.is_invisible |= value == "0",
                "vertical-align" => style.is_superscript = value == "super",
                "font-weight" => {
                    style.is_bold = Some(value.starts_with("bold") || matches!(value.parse(), Ok(600..=1000)))
                }
                "padding" => padding = parse_left_length(value),
                "padding-left" | "padding-inline-start" => padding = parse_length(value),
                "margin" => margin = parse_left_length(value),
                "margin-left" | "margin-inline-start" => margin = parse_length(value),
                "text-indent" => text_indent = parse_length(value),
                _ => {}
            }
        }
        style.indent = [padding, margin, text_indent].into_iter().flatten().sum::<f32>().round() as i16;
        style
    }
}

/// Returns the left side of a shorthand with one to four lengths.
fn parse_left_length(shorthand: &str) -> Option<f32> {
    match shorthand.split_whitespace().collect::<Vec<_>>()[..] {
        [left] | [_, left] | [_, left, _] | [_, _, _, left] => parse_length(left),
        _ => None,
    }
}

/// Returns a length in CSS pixels.
fn parse_length(length: &str) -> Option<f32> {
    let (number, unit) = length.split_at(length.find(char::is_alphabetic)?);
    let pixels_per_unit = match unit {
        "px" => 1.0,
        "pt" => 96.0 / 72.0,
        "em" | "rem" | "pc" => 16.0,
        "ch" | "ex" => 8.0,
        "mm" => 96.0 / 25.4,
        "cm" => 96.0 / 2.54,
        "in" => 96.0,
        _ => return None,
    };
    Some(number.parse::<f32>().ok()? * pixels_per_unit)
}
