//! What a page's language says about its numbers.

use tables::Decimal;

/// Returns the decimal mark of a lowercase language tag, if its countries agree or the tag names the country.
pub fn find_language_decimal(language: &str) -> Option<Decimal> {
    match language.split_once('-').unwrap_or((language, "")) {
        ("en", "za") | (_, "ch" | "li") => None,
        ("en" | "he" | "hi" | "ja" | "ko" | "th" | "zh", _) | ("es", "mx") => Some(Decimal::Point),
        (
            "cs" | "da" | "de" | "fi" | "fr" | "id" | "it" | "nb" | "nl" | "pl" | "pt" | "ru" | "sv" | "tr",
            _,
        )
        | ("es", "es") => Some(Decimal::Comma),
        _ => None,
    }
}
