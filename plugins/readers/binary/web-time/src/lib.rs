//! Stands in for `web-time`, through which `cfb` links `wasm-bindgen`. `cfb` reads the clock only to write a file.

pub use std::time::*;
