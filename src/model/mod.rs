//! Finding a language model and asking it.
//!
//! A protocol only writes a request and reads its events (`wire`). The rest is shared: `history`
//! and `schema` prepare what is sent, `transport` moves it, `failure` and `retry` deal with faults.

mod anthropic;
mod chat;
mod controls;
mod discovery;
mod draft;
mod error;
mod failure;
mod gemini;
mod history;
mod json;
mod keys;
mod presets;
mod provider;
mod responses;
mod retry;
mod routing;
mod schema;
mod spec;
#[cfg(test)]
mod tests;
mod thinking;
mod tools;
mod transport;
mod upstream;
mod warnings;
mod wire;

use std::time::Duration;

pub use alala_types::ToolDescription;
use anyhow::Context;
pub use controls::{Controls, ToolChoice};
pub use discovery::{Available, Listed, NotStarted, Setup, available, choose};
pub use error::{Fault, ModelError};
pub use keys::{KeyState, ProviderKey, provider_keys};

use self::failure::{Cause, Failure};
use self::retry::Backoff;
use self::routing::Routing;
use self::upstream::Upstream;
use crate::config::Thinking;
use crate::record::{Message, Reply, Speaker, ToolCall};

/// Everything that a model is shown for one step.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolDescription],
    pub messages: &'a [Message<'a>],
    /// In tokens. It is lowered to what the model and its window allow.
    pub max_output: u32,
    /// Helps a provider find its cache of the earlier steps.
    pub conversation: &'a str,
    /// `None` leaves it to the model.
    pub thinking: Option<Thinking>,
    pub controls: Controls<'a>,
}

/// What happens before a reply is whole. All of it is untrusted text.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// The member of a group that is being asked.
    Routed(&'a str),
    Text(&'a str),
    Reasoning(&'a str),
    /// A call as far as it has come. `place` tells it from the reply's others, and orders them.
    Call {
        place: usize,
        call: &'a ToolCall,
    },
    /// All that was streamed so far for this request is void.
    Retrying {
        reason: &'a str,
        wait: Duration,
    },
    Warning(&'a str),
}

type Sink<'a> = dyn FnMut(Progress<'_>) + Send + 'a;

/// One model at one provider, or a group of them.
pub struct Model {
    name: String,
    /// Never empty.
    upstreams: Vec<Upstream>,
    /// For a group.
    routing: Option<Routing>,
    backoff: Backoff,
}

/// An upstream that may still be asked for one request.
struct Candidate<'a> {
    upstream: &'a Upstream,
    attempts: u32,
    wait: Duration,
    correction: Option<String>,
}

impl From<Upstream> for Model {
    fn from(only: Upstream) -> Self {
        Self::new(only.name.clone(), vec![only], None)
    }
}

impl Model {
    fn new(name: String, upstreams: Vec<Upstream>, routing: Option<Routing>) -> Self {
        Self { name, upstreams, routing, backoff: Backoff::default() }
    }

    /// As `provider/model` or `group/ID`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// In tokens, and a cautious guess where nothing tells it. A group has its smallest member's.
    pub fn context_window(&self) -> u32 {
        self.upstreams.iter().map(Upstream::window).min().expect("there is an upstream")
    }

    pub fn includes(&self, speaker: &Speaker) -> bool {
        self.upstreams.iter().any(|upstream| upstream.speaker == *speaker)
    }

    /// Returns whether the protocol of every member can express `controls`.
    pub fn supports(&self, controls: Controls<'_>) -> bool {
        self.upstreams.iter().all(|upstream| upstream.supports(controls))
    }

    /// Fails if the price of any member is unknown.
    pub fn is_free(&self) -> anyhow::Result<bool> {
        self.upstreams.iter().try_fold(true, |free, Upstream { name, provider, spec, .. }| {
            let price = spec.price.with_context(|| {
                format!(
                    "the price of {name} is unknown; give it as providers.{}.prices in config.toml",
                    provider.name
                )
            })?;
            Ok(free && price.is_free())
        })
    }

    /// Streams one reply. After a fault a group's next member is asked at once, and one whose fault
    /// may pass is asked again later. Dropping the future cancels it.
    pub async fn complete(
        &self,
        request: Request<'_>,
        progress: &mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Result<Reply, ModelError> {
        let order = match &self.routing {
            Some(routing) => routing.order(&self.upstreams, request.messages),
            None => self.upstreams.iter().collect(),
        };
        let candidate =
            |upstream| Candidate { upstream, attempts: 0, wait: Duration::ZERO, correction: None };
        let (mut waiting, mut errors) = (order.into_iter().map(candidate).collect::<Vec<_>>(), Vec::new());
        loop {
            let Candidate { upstream, attempts, correction, .. } = waiting.remove(0);
            let mut has_spoken = false;
            let mut watch = |step: Progress<'_>| {
                has_spoken |=
                    matches!(step, Progress::Text(_) | Progress::Reasoning(_) | Progress::Call { .. });
                progress(step);
            };
            let failure = match self.attempt(upstream, request, correction.as_deref(), &mut watch).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            let attempts = attempts + 1;
            if has_spoken && request.controls.irrevocable {
                return Err(ModelError::new(upstream, &failure, attempts));
            }
            let max_delay = request.controls.max_retry_delay.unwrap_or(Duration::MAX);
            match self.backoff.wait(&failure, attempts).filter(|delay| *delay <= max_delay) {
                Some(wait) => {
                    let correction = (failure.cause == Cause::RejectedCall)
                        .then(|| format!("Your tool call was refused. Correct it. {}", failure.detail))
                        .or(correction);
                    waiting.push(Candidate { upstream, attempts, wait, correction });
                }
                None if failure.cause == Cause::Overflow => {
                    return Err(ModelError::new(upstream, &failure, attempts));
                }
                None => errors.push(ModelError::new(upstream, &failure, attempts)),
            }
            waiting.sort_by_key(|candidate| candidate.wait);
            let wait = waiting.first().ok_or_else(|| ModelError::of_all(&self.name, &mut errors))?.wait;
            progress(Progress::Retrying { reason: &error::describe(upstream, &failure), wait });
            tokio::time::sleep(wait).await;
            waiting.iter_mut().for_each(|candidate| candidate.wait -= wait);
        }
    }

    async fn attempt(
        &self,
        upstream: &Upstream,
        request: Request<'_>,
        correction: Option<&str>,
        progress: &mut Sink<'_>,
    ) -> Result<Reply, Failure> {
        if self.routing.is_some() {
            progress(Progress::Routed(&upstream.name));
        }
        let outcome = upstream.attempt(request, correction, progress).await;
        if let Some(routing) = &self.routing {
            routing.learn(upstream, outcome.as_ref().err());
        }
        outcome.map_err(|failure| failure.made_safe(upstream.provider.key.as_ref()))
    }
}
