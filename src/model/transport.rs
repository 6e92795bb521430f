//! Sends a request and hands its server-sent events to a decoder, within limits of time and size.

use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{Client, RequestBuilder, Response};
use sse_stream::SseByteStream;
use tokio::time::{Instant, timeout, timeout_at};
use url::Url;

use super::Sink;
use super::failure::{Cause, Failure};
use super::wire::{Decoder, Flow};
use crate::config::Limits;

/// Framing makes a stream some fifty times the size of its text, so this holds any real reply.
pub const MAX_STREAM_MIB: usize = 128;
const MAX_ERROR_BYTES: usize = 64 << 10;
/// For token counts after a whole reply, or an error's body after its status.
const TRAILER_WAIT: Duration = Duration::from_secs(5);
/// A connection is used again only if its response was read to the end.
const DRAIN_WAIT: Duration = Duration::from_millis(100);

pub struct Transport {
    client: Client,
    patience: Patience,
}

#[derive(Clone, Copy)]
pub struct Patience {
    /// With a server that sends nothing at all, which may be a dead connection.
    silence: Duration,
    /// With one that is alive, but sends no more of the reply.
    keep_alives: Duration,
}

impl From<&Limits> for Patience {
    fn from(limits: &Limits) -> Self {
        Self {
            silence: limits.model_silence_seconds.duration(),
            keep_alives: limits.model_keep_alive_seconds.duration(),
        }
    }
}

impl Transport {
    pub fn new(base_url: &Url, limits: &Limits) -> anyhow::Result<Self> {
        let client = crate::net::client_builder(base_url)?.build()?;
        Ok(Self { client, patience: limits.into() })
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    pub async fn stream(
        &self,
        request: RequestBuilder,
        decoder: &mut dyn Decoder,
        progress: &mut Sink<'_>,
    ) -> Result<(), Failure> {
        let silence = self.patience.silence;
        let sent = timeout(silence, request.header(ACCEPT, "text/event-stream").send()).await;
        let mut response = sent.map_err(|_| Failure::silent(silence))?.map_err(|error| {
            Failure::of_error(
                if error.is_connect() { Cause::Unreachable } else { Cause::Interrupted },
                &error,
            )
        })?;
        if !response.status().is_success() {
            let body = error_body(&mut response).await;
            return Err(Failure::of_response(response.status(), response.headers(), &body));
        }

        // Servers mislabel real streams, so the label only explains a body that held no event.
        let content_type = response.headers().get(CONTENT_TYPE);
        let labelled = content_type.is_some_and(|value| value.as_bytes().starts_with(b"text/event-stream"));
        let mut start = Vec::new();
        let body = response.bytes_stream().inspect(|chunk| match chunk {
            Ok(chunk) if !labelled && start.len() < MAX_ERROR_BYTES => start.extend_from_slice(chunk),
            _ => {}
        });
        match read_events(body, self.patience, decoder, progress).await? {
            Flow::KeepAlive if !labelled => {
                Err(Failure::new(Cause::NotAStream, String::from_utf8_lossy(&start)))
            }
            _ => Ok(()),
        }
    }
}

/// Reads to the end of the reply or of the body, and says how far the decoder got.
pub async fn read_events(
    body: impl Stream<Item = reqwest::Result<Bytes>>,
    patience: Patience,
    decoder: &mut dyn Decoder,
    progress: &mut Sink<'_>,
) -> Result<Flow, Failure> {
    let advanced = AtomicBool::new(false);
    // Some servers leave out the blank line that ends their last event.
    let ending = stream::iter([Ok(Bytes::from_static(b"\n\n"))]);
    let mut events = pin!(SseByteStream::new(limited(body, patience, &advanced).chain(ending)));

    let mut reached = Flow::KeepAlive;
    let mut trailer_deadline = None;
    loop {
        let next = match trailer_deadline {
            Some(deadline) => timeout_at(deadline, events.next()).await.unwrap_or(None),
            None => events.next().await,
        };
        let event = match next {
            Some(Ok(event)) => event,
            Some(Err(error)) if reached != Flow::Whole => return Err(broken(error)),
            _ => return Ok(reached),
        };
        let Some(data) = event.data else { continue };
        reached = match decoder.event(&data, progress)? {
            Flow::KeepAlive => continue,
            Flow::Done => {
                let _ = timeout(DRAIN_WAIT, events.count()).await;
                return Ok(Flow::Done);
            }
            flow => flow,
        };
        advanced.store(true, Ordering::Relaxed);
        trailer_deadline =
            (reached == Flow::Whole).then(|| Instant::now() + patience.silence.min(TRAILER_WAIT));
    }
}

/// Ends in a failure when a limit is passed. The reader sets `advanced` whenever the reply grows.
/// Clocks are read once for each read, which may hold thousands of events.
fn limited(
    body: impl Stream<Item = reqwest::Result<Bytes>>,
    patience: Patience,
    advanced: &AtomicBool,
) -> impl Stream<Item = Result<Bytes, Failure>> {
    stream::try_unfold(
        (Box::pin(body), 0, Instant::now()),
        move |(mut body, received, mut grew)| async move {
            if advanced.swap(false, Ordering::Relaxed) {
                grew = Instant::now();
            } else if grew.elapsed() > patience.keep_alives {
                return Err(Failure::new(
                    Cause::Stalled,
                    format!("for {} s", patience.keep_alives.as_secs()),
                ));
            }
            let read = timeout(patience.silence, body.next())
                .await
                .map_err(|_| Failure::silent(patience.silence))?;
            let Some(chunk) = read else { return Ok(None) };
            let chunk = chunk.map_err(|error| Failure::of_error(Cause::Interrupted, &error))?;
            let received = received + chunk.len();
            if received > MAX_STREAM_MIB << 20 {
                return Err(Failure::new(Cause::TooLarge, ""));
            }
            Ok(Some((chunk, (body, received, grew))))
        },
    )
}

fn broken(error: sse_stream::Error) -> Failure {
    match error {
        sse_stream::Error::Body(body) => match body.downcast() {
            Ok(failure) => *failure,
            Err(other) => Failure::of_error(Cause::Interrupted, &*other),
        },
        garbled => Failure::of_error(Cause::Interrupted, &garbled),
    }
}

/// As much as arrives promptly: the status already tells the most.
async fn error_body(response: &mut Response) -> String {
    let deadline = Instant::now() + TRAILER_WAIT;
    let mut body = Vec::new();
    while body.len() < MAX_ERROR_BYTES
        && let Ok(Ok(Some(chunk))) = timeout_at(deadline, response.chunk()).await
    {
        body.extend_from_slice(&chunk);
    }
    String::from_utf8_lossy(&body).into_owned()
}
