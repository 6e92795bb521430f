//! A local server's own API, which lies beside its `/v1`.

use std::time::Duration;

use anyhow::Result;
use reqwest::{Client, RequestBuilder};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::model::failure::{Cause, Failure};
use crate::model::provider::Provider;

const ANSWER_WAIT: Duration = Duration::from_secs(3);
const REACH_WAIT: Duration = Duration::from_secs(10);
const MAX_ANSWER_BYTES: usize = 16 << 20;

pub struct Api<'a> {
    pub provider: &'a Provider,
    client: Client,
}

impl<'a> Api<'a> {
    pub fn new(provider: &'a Provider) -> Result<Self> {
        let client = crate::net::client_builder(&provider.base_url)?.connect_timeout(ANSWER_WAIT).build()?;
        Ok(Self { provider, client })
    }

    /// A GET, or a POST if there is a body.
    pub fn request(&self, path: &str, body: Option<&Value>) -> RequestBuilder {
        let mut url = self.provider.base_url.clone();
        url.set_path(&format!("{}/{path}", self.provider.base_url.path().trim_end_matches("/v1")));
        self.provider.with_bearer(match body {
            Some(body) => self.client.post(url).json(body),
            None => self.client.get(url),
        })
    }

    /// Fails unless a server is there. No key is sent and no tokens are spent, so any status will do.
    pub async fn reach(&self) -> Result<(), Failure> {
        let sent = self.client.get(self.provider.url("models")).timeout(REACH_WAIT).send().await;
        sent.map(drop).map_err(|error| Failure::of_error(Cause::Unreachable, &error))
    }

    /// Anything may be listening on the port, so any answer but the expected one counts as none.
    pub async fn ask<T: DeserializeOwned>(&self, path: &str, body: Option<&Value>) -> Option<T> {
        let sent = self.request(path, body).timeout(ANSWER_WAIT).send().await;
        let mut response = sent.ok().filter(|response| response.status().is_success())?;
        let mut answer = Vec::new();
        while let Some(chunk) = response.chunk().await.ok().filter(|_| answer.len() <= MAX_ANSWER_BYTES)? {
            answer.extend_from_slice(&chunk);
        }
        serde_json::from_slice(&answer).ok()
    }
}
