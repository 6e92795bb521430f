//! What a dataset's dimensions are, and what their codes mean.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use alala_sdk::prelude::*;
use alala_sdk::stats::{AREA, Code, Filter, check_code};

const AREAS: [&str; 3] = ["REF_AREA", "COUNTRY", "JURISDICTION"];

/// Names by id.
pub type Codelist = BTreeMap<String, String>;

pub struct Flow {
    pub agency: String,
    pub id: String,
    pub version: String,
    pub name: String,
}

pub struct Structure {
    pub flow: Flow,
    /// In the order of a key, without time.
    pub dimensions: Vec<String>,
    /// Of each dimension and attribute that has one.
    pub codelists: HashMap<String, Codelist>,
    /// The codes that the dataset uses, where the provider says.
    pub in_use: HashMap<String, BTreeSet<String>>,
}

impl Structure {
    pub fn area(&self) -> Option<&str> {
        self.dimensions.iter().map(String::as_str).find(|id| AREAS.contains(id))
    }

    pub fn name(&self, component: &str, code: &str) -> Option<&str> {
        self.codelists.get(component)?.get(code).map(String::as_str)
    }

    pub fn codes(&self, dimension: &str) -> Vec<Code> {
        let all = self.codelists.get(dimension).into_iter().flatten();
        let used = all.filter(|(id, _)| self.in_use.get(dimension).is_none_or(|used| used.contains(*id)));
        used.map(|(id, name)| Code::new(id, name)).collect()
    }

    /// The codes wanted in each dimension. Providers answer a wrong one with an empty result, so it is caught here.
    pub fn key(&self, filters: &[Filter]) -> Result<Vec<Vec<String>>> {
        let known = || format!("{} has the dimensions {}", self.flow.id, self.dimensions.join(", "));
        ensure!(!filters.is_empty(), "give at least one filter; {}", known());
        let mut key = vec![Vec::new(); self.dimensions.len()];
        for Filter { dimension, values } in filters {
            let means_area = AREAS.iter().chain([&AREA]).any(|it| it.eq_ignore_ascii_case(dimension));
            let place_of =
                |wanted: &str| self.dimensions.iter().position(|id| id.eq_ignore_ascii_case(wanted));
            let place = place_of(dimension).or_else(|| place_of(self.area().filter(|_| means_area)?));
            let place =
                place.with_context(|| format!("there is no {dimension} to filter on; {}", known()))?;
            for value in values {
                key[place].push(self.code(&self.dimensions[place], value)?);
            }
        }
        Ok(key)
    }

    /// Takes a code, its name, or any spelling of a country.
    fn code(&self, dimension: &str, value: &str) -> Result<String> {
        let Some(list) = self.codelists.get(dimension) else { return check_code(value).map(String::from) };
        let country = countries::find(value).filter(|_| self.area() == Some(dimension));
        let found = (list.keys().find(|id| id.eq_ignore_ascii_case(value)))
            .or_else(|| list.keys().find(|id| country.is_some() && countries::find(id) == country))
            .or_else(|| list.keys().find(|id| list[*id].eq_ignore_ascii_case(value)));
        found.cloned().with_context(|| {
            let codes = self.codes(dimension);
            let close = prose::best_titles(&codes, value, |code| format!("{} {}", code.name, code.id));
            let examples = if close.is_empty() { codes.iter().collect() } else { close };
            let examples: Vec<_> =
                examples.iter().take(5).map(|it| format!("{} ({})", it.id, it.name)).collect();
            format!(
                "{dimension} has no code {value:?}; it has {}. Search the dataset for more",
                examples.join(", ")
            )
        })
    }
}
