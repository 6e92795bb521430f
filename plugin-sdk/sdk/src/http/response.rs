use std::borrow::Cow;
use std::fmt::Display;

use serde::de::DeserializeOwned;

use crate::{Error, Result, anyhow};

/// How much of a body an error quotes.
const QUOTED_BYTES: usize = 300;

/// A response of any status. Its readers do not look at the status, so they can read an API's errors too.
#[derive(Clone, Debug, Default)]
pub struct Response {
    /// The URL that was asked for.
    pub url: String,
    pub status: u16,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Response {
    /// Turns any status but 2xx into an error.
    pub fn success(self) -> Result<Self> {
        if (200..300).contains(&self.status) { Ok(self) } else { Err(self.error(&"the request failed")) }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| &**value)
    }

    /// The body as UTF-8.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.content())
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(self.content()).map_err(|error| self.unreadable("JSON", &error))
    }

    pub fn csv<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(self.content());
        reader.into_deserialize().collect::<Result<_, _>>().map_err(|error| self.unreadable("CSV", &error))
    }

    /// Each record of delimited text in turn, from the header on. Their lengths may differ.
    pub fn records(&self, delimiter: u8) -> impl Iterator<Item = Result<Vec<String>>> {
        let mut options = csv::ReaderBuilder::new();
        options.delimiter(delimiter).has_headers(false).flexible(true);
        options.from_reader(self.content()).into_records().map(|record| {
            let record = record.map_err(|error| self.unreadable("CSV", &error))?;
            Ok(record.iter().map(|field| field.trim().to_owned()).collect())
        })
    }

    pub fn xml<T>(&self, read: impl FnOnce(&roxmltree::Document) -> Result<T>) -> Result<T> {
        let text = self.text();
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let document = roxmltree::Document::parse_with_options(&text, options);
        read(&document.map_err(|error| self.unreadable("XML", &error))?)
    }

    fn content(&self) -> &[u8] {
        self.body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.body)
    }

    fn unreadable(&self, format: &str, error: &dyn Display) -> Error {
        self.error(&format_args!("the reply is not the expected {format} ({error})"))
    }

    /// States the problem, and then the URL, the status and the start of the body.
    pub fn error(&self, problem: &dyn Display) -> Error {
        let body = self.content();
        let start = String::from_utf8_lossy(&body[..body.len().min(QUOTED_BYTES)]);
        let start = start.split_whitespace().collect::<Vec<_>>().join(" ");
        let end = match body.len() {
            0 => "an empty body",
            1..=QUOTED_BYTES => "",
            _ => "…",
        };
        anyhow!("{problem}: {} answered {} with {start}{end}", self.url, self.status)
    }
}

#[cfg(test)]
mod tests {
    use super::Response;
    use crate::prelude::*;

    fn reply(status: u16, body: &str) -> Response {
        Response { url: "https://example.org/a".into(), status, body: body.into(), ..Response::default() }
    }

    #[test]
    fn formats_are_read() {
        assert_eq!(reply(200, "\u{feff}[1]").success().unwrap().json::<Value>().unwrap(), json!([1]));
        let rows: Vec<(String, Option<f64>)> = reply(200, "a,b\nx, 1.5\ny,\n").csv().unwrap();
        assert_eq!(rows, [("x".into(), Some(1.5)), ("y".into(), None)]);
        let count = reply(200, "<a><b/><b/></a>").xml(|xml| Ok(xml.root_element().children().count()));
        assert_eq!(count.unwrap(), 2);
    }

    #[test]
    fn errors_give_the_url_the_status_and_the_start_of_the_body() {
        assert_eq!(
            reply(404, "no such\n series").success().unwrap_err().to_string(),
            "the request failed: https://example.org/a answered 404 with no such series"
        );
        let error = reply(200, &"<html>é".repeat(500)).json::<Value>().unwrap_err().to_string();
        assert!(error.contains("not the expected JSON") && error.contains("200 with <html>"), "{error}");
        assert!(error.len() < 500);
    }
}
