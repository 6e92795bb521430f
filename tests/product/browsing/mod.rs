//! `alala serve` in Chromium.

mod acting;
mod guarding;
mod reading;

use serde_json::json;

use crate::support::{Step, call};

fn read(path: &str) -> Step {
    call("files_read", json!({"path": path}))
}
