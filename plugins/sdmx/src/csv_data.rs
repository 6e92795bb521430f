//! Data in SDMX-CSV, as the OECD and the ECB send it.

use alala_sdk::prelude::*;

use super::reading::{Fields, VALUE};

/// How a 404 says that nothing matches, without spaces.
const NO_MATCH: [&str; 3] = ["norecords", "noresults", "noseries"];

pub fn read(response: http::Response, mut take: impl FnMut(&Fields) -> Result<()>) -> Result<()> {
    if response.status == 404 {
        let body = response.text().to_lowercase().replace(' ', "");
        if body.is_empty() || NO_MATCH.iter().any(|words| body.contains(words)) {
            return Ok(());
        }
    }
    let response = response.success()?;
    let mut records = response.records(b',');
    let Some(header) = records.next().transpose()? else { return Ok(()) };
    ensure!(header.iter().any(|id| id == VALUE), response.error(&"the reply is not data"));
    records.try_for_each(|record| {
        let record = record?;
        ensure!(record.len() == header.len(), "the reply has a broken row; try again with fewer series");
        take(&header.iter().map(String::as_str).zip(record.iter().map(String::as_str)).collect())
    })
}
