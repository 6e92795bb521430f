use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Origin;

/// All that a plugin may reach. The default is nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grants {
    /// Reading the files that the user attaches.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub files: bool,
    /// Fetching the one address in a call's `url` argument, once the user has typed or allowed it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub urls: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub origins: Vec<OriginGrant>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<SecretGrant>,
}

impl Grants {
    /// Whether approving these grants approves `other` too.
    pub fn covers(&self, other: &Self) -> bool {
        (self.files || !other.files)
            && (self.urls || !other.urls)
            && other.origins.iter().all(|wanted| self.origins.iter().any(|held| held.covers(wanted)))
            && other.secrets.iter().all(|wanted| self.secrets.iter().any(|held| held.covers(wanted)))
    }

    /// The keys that requests fail without.
    pub fn needed_keys(&self) -> impl Iterator<Item = &SecretGrant> {
        self.secrets.iter().filter(|grant| !grant.optional)
    }

    /// Whether these are of a kind that no origin may be added to.
    pub fn stands_alone(&self) -> bool {
        self.files || self.urls
    }

    /// Whether a request under these grants could have an effect at the other end.
    pub fn can_change_things(&self) -> bool {
        self.origins.iter().flat_map(|grant| &grant.methods).any(|method| *method > Method::Head)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OriginGrant {
    pub url: Origin,
    #[serde(default = "Method::only_get")]
    pub methods: Vec<Method>,
}

impl OriginGrant {
    pub fn covers(&self, other: &Self) -> bool {
        self.url.covers(&other.url) && other.methods.iter().all(|method| self.methods.contains(method))
    }
}

/// A key that the broker adds to requests for one origin, in a header or a query parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SecretGrant {
    pub name: String,
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub header: Option<String>,
    /// Put before the key in its header, such as `Bearer `.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prefix: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    /// Where to get a key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signup_url: Option<String>,
    /// The API answers without it too, if less often.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
}

impl SecretGrant {
    /// A proposal is written before the API's documentation is read, so the key may move to a place
    /// that is plainly for keys. Elsewhere it could be logged, or come back in a form that redaction misses.
    pub fn covers(&self, other: &Self) -> bool {
        let stays = (&self.header, &self.query) == (&other.header, &other.query);
        self.name == other.name
            && self.origin.covers(&other.origin)
            && (stays || other.header.iter().chain(&other.query).all(|name| Self::is_for_keys(name)))
    }

    /// Whether a header or parameter of this name can be for nothing else. A bare `key` or `token`
    /// may as well name a record or a page.
    pub fn is_for_keys(name: &str) -> bool {
        const ENDINGS: [&str; 8] = [
            "accesskey",
            "accesstoken",
            "apikey",
            "apitoken",
            "appkey",
            "authorization",
            "authtoken",
            "subscriptionkey",
        ];
        let name = name.to_ascii_lowercase().replace(['-', '_'], "");
        name.bytes().all(|byte| byte.is_ascii_alphanumeric()) && ENDINGS.iter().any(|it| name.ends_with(it))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE", try_from = "String")]
pub enum Method {
    #[default]
    Get,
    Head,
    Post,
    Put,
    Patch,
    Delete,
}

impl Method {
    const ALL: [Self; 6] = [Self::Get, Self::Head, Self::Post, Self::Put, Self::Patch, Self::Delete];

    pub fn only_get() -> Vec<Self> {
        vec![Self::Get]
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Get => "GET",
            Self::Head => "HEAD",
            Self::Post => "POST",
            Self::Put => "PUT",
            Self::Patch => "PATCH",
            Self::Delete => "DELETE",
        }
    }
}

impl FromStr for Method {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|method| method.as_str().eq_ignore_ascii_case(text));
        known.ok_or_else(|| format!("{text:?} is not one of {}", Self::ALL.map(Self::as_str).join(", ")))
    }
}

impl TryFrom<String> for Method {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
