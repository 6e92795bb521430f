//! The WASM host. Each call gets a fresh instance, and can reach only what its `Call` carries.

mod bindings;
mod code_cache;
mod engine;
mod error;
mod guest;
mod imports;
mod state;

pub use engine::Sandbox;
pub use error::{CallError, Limit};
pub use guest::Guest;
pub use state::{Call, CallRecord};
