//! One request on the wire, and its reply read under a cap and redacted.

use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;
use std::{env, iter};

use bytes::Bytes;
use reqwest::Client;
use reqwest::header::{CONTENT_ENCODING, CONTENT_LENGTH, HeaderMap};
use tokio::sync::Mutex;
use tokio::time::timeout;
use url::Url;

use super::client::{UserProxy, builder};
use super::error::origin_of;
use super::redact::Redactor;
use super::resolve::{Lookup, Resolver, system_lookup};
use super::{NetError, Reach, Response, reach};
use crate::config::{Mebibytes, Secret};
use crate::record::Method;

/// Behind a proxy, look-ups of outside names often get no answer at all.
const PROXIED_LOOKUP_PATIENCE: Duration = Duration::from_secs(1);

/// A request that was permitted, routed and given its keys.
pub struct Outgoing {
    pub method: Method,
    /// Fit to show: `query_keys` join it only on the wire.
    pub url: Url,
    pub query_keys: Vec<(String, Secret)>,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub mirrored: bool,
}

type Variables = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

pub struct Transport {
    pub lookup: Lookup,
    pub variables: Variables,
    cap: Mebibytes,
    /// By origin and by whether it may be local, so no connection is reused under a stricter rule.
    clients: Mutex<HashMap<(url::Origin, bool), Client>>,
}

impl Transport {
    pub fn new(cap: Mebibytes) -> Self {
        let variables = Arc::new(|name: &str| env::var(name).ok());
        Self { lookup: system_lookup(), variables, cap, clients: Mutex::default() }
    }

    pub async fn send(&self, outgoing: &Outgoing, redactor: &Redactor) -> Result<Response, NetError> {
        let origin = || origin_of(&outgoing.url);
        let failed = |error| explain(error, origin(), redactor);
        let mut url = outgoing.url.clone();
        for (parameter, key) in &outgoing.query_keys {
            url.query_pairs_mut().append_pair(parameter, key.expose());
        }
        let method = outgoing.method.as_str().parse().expect("each of our methods is an HTTP method");
        let mut request = self.client(outgoing).await?.request(method, url).headers(outgoing.headers.clone());
        if !outgoing.body.is_empty() {
            request = request.body(outgoing.body.clone());
        } else if matches!(outgoing.method, Method::Post | Method::Put | Method::Patch) {
            // Without it, many servers answer 411.
            request = request.header(CONTENT_LENGTH, 0);
        }
        let mut reply = request.send().await.map_err(failed)?;

        let mut body = Vec::new();
        while let Some(chunk) = reply.chunk().await.map_err(failed)? {
            if body.len() + chunk.len() > self.cap.bytes() {
                return Err(NetError::TooLarge { origin: origin(), mib: self.cap.0.get() });
            }
            body.extend_from_slice(&chunk);
        }
        // The client removes this header from what it has decoded.
        let encoded = reply.headers().get_all(CONTENT_ENCODING).iter().any(|coding| coding != "identity");
        if encoded && redactor.has_keys() && !body.is_empty() {
            return Err(NetError::Encoded { origin: origin() });
        }

        let sent_size = body.len();
        let body = redactor.bytes(body.into());
        if body.len() != sent_size {
            reply.headers_mut().insert(CONTENT_LENGTH, body.len().into());
        }
        let headers = reply.headers().iter();
        let headers = headers.map(|(name, value)| (redactor.text(name).to_lowercase(), redactor.text(value)));
        Ok(Response { status: reply.status().as_u16(), headers: headers.collect(), body })
    }

    async fn client(&self, outgoing: &Outgoing) -> Result<Client, NetError> {
        let url = &outgoing.url;
        let may_be_local = outgoing.mirrored || reach(url) != Reach::Public;
        let key = (url.origin(), may_be_local);
        if let Some(client) = self.clients.lock().await.get(&key) {
            return Ok(client.clone());
        }
        let setup = |error: anyhow::Error| NetError::Setup(format!("{error:#}"));
        let resolver = Resolver { lookup: self.lookup.clone(), origin: url.clone(), may_be_local };
        let proxy = UserProxy::find(url, &*self.variables).map_err(setup)?;
        // A proxy does its own look-up, so the most that can be checked is the answer given here.
        if proxy.is_some()
            && let Some(name) = url.domain()
            && let Ok(Ok(addresses)) = timeout(PROXIED_LOOKUP_PATIENCE, (self.lookup)(name.to_owned())).await
        {
            resolver.check(&addresses)?;
        }
        let client =
            builder(url, proxy).dns_resolver(resolver).build().map_err(|error| setup(error.into()))?;
        self.clients.lock().await.insert(key, client.clone());
        Ok(client)
    }
}

fn explain(error: reqwest::Error, origin: String, redactor: &Redactor) -> NetError {
    let error = error.without_url();
    let causes = || iter::successors(Some(&error as &(dyn Error + 'static)), |&error| error.source());
    if let Some(refusal) = causes().find_map(|cause| cause.downcast_ref::<NetError>()) {
        return refusal.clone();
    }
    let cause = redactor.text(causes().last().unwrap_or(&error).to_string());
    if error.is_connect() || error.is_timeout() {
        NetError::Unreachable { origin, cause }
    } else {
        NetError::Broken { origin, cause }
    }
}
