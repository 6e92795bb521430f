//! Requests to granted origins. The host adds keys, retries, follows redirects, keeps rate limits and caches.

mod request;
mod response;

pub use request::Request;
pub use response::Response;

pub fn get(url: impl Into<String>) -> Request {
    Request::new("GET", url.into())
}

pub fn post(url: impl Into<String>) -> Request {
    Request::new("POST", url.into())
}

/// The granted origins with their path prefixes: the manifest's, then those that the user added.
pub fn origins() -> Vec<String> {
    crate::host::origins()
}
