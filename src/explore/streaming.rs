use std::mem;
use std::sync::Mutex;

use crate::agent::{Event, Events};
use crate::evidence::MarkerFilter;

/// Passes events on with plain citations in place of markers, so no interface ever sees one.
pub(super) struct WithoutMarkers<'a> {
    events: &'a dyn Events,
    filter: Mutex<MarkerFilter>,
}

impl<'a> WithoutMarkers<'a> {
    pub fn new(events: &'a dyn Events) -> Self {
        Self { events, filter: Mutex::default() }
    }

    /// Sends what was held back, now that the text has ended.
    pub fn flush(&self) {
        let mut filter = mem::take(&mut *self.filter.lock().expect("no holder panics"));
        self.text(filter.finish());
    }

    fn text(&self, text: &str) {
        if !text.is_empty() {
            self.events.emit(Event::Text(text));
        }
    }
}

impl Events for WithoutMarkers<'_> {
    fn emit(&self, event: Event<'_>) {
        match event {
            Event::Text(text) => self.text(self.filter.lock().expect("no holder panics").push(text)),
            Event::Reasoning(_) => self.events.emit(event),
            _ => {
                self.flush();
                self.events.emit(event);
            }
        }
    }
}
