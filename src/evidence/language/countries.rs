//! Country names and ISO 3166 codes. Each line of `countries.txt` is `alpha-3|alpha-2|name|…`, with
//! names from the Unicode CLDR.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::tokens::fold_word;

const COUNTRIES: &str = include_str!("countries.txt");

const DEMONYMS: &str = "USA american|GBR british|DEU german deutsche deutschen allemand allemande|\
    FRA french franzosische francais francaise|ITA italian|ESP spanish|PRT portuguese|NLD dutch|BEL belgian|\
    CHE swiss|AUT austrian|SWE swedish|NOR norwegian|DNK danish|FIN finnish|POL polish|GRC greek|IRL irish|\
    CAN canadian|MEX mexican|BRA brazilian|CHN chinese|JPN japanese|KOR korean|IND indian|RUS russian|\
    TUR turkish|AUS australian|NGA nigerian|KEN kenyan|EGY egyptian|UKR ukrainian|ARG argentine";

/// A country's name as folded words, and its alpha-3 code.
type Name = (Vec<String>, &'static str);

/// Names by their first word, longest first.
static NAMES: LazyLock<HashMap<String, Vec<Name>>> = LazyLock::new(|| {
    let mut index = HashMap::<String, Vec<Name>>::new();
    for line in COUNTRIES.lines() {
        for name in line.split('|').skip(2) {
            let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            let words: Vec<_> = words.map(fold_word).collect();
            index.entry(words[0].clone()).or_default().push((words, &line[..3]));
        }
    }
    index.values_mut().for_each(|names| names.sort_by_key(|(words, _)| usize::MAX - words.len()));
    index
});

/// Returns the country whose name `words` starts with, and the name's word count.
pub(super) fn match_country_name(words: &[&str]) -> Option<(&'static str, usize)> {
    let is_prefix = |name: &[String]| words.get(..name.len()).is_some_and(|prefix| prefix == name);
    NAMES
        .get(*words.first()?)?
        .iter()
        .find(|(name, _)| is_prefix(name))
        .map(|(name, code)| (*code, name.len()))
}

pub(super) fn match_demonym(word: &str) -> Option<&'static str> {
    static INDEX: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        DEMONYMS.split('|').flat_map(|entry| entry[4..].split(' ').map(|word| (word, &entry[..3]))).collect()
    });
    INDEX.get(word).or_else(|| INDEX.get(word.strip_suffix('s')?)).copied()
}

/// Returns the alpha-3 code for an upper-case alpha-2 or alpha-3 `code`, or for Eurostat's `EL` and `UK`.
pub fn find_country_code(code: &str) -> Option<&'static str> {
    static INDEX: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let codes = COUNTRIES.lines().flat_map(|line| line.split('|').take(2).map(|code| (code, &line[..3])));
        codes.chain([("EL", "GRC"), ("UK", "GBR")]).collect()
    });
    INDEX.get(code).copied()
}
