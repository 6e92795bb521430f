//! What goes into the broker and what comes out.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

use bytes::Bytes;

use crate::record::{Grants, Method, Origin};

/// Who is asking, and on what terms.
#[derive(Clone, Debug, Default)]
pub struct Access {
    pub plugin: String,
    pub grants: Grants,
    /// Requests are spaced evenly to keep under this.
    pub requests_per_minute: Option<NonZeroU32>,
    /// These may come in a burst. A request that would have to wait long is refused.
    pub requests_per_hour: BTreeMap<Origin, NonZeroU32>,
    /// Zero turns the cache off.
    pub cache_for: Duration,
    /// Skips reading the cache, but still writes it.
    pub fresh: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub method: Method,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Bytes,
}

#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Bytes,
}

impl Response {
    /// The first value of a header, named in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }
}
