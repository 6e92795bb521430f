//! Classifies short texts.

const CAPTION_KEYWORDS: [&str; 12] = [
    "table", "tab", "tableau", "tabelle", "tabla", "tabella", "tabela", "tabel", "cuadro", "exhibit",
    "schedule", "表",
];
const FIGURE_KEYWORDS: [&str; 6] = ["figure", "fig", "chart", "graph", "abbildung", "figura"];
const NOTE_KEYWORDS: [&str; 11] = [
    "source",
    "sources",
    "note",
    "notes",
    "abbreviation",
    "abbreviations",
    "quelle",
    "fuente",
    "fonte",
    "nota",
    "key",
];
const CONNECTORS: [&str; 16] =
    ["and", "or", "of", "the", "for", "in", "to", "with", "by", "from", "on", "at", "per", "a", "as", "&"];
const PLACEHOLDERS: [&str; 10] = ["na", "n/a", "n.a.", "n.a", "nd", "n.d.", "ns", "x", "nil", "nan"];
const UNIT_SUFFIXES: [&str; 8] = ["bn", "mn", "million", "billion", "kg", "km", "pp", "bps"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextKind {
    /// Digits with signs, marks and at most a short unit: `-1,200.5`, `(3.1–4.2)`, `$1.1M`.
    Number,
    /// Stands for a missing number: `—`, `n.a.`, `(X)`.
    Placeholder,
    Words,
}

pub fn classify_text(text: &str) -> TextKind {
    let letter_count = text.chars().filter(|character| character.is_alphabetic()).count();
    if text.contains(|character: char| character.is_ascii_digit()) {
        let stem = UNIT_SUFFIXES.iter().find_map(|suffix| text.strip_suffix(suffix));
        let is_number = stem.is_some_and(|stem| !stem.contains(char::is_alphabetic))
            || letter_count <= 1 && !text.starts_with(char::is_alphabetic);
        return if is_number { TextKind::Number } else { TextKind::Words };
    }
    let bare_text = text.trim_matches(['(', ')']);
    let is_symbol =
        letter_count == 0 && !text.contains(|character| character == '%' || is_currency_symbol(character));
    if is_symbol || PLACEHOLDERS.iter().any(|placeholder| bare_text.eq_ignore_ascii_case(placeholder)) {
        TextKind::Placeholder
    } else {
        TextKind::Words
    }
}

pub fn is_currency_symbol(character: char) -> bool {
    matches!(character, '$' | '€' | '£' | '¥' | '₹')
}

/// Matches a year, or a period that starts with one: `2024`, `2007–08`.
pub fn is_year(text: &str) -> bool {
    let digit_count = text.bytes().take_while(u8::is_ascii_digit).count();
    digit_count == 4 && matches!(&text[..2], "18" | "19" | "20" | "21") && !text[4..].starts_with(['.', ','])
}

pub fn is_bullet(text: &str) -> bool {
    text.chars().count() == 1
        && text.starts_with(|character| {
            matches!(
                character,
                '•' | '·' | '▪' | '■' | '●' | '○' | '◦' | '►' | '➢' | '\u{E000}'..='\u{F8FF}' | '\u{FFFD}'
            )
        })
}

/// Matches the label of a list item or a note: `•`, `-`, `3.`, `(a)`, `[12]`, `iv)`.
pub fn is_list_marker(text: &str) -> bool {
    let label = text.trim_matches(['(', ')', '[', ']', '.']);
    let is_enumerator = label.len() <= 1
        || label.len() <= 3 && label.bytes().all(|byte| byte.is_ascii_digit() || b"ivx".contains(&byte));
    is_enumerator && label.len() < text.len()
        || text.chars().count() <= 3 && !text.contains(char::is_alphanumeric)
}

/// Matches `Table 3`, `TABLE A-1.` and `Table: Sales`.
pub fn is_table_caption(text: &str) -> bool {
    is_numbered_label(text, &CAPTION_KEYWORDS)
}

pub fn is_figure_caption(text: &str) -> bool {
    is_numbered_label(text, &FIGURE_KEYWORDS)
}

/// Matches `Source: …` and `Notes.`
pub fn is_note(text: &str) -> bool {
    strip_keyword(text, &NOTE_KEYWORDS).is_some_and(|rest| rest.trim_start().starts_with([':', '.', '—']))
}

/// Returns whether `text` cannot be the last line of a label.
pub fn ends_with_connector(text: &str) -> bool {
    text.ends_with([',', '-', '/'])
        || text.rsplit_once(' ').is_some_and(|(_, last_word)| CONNECTORS.contains(&last_word))
        || text.matches('(').count() > text.matches(')').count()
}

/// Returns whether `text` is unlikely to be the first line of a label.
pub fn starts_as_continuation(text: &str) -> bool {
    text.starts_with(|character: char| character.is_lowercase() || matches!(character, '(' | '&'))
}

fn is_numbered_label(text: &str, keywords: &[&str]) -> bool {
    strip_keyword(text, keywords).is_some_and(|rest| {
        let label = rest.trim_start_matches(['.', ' ']).split(' ').next().unwrap_or_default();
        rest.starts_with([':', '.'])
            || !label.is_empty() && !label.contains(char::is_lowercase)
            || label.starts_with(char::is_numeric)
    })
}

fn strip_keyword<'a>(text: &'a str, keywords: &[&str]) -> Option<&'a str> {
    let rest = text.trim_start_matches(char::is_alphabetic);
    let first_word = &text[..text.len() - rest.len()];
    keywords.iter().any(|keyword| first_word.eq_ignore_ascii_case(keyword)).then_some(rest)
}
