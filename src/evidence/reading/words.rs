//! The words that change what a number means. All are in lower case.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::Style;

/// For a list that every word of a text is looked up in.
type Indexed = LazyLock<HashSet<&'static str>>;

pub(super) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

pub(super) fn among(word: &str, list: &str) -> bool {
    !word.is_empty() && list.split(' ').any(|listed| listed == word)
}

/// A word that always multiplies.
pub(super) fn scale(word: &str, style: Style) -> Option<f64> {
    let scales = [
        (1e3, "thousand thousands ths tausend tsd mille millier milliers mila 000s"),
        (1e5, "lakh lakhs"),
        (
            1e6,
            "million millions millionen mio mill mn mln millones millón milhões milhão milioni milione miljoen",
        ),
        (1e7, "crore crores"),
        (
            1e9,
            "bn bln milliarde milliarden mrd mia milliard milliards md mds bilhões bilhão miliardi miljard",
        ),
        // In the long scale of German and French, a billion is a million millions.
        (if style == Style::Comma { 1e12 } else { 1e9 }, "billion billions"),
        (1e12, "trillion trillions tn trn billionen bio billones trilhões"),
    ];
    scales.into_iter().find(|(_, list)| among(word, list)).map(|(scale, _)| scale)
}

/// A word that may multiply, or may be a unit such as metres.
pub(super) fn possible_scale(word: &str) -> Option<f64> {
    let scales = [
        (1e3, "k kb mil kt teur"),
        (1e6, "m mb mm meur musd"),
        (1e9, "b gb"),
        (1e12, "t tb"),
        (1024.0, "kib"),
        (1024.0 * 1024.0, "mib"),
        (1024.0 * 1024.0 * 1024.0, "gib"),
    ];
    scales.into_iter().find(|(_, list)| among(word, list)).map(|(scale, _)| scale)
}

/// The scale that a unit or column name states, as in "million EUR" but not "deaths per million".
pub fn declared_scale(text: &str) -> Option<f64> {
    let text =
        text.to_lowercase().replace("'000", " 000s").replace("’000", " 000s").replace("(000)", " 000s");
    let text = text.replace("in 1000", " 000s").replace("in 1 000", " 000s").replace("mil millones", "bn");
    let before_per = words(&text).take_while(|word| !is_per(word));
    before_per.filter(|word| !among(word, "mill mia md bio")).find_map(|word| scale(word, Style::Point))
}

/// Every scale that a text names apart from any number, as a table's heading does.
pub fn mentioned_scales(text: &str, style: Style) -> Vec<f64> {
    let text = text.to_lowercase();
    // A bracket or comma frees the word from a number before it, as in "2015 (millions)".
    let parts: Vec<Vec<_>> = text.split(['(', ',', '|']).map(|part| words(part).collect()).collect();
    let binds = |word: &str| word.ends_with(|c: char| c.is_ascii_digit()) || is_per(word);
    let free = parts.iter().flat_map(|part| {
        (0..part.len()).filter(|&place| place == 0 || !binds(part[place - 1])).map(|place| part[place])
    });
    // "s" and "t" are what is left of a word with an apostrophe.
    let short = |word: &str| possible_scale(word).filter(|_| word != "t");
    let found = free.filter_map(|word| scale(word, style).or_else(|| short(word)));
    let mut scales = Vec::new();
    add_scales(&mut scales, found.chain((text.contains("'000") || text.contains("(000)")).then_some(1e3)));
    scales
}

/// Each only once, since every scale of a figure is tried with every scale of its cell.
pub fn add_scales(scales: &mut Vec<f64>, more: impl IntoIterator<Item = f64>) {
    for scale in more {
        if !scales.contains(&scale) {
            scales.push(scale);
        }
    }
}

/// Whether the words around a number that could be a year make it a quantity: "was 2050 tonnes".
pub(super) fn is_counted(before: &str, after: &str) -> bool {
    among(
        before,
        "was were is are had has have reached totalled totaled about roughly nearly only betrug rund environ",
    ) && !after.is_empty()
        && !among(after, "in at with when and or for on to but as by the mit und als et avec")
}

pub(super) fn is_per(word: &str) -> bool {
    among(word, "per pro je pour par por")
}

pub(super) fn is_month(word: &str) -> bool {
    among(
        word,
        "january february march april may june july august september october november december \
         jan feb mar apr jun jul aug sep sept oct nov dec januar februar märz mai juni juli oktober dezember \
         janvier février mars avril juin juillet août septembre octobre novembre décembre \
         enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    )
}

/// A word before a number that names or picks something, as in "top 5" and "row 12".
pub(super) fn introduces_label(word: &str) -> bool {
    among(
        word,
        "top bottom first last past next latest row rows source sources table figure page pages line lines section step \
         chapter article no nr version week quarter aged age ages ersten letzten zeile zeilen seite tabelle quelle \
         platz rang rank premiers derniers premières dernières ligne lignes tableau",
    )
}

/// A word after a count that picks something, as in "the 5 largest".
pub(super) fn is_superlative(word: &str) -> bool {
    among(
        word,
        "largest biggest smallest highest lowest most least best worst größten kleinsten höchsten plus premiers derniers dernières",
    )
}

pub(super) fn is_ordinal_ending(ending: &str) -> bool {
    among(ending, "st nd rd th er ère re e ème eme ᵉ ᵉʳ º ª s ern")
}

/// An ending that leaves a number a quantity, as in "3-fold".
pub(super) fn is_multiple(ending: &str) -> bool {
    among(ending, "fold fach fache fachen")
}

pub(super) fn joins_range(word: &str) -> bool {
    among(word, "– — - to and or bis und auf à et a y")
}

/// What the words before a figure say about the true value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hedge {
    /// -1 if it is below the figure, 1 if above, and 0 if near.
    pub side: i8,
    /// Whether it cannot equal the figure.
    pub is_strict: bool,
}

pub(super) fn hedge(phrase: &[&str]) -> Option<Hedge> {
    let is_than = |word: &str| among(word, "than als de d di dan");
    let (side, is_strict) = match phrase {
        [.., "no" | "not", "more" | "higher", "than"] | [.., "at", "most"] | [.., "up", "to"] => (-1, false),
        [.., "no" | "not", "less" | "fewer", "than"] | [.., "at", "least"] | [.., "au", "moins"] => {
            (1, false)
        }
        [.., more, than]
            if is_than(than) && among(more, "more higher greater mehr plus más più mais meer") =>
        {
            (1, true)
        }
        [.., less, than]
            if is_than(than) && among(less, "less fewer lower weniger moins menos meno minder") =>
        {
            (-1, true)
        }
        [.., "près", "de" | "d"] | [.., "short", "of"] => (-1, false),
        [.., "close", "to"] | [.., "autour" | "cerca" | "alrededor", "de"] => (0, false),
        [.., last] if among(last, "over above exceeded exceeding exceeds über oltre boven >") => (1, true),
        [.., last] if among(last, "under below unter sotto onder <") => (-1, true),
        [.., last] if among(last, "gut ruim mindestens") => (1, false),
        [.., last] if among(last, "nearly almost knapp fast presque casi quasi quase bijna") => (-1, false),
        [.., last]
            if among(
                last,
                "about around roughly approximately approx some circa ca rund etwa ungefähr environ ongeveer ~ ≈",
            ) =>
        {
            (0, false)
        }
        _ => return None,
    };
    Some(Hedge { side, is_strict })
}

pub(super) fn is_abbreviation(word: &str) -> bool {
    word.chars().count() == 1 && !word.starts_with(|c: char| c.is_ascii_digit())
        || among(
            word,
            "mio mrd tsd bio mill md ca approx vs st nr no dr mr mrs ms prof bzw inkl rd env rep dem",
        )
}

pub(super) fn writes_decimal_commas(text: &str) -> bool {
    static ENGLISH: Indexed = LazyLock::new(|| {
        "the and of is are with from has had have by at to for it than".split(' ').collect()
    });
    static CONTINENTAL: Indexed = LazyLock::new(|| {
        "der die das und ist im von mit bei lag auf den le la les et est en du des une de el los con il di het van em"
            .split(' ')
            .collect()
    });
    let text = text.to_lowercase();
    let vote = |word| i32::from(CONTINENTAL.contains(word)) - i32::from(ENGLISH.contains(word));
    words(&text).map(vote).sum::<i32>() > 0
}
