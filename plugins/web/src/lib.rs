//! Reads the page, PDF or data file at a URL.

use alala_sdk::prelude::*;
use readers::{Document, ReadArguments};

/// Read the web page, PDF or data file at a URL.
#[derive(Deserialize, JsonSchema)]
struct Read {
    url: String,
    #[serde(flatten)]
    arguments: ReadArguments,
}

impl Tool for Read {
    const NAME: &str = "read";

    fn run(self) -> Result<Output> {
        let mut response = http::get(&self.url).send()?.success()?;
        let bytes = std::mem::take(&mut response.body);
        let name = response.header("content-disposition").and_then(download_name);
        let name = name.unwrap_or_else(|| short_name(&self.url));
        Document { name, content_type: response.header("content-type"), bytes }.read(&self.arguments)
    }
}

fn download_name(disposition: &str) -> Option<&str> {
    let name = disposition.split(';').find_map(|part| part.trim().strip_prefix("filename="))?;
    Some(name.trim_matches('"')).filter(|name| !name.is_empty())
}

/// The host and path, which end in any extension.
fn short_name(url: &str) -> &str {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    rest.split(['?', '#']).next().unwrap_or(rest).trim_end_matches('/')
}

alala_sdk::plugin!(Read);
