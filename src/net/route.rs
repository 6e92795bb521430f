//! Where a request really goes: mirrors, and the hop after a redirect.

use std::collections::BTreeMap;

use bytes::Bytes;
use url::Url;

use super::{NetError, Request, Response};
use crate::config::Mirror;
use crate::record::{Method, Origin};

/// Any other header could be a credential, so it stays with the origin that it was meant for.
const PORTABLE_HEADERS: [&str; 5] = ["accept", "accept-language", "content-type", "range", "user-agent"];

pub struct Route<'a> {
    /// The address that the plugin named, on which grants and keys are judged.
    pub asked: Url,
    /// The address to fetch, before any key is added.
    pub real: Url,
    mirror: Option<(&'a Origin, &'a Mirror)>,
}

impl<'a> Route<'a> {
    pub fn new(asked: Url, mirrors: &'a BTreeMap<Origin, Mirror>) -> Self {
        let matching = mirrors.iter().filter(|(original, _)| original.path_below(&asked).is_some());
        let mirror = matching.max_by_key(|(original, _)| original.prefix().len());
        let real = mirror.and_then(|(original, mirror)| rebase(&asked, original, &mirror.url));
        Self { real: real.unwrap_or_else(|| asked.clone()), asked, mirror }
    }

    pub fn is_mirrored(&self) -> bool {
        self.mirror.is_some()
    }

    pub fn takes_keys(&self) -> bool {
        self.mirror.is_none_or(|(_, mirror)| mirror.secrets)
    }

    /// The request that a redirect asks for, still to be permitted. `None` if this is no redirect.
    pub fn follow(&self, request: &Request, response: &Response) -> Result<Option<Request>, NetError> {
        let (301..=303 | 307 | 308, Some(location)) = (response.status, response.header("location")) else {
            return Ok(None);
        };
        let target = self.locate(location).map_err(|problem| NetError::bad_url(location, problem))?;
        let mut next = Request { url: target.to_string(), ..request.clone() };
        if target.origin() != self.asked.origin() {
            next.headers.retain(|(name, _)| PORTABLE_HEADERS.contains(&&*name.to_ascii_lowercase()));
        }
        let becomes_get = match response.status {
            301 | 302 => request.method == Method::Post,
            303 => request.method != Method::Head,
            _ => false,
        };
        if becomes_get {
            (next.method, next.body) = (Method::Get, Bytes::new());
            next.headers.retain(|(name, _)| !name.to_ascii_lowercase().starts_with("content-"));
        }
        Ok(Some(next))
    }

    /// A `Location` as the plugin would name it: a place in the mirror is one in the original.
    fn locate(&self, location: &str) -> Result<Url, &'static str> {
        let join = |base: &Url| base.join(location).map_err(|_| "it is not an address");
        let real = join(&self.real)?;
        if self.real.scheme() == "https" && real.scheme() == "http" {
            return Err("that would go from https to plain http");
        }
        let original = self.mirror.and_then(|(original, mirror)| rebase(&real, &mirror.url, original));
        original.map_or_else(|| join(&self.asked), Ok)
    }
}

fn rebase(url: &Url, from: &Origin, to: &Origin) -> Option<Url> {
    let mut moved = to.url().clone();
    moved.set_path(&format!("{}{}", to.prefix(), from.path_below(url)?));
    moved.set_query(url.query());
    Some(moved)
}
