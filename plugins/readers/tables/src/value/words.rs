//! The words by which labels, headers and notes are recognised.

use super::marks::is_footnote_reference;

const TOTAL_WORDS: &str = "total totals subtotal subtotals totaal totale totalt totaux gesamt insgesamt summe \
                           zusammen ensemble razem yhteensä итого всего 合計 合计 总计";
const UNIT_WORDS: &str = "% ‰ $ € £ number numbers no n count percent percentage pct cent points point rate ratio index \
                          dollars dollar euros euro pounds usd eur gbp thousand thousands million millions billion \
                          billions 000 000s tonnes tons kg g m km km2 km² ha hectares hectare acres litres hours days \
                          years minutes persons people gwh mwh kwh";
/// These can stand in a unit phrase, but do not make one.
const UNIT_QUALIFIERS: &str = "in of per current constant chained change distribution s us x";
const CODE_WORDS: &str =
    "id code key zip postcode zipcode fips isbn phone version no sku ref section clause icd icd9";
const NOTE_OPENERS: [&str; 16] = [
    "©",
    "```",
    "source:",
    "sources:",
    "source ",
    "data source",
    "note:",
    "notes:",
    "note ",
    "footnote",
    "quelle:",
    "fuente:",
    "fonte:",
    "bron:",
    "n/a:",
    "key:",
];
const ENGLISH_FUNCTION_WORDS: &str = "the of and to is for with that by are from this was";
/// Words that are common in headers of languages with a decimal comma, and are not English.
const FOREIGN_WORDS: &str = "de del des der die das du la le les el und et en da di van von het och og ano anno annee \
                             jahr jaar datum fecha mes mois monat valor valore valeur wert waarde nom nombre nome naam \
                             prix precio preco prezzo preis prijs betrag bedrag montant importe importo anzahl aantal \
                             menge cantidad quantidade quantite pais ville ciudad cidade stadt ort artikel umsatz \
                             ventas vendas ventes tasa taux taxa anteil gewicht peso poids einwohner gemeente cena rok";

fn split_words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn is_among(word: &str, words: &str) -> bool {
    let lowercase = (!word.is_ascii()).then(|| word.to_lowercase());
    words.split(' ').any(|known| known.eq_ignore_ascii_case(lowercase.as_deref().unwrap_or(word)))
}

/// Returns whether `text` has one of the space-separated `words`, in any case.
pub fn contains_word(text: &str, words: &str) -> bool {
    split_words(text).any(|word| is_among(word, words))
}

/// How a label says that its row or column is a total.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TotalLabel {
    /// `Total assets`, but also `Total fertility rate`.
    Prefix,
    /// `North Total`, `Total for North`, but also `Colgate Total`.
    Suffix,
    /// `Total`, `Grand total`, `Sub-total`, `All`.
    Exact,
}

pub fn parse_total_label(label: &str) -> Option<TotalLabel> {
    // A footnote reference has at most two characters.
    let is_reference = |word: &&str| word.len() <= 2 || word.eq_ignore_ascii_case("note");
    let mut words = split_words(label).filter(|word| !is_reference(word) && !is_among(word, "grand sub"));
    let first = words.next()?;
    let is_total_for = words.clone().next().is_some_and(|second| second.eq_ignore_ascii_case("for"));
    match words.last() {
        None if is_among(first, TOTAL_WORDS) || label.eq_ignore_ascii_case("all") => Some(TotalLabel::Exact),
        // `Fertility rate, total` names an indicator.
        Some(last) if is_among(last, TOTAL_WORDS) && label.contains(", ") => Some(TotalLabel::Prefix),
        // `Share of total` is a ratio.
        Some(last) if is_among(last, TOTAL_WORDS) && !contains_word(label, "of to in") => {
            Some(TotalLabel::Suffix)
        }
        Some(_) if is_among(first, TOTAL_WORDS) => {
            Some(if is_total_for { TotalLabel::Suffix } else { TotalLabel::Prefix })
        }
        _ => None,
    }
}

/// Returns whether `label` begins with "of which".
pub fn names_part(label: &str) -> bool {
    let mut words = split_words(label);
    match words.next() {
        Some(first) if first.eq_ignore_ascii_case("of") => {
            words.next().is_some_and(|second| is_among(second, "which whom"))
        }
        first => first.is_some_and(|first| is_among(first, "thereof dont darunter davon waarvan")),
    }
}

/// Returns whether `text` names only a unit: `percent`, `(GWh)`, `Thousand hectares`, `constant 2012 $ billions`.
pub fn is_unit_phrase(text: &str) -> bool {
    let is_unit = |word: &str| is_among(word, UNIT_WORDS);
    let is_qualifier =
        |word: &str| is_among(word, UNIT_QUALIFIERS) || word.bytes().all(|byte| byte.is_ascii_digit());
    let has_unit = text.contains(['%', '‰', '$', '€', '£']) || split_words(text).any(is_unit);
    has_unit && split_words(text).all(|word| is_unit(word) || is_qualifier(word))
}

/// Returns whether the last word of a name such as `user_id`, `userId` or `InvoiceNo` means an identifier.
pub fn is_code_name(name: &str) -> bool {
    let word = split_words(name).last().unwrap_or_default();
    let is_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    let start = word.as_bytes().windows(2).rposition(is_hump).map_or(0, |index| index + 1);
    // Statistical tables head a count with `no.`, and a survey has the answer `No`.
    is_among(&word[start..], CODE_WORDS) && !(start == 0 && word.eq_ignore_ascii_case("no"))
}

/// Returns whether `text` begins as a source line or a footnote does.
pub fn starts_note(text: &str) -> bool {
    let starts_with =
        |opener: &str| text.get(..opener.len()).is_some_and(|start| start.eq_ignore_ascii_case(opener));
    let first_word = text.split_whitespace().next().unwrap_or_default();
    NOTE_OPENERS.into_iter().any(starts_with)
        || text.starts_with(['*', '†', '‡'])
        || is_footnote_reference(first_word)
        || first_word == ".." && first_word != text
}

/// Returns whether running text is English.
pub fn is_english(prose: &str) -> bool {
    let count_words = |words| split_words(prose).take(2000).filter(|word| is_among(word, words)).count();
    count_words(ENGLISH_FUNCTION_WORDS) > 2 * count_words(FOREIGN_WORDS)
}

/// Returns whether a header has a word that is not English.
pub fn has_foreign_words(header: &str) -> bool {
    header.chars().any(|character| character.is_alphabetic() && !character.is_ascii() && character != 'µ')
        || contains_word(header, FOREIGN_WORDS)
}
