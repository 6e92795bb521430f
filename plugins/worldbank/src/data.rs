use alala_sdk::prelude::*;
use alala_sdk::stats::{AREA, Code, Dimension, Observations, Series, Span, Unit, check_code, split_list};

use super::api;

/// Yearly values of a World Bank indicator.
#[derive(Deserialize, JsonSchema)]
pub struct Data {
    /// Id from search, or NY.GDP.MKTP.CD (GDP), SP.POP.TOTL (population).
    indicator: String,
    /// Like DEU,FRA. WLD is the world. Default: all.
    countries: Option<String>,
    /// Year.
    from: Option<String>,
    to: Option<String>,
}

#[derive(Deserialize)]
struct Row {
    indicator: Named,
    country: Named,
    countryiso3code: Option<String>,
    date: String,
    value: Option<f64>,
    obs_status: Option<String>,
}

#[derive(PartialEq, Deserialize)]
struct Named {
    id: String,
    value: String,
}

impl Tool for Data {
    const NAME: &str = "data";

    fn run(self) -> Result<Output> {
        let span = Span::parse(self.from.as_deref(), self.to.as_deref())?;
        let indicators = split_list(&self.indicator);
        ensure!(!indicators.is_empty(), "`indicator` is empty; search for its id");
        indicators.iter().try_for_each(|id| check_code(id).map(drop))?;
        let areas = split_list(&self.countries.unwrap_or_default());
        let areas = areas.iter().map(|it| area_code(it)).collect::<Result<Vec<_>>>()?;

        let place = if areas.is_empty() { "all".into() } else { areas.join(";") };
        let path = format!("country/{place}/indicator/{}", indicators.join(";"));
        let (years, source) = (years(&span), (indicators.len() > 1).then_some(api::WDI));
        let request = || api::get(&path).query_opt("date", years.as_ref()).query_opt("source", source);

        // An aggregate can come back under another code than it was asked by.
        let wanted = if areas.iter().all(|it| countries::find(it).is_some()) { areas } else { Vec::new() };
        let dimensions = [Dimension::new("indicator", indicators), Dimension::new(AREA, wanted)];
        let mut observations = Observations::new(dimensions, span);
        // Rows come grouped by series, and working one out costs more than reading a row.
        let mut last: Option<(Row, Series)> = None;
        api::each_row(request, |row: Row| {
            let same = last.take().filter(|(last, _)| last.subject() == row.subject());
            let series = same.map_or_else(|| row.series(), |(_, series)| series);
            let (row, series) = last.insert((row, series));
            observations.add(series, &row.date, row.value, row.flag())
        })?;

        let title = format!("World Bank: {}", observations.only("indicator").unwrap_or(&self.indicator));
        Ok(observations.finish()?.title(title).credit(api::CREDIT))
    }
}

fn area_code(area: &str) -> Result<String> {
    let code = match countries::find(area) {
        Some(country) => country.iso3,
        None if area.eq_ignore_ascii_case("world") => "WLD",
        None => area,
    };
    let is_code = code.len() <= 3 && code.chars().all(|it| it.is_ascii_alphanumeric());
    ensure!(
        is_code,
        "{area:?} is not a known country; give its ISO code, or an aggregate's such as EUU or SSF"
    );
    Ok(code.into())
}

/// The API takes no range with an open end.
fn years(Span { from, to }: &Span) -> Option<String> {
    let (from, to) = (from.as_ref().map(|it| it.first.year), to.as_ref().map(|it| it.last.year));
    from.or(to).map(|_| format!("{}:{}", from.unwrap_or(1900), to.unwrap_or(2100)))
}

impl Row {
    fn subject(&self) -> (&Named, &Named, &Option<String>) {
        (&self.indicator, &self.country, &self.countryiso3code)
    }

    fn series(&self) -> Series {
        let code = self.countryiso3code.as_ref().filter(|code| !code.is_empty()).unwrap_or(&self.country.id);
        let iso3 = countries::find(code).map(|country| country.iso3);
        let indicator = Code::new(&self.indicator.id, &self.indicator.value);
        // Naming the owner of a local currency keeps yen and dollars off one axis.
        let unit = unit_in(&indicator.name).replace("LCU", &format!("currency of {code}"));
        let area = Code::new(iso3.unwrap_or(code), &self.country.value);
        Series { codes: vec![indicator, area], iso3, unit: Unit::parse(&unit) }
    }

    fn flag(&self) -> Option<String> {
        match self.obs_status.as_deref()? {
            "" => None,
            "F" => Some("forecast".into()),
            "E" => Some("estimated".into()),
            other => Some(format!("status {other}")),
        }
    }
}

/// The API's own unit field is blank, but names state the unit in brackets.
fn unit_in(name: &str) -> &str {
    let bracketed = || name.rsplit('(').filter_map(|part| Some(part.split_once(')')?.0));
    let last =
        || bracketed().find(|part| !part.ends_with("estimate") && !name.contains(&format!("({part}) ")));
    bracketed().find(|part| part.contains('%')).or_else(last).unwrap_or_default()
}

#[test]
fn the_unit_is_found_among_other_brackets() {
    for (name, unit) in [
        ("GDP (current US$)", "current US$"),
        ("Unemployment, total (% of total labor force) (modeled ILO estimate)", "% of total labor force"),
        ("Methane (CH4) emissions (total) excluding LULUCF (Mt CO2e)", "Mt CO2e"),
        ("Human capital index (HCI) ranking", ""),
        ("Population, total", ""),
    ] {
        assert_eq!(unit_in(name), unit);
    }
}
