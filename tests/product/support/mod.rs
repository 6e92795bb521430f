mod browser;
mod chromium;
mod guests;
mod home;
pub mod inputs;
mod mediawiki;
mod model;
mod plugins;
mod prism;
mod pty;
mod served;
mod server;
pub mod tides;
mod tls;

use std::path::Path;
use std::time::{Duration, Instant};

pub use browser::Browser;
pub use guests::{Handmade, guest, tool};
pub use home::{Home, Run};
pub use mediawiki::MediaWiki;
pub use model::{ScriptedModel, Step, call, is_review_request, say, submit_review};
pub use plugins::origin;
pub use prism::Prism;
pub use pty::{CTRL_C, CTRL_D, Pty};
pub use served::Served;
pub use server::{Reply, Seen, Server};
pub use tls::Tls;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The length of every wait's deadline, which only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(300);

#[track_caller]
pub fn wait_until(what: &str, mut happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !happened() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub fn assert_has(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "{part:?} is not in:\n{:.4000}", text.as_ref());
}

#[track_caller]
pub fn assert_lacks(text: impl AsRef<str>, part: &str) {
    assert!(!text.as_ref().contains(part), "{part:?} is in:\n{:.4000}", text.as_ref());
}
