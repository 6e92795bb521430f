use alala_sdk::prelude::*;
use alala_sdk::stats::{AREA, Dimension, Filter, Observations, Span};

use super::provider::Provider;
use super::reading::{Fields, Reading};
use super::{csv_data, json_data};

/// Values of an OECD, IMF or ECB dataset.
#[derive(Deserialize, JsonSchema)]
pub struct Data {
    provider: Provider,
    dataset: String,
    /// Like FREQ=A; CURRENCY=USD,JPY
    filters: String,
    /// Like 2020 or 2020-03.
    from: Option<String>,
    to: Option<String>,
}

impl Tool for Data {
    const NAME: &str = "data";

    fn run(self) -> Result<Output> {
        let span = Span::parse(self.from.as_deref(), self.to.as_deref())?;
        let filters = Filter::parse_all(&self.filters)?;
        let structure = &self.provider.structure(&self.dataset)?;
        let key = structure.key(&filters)?;
        let response = self.provider.data(structure, &key, &span)?;

        let column = |id: &str| if structure.area() == Some(id) { AREA.into() } else { id.to_lowercase() };
        let dimensions =
            structure.dimensions.iter().zip(key).map(|(id, wanted)| Dimension::new(column(id), wanted));
        let mut observations = Observations::new(dimensions.collect::<Vec<_>>(), span);
        let take = |fields: &Fields| Reading { structure, fields }.add_to(&mut observations);
        match self.provider {
            Provider::Imf => json_data::read(response, take)?,
            Provider::Oecd | Provider::Ecb => csv_data::read(response, take)?,
        }

        let subject = observations.only("indicator").or_else(|| observations.only("measure"));
        let subject = subject.map(|subject| format!(": {subject}")).unwrap_or_default();
        let title = format!("{}: {}{subject}", self.provider.name(), structure.flow.name);
        Ok(observations.finish()?.title(title).credit(self.provider.credit()))
    }
}
