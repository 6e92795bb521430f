use alala_sdk::prelude::*;
use alala_sdk::stats::{AREA, Dimension, Filter, Observations, Span};

use super::api;
use super::cube::{GEO, TIME};

/// Values of a Eurostat dataset.
#[derive(Deserialize, JsonSchema)]
pub struct Data {
    dataset: String,
    /// Like geo=DE,FR; sex=T
    filters: Option<String>,
    /// Like 2020 or 2020-03.
    from: Option<String>,
    to: Option<String>,
}

impl Tool for Data {
    const NAME: &str = "data";

    fn run(self) -> Result<Output> {
        let span = Span::parse(self.from.as_deref(), self.to.as_deref())?;
        let filters = Filter::parse_all(&self.filters.unwrap_or_default())?;
        let filters = filters.into_iter().map(in_eurostats_codes).collect::<Result<Vec<_>>>()?;
        let mut request = api::dataset(&self.dataset)
            .query_opt("sinceTimePeriod", span.from.as_ref())
            .query_opt("untilTimePeriod", span.to.as_ref());
        for Filter { dimension, values } in &filters {
            request = values.iter().fold(request, |request, value| request.query(dimension, value));
        }
        let cube = api::read(request)?;
        let ids = match &cube {
            Some(cube) => cube.dimensions()?.into_iter().map(|(id, _)| id).collect(),
            None => vec![GEO],
        };
        let mut observations =
            Observations::new(ids.iter().map(|id| dimension(id, &filters)).collect::<Vec<_>>(), span);
        if let Some(cube) = &cube {
            if let Some(Filter { dimension, .. }) = filters.iter().find(|it| !ids.contains(&&*it.dimension)) {
                bail!("Eurostat ignored the filter on {dimension}; this dataset has {}", ids.join(", "));
            }
            cube.add_to(&mut observations)?;
        }
        let title = format!("Eurostat: {}", cube.map_or(self.dataset, |cube| cube.label));
        Ok(observations.finish()?.title(title).credit(api::CREDIT))
    }
}

fn in_eurostats_codes(Filter { dimension, mut values }: Filter) -> Result<Filter> {
    let dimension = match &*dimension.to_lowercase() {
        TIME => bail!("time is not a filter; use `from` and `to`"),
        AREA | "country" => GEO.into(),
        other => other.to_owned(),
    };
    for value in values.iter_mut().filter(|_| dimension == GEO) {
        *value = match countries::find(value).map(|country| country.iso2) {
            Some("GR") => "EL",
            Some("GB") => "UK",
            code => code.unwrap_or(value),
        }
        .into();
    }
    Ok(Filter { dimension, values })
}

fn dimension(id: &str, filters: &[Filter]) -> Dimension {
    let wanted = filters.iter().find(|filter| filter.dimension == id).map(|filter| filter.values.clone());
    Dimension::new(if id == GEO { AREA } else { id }, wanted.unwrap_or_default())
}
