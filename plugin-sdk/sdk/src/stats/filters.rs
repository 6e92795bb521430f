//! Lists and filters as a model types them.

use crate::{Result, ensure};

const SEPARATORS: [char; 4] = [',', ';', '+', '&'];

#[derive(Debug, PartialEq)]
pub struct Filter {
    pub dimension: String,
    pub values: Vec<String>,
}

impl Filter {
    /// Reads `geo=DE,FR; sex=T`. The next `name=` ends a list, whatever separates them.
    pub fn parse_all(text: &str) -> Result<Vec<Self>> {
        let mistake =
            || format!("cannot read the filters {text:?}; write them like `dimension=A,B; other=C`");
        let mut filters = Vec::<Self>::new();
        let mut rest = text.trim();
        while let Some((before, after)) = rest.rsplit_once('=') {
            let is_gap = |character: char| character.is_whitespace() || SEPARATORS.contains(&character);
            let (earlier, dimension) = before.trim().rsplit_once(is_gap).unwrap_or(("", before.trim()));
            let mut values = split_list(after);
            ensure!(check_code(dimension).is_ok() && !values.is_empty(), mistake());
            if let Some(place) = filters.iter().position(|it| it.dimension.eq_ignore_ascii_case(dimension)) {
                values.extend(filters.remove(place).values);
            }
            filters.insert(0, Self { dimension: dimension.into(), values });
            rest = earlier;
        }
        ensure!(split_list(rest).is_empty(), mistake());
        Ok(filters)
    }
}

/// The items of `DEU, FRA`.
pub fn split_list(text: &str) -> Vec<String> {
    text.split(SEPARATORS).map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect()
}

/// Refuses what is not a code, and so could change the meaning of a URL's path.
pub fn check_code(code: &str) -> Result<&str> {
    let is_plain = code.chars().all(|it| it.is_ascii_alphanumeric() || "_-.@$".contains(it));
    ensure!(
        is_plain && !code.trim_matches('.').is_empty(),
        "{code:?} is not a code; search for the right one"
    );
    Ok(code)
}

#[test]
fn filters_are_read_however_they_are_separated() {
    let filter = |dimension: &str, values| Filter { dimension: dimension.into(), values: split_list(values) };
    let expected = [filter("geo", "DE,United Kingdom"), filter("sex", "T")];
    for text in [
        "geo=DE,United Kingdom; sex=T",
        " geo = DE + United Kingdom, sex = T;",
        "geo=DE&geo=United Kingdom&sex=T",
        "geo=DE;United Kingdom sex=T",
    ] {
        assert_eq!(Filter::parse_all(text).unwrap(), expected, "{text}");
    }
    assert_eq!(Filter::parse_all(" ").unwrap(), []);
    for text in ["DE", "geo=", "=DE", "DE geo=FR", "a=b=c"] {
        assert!(Filter::parse_all(text).is_err(), "{text}");
    }
    assert!(check_code("DSD_EO@DF_EO").is_ok());
    assert!(["..", "a/b", "a?b", ""].iter().all(|code| check_code(code).is_err()));
}
