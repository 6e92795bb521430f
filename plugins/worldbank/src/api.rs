//! Replies are `[meta, rows]`, in pages. An error comes with status 200.

use alala_sdk::prelude::*;
use serde::de::DeserializeOwned;

pub const CREDIT: &str = "World Bank, CC BY 4.0 unless the indicator states otherwise";
/// The id of the World Development Indicators among the Bank's databases.
pub const WDI: u8 = 2;
const API: &str = "https://api.worldbank.org/v2";
const PER_PAGE: u32 = 20_000;

pub fn get(path: &str) -> http::Request {
    http::get(format!("{API}/{path}")).query("format", "json").query("per_page", PER_PAGE)
}

/// Hands over each row of each page.
pub fn each_row<T: DeserializeOwned>(
    request: impl Fn() -> http::Request,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    for page in 1_u64.. {
        let response = request().query("page", page).send()?.success()?;
        if let Ok([refusal]) = response.json::<[Refusal; 1]>() {
            let reasons: Vec<_> =
                refusal.message.iter().map(|it| it.value.trim().trim_end_matches('.')).collect();
            bail!(
                "the World Bank refused: {}. Check the indicator's id and the country codes",
                reasons.join(". ")
            );
        }
        let (meta, rows): (Meta, Option<Vec<T>>) = response.json()?;
        let pages = number(&meta.pages).ok_or_else(|| response.error(&"the reply has no count of pages"))?;
        ensure!(
            pages <= 1 || number(&meta.page) == Some(page),
            "the World Bank sent another page than {page}"
        );
        rows.into_iter().flatten().try_for_each(&mut take)?;
        if page >= pages {
            break;
        }
    }
    Ok(())
}

#[derive(Deserialize)]
struct Meta {
    page: Value,
    pages: Value,
}

#[derive(Deserialize)]
struct Refusal {
    message: Vec<Reason>,
}

#[derive(Deserialize)]
struct Reason {
    value: String,
}

/// Counts are sometimes sent as text.
fn number(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}
