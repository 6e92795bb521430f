use alala_sdk::prelude::*;
use alala_sdk::stats::{Code, Dimension, Observations, Period, Series, Span, Unit, parse_value, split_list};

use super::api::{self, About, Listing};

const MOST_SERIES: usize = 20;
/// FRED's name for the percent change from a year ago.
const YEARLY_CHANGE: &str = "pc1";

/// Values of FRED series.
#[derive(Deserialize, JsonSchema)]
pub struct Data {
    /// Ids from search, or like UNRATE,CPIAUCSL,FEDFUNDS.
    series: String,
    /// Like 2020 or 2020-03.
    from: Option<String>,
    to: Option<String>,
    /// Give the % change from a year before.
    yearly_change: Option<bool>,
}

#[derive(Deserialize)]
struct Page {
    /// The transformation that was applied.
    units: String,
    count: usize,
    offset: usize,
    observations: Vec<Observation>,
}

#[derive(Deserialize)]
struct Observation {
    date: String,
    value: String,
}

impl Tool for Data {
    const NAME: &str = "data";

    fn run(self) -> Result<Output> {
        let span = Span::parse(self.from.as_deref(), self.to.as_deref())?;
        let mut ids = split_list(&self.series.to_uppercase());
        ids.sort();
        ids.dedup();
        ensure!((1..=MOST_SERIES).contains(&ids.len()), "give from 1 to {MOST_SERIES} ids as `series`");
        let mut observations = Observations::new([Dimension::new("series", ids.clone())], span.clone());
        for id in &ids {
            self.fetch(id, &span, &mut observations).with_context(|| format!("series {id}"))?;
        }
        let title = format!("FRED: {}", observations.only("series").unwrap_or(&self.series));
        Ok(observations.finish()?.title(title).credit(api::CREDIT))
    }
}

impl Data {
    fn fetch(&self, id: &str, span: &Span, observations: &mut Observations) -> Result<()> {
        let mut listing: Listing = api::read(api::get("series").query("series_id", id))?;
        let about = listing.series.pop().context("FRED has no such series; search for its id")?;
        let change = self.yearly_change.unwrap_or_default().then_some(YEARLY_CHANGE);
        let name = format!("{} ({}, {})", about.title, about.id, about.seasonal_adjustment);
        let unit = Unit::parse(if change.is_some() { "% change from a year before" } else { &about.units });
        let series = Series { codes: vec![Code::new(&about.id, name)], iso3: None, unit };
        let mut offset = 0;
        loop {
            let request = api::get("series/observations")
                .query("series_id", id)
                .query_opt("observation_start", span.from.as_ref().map(|from| from.first))
                .query_opt("observation_end", span.to.as_ref().map(|to| to.last))
                .query_opt("units", change)
                .query_opt("offset", (offset > 0).then_some(offset));
            let page: Page = api::read(request)?;
            ensure!(
                change.is_none_or(|change| page.units == change),
                "FRED ignored `yearly_change`; leave it out and compute the change with query_tables"
            );
            for Observation { date, value } in &page.observations {
                observations.add(&series, &period(date, &about), parse_value(value)?, None)?;
            }
            let is_next = page.offset == offset && (offset == page.count || !page.observations.is_empty());
            ensure!(is_next, "FRED did not send the rows from {offset} on; ask for a shorter time");
            offset += page.observations.len();
            if offset >= page.count {
                return Ok(());
            }
        }
    }
}

/// FRED dates a year, quarter or month by its first day.
fn period(date: &str, about: &About) -> String {
    let Some(Period { first: day, .. }) = Period::parse(date) else { return date.into() };
    match &*about.frequency_short {
        "A" => day.year.to_string(),
        "SA" => format!("{}-S{}", day.year, day.month.div_ceil(6)),
        "Q" => format!("{}-Q{}", day.year, day.quarter()),
        "M" => format!("{}-{}", day.year, day.month),
        _ => date.into(),
    }
}
