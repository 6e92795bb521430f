use alala_sdk::prelude::*;
use serde::de::DeserializeOwned;

/// FRED's terms ask for the notice in these words.
pub const CREDIT: &str = "FRED; a series may be its publisher's copyright. This product uses the FRED® API \
                          but is not endorsed or certified by the Federal Reserve Bank of St. Louis.";

#[derive(Deserialize)]
pub struct Listing {
    #[serde(rename = "seriess")]
    pub series: Vec<About>,
    #[serde(default)]
    pub count: usize,
}

#[derive(Deserialize)]
pub struct About {
    pub id: String,
    pub title: String,
    pub units: String,
    pub frequency: String,
    pub frequency_short: String,
    pub seasonal_adjustment: String,
    pub observation_end: String,
}

#[derive(Deserialize)]
struct Refusal {
    error_message: String,
}

pub fn get(path: &str) -> http::Request {
    http::get(format!("https://api.stlouisfed.org/fred/{path}")).query("file_type", "json")
}

pub fn read<T: DeserializeOwned>(request: http::Request) -> Result<T> {
    let response = request.send()?;
    if let Ok(Refusal { error_message }) = response.json() {
        let remedy = match error_message.contains("api_key") {
            true => "The user can set another key with `alala secret set fred`",
            false => "Check the arguments, or search for the series' id",
        };
        bail!("FRED refused: {} {remedy}", error_message.trim());
    }
    response.success()?.json()
}
