//! Adding a plugin's keys to its requests.

use reqwest::header::{HeaderName, HeaderValue};
use url::{Url, form_urlencoded};

use super::error::origin_of;
use super::redact::Redactor;
use super::route::Route;
use super::transport::Outgoing;
use super::{Access, NetError, Reach, reach};
use crate::config::{Secret, Secrets};
use crate::record::SecretGrant;

/// Each key that a plugin was granted, whether or not the user has set it.
pub struct Keys<'a> {
    plugin: &'a str,
    keys: Vec<(&'a SecretGrant, Option<Secret>)>,
}

impl<'a> Keys<'a> {
    pub fn load(secrets: &Secrets, access: &'a Access) -> Result<Self, NetError> {
        let load = |grant| match secrets.get(&access.plugin, grant) {
            Ok(secret) => Ok((grant, secret)),
            Err(error) => Err(unusable(grant, format!("{error:#}"))),
        };
        let keys = access.grants.secrets.iter().map(load).collect::<Result<_, _>>()?;
        Ok(Self { plugin: &access.plugin, keys })
    }

    /// Covers every key, since a server can echo one in a later reply to a request without it.
    pub fn redactor(&self) -> Result<Redactor, NetError> {
        Redactor::new(self.keys.iter().filter_map(|(_, secret)| secret.as_ref().map(Secret::expose)))
    }

    /// Adds the keys that belong on this route.
    pub fn add_to(&self, outgoing: &mut Outgoing, route: &Route) -> Result<(), NetError> {
        let due = self
            .keys
            .iter()
            .filter(|(grant, _)| route.takes_keys() && grant.origin.path_below(&route.asked).is_some());
        for (grant, secret) in due.filter(|(grant, secret)| secret.is_some() || !grant.optional) {
            if route.real.scheme() == "http" && reach(&route.real) == Reach::Public {
                let origin = origin_of(&route.real);
                return Err(unusable(grant, format!("it would travel to {origin} unencrypted; use https")));
            }
            let secret = secret.as_ref().ok_or_else(|| NetError::MissingKey {
                plugin: self.plugin.to_owned(),
                name: grant.name.clone(),
                signup_url: grant.signup_url.clone(),
            })?;
            // Servers disagree on how to read other bytes in a header, so an echo could be anything.
            if grant.header.is_some() && !secret.expose().is_ascii() {
                let remedy = format!("set it again with `alala secret set {} {}`", self.plugin, grant.name);
                return Err(unusable(grant, format!("it has a character that is not ASCII; {remedy}")));
            }
            add(outgoing, grant, secret).ok_or_else(|| {
                unusable(grant, "plugin.toml must give it either a valid `header` or a `query`".into())
            })?;
        }
        Ok(())
    }
}

fn add(outgoing: &mut Outgoing, grant: &SecretGrant, secret: &Secret) -> Option<()> {
    match (&grant.header, &grant.query) {
        (Some(header), None) => {
            let prefix = grant.prefix.as_deref().unwrap_or_default();
            let mut value = HeaderValue::try_from(format!("{prefix}{}", secret.expose())).ok()?;
            value.set_sensitive(true);
            outgoing.headers.insert(HeaderName::try_from(header).ok()?, value);
        }
        (None, Some(parameter)) => {
            // A redirect or a link to the next page often repeats the parameter, redacted by now.
            remove_parameter(&mut outgoing.url, parameter);
            outgoing.query_keys.push((parameter.clone(), secret.clone()));
        }
        _ => return None,
    }
    Some(())
}

/// Leaves the other parameters exactly as they were encoded.
fn remove_parameter(url: &mut Url, parameter: &str) {
    let is_other = |pair: &&str| form_urlencoded::parse(pair.as_bytes()).all(|(name, _)| name != parameter);
    let query = url.query().unwrap_or_default().split('&').filter(is_other).collect::<Vec<_>>().join("&");
    url.set_query((!query.is_empty()).then_some(&query));
}

fn unusable(grant: &SecretGrant, problem: String) -> NetError {
    NetError::UnusableKey { name: grant.name.clone(), problem }
}
