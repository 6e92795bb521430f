use alala_sdk::prelude::*;

use super::api::{self, About, Listing};

const MOST_MATCHES: usize = 20;

/// Find FRED series ids: US rates, prices, jobs, output.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    query: String,
}

impl Tool for Search {
    const NAME: &str = "search";

    fn run(self) -> Result<Output> {
        ensure!(!self.query.trim().is_empty(), "`query` is empty; give some words to search for");
        let request =
            api::get("series/search").query("search_text", &self.query).query("limit", MOST_MATCHES);
        let Listing { series, count } = api::read(request)?;
        let columns = ["series", "title", "units", "frequency", "adjustment", "until"];
        let mut table = Table::new("matches", columns.map(Column::text))?;
        for it in &series {
            let About { id, title, units, frequency, seasonal_adjustment, observation_end, .. } = it;
            table.push(row![id, title, units, frequency, seasonal_adjustment, observation_end])?;
        }
        if count > series.len() {
            table.mark_incomplete("more match; these are the best")?;
        }
        let text =
            if series.is_empty() { "No series matches. Try other words." } else { "Best matches first." };
        Ok(Output::new(text).title(format!("FRED: series for {:?}", self.query)).credit(api::CREDIT))
    }
}
