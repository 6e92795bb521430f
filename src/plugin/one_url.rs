//! The `urls` grant: a plugin with no origins of its own, which may fetch the one address in its
//! call's `url` argument. Whoever makes the call must first have the user's word for that address.

use anyhow::{Context, Result};
use serde_json::Value;
use url::Url;

use crate::net::Access;
use crate::record::{Method, OriginGrant, http_url};

/// The address that a call asks for, without the fragment that is never sent.
pub fn url_argument(arguments: &Value) -> Result<Url> {
    let text = arguments["url"].as_str().unwrap_or_default();
    web_address(text).with_context(|| format!("{text:.200} is not an address like https://example.org/page"))
}

pub(super) fn web_address(text: &str) -> Option<Url> {
    let mut url = http_url(text.trim())?;
    url.set_fragment(None);
    Some(url)
}

/// Whether a text has this very address, with or without its `https://`.
pub fn mentions(text: &str, url: &Url) -> bool {
    text.split(|c: char| c.is_whitespace() || "<>\"“”`".contains(c)).any(|word| {
        let word = word.rsplit("](").next().unwrap_or(word).trim_start_matches(['(', '[', '\'', '*']);
        let ends = (0..=3).filter_map(|cut| word.get(..word.len().checked_sub(cut)?));
        let mut forms = ends.filter(|form| word[form.len()..].chars().all(|c| ".,;:!?)]'*".contains(c)));
        // With no scheme it needs a site's name and a path, or it could be a fraction or a file.
        let completed = |form: &str| {
            web_address(&format!("https://{form}"))
                .filter(|url| url.domain().is_some_and(|domain| domain.contains('.')))
                .filter(|_| form.contains('/') || form.starts_with("www."))
        };
        forms.any(|form| web_address(form).or_else(|| completed(form)).as_ref() == Some(url))
    })
}

/// Access for one address. Its site may redirect within itself, to https, and to or from `www.`.
pub(super) fn access_to(url: &Url, access: &Access) -> Result<Access> {
    let own = url.origin().ascii_serialization();
    let mut origins = vec![own.clone()];
    if let Some(domain) = url.domain().filter(|domain| domain.contains('.') && url.port().is_none()) {
        let bare = domain.trim_start_matches("www.");
        origins.extend(
            [format!("https://{bare}"), format!("https://www.{bare}")].into_iter().filter(|it| *it != own),
        );
    }
    let grant = |origin: &String| Ok(OriginGrant { url: origin.parse()?, methods: Method::only_get() });
    let mut access = access.clone();
    access.grants.origins = origins.iter().map(grant).collect::<Result<_>>()?;
    Ok(access)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_very_address_counts_as_typed() {
        for (text, url, is_typed) in [
            ("Read https://a.test/x?y=1.", "https://a.test/x?y=1", true),
            ("(see <https://A.test/x#top>)", "https://a.test/x", true),
            ("[it](https://a.test/x_(y)), please", "https://a.test/x_(y)", true),
            ("a.test/x or www.b.test?", "https://www.b.test/", true),
            ("Read https://a.test/x", "https://a.test/x?secret=1", false),
            ("Read https://a.test/xyz", "https://a.test/x", false),
            ("Read https://a.test/x", "http://a.test/x", false),
            ("Read https://b.test/?next=https://a.test/x", "https://a.test/x", false),
            ("Read notes.test", "https://notes.test/", false),
            ("Read data/sales.csv", "https://data/sales.csv", false),
            ("It scored 0/5", "https://0.0.0.0/5", false),
        ] {
            assert_eq!(mentions(text, &url.parse().unwrap()), is_typed, "{text}");
        }
    }
}
