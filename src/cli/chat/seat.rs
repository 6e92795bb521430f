//! The user's side of a turn in a chat: the terminal's view of it, and a keyboard that stays live.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use crossterm::event;
use serde_json::Value;

use super::modes::Modes;
use super::typing::Typing;
use crate::agent::{Event, Events};
use crate::app::{Interface, Verdict};
use crate::cli::live::Live;
use crate::cli::terminal::Terminal;
use crate::config::Secret;
use crate::record::{Proposal, SecretGrant};

const POLL: Duration = Duration::from_millis(20);
/// A question waits this long after a key, or the end of a sentence could answer it.
const PAUSE: Duration = Duration::from_millis(1500);

pub struct Seat {
    pub terminal: Terminal,
    keys: Arc<Mutex<Keys>>,
    listener: Mutex<Option<Listener>>,
}

struct Keys {
    typing: Typing,
    last_pressed: Option<Instant>,
    live: Live,
}

impl Keys {
    fn change<T>(&mut self, change: impl FnOnce(&mut Typing) -> T) -> T {
        let result = change(&mut self.typing);
        self.live.show_typing(self.typing.view());
        result
    }
}

impl Seat {
    pub fn take(typing: Typing) -> io::Result<Self> {
        let terminal = Terminal::in_chat();
        terminal.live.show_typing(typing.view());
        let keys = Arc::new(Mutex::new(Keys { typing, last_pressed: None, live: terminal.live.clone() }));
        Ok(Self { terminal, listener: Mutex::new(Some(Listener::start(keys.clone())?)), keys })
    }

    /// Gives what was typed and never taken.
    pub fn leave(self) -> Typing {
        lock(&self.listener).take();
        std::mem::take(&mut lock(&self.keys).typing)
    }

    /// The question reads the terminal itself, so it never sees what was typed here.
    async fn ask<T>(&self, question: impl Future<Output = T>) -> T {
        while lock(&self.keys).last_pressed.is_some_and(|time| time.elapsed() < PAUSE) {
            tokio::time::sleep(POLL).await;
        }
        lock(&self.listener).take();
        let answer = question.await;
        *lock(&self.listener) = Listener::start(self.keys.clone()).ok();
        answer
    }
}

impl Events for Seat {
    fn emit(&self, event: Event<'_>) {
        self.terminal.emit(event);
    }
}

#[async_trait]
impl Interface for Seat {
    fn take_typed(&self) -> Vec<String> {
        lock(&self.keys).change(Typing::take_steering)
    }

    async fn allows_call(&self, tool: &str, arguments: &Value) -> Option<bool> {
        self.ask(self.terminal.allows_call(tool, arguments)).await
    }

    async fn review(&self, proposal: &Proposal) -> Verdict {
        self.ask(self.terminal.review(proposal)).await
    }

    async fn provide_key(&self, plugin: &str, grant: &SecretGrant) -> Option<Secret> {
        self.ask(self.terminal.provide_key(plugin, grant)).await
    }

    async fn accepts_untried(&self, plugin: &str) -> bool {
        self.ask(self.terminal.accepts_untried(plugin)).await
    }
}

/// Reads the keyboard until it is dropped.
struct Listener {
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<io::Result<()>>>,
    _usual: Modes,
}

impl Listener {
    fn start(keys: Arc<Mutex<Keys>>) -> io::Result<Self> {
        let (_usual, stop) = (Modes::take_keys()?, Arc::<AtomicBool>::default());
        let stopped = stop.clone();
        let thread = thread::spawn(move || {
            while !stopped.load(Ordering::Relaxed) {
                if event::poll(POLL)? {
                    let (event, mut keys) = (event::read()?, lock(&keys));
                    keys.last_pressed = Some(Instant::now());
                    keys.change(|typing| typing.take(event));
                }
            }
            Ok(())
        });
        Ok(Self { stop, thread: Some(thread), _usual })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        self.thread.take().map(JoinHandle::join);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}
