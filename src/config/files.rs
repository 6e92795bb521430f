//! Reading what people write.

use std::borrow::Cow;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;

/// UTF-8, or UTF-16 where a byte-order mark says so, as Windows editors save it.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(decode_text(&bytes).into_owned())
}

/// A broken link is an error: taken for an absent file, it would drop the user's settings unseen.
pub fn read_if_present(path: &Path) -> Result<Option<String>> {
    match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        _ => read_text(path).map(Some),
    }
}

/// Parses TOML, with an error of one line that points into `file`.
pub fn parse_toml<T: DeserializeOwned>(text: &str, file: &Path) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let place = error.span().filter(|span| span.end > 0).map(|span| {
            let number = text[..span.start].matches('\n').count();
            format!(", line {}", number + 1)
        });
        anyhow!("{}{}: {}", file.display(), place.unwrap_or_default(), error.message().trim_end())
    })
}
