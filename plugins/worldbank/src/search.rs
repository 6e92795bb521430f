use alala_sdk::prelude::*;

use super::api;

/// Find World Bank indicator ids by topic.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    query: String,
}

#[derive(Deserialize)]
struct Indicator {
    id: String,
    name: String,
}

impl Tool for Search {
    const NAME: &str = "search";

    fn run(self) -> Result<Output> {
        // The API has no search, so the whole list is fetched and the host caches it.
        let mut indicators = Vec::new();
        api::each_row(
            || api::get(&format!("sources/{}/indicators", api::WDI)),
            |Indicator { id, name }| {
                indicators.push(vec![id, name]);
                Ok(())
            },
        )?;
        let text = stats::list_matches(&["indicator", "name"], &indicators, &self.query)?;
        Ok(Output::new(text)
            .title(format!("World Bank: indicators for {:?}", self.query))
            .credit(api::CREDIT))
    }
}
