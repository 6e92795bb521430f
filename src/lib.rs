//! Alala, a research agent that answers through sandboxed WASM plugins.
//!
//! To embed it, open an [`App`] and call [`App::ask`] with an [`Interface`] of your own, which hears
//! each [`Event`] and can block any call. `examples/embed.rs` is a whole program.
//!
//! The items listed here are the library. The modules behind them are public only for Alala's own
//! binary and tests, and may change in any release.

#[doc(inline)]
pub use self::{
    agent::{Decision, Event, Events, Terms},
    app::{Amendment, App, Approval, Ask, Cancelled, Interface, Settled, Unattended, Verdict},
    config::Folders,
    record::{Answer, Proposal},
    store::Conversation,
};

// Modules are listed from the top layer down, and each imports only those below it.

#[doc(hidden)]
pub mod cli;

mod web;

mod gateway;

mod mcp;

#[doc(hidden)]
pub mod app;

mod explore;

#[doc(hidden)]
pub mod build;

#[doc(hidden)]
pub mod agent;

#[doc(hidden)]
pub mod render;

#[doc(hidden)]
pub mod evidence;

#[doc(hidden)]
pub mod model;

#[doc(hidden)]
pub mod plugin;

#[doc(hidden)]
pub mod net;

#[doc(hidden)]
pub mod store;

#[doc(hidden)]
pub mod config;

#[doc(hidden)]
pub mod record;

#[cfg(test)]
mod fuzz;
