//! What changed since a page last looked, as server-sent events.

use std::convert::Infallible;
use std::time::Duration;

use axum::extract::{Query, State};
use axum::response::sse::{Event, Sse};
use futures_util::{Stream, stream};
use serde::{Deserialize, Serialize};

use super::site::Shared;
use super::turn::{Stage, Turn};
use super::turns::Turns;
use crate::render::inert;

/// Changes that come faster than this share an event.
const PACE: Duration = Duration::from_millis(30);

#[derive(Deserialize)]
pub struct Seen {
    conversation: String,
    stamp: String,
    version: u64,
    /// Whether to keep the stream open after the first event.
    stay: bool,
}

#[derive(Clone, Default, PartialEq, Serialize)]
struct Update {
    /// Grows when the list of conversations may look different.
    list: u64,
    /// If the page's differs, it fetches the conversation again.
    stamp: String,
    version: u64,
    blocks: String,
    foot: String,
}

/// Tells a conversation's turns apart, and each one's stages.
pub fn stamp(turn: &Turn, stage: Stage) -> String {
    format!("{}-{stage:?}", turn.id).to_lowercase()
}

pub async fn follow(
    State(site): Shared,
    Query(seen): Query<Seen>,
) -> Sse<impl Stream<Item = Result<Event, Infallible>>> {
    let start = (site.turns.clone(), site.turns.watch(), seen, None::<Update>);
    Sse::new(stream::unfold(start, async |(turns, mut changes, mut seen, last)| {
        if last.as_ref().is_some_and(|last| !seen.stay || last.stamp != seen.stamp) {
            return None;
        }
        let update = loop {
            if last.is_some() {
                tokio::time::sleep(PACE).await;
                changes.changed().await.ok()?;
            }
            let list = *changes.borrow_and_update();
            let update = Update { list, ..look(&turns, &seen) };
            if last.as_ref() != Some(&update) {
                break update;
            }
        };
        seen.version = update.version;
        let event = Event::default().json_data(&update).ok()?;
        Some((Ok(event), (turns, changes, seen, Some(Update { blocks: String::new(), ..update }))))
    }))
}

fn look(turns: &Turns, seen: &Seen) -> Update {
    let Some(turn) = turns.latest(&seen.conversation) else { return Update::default() };
    let state = turn.state();
    let update = Update { stamp: stamp(&turn, state.stage), ..Update::default() };
    if state.has_ended() || update.stamp != seen.stamp {
        return update;
    }
    let [blocks, foot] =
        [state.feed.since(seen.version), state.foot()].map(|html| inert(&html.into_string()).into_owned());
    Update { version: state.feed.version(), blocks, foot, ..update }
}
