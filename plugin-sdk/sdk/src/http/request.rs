use std::fmt::Display;

use form_urlencoded::byte_serialize;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Response;
use crate::{Context, Error, Result, anyhow, host};

/// A request being put together. A mistake in doing so is reported when it is sent.
#[derive(Debug)]
#[must_use = "a request does nothing until it is sent"]
pub struct Request {
    method: &'static str,
    url: String,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    mistake: Option<Error>,
}

impl Request {
    pub(super) fn new(method: &'static str, url: String) -> Self {
        Self { method, url, headers: Vec::new(), body: Vec::new(), mistake: None }
    }

    /// Adds one segment to the path, encoded so that it stays one.
    pub fn segment(self, segment: impl Display) -> Self {
        self.add_segment(&segment.to_string())
    }

    pub fn query(self, name: &str, value: impl Display) -> Self {
        self.add_query(name, &value.to_string())
    }

    /// Adds a query parameter if there is a value.
    pub fn query_opt(self, name: &str, value: Option<impl Display>) -> Self {
        match value {
            Some(value) => self.query(name, value),
            None => self,
        }
    }

    /// Sets a header, in place of any by that name.
    pub fn header(mut self, name: &str, value: impl Display) -> Self {
        self.headers.retain(|(known, _)| !known.eq_ignore_ascii_case(name));
        self.headers.push((name.into(), value.to_string()));
        self
    }

    pub fn body(self, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..self }.header("content-type", content_type)
    }

    pub fn json_body(self, body: impl Serialize) -> Self {
        match serde_json::to_vec(&body).context("the request's body cannot be written as JSON") {
            Ok(body) => self.body("application/json", body),
            Err(mistake) => Self { mistake: Some(mistake), ..self },
        }
    }

    pub fn form_body(self, fields: &[(&str, &str)]) -> Self {
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.body("application/x-www-form-urlencoded", body)
    }

    /// The response, whatever its status.
    pub fn send(self) -> Result<Response> {
        if let Some(mistake) = self.mistake {
            return Err(mistake);
        }
        let headers: Vec<_> = self.headers.iter().map(|(name, value)| (&**name, &**value)).collect();
        let (status, headers, body) =
            host::send(self.method, &self.url, &headers, &self.body).map_err(Error::msg)?;
        Ok(Response { url: self.url, status, headers, body })
    }

    /// The body of a 2xx response.
    pub fn text(self) -> Result<String> {
        Ok(self.send()?.success()?.text().into_owned())
    }

    /// The JSON of a 2xx response.
    pub fn json<T: DeserializeOwned>(self) -> Result<T> {
        self.send()?.success()?.json()
    }

    /// The rows of a 2xx response, with fields found by the header's names.
    pub fn csv<T: DeserializeOwned>(self) -> Result<Vec<T>> {
        self.send()?.success()?.csv()
    }

    /// What `read` makes of the XML of a 2xx response.
    pub fn xml<T>(self, read: impl FnOnce(&roxmltree::Document) -> Result<T>) -> Result<T> {
        self.send()?.success()?.xml(read)
    }

    fn add_segment(mut self, segment: &str) -> Self {
        // No encoding stops these from naming another path.
        if matches!(segment, "" | "." | "..") {
            self.mistake = Some(anyhow!("`{segment}` cannot be part of a URL's path; give a name or an id"));
        }
        let end = self.url.find('?').unwrap_or(self.url.len());
        let slash = if self.url[..end].ends_with('/') { "" } else { "/" };
        self.url.insert_str(end, &format!("{slash}{}", encode(segment)));
        self
    }

    fn add_query(mut self, name: &str, value: &str) -> Self {
        let joint = if self.url.contains('?') { '&' } else { '?' };
        self.url += &format!("{joint}{}={}", encode(name), encode(value));
        self
    }
}

/// `%20` is a space anywhere in a URL, and `+` only in some queries.
fn encode(text: &str) -> String {
    byte_serialize(text.as_bytes()).map(|piece| if piece == "+" { "%20" } else { piece }).collect()
}

#[cfg(test)]
mod tests {
    use crate::prelude::*;

    #[test]
    fn values_stay_in_their_place_in_the_url() {
        let request = http::get("https://example.org/v1/")
            .query("q", "a&b=c+d é")
            .segment("x/y z?")
            .segment(7)
            .query_opt("none", None::<u8>)
            .query_opt("n", Some(2));
        assert_eq!(request.url, "https://example.org/v1/x%2Fy%20z%3F/7?q=a%26b%3Dc%2Bd%20%C3%A9&n=2");
        assert!(request.mistake.is_none());
        let error = http::get("https://example.org/v1").segment("..").send().unwrap_err();
        assert!(error.to_string().contains("`..` cannot be part"));
    }

    #[test]
    fn bodies_carry_their_type() {
        let form = http::post("https://example.org").form_body(&[("a", "1 2"), ("b", "&")]);
        assert_eq!(form.body, b"a=1+2&b=%26");
        let json = form.json_body(json!({"a": 1}));
        assert_eq!(json.body, br#"{"a":1}"#);
        assert_eq!(json.headers, [("content-type".into(), "application/json".into())]);
    }
}
