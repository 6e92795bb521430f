//! Which member of a group is asked first. What that rests on is kept in the cache folder, so that
//! it carries from one process to the next.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::failure::{Cause, Failure};
use super::upstream::Upstream;
use crate::config::{Group, Strategy, write_atomically};
use crate::record::Message;

/// However long a provider asks to be left alone.
const LONGEST_COOL_DOWN: Duration = Duration::from_secs(3600);

pub struct Routing {
    group: String,
    strategy: Strategy,
    cool_down: Duration,
    file: PathBuf,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct State {
    /// Until when each model that failed is asked last.
    cooling: BTreeMap<String, Timestamp>,
    /// How many conversations each group has started.
    rotations: BTreeMap<String, usize>,
}

impl Routing {
    pub fn new(id: &str, group: &Group, cache: &Path) -> Self {
        let cool_down = Duration::from_secs(group.cooldown_seconds.into());
        Self { group: id.into(), strategy: group.strategy, cool_down, file: cache.join("routing.json") }
    }

    /// Every member, since one that is cooling down is better than none.
    pub fn order<'a>(&self, members: &'a [Upstream], messages: &[Message<'_>]) -> Vec<&'a Upstream> {
        self.with_state(|state| {
            let mut order: Vec<_> = members.iter().collect();
            if self.strategy == Strategy::Rotate {
                order.rotate_left(last_speaker(members, messages).unwrap_or_else(|| {
                    let started = state.rotations.entry(self.group.clone()).or_default();
                    let place = *started % members.len();
                    *started = started.wrapping_add(1);
                    place
                }));
            }
            order.sort_by_key(|member| state.cooling.contains_key(&member.name));
            order
        })
    }

    /// Notes how an attempt went.
    pub fn learn(&self, member: &Upstream, failure: Option<&Failure>) {
        self.with_state(|state| match failure {
            None => state.cooling.remove(&member.name),
            // These say something about the request, and nothing about the next one.
            Some(Failure {
                cause:
                    Cause::Overflow
                    | Cause::RejectedCall
                    | Cause::StaleReasoning
                    | Cause::TooLarge
                    | Cause::Refused
                    | Cause::Unsupported(_),
                ..
            }) => None,
            Some(Failure { delay, .. }) => {
                let asked = delay.unwrap_or_default().min(LONGEST_COOL_DOWN);
                state.cooling.insert(member.name.clone(), Timestamp::now() + asked.max(self.cool_down))
            }
        });
    }

    /// Losing the state costs one failed request, so no fault in keeping it is an error.
    fn with_state<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let stored = fs::read(&self.file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let (stored, now): (State, _) = (stored.unwrap_or_default(), Timestamp::now());
        let mut state = stored.clone();
        state.cooling.retain(|_, until| *until > now);
        let outcome = change(&mut state);
        if state != stored {
            let json = serde_json::to_vec(&state).expect("its keys are text");
            write_atomically(&self.file, &json, false).ok();
        }
        outcome
    }
}

/// A conversation stays with the member that has it in its cache.
fn last_speaker(members: &[Upstream], messages: &[Message<'_>]) -> Option<usize> {
    messages.iter().rev().find_map(|message| match message {
        Message::Assistant(reply) => members.iter().position(|member| member.speaker == reply.speaker),
        _ => None,
    })
}
