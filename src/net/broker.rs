//! A request from permission to record, one hop at a time.

use std::collections::BTreeMap;

use jiff::Timestamp;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep, timeout_at};
use url::Url;

use super::cache::{self, Cache, Dated, forbids_storing};
use super::error::origin_of;
use super::keys::Keys;
use super::pace::Pacer;
use super::permit::checked_headers;
use super::route::Route;
use super::transport::{Outgoing, Transport};
use super::{Access, NetError, Reach, Request, Response, permit, reach, retry};
use crate::config::{Config, Folders, Limits, Mirror, Secrets};
use crate::record::{Digest, Exchange, Method, Origin};

const MAX_REDIRECTS: usize = 10;
const CACHE_BYTES: u64 = 512 << 20;

pub struct Broker {
    mirrors: BTreeMap<Origin, Mirror>,
    limits: Limits,
    secrets: Secrets,
    cache: Cache,
    pacer: Pacer,
    pub(super) transport: Transport,
}

impl Broker {
    /// Touches neither disk nor network.
    pub fn new(config: &Config, folders: &Folders) -> Self {
        Self {
            mirrors: config.mirrors.clone(),
            limits: config.limits,
            secrets: Secrets::new(folders),
            cache: Cache { folder: folders.cache.join("http"), budget: CACHE_BYTES },
            pacer: Pacer::new(folders.cache.join("pace")),
            transport: Transport::new(config.limits.response_mib),
        }
    }

    /// Gives the reply after redirects and retries, whatever its status. Dropping the future cancels it.
    pub async fn send(&self, access: &Access, request: Request) -> Result<(Response, Exchange), NetError> {
        let route = self.route(permit(access, &request)?)?;
        let origin = origin_of(&route.real);
        let deadline = Instant::now() + self.limits.call_seconds.duration();
        let outcome = timeout_at(deadline, self.travel(access, request, route, deadline)).await;
        outcome.map_err(|_| NetError::Deadline { origin, seconds: self.limits.call_seconds.0.get() })?
    }

    /// Each hop is cached by itself, so a cached redirect is checked just as a live one is.
    async fn travel<'a>(
        &'a self,
        access: &Access,
        mut request: Request,
        mut route: Route<'a>,
        deadline: Instant,
    ) -> Result<(Response, Exchange), NetError> {
        let keys = Keys::load(&self.secrets, access)?;
        let plain_get = request.method == Method::Get && request.body.is_empty();
        let cacheable = plain_get && !access.cache_for.is_zero() && !forbids_storing(&request.headers);
        let mut to_store = Vec::new();
        for _ in 0..=MAX_REDIRECTS {
            let outgoing = prepare(access, &request, &route, &keys)?;
            let key = cache::key(&access.plugin, &outgoing);
            let hit = if cacheable && !access.fresh { self.recall(key, access).await } else { None };
            let cached = hit.is_some();
            let reply = match hit {
                Some(reply) => reply,
                None => self.fetch(access, &outgoing, &keys, deadline).await?,
            };
            let storable = cacheable && !forbids_storing(&reply.response.headers);
            if storable && !cached {
                to_store.push((key, reply.clone()));
            }
            let Some(next) = self.next_hop(access, &request, &route, &reply.response)? else {
                if storable && (200..300).contains(&reply.response.status) {
                    self.store(to_store).await;
                }
                let exchange = record(outgoing, &reply, cached);
                return Ok((reply.response, exchange));
            };
            (request, route) = next;
        }
        Err(NetError::TooManyRedirects { origin: origin_of(&route.real), hops: MAX_REDIRECTS })
    }

    fn route(&self, asked: Url) -> Result<Route<'_>, NetError> {
        let route = Route::new(asked, &self.mirrors);
        match reach(&route.real) {
            Reach::Forbidden => Err(NetError::Forbidden { origin: origin_of(&route.real) }),
            _ => Ok(route),
        }
    }

    fn next_hop(
        &self,
        access: &Access,
        request: &Request,
        route: &Route,
        response: &Response,
    ) -> Result<Option<(Request, Route<'_>)>, NetError> {
        let permitted = |next| self.route(permit(access, &next)?).map(|route| (next, route));
        let next = route.follow(request, response).and_then(|next| next.map(permitted).transpose());
        next.map_err(|refusal| NetError::Redirect { from: origin_of(&route.real), refusal: refusal.into() })
    }

    async fn fetch(
        &self,
        access: &Access,
        outgoing: &Outgoing,
        keys: &Keys<'_>,
        deadline: Instant,
    ) -> Result<Dated, NetError> {
        let redactor = keys.redactor()?;
        let mut retries = 0;
        loop {
            self.pacer.wait_for_turn(access, &outgoing.url).await?;
            let outcome = self.transport.send(outgoing, &redactor).await;
            match retry::pause(outgoing, &outcome, retries, deadline - Instant::now())? {
                Some(pause) => sleep(pause).await,
                None => return Ok(Dated { response: outcome?, fetched_at: Timestamp::now() }),
            }
            retries += 1;
        }
    }

    async fn recall(&self, key: Digest, access: &Access) -> Option<Dated> {
        let (cache, max_age) = (self.cache.clone(), access.cache_for);
        let reply = spawn_blocking(move || cache.read(key, max_age)).await.ok()??;
        (reply.response.body.len() <= self.limits.response_mib.bytes()).then_some(reply)
    }

    async fn store(&self, replies: Vec<(Digest, Dated)>) {
        for (key, reply) in replies {
            let cache = self.cache.clone();
            let _ = spawn_blocking(move || cache.write(key, reply)).await;
        }
    }
}

fn prepare(access: &Access, request: &Request, route: &Route, keys: &Keys) -> Result<Outgoing, NetError> {
    let mut outgoing = Outgoing {
        method: request.method,
        url: route.real.clone(),
        query_keys: Vec::new(),
        headers: checked_headers(&access.grants, &request.headers)?,
        body: request.body.clone(),
        mirrored: route.is_mirrored(),
    };
    keys.add_to(&mut outgoing, route)?;
    Ok(outgoing)
}

fn record(outgoing: Outgoing, Dated { response, fetched_at }: &Dated, cached: bool) -> Exchange {
    Exchange {
        method: outgoing.method,
        url: outgoing.url.into(),
        status: response.status,
        fetched_at: *fetched_at,
        cached,
        content_type: response.header("content-type").map(str::to_owned),
        sha256: Digest::of(&response.body),
        size: response.body.len() as u64,
    }
}
