use std::collections::BTreeMap;
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use async_trait::async_trait;
use bytes::Bytes;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::net::{Access, Request, Response, permit};
use crate::plugin::{Snapshot, Transport};
use crate::record::{Digest, Exchange, Method};

/// A request that a case allows, and its reply: one of `json`, `text` and `file`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Recording {
    #[serde(default)]
    pub method: Method,
    pub url: Url,
    #[serde(default = "ok")]
    pub status: u16,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub json: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Relative to `tests/`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

fn ok() -> u16 {
    200
}

/// Answers from recordings under the plugin's real grants, and opens no socket.
pub(super) struct Replay {
    recordings: Vec<(Recording, Bytes)>,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    used: Vec<usize>,
    missing: Option<String>,
}

impl Replay {
    pub fn new(recordings: &[Recording], source: &Snapshot) -> Result<Self> {
        let with_body = |recording: &Recording| {
            let body = match (&recording.json, &recording.text, &recording.file) {
                (Some(json), None, None) => json.to_string().into_bytes(),
                (None, text, None) => text.clone().unwrap_or_default().into_bytes(),
                (None, None, Some(file)) => {
                    let found = source.get(&format!("tests/{file}")).or(source.get(file));
                    found.with_context(|| format!("there is no file tests/{file}"))?.to_vec()
                }
                _ => bail!("the reply to {} has more than one of `json`, `text` and `file`", recording.url),
            };
            Ok((recording.clone(), body.into()))
        };
        Ok(Self {
            recordings: recordings.iter().map(with_body).collect::<Result<_>>()?,
            progress: Mutex::default(),
        })
    }

    /// A case must not pass on an error that only its own gap caused.
    pub fn check_nothing_was_missing(&self) -> Result<()> {
        let Some(request) = self.progress.lock().expect("no holder panics").missing.clone() else {
            return Ok(());
        };
        let recorded: Vec<_> =
            self.recordings.iter().map(|(it, _)| format!("{} {}", it.method, it.url)).collect();
        ensure!(!recorded.is_empty(), "the plugin sent {request}, but the case has no `http` recordings");
        bail!("the plugin sent {request}, but the case records only {}", recorded.join(", "))
    }
}

#[async_trait]
impl Transport for Replay {
    async fn send(&self, access: &Access, request: Request) -> Result<(Response, Exchange)> {
        let url = permit(access, &request)?;
        let mut progress = self.progress.lock().expect("no holder panics");
        let matching = (0..self.recordings.len()).filter(|&place| {
            let (recording, _) = &self.recordings[place];
            recording.method == request.method && meaning(&recording.url) == meaning(&url)
        });
        // Recordings of the same request answer in turn, and the last one keeps answering.
        let Some(place) =
            matching.clone().find(|place| !progress.used.contains(place)).or(matching.clone().next_back())
        else {
            let missing = progress.missing.get_or_insert(format!("{} {url}", request.method));
            bail!("no recording of {missing}");
        };
        progress.used.push(place);
        let (recording, body) = &self.recordings[place];
        let headers = recording.headers.iter().map(|(name, value)| (name.to_lowercase(), value.clone()));
        let response = Response { status: recording.status, headers: headers.collect(), body: body.clone() };
        let exchange = Exchange {
            method: request.method,
            url: url.into(),
            status: recording.status,
            fetched_at: Timestamp::UNIX_EPOCH,
            cached: false,
            content_type: None,
            sha256: Digest::of(body),
            size: body.len() as u64,
        };
        Ok((response, exchange))
    }
}

/// A URL apart from how it is escaped and the order of its query.
fn meaning(url: &Url) -> impl PartialEq {
    let mut query: Vec<_> = url.query_pairs().into_owned().collect();
    query.sort();
    (url.origin(), percent_encoding::percent_decode_str(url.path()).collect::<Vec<u8>>(), query)
}
