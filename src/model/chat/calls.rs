//! Joins the fragments of tool calls. Servers omit, reuse and change both indexes and ids, so
//! neither can be trusted alone.

use std::collections::{BTreeMap, HashMap};

use super::chunk::CallFragment;
use crate::model::json::{Loose, as_object};
use crate::model::{Progress, Sink};
use crate::record::{Part, ToolCall};

#[derive(Default)]
pub struct Calls {
    slots: Vec<Slot>,
    by_index: BTreeMap<i64, usize>,
    by_id: HashMap<String, usize>,
}

#[derive(Default)]
struct Slot {
    call: ToolCall,
    nesting: Nesting,
}

impl Calls {
    pub fn add(&mut self, fragment: CallFragment<'_>, progress: &mut Sink<'_>) {
        let function = fragment.function.unwrap_or_default();
        let (id, name) = (fragment.id.and_then(Loose::text), function.name.and_then(Loose::text));
        let arguments = function.arguments.and_then(Loose::text_or_json);

        let opens_object = arguments.as_deref().is_some_and(|text| text.starts_with('{'));
        let by_id = id.as_deref().and_then(|id| self.by_id.get(id).copied());
        let likely = match fragment.index {
            Some(index) => self.by_index.get(&index).copied(),
            None => by_id.or(self.slots.len().checked_sub(1)),
        };
        let continued = likely.filter(|&position| {
            let Slot { call, nesting } = &self.slots[position];
            let Some(name) = name.as_deref().filter(|_| !call.name.is_empty()) else { return true };
            match id.as_deref() {
                Some(id) if !call.id.is_empty() && id != call.id => false,
                _ => name == call.name && !(nesting.is_closed() && (id.is_none() || opens_object)),
            }
        });
        let position = continued.unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.by_index.extend(fragment.index.map(|index| (index, self.slots.len() - 1)));
            self.slots.len() - 1
        });

        let Slot { call, nesting } = &mut self.slots[position];
        if let Some(id) = id.filter(|_| call.id.is_empty()) {
            call.id = id.into_owned();
            self.by_id.insert(call.id.clone(), position);
        }
        if let Some(name) = name.filter(|_| call.name.is_empty()) {
            call.name = name.into_owned();
        }
        if let Some(arguments) = arguments {
            nesting.read(&arguments);
            call.arguments.push_str(&arguments);
        }
        if let Some(extra) = fragment.extra_content {
            call.opaque = *extra;
        }
        progress(Progress::Call { place: position, call });
    }

    pub fn all_parse(&self) -> bool {
        self.slots.iter().all(|slot| as_object(&slot.call.arguments).is_some())
    }

    pub fn into_parts(self) -> impl Iterator<Item = Part> {
        self.slots.into_iter().map(|slot| Part::Call(slot.call))
    }
}

/// Tells whether JSON text has closed its outer brace, without reading any of it twice.
#[derive(Default)]
struct Nesting {
    opened: bool,
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Nesting {
    fn read(&mut self, text: &str) {
        for byte in text.bytes() {
            match (self.in_string, byte) {
                _ if self.escaped => self.escaped = false,
                (true, b'\\') => self.escaped = true,
                (_, b'"') => self.in_string = !self.in_string,
                (false, b'{') => (self.opened, self.depth) = (true, self.depth + 1),
                (false, b'}') => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
    }

    fn is_closed(&self) -> bool {
        self.opened && self.depth == 0
    }
}
