//! The HTTP broker: the one path from a plugin to the network.

mod broker;
mod cache;
mod client;
mod download;
mod error;
mod keys;
mod message;
mod pace;
mod permit;
mod reach;
mod redact;
mod resolve;
mod retry;
mod route;
#[cfg(test)]
mod tests;
mod transport;

pub use broker::Broker;
pub use client::client_builder;
pub use error::NetError;
pub use message::{Access, Request, Response};
pub use permit::permit;
pub use reach::{Reach, reach};
