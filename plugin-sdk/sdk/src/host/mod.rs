//! The SDK's one way out: Alala itself in WASM, and enough for unit tests anywhere else.

#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(target_family = "wasm")]
mod wasm;

#[cfg(not(target_family = "wasm"))]
pub use native::*;
#[cfg(target_family = "wasm")]
pub use wasm::*;

/// A response's status, headers and body.
pub type Reply = (u16, Vec<(String, String)>, Vec<u8>);
