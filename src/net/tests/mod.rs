//! The broker against servers on loopback. Address rules are tested as functions, with no socket.

mod addresses;
mod caching;
mod fuzz;
mod grants;
mod limits;
mod mirrors;
mod mock;
mod redirects;
mod secrets;

use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};

use tempfile::TempDir;

use super::{Access, Broker, NetError, Request, Response};
use crate::config::{Folders, Secret, Secrets};
use crate::record::{Exchange, Grants, Method, OriginGrant, SecretGrant};

/// Has characters that each encoding treats differently.
const KEY: &str = "k3y/Fake+Se&cret=0123\"45<>?~";

/// A broker in a temporary home, which sees no proxy variables and no real DNS. Names that start
/// with `loopback.` resolve to this machine, and no others resolve.
struct Rig {
    broker: Broker,
    folders: Folders,
    lookups: Arc<Mutex<Vec<String>>>,
    _root: TempDir,
}

impl Rig {
    fn new(config: &str) -> Self {
        let root = TempDir::new().unwrap();
        let folders = Folders { home: root.path().to_owned(), cache: root.path().join("cache") };
        let lookups = Arc::default();
        Self { broker: broker(config, &folders, &lookups), folders, lookups, _root: root }
    }

    /// Keeps only what is on disk, as a new process would.
    fn restart(&mut self, config: &str) {
        self.broker = broker(config, &self.folders, &self.lookups);
    }

    async fn get(&self, access: &Access, url: &str) -> Result<(Response, Exchange), NetError> {
        self.broker.send(access, get(url)).await
    }

    fn set_key(&self, access: &Access, key: &str) {
        let key = Secret::new(key).unwrap();
        Secrets::new(&self.folders).set(&access.plugin, &access.grants.secrets[0], &key).unwrap();
    }
}

fn broker(config: &str, folders: &Folders, lookups: &Arc<Mutex<Vec<String>>>) -> Broker {
    let mut broker = Broker::new(&toml::from_str(config).unwrap(), folders);
    let lookups = lookups.clone();
    broker.transport.variables = Arc::new(|_| None);
    broker.transport.lookup = Arc::new(move |name| {
        let answer = name.starts_with("loopback.").then(|| vec![Ipv4Addr::LOCALHOST.into()]);
        lookups.lock().unwrap().push(name);
        Box::pin(async { answer.ok_or_else(|| io::Error::other("no such name")) })
    });
    broker
}

/// GET and POST on each origin.
fn access(origins: &[&str]) -> Access {
    let grant =
        |url: &&str| OriginGrant { url: url.parse().unwrap(), methods: vec![Method::Get, Method::Post] };
    let grants = Grants { origins: origins.iter().map(grant).collect(), ..Grants::default() };
    Access { plugin: "demo".into(), grants, ..Access::default() }
}

#[derive(Clone, Copy)]
enum Place {
    Header,
    Query,
}

/// Adds a key for the first origin, in `X-Api-Key` or `api_key`.
fn keyed(mut access: Access, place: Place) -> Access {
    access.grants.secrets.push(SecretGrant {
        optional: false,
        name: "token".into(),
        origin: access.grants.origins[0].url.clone(),
        header: matches!(place, Place::Header).then(|| "X-Api-Key".into()),
        prefix: matches!(place, Place::Header).then(|| "Bearer ".into()),
        query: matches!(place, Place::Query).then(|| "api_key".into()),
        signup_url: Some("https://api.test/signup".into()),
    });
    access
}

fn get(url: &str) -> Request {
    Request { url: url.into(), ..Request::default() }
}

fn post(url: &str) -> Request {
    Request { method: Method::Post, body: "payload".into(), ..get(url) }
}

fn with_header(mut request: Request, name: &str, value: &str) -> Request {
    request.headers.push((name.into(), value.into()));
    request
}

#[track_caller]
fn assert_says(error: &NetError, words: &str) {
    assert!(error.to_string().contains(words), "{words:?} is not in: {error}");
}

#[test]
fn a_broker_and_its_futures_can_cross_threads() {
    let rig = Rig::new("");
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let task = runtime.spawn(async move { rig.get(&access(&[]), "https://api.test").await });
    assert!(matches!(runtime.block_on(task).unwrap(), Err(NetError::NotGranted { .. })));
}
