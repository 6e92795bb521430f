use std::collections::HashSet;

use alala_sdk::prelude::*;

use super::api;

/// Find Eurostat datasets or, given one, its filter codes.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    query: Option<String>,
    dataset: Option<String>,
}

impl Tool for Search {
    const NAME: &str = "search";

    fn run(self) -> Result<Output> {
        let query = self.query.unwrap_or_default();
        let output = match self.dataset.filter(|dataset| !dataset.trim().is_empty()) {
            Some(dataset) => codes(&dataset, &query)?,
            None => datasets(&query)?,
        };
        Ok(output.credit(api::CREDIT))
    }
}

/// The API has no search, so the table of contents is fetched and the host caches it.
fn datasets(query: &str) -> Result<Output> {
    let response = api::contents()?;
    let (mut datasets, mut seen) = (Vec::new(), HashSet::new());
    for record in response.records(b'\t') {
        // A dataset is listed under each theme that it belongs to.
        if let [title, code, kind, _, _, from, to, ..] = &record?[..]
            && matches!(&**kind, "dataset" | "table")
            && seen.insert(code.clone())
        {
            datasets.push([code, title, from, to].map(String::clone).to_vec());
        }
    }
    ensure!(!datasets.is_empty(), response.error(&"the reply is not Eurostat's table of contents"));
    let text = stats::list_matches(&["dataset", "title", "since", "until"], &datasets, query)?;
    let text = format!("{text} Search with a `dataset` for its filter codes.");
    Ok(Output::new(text).title(format!("Eurostat: datasets for {query:?}")))
}

/// The smallest request that names every code is for one period's data.
fn codes(dataset: &str, query: &str) -> Result<Output> {
    let cube = api::read(api::dataset(dataset).query("lastTimePeriod", 1))?;
    let cube = cube.with_context(|| format!("{dataset} has no data; try another dataset"))?;
    let text = stats::list_codes(&cube.dimensions()?, query)?;
    Ok(Output::new(text).title(format!("Eurostat: codes of {}", cube.label)))
}
