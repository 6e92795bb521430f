use std::fmt;
use std::str::FromStr;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use url::Url;

/// None unless it is an `http` or `https` address.
pub fn http_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// A scheme, host and port, with an optional path prefix: `https://example.org/v1`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Origin(Url);

impl Origin {
    pub fn url(&self) -> &Url {
        &self.0
    }

    /// The path prefix without its last slash, so empty for a whole origin.
    pub fn prefix(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }

    /// Whether the scheme, host and port are the same.
    pub fn same_host(&self, other: &Self) -> bool {
        self.0.origin() == other.0.origin()
    }

    /// Whether every address under `other` is under this too.
    pub fn covers(&self, other: &Self) -> bool {
        self.path_below(&other.0).is_some()
    }

    /// What follows the prefix in an address's path, if the address is under this origin.
    pub fn path_below<'a>(&self, url: &'a Url) -> Option<&'a str> {
        let rest = url.path().strip_prefix(self.prefix())?;
        (url.origin() == self.0.origin() && (rest.is_empty() || rest.starts_with('/'))).then_some(rest)
    }
}

impl FromStr for Origin {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let advice = || format!("{text:?} is not an origin; write it like https://api.example.org");
        let mut url = Url::parse(text.trim()).ok().filter(Url::has_host).with_context(advice)?;
        ensure!(matches!(url.scheme(), "http" | "https"), advice());
        ensure!(url.username().is_empty() && url.password().is_none(), "an origin cannot hold a login");
        ensure!(
            url.query().is_none() && url.fragment().is_none(),
            "{text:?} cannot hold a query or fragment"
        );
        ensure!(!url.as_str().contains('*'), "{text:?} has a wildcard; name each origin exactly");
        let path = url.path().trim_end_matches('/').to_owned();
        url.set_path(&path);
        Ok(Self(url))
    }
}

impl TryFrom<String> for Origin {
    type Error = anyhow::Error;

    fn try_from(text: String) -> anyhow::Result<Self> {
        text.parse()
    }
}

impl From<Origin> for String {
    fn from(origin: Origin) -> Self {
        origin.to_string()
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0.as_str().trim_end_matches('/'))
    }
}
