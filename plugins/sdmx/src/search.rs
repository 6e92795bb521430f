use alala_sdk::prelude::*;

use super::provider::Provider;

/// Find datasets or, given one, its filter codes.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    provider: Provider,
    query: Option<String>,
    dataset: Option<String>,
}

impl Tool for Search {
    const NAME: &str = "search";

    fn run(self) -> Result<Output> {
        let (provider, query) = (self.provider, self.query.unwrap_or_default());
        let (text, subject) = match self.dataset.filter(|dataset| !dataset.trim().is_empty()) {
            Some(dataset) => {
                let structure = provider.structure(&dataset)?;
                let dimensions: Vec<_> =
                    structure.dimensions.iter().map(|id| (&**id, structure.codes(id))).collect();
                (stats::list_codes(&dimensions, &query)?, format!("codes of {}", structure.flow.name))
            }
            None => (datasets(provider, &query)?, format!("datasets for {query:?}")),
        };
        Ok(Output::new(text).title(format!("{}: {subject}", provider.name())).credit(provider.credit()))
    }
}

fn datasets(provider: Provider, query: &str) -> Result<String> {
    let rows =
        provider.flows()?.into_iter().map(|flow| vec![format!("{}:{}", flow.agency, flow.id), flow.name]);
    let text = stats::list_matches(&["dataset", "title"], &rows.collect::<Vec<_>>(), query)?;
    // Its title has none of the words that people look for it by.
    let hint = match provider {
        Provider::Imf => " IMF.RES:WEO has GDP, inflation, unemployment and debt, with forecasts.",
        Provider::Oecd | Provider::Ecb => "",
    };
    Ok(format!("{text}{hint} Search with a `dataset` for its filter codes."))
}
