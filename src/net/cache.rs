//! Replies kept on disk. Whatever goes wrong here is a miss, never an error.

use std::cmp::Reverse;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use bytes::Bytes;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Response;
use super::transport::Outgoing;
use crate::config::write_atomically;
use crate::record::Digest;

/// Small files count as this much, which bounds their number too.
const SMALLEST_COST: u64 = 16 << 10;

/// A response, and when the server gave it.
#[derive(Clone)]
pub struct Dated {
    pub response: Response,
    pub fetched_at: Timestamp,
}

/// A file is a line with a checksum of all the rest, a line with this, and the body.
#[derive(Serialize, Deserialize)]
struct Head {
    status: u16,
    headers: Vec<(String, String)>,
    fetched_at: Timestamp,
}

#[derive(Clone)]
pub struct Cache {
    pub folder: PathBuf,
    /// Roughly the most bytes to keep.
    pub budget: u64,
}

/// Covers the plugin and all that the server sees, keys included.
pub fn key(plugin: &str, outgoing: &Outgoing) -> Digest {
    let query = outgoing.query_keys.iter().flat_map(|(name, key)| [name.as_bytes(), key.expose().as_bytes()]);
    let headers = outgoing.headers.iter().flat_map(|(name, value)| [name.as_ref(), value.as_bytes()]);
    let (query, headers) = (Digest::of_parts(query).to_string(), Digest::of_parts(headers).to_string());
    Digest::of_parts([plugin, outgoing.url.as_str(), &query, &headers])
}

pub fn forbids_storing(headers: &[(String, String)]) -> bool {
    let controls = headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("cache-control"));
    controls.flat_map(|(_, value)| value.split(',')).any(|rule| rule.trim().eq_ignore_ascii_case("no-store"))
}

impl Cache {
    pub fn read(&self, key: Digest, max_age: Duration) -> Option<Dated> {
        let file = Bytes::from(fs::read(self.folder.join(key.to_string())).ok()?);
        let mut parts = file.splitn(3, |&byte| byte == b'\n');
        let (sum, head, body) = (parts.next()?, parts.next()?, parts.next()?);
        let Head { status, headers, fetched_at } = serde_json::from_slice(head).ok()?;
        let age = Duration::try_from(Timestamp::now().duration_since(fetched_at)).ok()?;
        let usable = age < max_age && sum == checksum(head, body).as_bytes();
        usable
            .then(|| Dated { response: Response { status, headers, body: file.slice_ref(body) }, fetched_at })
    }

    pub fn write(&self, key: Digest, Dated { response, fetched_at }: Dated) {
        let Response { status, headers, body } = response;
        let Ok(head) = serde_json::to_vec(&Head { status, headers, fetched_at }) else { return };
        let file = [checksum(&head, &body).as_bytes(), &head, &body].join(&b'\n');
        let _ = write_atomically(&self.folder.join(key.to_string()), &file, false);
        // By chance, once for each sixteenth of the budget written: processes need share no counter.
        if fastrand::u64(..=self.budget / 16) < SMALLEST_COST.max(file.len() as u64) {
            self.prune();
        }
    }

    /// Keeps the newest files that fit the budget.
    fn prune(&self) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files: Vec<_> =
            entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?))).collect();
        files.sort_by_key(|(_, metadata)| Reverse(metadata.modified().ok()));
        let mut total = 0;
        for (path, metadata) in files {
            total += metadata.len().max(SMALLEST_COST);
            if total > self.budget {
                let _ = fs::remove_file(path);
            }
        }
    }
}

fn checksum(head: &[u8], body: &[u8]) -> String {
    Digest::of_parts([head, body]).to_string()
}
