//! The countries of ISO 3166-1, and Kosovo as `XKX`.

use std::collections::HashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Country {
    pub iso3: &'static str,
    pub iso2: &'static str,
    pub name: &'static str,
}

/// Each line has the two codes, the name, and any other codes and names in use.
static BY_SPELLING: LazyLock<HashMap<String, Country>> = LazyLock::new(|| {
    let spellings = include_str!("list.txt").lines().flat_map(|line| {
        let fields: Vec<_> = line.split('|').collect();
        let country = Country { iso3: fields[0], iso2: fields[1], name: fields[2] };
        fields.into_iter().map(move |spelling| (spelling.to_lowercase(), country))
    });
    spellings.collect()
});

/// By a two- or three-letter code or an English name, in any case. The EU's `EL` and `UK` are known too.
pub fn find(code_or_name: &str) -> Option<Country> {
    BY_SPELLING.get(&code_or_name.trim().to_lowercase()).copied()
}

#[test]
fn every_spelling_names_one_country_and_no_aggregate_does() {
    for line in include_str!("list.txt").lines() {
        assert!(line.split('|').all(|spelling| line.starts_with(find(spelling).unwrap().iso3)), "{line}");
    }
    let found = ["EL", "uk", " south korea", "NA", "XK"].map(|it| find(it).unwrap().iso3);
    assert_eq!(found, ["GRC", "GBR", "KOR", "NAM", "XKX"]);
    assert_eq!(["EU", "EA", "EUU", "WLD", "U2", "Congo", ""].map(find), [None; 7]);
}
