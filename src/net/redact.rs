//! Removing echoes of keys from what a server sends back.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use bytes::Bytes;
use regex::bytes::{NoExpand, Regex};
use url::form_urlencoded;

use super::NetError;

/// Needs no escaping, so a URL, JSON, XML or CSV that held a key still parses.
const MARK: &[u8] = b"REDACTED";

/// Anything shorter, such as `demo` or `123`, is no secret, and replacing it would falsify data.
const SHORTEST_KEY: usize = 6;

pub struct Redactor(Option<Regex>);

impl Redactor {
    pub fn new<'a>(keys: impl IntoIterator<Item = &'a str>) -> Result<Self, NetError> {
        let mut keys: Vec<_> = keys.into_iter().filter(|key| key.len() >= SHORTEST_KEY).collect();
        if keys.is_empty() {
            return Ok(Self(None));
        }
        // The first alternative wins, and one key can begin another.
        keys.sort_by_key(|key| std::cmp::Reverse(key.len()));
        let patterns: Vec<_> = keys.into_iter().flat_map(forms).map(|form| pattern(&form)).collect();
        // The library's own message would quote the pattern.
        let too_long = |_| NetError::Setup("a key is too long; set it again with `alala secret set`".into());
        Ok(Self(Some(Regex::new(&format!("(?i-u){}", patterns.join("|"))).map_err(too_long)?)))
    }

    pub fn has_keys(&self) -> bool {
        self.0.is_some()
    }

    pub fn bytes(&self, bytes: Bytes) -> Bytes {
        match self.replace(&bytes) {
            Cow::Owned(redacted) => redacted.into(),
            Cow::Borrowed(_) => bytes,
        }
    }

    pub fn text(&self, bytes: impl AsRef<[u8]>) -> String {
        String::from_utf8_lossy(&self.replace(bytes.as_ref())).into_owned()
    }

    fn replace<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        self.0.as_ref().map_or(bytes.into(), |echo| echo.replace_all(bytes, NoExpand(MARK)))
    }
}

/// The key itself, then the base64 of it and of its form in a query, at each alignment.
fn forms(key: &str) -> Vec<String> {
    let mut plain = vec![key.to_owned(), form_urlencoded::byte_serialize(key.as_bytes()).collect()];
    plain.dedup();
    let encoded = plain.iter().flat_map(|text| (0..3).map(|offset| base64_core(text, offset)));
    [key.to_owned()].into_iter().chain(encoded).collect()
}

/// The base64 characters that depend on `text` alone when `offset` bytes come before it.
fn base64_core(text: &str, offset: usize) -> String {
    let encoded = STANDARD_NO_PAD.encode([&[0; 2][..offset], text.as_bytes()].concat());
    encoded[(offset * 8).div_ceil(6)..(offset + text.len()) * 8 / 6].to_owned()
}

/// Encoders differ in which characters they escape, so each is matched in any spelling.
/// The zero bytes between them are those of UTF-16.
fn pattern(form: &str) -> String {
    form.chars().map(spellings).collect::<Vec<_>>().join(r"\x00?")
}

fn spellings(character: char) -> String {
    if character.is_ascii_alphanumeric() {
        return character.into();
    }
    let each_byte = |spell: fn(u8) -> String| character.to_string().bytes().map(spell).collect::<String>();
    let raw = each_byte(|byte| format!(r"\x{byte:02x}"));
    let in_url = each_byte(|byte| format!("%(?:25)*{byte:02x}"));
    let in_json: String =
        character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\\+u{unit:04x}")).collect();
    let code = u32::from(character);
    let particular = match character {
        '&' => "&amp;|",
        '<' => "&lt;|",
        '>' => "&gt;|",
        '"' => "&quot;|",
        '\'' => "&apos;|",
        ' ' => r"\+|%2b|",
        // URL-safe base64, and a query that was decoded once too often.
        '+' => r"-|\x20|",
        '/' => "_|",
        _ => "",
    };
    format!(r"(?:{particular}{in_url}|{in_json}|&#0*{code};|&#x0*{code:x};|\\*{raw})")
}
