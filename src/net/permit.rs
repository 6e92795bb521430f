//! The rules that need no network: origin, path prefix, method and headers.

use percent_encoding::percent_decode;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::error::{brief, origin_of};
use super::{Access, NetError, Reach, Request, reach};
use crate::record::{Grants, http_url};

const MAX_URL_BYTES: usize = 32 << 10;
const MAX_HEADERS: usize = 100;

/// Headers that frame the message, or that make a server use another host, path or method.
const RESERVED_HEADERS: [&str; 18] = [
    "accept-encoding",
    "connection",
    "content-length",
    "expect",
    "forwarded",
    "host",
    "keep-alive",
    "proxy-authorization",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "x-forwarded-host",
    "x-http-method",
    "x-http-method-override",
    "x-method-override",
    "x-original-url",
    "x-rewrite-url",
];

/// Headers that could get an echoed key back in pieces or in disguise.
const REVEALING_HEADERS: [&str; 3] = ["accept-charset", "range", "request-range"];

/// Checks a request against the grants, and gives its address in normal form.
pub fn permit(access: &Access, request: &Request) -> Result<Url, NetError> {
    let url = parse(&request.url).map_err(|problem| NetError::bad_url(&request.url, problem))?;
    let (plugin, origin) = (access.plugin.clone(), origin_of(&url));
    if reach(&url) == Reach::Forbidden {
        return Err(NetError::Forbidden { origin });
    }
    let mut covering =
        access.grants.origins.iter().filter(|grant| grant.url.path_below(&url).is_some()).peekable();
    if covering.peek().is_none() {
        return Err(NetError::NotGranted {
            plugin,
            place: brief(&format!("{origin}{}", url.path())),
            origin,
        });
    }
    if !covering.any(|grant| grant.methods.contains(&request.method)) {
        return Err(NetError::MethodNotGranted { plugin, method: request.method, origin });
    }
    checked_headers(&access.grants, &request.headers)?;
    Ok(url)
}

pub(super) fn checked_headers(grants: &Grants, headers: &[(String, String)]) -> Result<HeaderMap, NetError> {
    if let Some((name, _)) = headers.get(MAX_HEADERS) {
        return Err(NetError::bad_header(name, "the request has too many headers"));
    }
    let check = |(name, value): &(String, String)| {
        let refuse = |problem| NetError::bad_header(name, problem);
        let name = HeaderName::try_from(name).map_err(|_| refuse("that is not a header name"))?;
        // Many servers read an underscore as a hyphen.
        let canonical = |name: &str| name.to_ascii_lowercase().replace('_', "-");
        let meant = canonical(name.as_str());
        let mut key_headers = grants.secrets.iter().filter_map(|grant| grant.header.as_deref());
        if RESERVED_HEADERS.contains(&&*meant) || key_headers.any(|header| canonical(header) == meant) {
            return Err(refuse("only Alala may set it, so leave it out"));
        }
        if !grants.secrets.is_empty() && REVEALING_HEADERS.contains(&&*meant) {
            return Err(refuse("a plugin that uses a key must leave it out"));
        }
        let value = HeaderValue::try_from(value.trim_matches([' ', '\t']));
        Ok((name, value.map_err(|_| refuse("its value has a line break or control character"))?))
    };
    headers.iter().map(check).collect()
}

fn parse(text: &str) -> Result<Url, &'static str> {
    let url = http_url(text);
    let mut url = url.ok_or("it is not a full http:// or https:// address")?;
    url.set_fragment(None);
    if url.as_str().len() > MAX_URL_BYTES {
        Err("it is over 32 KiB; send the data in a body")
    } else if !url.username().is_empty() || url.password().is_some() {
        Err("an address cannot hold a login; declare a secret instead")
    } else if hides_parent_segment(url.path()) {
        Err("its path has an encoded `..`")
    } else {
        Ok(url)
    }
}

/// Parsing resolves `..` and `%2e%2e`. Some servers also resolve `..%2f`, `..;` and `%252e%252e`.
fn hides_parent_segment(path: &str) -> bool {
    let once: Vec<u8> = percent_decode(path.as_bytes()).collect();
    let twice: Vec<u8> = percent_decode(&once).collect();
    twice.split(|byte| b"/\\".contains(byte)).any(|segment| segment == b".." || segment.starts_with(b"..;"))
}
