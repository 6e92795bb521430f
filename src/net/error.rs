use std::net::IpAddr;

use url::Url;

use crate::record::Method;

/// Why a request was refused or got no answer. None holds a key.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NetError {
    #[error("cannot request {url:?}: {problem}")]
    BadUrl { url: String, problem: &'static str },

    #[error("cannot send the header {name:?}: {problem}")]
    BadHeader { name: String, problem: &'static str },

    #[error("{plugin} may not reach {place}; to allow it, run `alala plugin grant {plugin} {origin}`")]
    NotGranted { plugin: String, place: String, origin: String },

    #[error(
        "{plugin} may not send {method} to {origin}; \
         add the method to that origin in its plugin.toml and install it again"
    )]
    MethodNotGranted { plugin: String, method: Method, origin: String },

    #[error("{origin} is or leads to a link-local, metadata or reserved address, which no plugin may reach")]
    Forbidden { origin: String },

    #[error(
        "{origin} has a public name but the local address {address}; if the server is yours, \
         name it under [mirrors] in config.toml: \"{origin}\" = \"{origin}\""
    )]
    PrivateAddress { origin: String, address: IpAddr },

    #[error("{from} redirected the request, but {refusal}")]
    Redirect { from: String, refusal: Box<NetError> },

    #[error("{origin} is still redirecting after {hops} hops; check the address")]
    TooManyRedirects { origin: String, hops: usize },

    #[error(
        "{plugin} needs the key {name}; {}run `alala secret set {plugin} {name}`",
        .signup_url.as_ref().map(|url| format!("get one at {url} and ")).unwrap_or_default()
    )]
    MissingKey { plugin: String, name: String, signup_url: Option<String> },

    #[error("cannot use the key {name}: {problem}")]
    UnusableKey { name: String, problem: String },

    #[error("cannot set up a connection: {0}")]
    Setup(String),

    #[error("cannot reach {origin}: {cause}; check the address, the network and any proxy")]
    Unreachable { origin: String, cause: String },

    #[error("{origin} sent no complete reply: {cause}; try again later")]
    Broken { origin: String, cause: String },

    #[error("{origin} answered {status} and asks for a pause of {seconds} seconds; try again after that")]
    Busy { origin: String, status: u16, seconds: u64 },

    #[error(
        "{origin} allows {per_hour} requests an hour, and they are used up; try again in {minutes} minutes"
    )]
    UsedUp { origin: String, per_hour: u32, minutes: u128 },

    #[error("the reply from {origin} is over {mib} MiB; ask for less, or raise limits.response_mib")]
    TooLarge { origin: String, mib: u32 },

    #[error("the reply from {origin} is in an encoding that was not asked for and could hide a key")]
    Encoded { origin: String },

    #[error("no complete reply from {origin} in {seconds} seconds; try again, or raise limits.call_seconds")]
    Deadline { origin: String, seconds: u32 },
}

impl NetError {
    /// Whether the server could not be found, connected to, or heard from in time.
    pub fn is_unreachable(&self) -> bool {
        matches!(self, Self::Unreachable { .. } | Self::Deadline { .. })
    }

    /// Whether a wider grant would have let the request through.
    pub fn is_not_granted(&self) -> bool {
        match self {
            Self::Redirect { refusal, .. } => refusal.is_not_granted(),
            other => matches!(other, Self::NotGranted { .. } | Self::MethodNotGranted { .. }),
        }
    }

    pub(super) fn bad_url(url: &str, problem: &'static str) -> Self {
        Self::BadUrl { url: brief(url), problem }
    }

    pub(super) fn bad_header(name: &str, problem: &'static str) -> Self {
        Self::BadHeader { name: brief(name), problem }
    }
}

pub(super) fn origin_of(url: &Url) -> String {
    brief(&url.origin().ascii_serialization())
}

/// Keeps a message short whatever a plugin passes in.
pub(super) fn brief(text: &str) -> String {
    format!("{text:.300}")
}
