//! Separates footnote references from the text that they are attached to.

const LENGTH_UNITS: [&str; 9] = ["m", "km", "cm", "mm", "dm", "hm", "ft", "mi", "in"];
const ORDINAL_SUFFIXES: [&str; 8] = ["st", "nd", "rd", "th", "er", "re", "ème", "o"];
const SUPERSCRIPT_DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

/// Builds the text of a cell from runs. A superscript is a footnote marker, unless it is an exponent
/// (`km²`, `1.5 × 10⁶`) or an ordinal suffix (`1st`).
#[derive(Clone, Debug, Default)]
pub struct RichText {
    text: String,
    superscript: String,
    markers: Vec<String>,
}

impl RichText {
    /// Appends a run of normal text. `\n` is a line break.
    pub fn push(&mut self, text: &str) {
        if self.flush_superscript()
            && self.text.ends_with(char::is_numeric)
            && text.starts_with(char::is_numeric)
        {
            self.text.push('\n');
        }
        self.text.push_str(text);
    }

    /// Appends a run of superscript text.
    pub fn push_superscript(&mut self, text: &str) {
        self.superscript.push_str(text);
    }

    /// Returns the text, and its footnote markers joined by commas.
    pub fn finish(mut self) -> (String, Option<String>) {
        self.flush_superscript();
        (self.text, (!self.markers.is_empty()).then(|| self.markers.join(",")))
    }

    /// Returns whether the pending superscript was a marker.
    fn flush_superscript(&mut self) -> bool {
        let pending = std::mem::take(&mut self.superscript);
        let superscript = pending.trim();
        let stem = self.text.trim_end_matches(char::is_alphabetic);
        let is_unit_power =
            matches!(superscript, "2" | "3") && LENGTH_UNITS.contains(&&self.text[stem.len()..]);
        let is_power_of_ten = self.text.strip_suffix("10").is_some_and(|before| {
            before.trim_end().ends_with(['×', 'x', '·'])
                || before.is_empty() && superscript.ends_with(char::is_numeric)
        });
        // Shops write $19.99 with raised cents.
        let is_price = self
            .text
            .trim_start()
            .strip_prefix(['$', '€', '£'])
            .is_some_and(|amount| amount.parse::<u32>().is_ok());
        let is_cents = is_price && superscript.len() == 2 && superscript.parse::<u8>().is_ok();
        let is_marker = if superscript.is_empty() {
            false
        } else if is_unit_power || is_power_of_ten {
            self.text.extend(superscript.chars().map(|character| match character.to_digit(10) {
                Some(digit) => SUPERSCRIPT_DIGITS[digit as usize],
                None if matches!(character, '-' | '−' | '–') => '⁻',
                None => character,
            }));
            false
        } else if is_cents {
            self.text.extend([".", superscript]);
            false
        } else if ORDINAL_SUFFIXES.contains(&superscript) && self.text.ends_with(char::is_numeric) {
            self.text.push_str(superscript);
            false
        } else {
            self.markers.push(superscript.to_owned());
            true
        };
        if pending.ends_with(char::is_whitespace) && !self.text.is_empty() {
            self.text.push(if is_marker && self.text.ends_with(char::is_numeric) { '\n' } else { ' ' });
        }
        is_marker
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn join_runs(before: &str, superscript: &str, after: &str) -> (String, Option<String>) {
        let mut text = RichText::default();
        text.push(before);
        text.push_superscript(superscript);
        text.push(after);
        text.finish()
    }

    #[test]
    fn markers_never_join_digits() {
        assert_eq!(join_runs("385", "2", ""), ("385".into(), Some("2".into())));
        assert_eq!(join_runs("12", "a", "340"), ("12\n340".into(), Some("a".into())));
        assert_eq!(join_runs("Farm", "2", ""), ("Farm".into(), Some("2".into())));
    }

    #[test]
    fn exponents_and_ordinals_stay_in_the_text() {
        assert_eq!(join_runs("Area (km", "2", ")"), ("Area (km²)".into(), None));
        assert_eq!(join_runs("1.5 × 10", "−6", ""), ("1.5 × 10⁻⁶".into(), None));
        assert_eq!(join_runs("$19", "99", ""), ("$19.99".into(), None));
        assert_eq!(join_runs("10", "3", ""), ("10³".into(), None));
        assert_eq!(join_runs("1", "st", " quarter"), ("1st quarter".into(), None));
    }
}
