//! Weather forecasts and history from Open-Meteo.

use alala_sdk::prelude::*;

const CREDIT: &str = "Open-Meteo, CC BY 4.0, free for non-commercial use";
const DAY: i64 = 86_400;
const USUAL_DAILY: &str = "temperature_2m_max,temperature_2m_min,precipitation_sum";
const USUAL_CURRENT: &str = "temperature_2m,precipitation,wind_speed_10m";

/// Find a town's coordinates.
#[derive(Deserialize, JsonSchema)]
struct Places {
    /// The town alone, with no country.
    name: String,
}

impl Tool for Places {
    const NAME: &str = "places";

    fn run(self) -> Result<Output> {
        let reply = fetch(
            http::get("https://geocoding-api.open-meteo.com/v1/search").query("name", self.name.trim()),
        )?;
        let [name, region, country, iso3] = ["name", "region", "country", "iso3"].map(Column::text);
        let [latitude, longitude] = ["latitude", "longitude"].map(|name| Column::number(name).unit("°"));
        let mut table = Table::new(
            "places",
            [name, region, country, iso3, latitude, longitude, Column::integer("population")],
        )?;
        for place in reply["results"].as_array().into_iter().flatten() {
            let iso3 = place["country_code"].as_str().and_then(countries::find).map(|country| country.iso3);
            let (latitude, longitude) = (&place["latitude"], &place["longitude"]);
            table.push(row![
                &place["name"],
                &place["admin1"],
                &place["country"],
                iso3,
                latitude,
                longitude,
                &place["population"]
            ])?;
        }
        let text = if table.is_empty() { "No place has that name." } else { "The best matches." };
        Ok(Output::new(text)
            .title(format!("Places named {}", self.name))
            .credit("GeoNames through Open-Meteo, CC BY 4.0"))
    }
}

/// Weather now and for a week, or between two dates since 1940.
#[derive(Deserialize, JsonSchema)]
struct Weather {
    latitude: f64,
    longitude: f64,
    /// YYYY-MM-DD
    start: Option<String>,
    end: Option<String>,
    /// Like temperature_2m_mean,snowfall_sum. Default: highs, lows, rain.
    daily: Option<String>,
    /// Like temperature_2m,wind_speed_10m
    hourly: Option<String>,
}

impl Tool for Weather {
    const NAME: &str = "weather";

    fn run(self) -> Result<Output> {
        let [start, end, daily, hourly] = [self.start, self.end, self.daily, self.hourly]
            .map(|text| text.map(|it| it.replace(' ', "")).filter(|it| !it.is_empty()));
        let days_ago = |days: i64| iso_time(now() / 1000 - days * DAY).map(|time| time[..10].to_owned());
        let (today, archived, forgotten) = (days_ago(0)?, days_ago(6)?, days_ago(60)?);
        let dates = match (start, end) {
            (None, None) => None,
            (Some(start), end) => Some((start.clone(), end.unwrap_or_else(|| start.max(today)))),
            (None, Some(_)) => bail!("give `start` too"),
        };
        // The forecast service keeps about two months, and the archive lags by some days.
        let is_history = dates.as_ref().is_some_and(|(start, end)| *start < forgotten || *end < archived);
        let service = if is_history {
            "https://archive-api.open-meteo.com/v1/archive"
        } else {
            "https://api.open-meteo.com/v1/forecast"
        };
        let daily = daily.or_else(|| hourly.is_none().then(|| USUAL_DAILY.to_owned()));
        let reply = fetch(
            http::get(service)
                .query("latitude", self.latitude)
                .query("longitude", self.longitude)
                .query_opt("current", dates.is_none().then_some(USUAL_CURRENT))
                .query_opt("daily", daily)
                .query_opt("hourly", hourly)
                .query_opt("start_date", dates.as_ref().map(|(start, _)| start))
                .query_opt("end_date", dates.as_ref().map(|(_, end)| end))
                .query("timezone", "auto"),
        )?;

        let local_now = iso_time(now() / 1000 + reply["utc_offset_seconds"].as_i64().unwrap_or(0))?;
        let steps: Vec<_> =
            ["daily", "hourly", "current"].into_iter().filter(|step| reply[step].is_object()).collect();
        ensure!(!steps.is_empty(), "Open-Meteo sent no weather for that place and time");
        steps.into_iter().try_for_each(|step| write_table(step, &reply, &local_now))?;
        let (zone, latitude, longitude) =
            (reply["timezone"].as_str().unwrap_or("GMT"), &reply["latitude"], &reply["longitude"]);
        let text = format!(
            "Modelled for the grid cell at {latitude}, {longitude}, not measured at a station. Times are in {zone}."
        );
        Ok(Output::new(text)
            .title(format!("Weather at {}, {}", self.latitude, self.longitude))
            .credit(CREDIT))
    }
}

/// Each variable is an array beside `time`, or for `current` a single value.
fn write_table(step: &str, reply: &Value, local_now: &str) -> Result<()> {
    let series = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
    let variables = reply[step]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| !matches!(name.as_str(), "time" | "interval"));
    let (mut columns, mut values) = (vec![Column::date("period")], Vec::new());
    for (name, value) in variables {
        columns.push(match reply[format!("{step}_units")][name].as_str() {
            Some("iso8601") => Column::text(name),
            Some("") | None => Column::number(name),
            Some(unit) => Column::number(name).unit(unit),
        });
        values.push(series(value));
    }
    columns.push(Column::new("status", Kind::Flag));
    let mut table = Table::new(step, columns)?;
    for (place, time) in series(&reply[step]["time"]).iter().enumerate() {
        let time = time.as_str().context("Open-Meteo sent a time that is not text")?;
        // A day that has not ended is partly forecast.
        let is_ahead = step != "current" && (time > local_now || local_now.starts_with(time));
        let mut cells = row![time].to_vec();
        cells.extend(values.iter().flat_map(|series| row![series.get(place)]));
        cells.extend(row![is_ahead.then_some("forecast")]);
        table.push(cells)?;
    }
    Ok(())
}

fn fetch(request: http::Request) -> Result<Value> {
    let reply = request.send()?;
    match reply.json::<Value>() {
        Ok(refusal) if refusal["error"] == true => bail!("Open-Meteo refused: {}", refusal["reason"]),
        _ => reply.success()?.json(),
    }
}

alala_sdk::plugin!(Places, Weather);
