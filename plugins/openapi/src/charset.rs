//! Decodes a reply's body with the charset that its `Content-Type` declares.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

pub struct DecodedBody<'a> {
    pub text: Cow<'a, str>,
    /// Set if malformed bytes were replaced with U+FFFD.
    pub warning: Option<String>,
}

/// A byte-order mark overrides the charset in the lowercase `content_type`. The default is UTF-8.
pub fn decode_body<'a>(body: &'a [u8], content_type: &str) -> DecodedBody<'a> {
    // JSON is UTF-8 by its standard, and some servers add their default charset to every reply.
    let is_utf8_json = content_type.contains("json") && !body.contains(&0) && str::from_utf8(body).is_ok();
    let declared = parse_charset(content_type).filter(|_| !is_utf8_json);
    let (text, encoding, is_malformed) = declared.unwrap_or(UTF_8).decode(body);
    let warning = is_malformed.then(|| {
        format!("The reply is not valid {}, so some characters were replaced with U+FFFD.", encoding.name())
    });
    DecodedBody { text, warning }
}

fn parse_charset(content_type: &str) -> Option<&'static Encoding> {
    let mut parameters = content_type.split(';').filter_map(|parameter| parameter.split_once('='));
    let (_, label) = parameters.find(|(name, _)| name.trim() == "charset")?;
    Encoding::for_label_no_replacement(label.trim().trim_matches(['"', '\'']).as_bytes())
}
