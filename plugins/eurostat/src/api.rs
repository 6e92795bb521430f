use alala_sdk::prelude::*;

use super::cube::Cube;

pub const CREDIT: &str = "Eurostat, © European Union, CC BY 4.0";
const API: &str = "https://ec.europa.eu/eurostat/api/dissemination";
const TOO_LARGE: u16 = 413;

/// Comes with any status, 200 included.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Refusal {
    Error(Reasons),
    Warning(Reasons),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Reasons {
    List([Reason; 1]),
    One(Reason),
}

#[derive(Deserialize)]
struct Reason {
    status: u16,
    label: String,
}

pub fn contents() -> Result<http::Response> {
    http::get(format!("{API}/catalogue/toc/txt")).query("lang", "en").send()?.success()
}

pub fn dataset(code: &str) -> http::Request {
    let request = http::get(format!("{API}/statistics/1.0/data")).segment(code.trim().to_lowercase());
    request.query("format", "JSON").query("lang", "EN")
}

/// `None` if the request is sound and nothing matches it.
pub fn read(request: http::Request) -> Result<Option<Cube>> {
    let response = request.send()?;
    let Ok(Refusal::Error(reasons) | Refusal::Warning(reasons)) = response.json() else {
        return response.success()?.json().map(Some);
    };
    let (Reasons::List([Reason { status, label }]) | Reasons::One(Reason { status, label })) = reasons;
    let remedy = match status {
        _ if label.starts_with("NO_RESULTS") => return Ok(None),
        TOO_LARGE => "Add filters or shorten the time",
        _ => "Search for the dataset and then for its codes",
    };
    bail!("Eurostat refused: {}. {remedy}", label.trim_end_matches('.'))
}
