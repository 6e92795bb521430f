//! Sorts the literal text around a number into its scale, unit and footnote markers.

const SCALE_WORDS: [&str; 4] = ["thousand", "million", "billion", "trillion"];
const CURRENCY_SYMBOLS: &str = "$€£¥₹₩₽₺₪₫₦₱฿₴¢￥";
const CURRENCY_NAMES: [&str; 30] = [
    "USD", "EUR", "GBP", "JPY", "CNY", "RMB", "CHF", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "PLN", "CZK",
    "HUF", "INR", "BRL", "MXN", "ZAR", "KRW", "HKD", "SGD", "RUB", "TRY", "kr", "kr.", "zł", "Kč", "Ft",
];
const MARKER_SYMBOLS: &str = "*†‡§#<>≤≥~≈";
/// Signs and decoration, which add nothing to the stored number.
const DECORATION: &str = "()[]+-−–—▲▼△▽↑↓.,:\u{200e}\u{200f}";

#[derive(Default)]
pub struct Affixes {
    /// Each word of the unit, and whether it is a currency.
    words: Vec<(String, bool)>,
    markers: Vec<String>,
}

impl Affixes {
    /// `currencies` are the symbols that the format declares to be currencies.
    pub fn parse(prefix: &str, suffix: &str, currencies: &[&str]) -> Self {
        let mut affixes = Self::default();
        for text in [prefix, suffix] {
            for word in affixes.extract_markers(text).split_whitespace() {
                if currencies.contains(&word) || CURRENCY_NAMES.contains(&word) {
                    affixes.words.push((word.to_owned(), true));
                } else {
                    affixes.add_word(word.trim_matches(|character| DECORATION.contains(character)));
                }
            }
        }
        affixes
    }

    pub fn format_marker(&self) -> Option<String> {
        (!self.markers.is_empty()).then(|| self.markers.join(","))
    }

    /// Returns the unit of the number as shown, after `comma_count` divisions by 1000.
    pub fn format_unit(&self, comma_count: usize) -> Option<String> {
        let is_amount = comma_count > 0 || self.words.iter().any(|&(_, is_currency)| is_currency);
        // Alone, `m`, `t`, `K` and `B` are metres, tonnes, kelvins and bytes, and `0,"t"` turns kg into tonnes.
        let find_scale = |word: &str| match word {
            "t" if comma_count == 1 => None,
            "m" if comma_count == 1 && self.words.len() == 1 => None,
            "m" | "mm" | "K" | "b" | "B" | "t" | "T" if !is_amount => None,
            "T" if comma_count == 1 => Some(SCALE_WORDS[0]),
            _ => parse_scale(word),
        };
        let literal_scale = self.words.iter().find_map(|(word, _)| find_scale(word));
        let words: Vec<_> = self.words.iter().filter(|(word, _)| find_scale(word).is_none()).collect();
        // A unit other than a currency, as in `0.0,"km"`, already describes the scaled number.
        let is_scale_implied = words.first().is_none_or(|(_, is_currency)| *is_currency);
        let implied_scale =
            comma_count.checked_sub(1).filter(|_| is_scale_implied).and_then(|index| SCALE_WORDS.get(index));
        let scale = literal_scale.or(implied_scale.copied());
        let unit: Vec<_> = scale.into_iter().chain(words.iter().map(|(word, _)| &**word)).collect();
        (!unit.is_empty()).then(|| unit.join(" ").replace(" /", "/"))
    }

    /// Moves symbols such as `*` and references such as `(p)` to `markers`, and returns the other text.
    fn extract_markers(&mut self, mut text: &str) -> String {
        let mut rest = String::new();
        while let Some(character) = text.chars().next() {
            let symbols_length =
                text.len() - text.trim_start_matches(|symbol| MARKER_SYMBOLS.contains(symbol)).len();
            let length = measure_reference(text).unwrap_or(symbols_length);
            if length > 0 {
                self.markers.push(text[..length].to_owned());
            }
            rest.push(if length > 0 { ' ' } else { character });
            text = &text[length.max(character.len_utf8())..];
        }
        rest
    }

    /// Adds a word, splitting a scale from the currency symbol that it touches, as in `M€` and `$bn`.
    fn add_word(&mut self, word: &str) {
        let symbol = word.char_indices().find(|&(_, character)| CURRENCY_SYMBOLS.contains(character));
        let Some((start, symbol)) = symbol else {
            match word {
                "" => {}
                // Revised and estimated.
                "r" | "e" => self.markers.push(word.to_owned()),
                _ => self.words.push((word.to_owned(), false)),
            }
            return;
        };
        let end = start + symbol.len_utf8();
        let (scale, currency) = match (&word[..start], &word[end..]) {
            (scale, _) if parse_scale(scale).is_some() => (scale, &word[start..]),
            (_, scale) if parse_scale(scale).is_some() => (scale, &word[..end]),
            _ => ("", word),
        };
        self.add_word(scale);
        self.words.push((currency.to_owned(), true));
    }
}

/// Returns the length of a leading `(p)`, `[x]` or `(12)`.
fn measure_reference(text: &str) -> Option<usize> {
    let (label, _) = text.strip_prefix(['(', '['])?.split_once([')', ']'])?;
    let is_label = match label.as_bytes() {
        [character] => character.is_ascii_alphanumeric(),
        [tens, ones] => tens.is_ascii_digit() && ones.is_ascii_digit(),
        _ => false,
    };
    is_label.then_some(label.len() + 2)
}

fn parse_scale(word: &str) -> Option<&'static str> {
    let index = match &*word.to_lowercase() {
        "k" | "thousand" | "thousands" | "tsd" | "ths" => 0,
        "m" | "mm" | "mn" | "mln" | "mio" | "mill" | "million" | "millions" => 1,
        "b" | "bn" | "bln" | "mrd" | "billion" | "billions" => 2,
        "t" | "tn" | "trn" | "trillion" | "trillions" => 3,
        _ => return None,
    };
    Some(SCALE_WORDS[index])
}
