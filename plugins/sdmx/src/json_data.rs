//! Data in SDMX-JSON 2.0, as the IMF sends it: keys and attributes are positions in lists of values.

use std::collections::{BTreeMap, HashMap, HashSet};

use alala_sdk::prelude::*;

use super::reading::{Fields, VALUE};

#[derive(Deserialize)]
struct Message {
    data: Data,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Data {
    data_sets: [DataSet; 1],
    structures: [Layout; 1],
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DataSet {
    attributes: Vec<Value>,
    /// Keyed like `:0::`, where a blank stands for any value.
    dimension_group_attributes: HashMap<String, Vec<Value>>,
    series: BTreeMap<String, Series>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Series {
    attributes: Vec<Value>,
    /// The value, and then the attributes.
    observations: BTreeMap<String, Vec<Value>>,
}

#[derive(Deserialize)]
struct Layout {
    dimensions: Levels,
    #[serde(default)]
    attributes: Levels,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Levels {
    data_set: Vec<Component>,
    dimension_group: Vec<Component>,
    series: Vec<Component>,
    observation: Vec<Component>,
}

#[derive(Deserialize)]
struct Component {
    id: String,
    #[serde(default)]
    values: Vec<Value>,
}

impl Component {
    fn at(&self, place: usize) -> Option<(&str, &str)> {
        let value = self.values.get(place)?;
        Some((&self.id, value["id"].as_str().or(value["value"].as_str())?))
    }
}

pub fn read(response: http::Response, mut take: impl FnMut(&Fields) -> Result<()>) -> Result<()> {
    if response.status == 204 {
        return Ok(());
    }
    let Data { data_sets: [set], structures: [layout] } = response.success()?.json::<Message>()?.data;
    let groups = &set.dimension_group_attributes;
    let shapes: HashSet<Vec<_>> =
        groups.keys().map(|key| key.split(':').map(str::is_empty).collect()).collect();
    for (key, series) in &set.series {
        let mut shared: Fields = attributes(&layout.attributes.data_set, &set.attributes).collect();
        for values in shapes.iter().filter_map(|blanks| groups.get(&group_key(key, blanks))) {
            shared.extend(attributes(&layout.attributes.dimension_group, values));
        }
        shared.extend(attributes(&layout.attributes.series, &series.attributes));
        shared.extend(dimensions(&layout.dimensions.series, key));
        for (key, cells) in &series.observations {
            let (value, rest) = cells.split_first().unwrap_or((&Value::Null, &[]));
            let value =
                if value.is_number() { value.to_string() } else { value.as_str().unwrap_or_default().into() };
            let mut fields = shared.clone();
            fields.extend(attributes(&layout.attributes.observation, rest));
            fields.extend(dimensions(&layout.dimensions.observation, key).chain([(VALUE, &*value)]));
            take(&fields)?;
        }
    }
    Ok(())
}

/// The key of the group of this shape that a series belongs to.
fn group_key(series: &str, blanks: &[bool]) -> String {
    let parts = series.split(':').chain(std::iter::repeat(""));
    blanks
        .iter()
        .zip(parts)
        .map(|(&is_blank, part)| if is_blank { "" } else { part })
        .collect::<Vec<_>>()
        .join(":")
}

fn dimensions<'a>(components: &'a [Component], key: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
    components.iter().zip(key.split(':')).filter_map(|(component, place)| component.at(place.parse().ok()?))
}

/// An attribute with no list of values is given as text.
fn attributes<'a>(
    components: &'a [Component],
    values: &'a [Value],
) -> impl Iterator<Item = (&'a str, &'a str)> {
    components.iter().zip(values).filter_map(|(component, value)| match value {
        Value::String(text) => Some((&*component.id, &**text)),
        place => component.at(place.as_u64()?.try_into().ok()?),
    })
}
