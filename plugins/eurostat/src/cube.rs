//! A JSON-stat dataset: sparse maps keyed by a cell's position, with the last dimension moving fastest.

use std::collections::{BTreeMap, BTreeSet};

use alala_sdk::prelude::*;
use alala_sdk::stats::{Code, Observations, Series, Unit};

pub const GEO: &str = "geo";
pub const TIME: &str = "time";

#[derive(Deserialize)]
pub struct Cube {
    pub label: String,
    id: Vec<String>,
    dimension: BTreeMap<String, Dimension>,
    value: BTreeMap<u64, Option<f64>>,
    #[serde(default)]
    status: BTreeMap<u64, String>,
    #[serde(default)]
    extension: Value,
}

#[derive(Deserialize)]
struct Dimension {
    category: Category,
}

#[derive(Deserialize)]
struct Category {
    index: BTreeMap<String, usize>,
    label: BTreeMap<String, String>,
}

impl Cube {
    /// Each dimension but time, with its codes in order.
    pub fn dimensions(&self) -> Result<Vec<(&str, Vec<Code>)>> {
        let Some((_, others)) = self.id.split_last().filter(|(last, _)| *last == TIME) else {
            bail!("Eurostat sent a dataset that does not end in a time dimension; try another")
        };
        others.iter().map(|id| Ok((&**id, self.codes(id)?))).collect()
    }

    fn codes(&self, dimension: &str) -> Result<Vec<Code>> {
        let found = self.dimension.get(dimension);
        let Category { index, label } =
            &found.with_context(|| format!("Eurostat sent no {dimension}"))?.category;
        let mut ids: Vec<_> = index.keys().collect();
        ids.sort_by_key(|id| index[*id]);
        Ok(ids.into_iter().map(|id| Code::new(id, label.get(id).unwrap_or(id))).collect())
    }

    /// Adds every period of each series that has a value or a flag.
    pub fn add_to(&self, observations: &mut Observations) -> Result<()> {
        let (dimensions, periods) = (self.dimensions()?, self.codes(TIME)?);
        let length = periods.len() as u64;
        let cells = self.value.keys().chain(self.status.keys());
        for place in cells.filter_map(|cell| cell.checked_div(length)).collect::<BTreeSet<_>>() {
            let series =
                series(&dimensions, place).context("Eurostat sent a value outside its dimensions")?;
            for (cell, period) in (place * length..).zip(&periods) {
                let flag = self.status.get(&cell).map(|status| self.flag(status));
                observations.add(&series, &period.id, self.value.get(&cell).copied().flatten(), flag)?;
            }
        }
        Ok(())
    }

    /// A bar parts the value's status from its confidentiality, and either may be empty.
    fn flag(&self, status: &str) -> String {
        let label = self.extension["status"]["label"][status].as_str().unwrap_or(status);
        label.split('|').filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
    }
}

fn series(dimensions: &[(&str, Vec<Code>)], mut place: u64) -> Option<Series> {
    let mut series = Series { codes: Vec::new(), iso3: None, unit: Unit::default() };
    for (dimension, codes) in dimensions.iter().rev() {
        let mut code = codes[place.checked_rem(codes.len() as u64)? as usize].clone();
        place /= codes.len() as u64;
        match *dimension {
            // A region's code can spell a country's, as FRA does, and regions share names.
            GEO => match countries::find(&code.id).filter(|_| code.id.len() == 2) {
                Some(country) => series.iso3 = Some(country.iso3),
                None => code.name = format!("{} [{}]", code.name, code.id),
            },
            "unit" => series.unit = Unit::parse(&code.name),
            _ => {}
        }
        series.codes.insert(0, code);
    }
    (place == 0).then_some(series)
}
