//! Filling in a case from a live call.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};
use async_trait::async_trait;
use serde::Serialize;
use serde_json::{Value, json};
use url::Url;

use super::expectation::Expectation;
use super::replay::Recording;
use super::{Case, Outcome};
use crate::config::decode_text;
use crate::net::{Access, Request, Response, permit};
use crate::plugin::{Package, Snapshot, Transport};
use crate::record::{Exchange, Method};

/// A header is kept if its name has one of these words. The rest are noise, or private, like cookies.
const TELLING_WORDS: [&str; 8] = ["count", "cursor", "link", "next", "page", "pages", "range", "total"];

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Recorded {
    Replies,
    /// The case expected nothing, so it now expects what came back.
    RepliesAndExpect,
    /// It fetches nothing, or stages a fault that the API does not have today.
    Unchanged,
}

impl Case {
    /// Makes its call for real, and adds the files to write to `changes`. `file` is its own path.
    pub async fn record(
        &self,
        file: &str,
        package: &Package,
        live: Arc<dyn Transport>,
        changes: &mut Snapshot,
    ) -> Result<Recorded> {
        let recorder = Arc::new(Recorder { live, heard: Mutex::default() });
        let (outcome, _log) = self.call(package, recorder.clone()).await?;
        let heard = std::mem::take(&mut *recorder.heard.lock().expect("no holder panics"));
        let heard = heard.into_iter().collect::<Result<Vec<_>>>()?;

        let mut case: Value =
            serde_json::from_str(&decode_text(package.source.get(file).unwrap_or_default()))?;
        let expect = match (outcome, &self.expect.error) {
            (Outcome::Answered(answer), _) if self.expect == Expectation::default() => {
                Some(Expectation::of(*answer)?)
            }
            (Outcome::Failed(message), None) => bail!("the call failed: {message}"),
            (Outcome::Failed(message), Some(part)) if message.contains(part) && !heard.is_empty() => None,
            (Outcome::Answered(_), None) if !heard.is_empty() => None,
            _ => return Ok(Recorded::Unchanged),
        };
        if !heard.is_empty() {
            let name = file.trim_start_matches("tests/").trim_end_matches(".json");
            let keep = |(reply, number)| self.keep(reply, &format!("{name}-{number}"), changes);
            case["http"] = json!(heard.into_iter().zip(1..).map(keep).collect::<Result<Vec<_>>>()?);
        }
        if let Some(expect) = &expect {
            case["expect"] = json!(expect);
        }
        changes.insert(file, format!("{case:#}\n").as_bytes())?;
        Ok(if expect.is_some() { Recorded::RepliesAndExpect } else { Recorded::Replies })
    }

    fn keep(
        &self,
        Heard { method, url, response }: Heard,
        name: &str,
        changes: &mut Snapshot,
    ) -> Result<Recording> {
        let kind = response.header("content-type").unwrap_or_default();
        let extension = ["json", "csv", "html", "xml"].into_iter().find(|it| kind.contains(it));
        let file = format!("fixtures/{name}.{}", extension.unwrap_or("txt"));
        changes.insert(&format!("tests/{file}"), &response.body[..])?;

        let mut headers = BTreeMap::new();
        for (name, value) in response.headers.into_iter().filter(|(name, _)| self.wants_header(name)) {
            headers.entry(name).or_insert(value);
        }
        Ok(Recording {
            method,
            url,
            status: response.status,
            headers,
            json: None,
            text: None,
            file: Some(file),
        })
    }

    fn wants_header(&self, name: &str) -> bool {
        let mut named = self.http.iter().flat_map(|recording| recording.headers.keys());
        name == "content-type"
            || name.split('-').any(|word| TELLING_WORDS.contains(&word))
            || named.any(|known| known.eq_ignore_ascii_case(name))
    }
}

struct Heard {
    method: Method,
    url: Url,
    response: Response,
}

/// Listens on the plugin's side of the broker, where no key is and no mirror shows.
struct Recorder {
    live: Arc<dyn Transport>,
    /// An error is a request that got no reply, which a case could not replay.
    heard: Mutex<Vec<Result<Heard>>>,
}

#[async_trait]
impl Transport for Recorder {
    async fn send(&self, access: &Access, request: Request) -> Result<(Response, Exchange)> {
        let (method, url) = (request.method, permit(access, &request)?);
        let sent = self.live.send(access, request).await;
        self.heard.lock().expect("no holder panics").push(match &sent {
            Ok((response, _)) => Ok(Heard { method, url, response: response.clone() }),
            Err(error) => Err(anyhow::anyhow!("{error:#}")),
        });
        sent
    }
}
