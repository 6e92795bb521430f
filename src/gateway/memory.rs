//! Providers want their signed reasoning back with the results of a reply's calls, but clients drop
//! fields that they do not know. So such replies are kept here, and found by the ids of their calls.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard};

use crate::record::{Digest, Part, Reply, ToolCall};

const CAPACITY_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct Memory(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    replies: HashMap<Digest, Reply>,
    /// Oldest first, with their sizes.
    order: VecDeque<(Digest, usize)>,
    bytes: usize,
}

impl Memory {
    /// `ids` are those that the client got for its calls.
    pub fn keep(&self, ids: &[String], reply: Reply) {
        let key = key(ids.iter().map(String::as_str), &reply.text());
        let size = serde_json::to_vec(&reply).expect("its keys are text").len();
        let mut kept = self.lock();
        kept.replies.insert(key, reply);
        kept.order.push_back((key, size));
        kept.bytes += size;
        while kept.bytes > CAPACITY_BYTES
            && let Some((oldest, size)) = kept.order.pop_front()
        {
            kept.replies.remove(&oldest);
            kept.bytes -= size;
        }
    }

    /// The reply as its model wrote it, but with the client's word on each call's name and arguments.
    /// None if it is forgotten, or the client has changed its text or which calls it has.
    pub fn recall(&self, text: &str, calls: &[ToolCall]) -> Option<Reply> {
        let key = key(calls.iter().map(|call| call.id.as_str()), text);
        let mut reply = self.lock().replies.get(&key)?.clone();
        let own = reply.parts.iter_mut().filter_map(|part| match part {
            Part::Call(call) => Some(call),
            _ => None,
        });
        for (own, given) in own.zip(calls) {
            (own.name, own.arguments) = (given.name.clone(), given.arguments.clone());
        }
        Some(reply)
    }

    fn lock(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().expect("no holder panics")
    }
}

fn key<'a>(ids: impl Iterator<Item = &'a str>, text: &'a str) -> Digest {
    Digest::of_parts(ids.chain([text.trim()]).map(str::as_bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_reply_makes_room_and_a_changed_one_is_not_recalled() {
        let memory = Memory::default();
        let call = |id: &str| ToolCall { id: id.into(), name: "given".into(), ..ToolCall::default() };
        for id in ["a", "b", "c"] {
            let thought = Part::Reasoning { text: "x".repeat(CAPACITY_BYTES / 3), opaque: id.into() };
            memory.keep(
                &[id.into()],
                Reply { parts: vec![thought, Part::Call(call("own"))], ..Reply::default() },
            );
        }
        assert_eq!(["a", "b", "c"].map(|id| memory.recall("", &[call(id)]).is_some()), [false, true, true]);
        assert!(memory.recall("Edited", &[call("c")]).is_none());
        assert!(memory.recall("", &[call("c"), call("b")]).is_none());
    }
}
