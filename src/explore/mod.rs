//! The Explore runtime, where every ordinary message starts. It has no file, shell or network tool:
//! all that reaches outside the conversation is a sandboxed plugin.

mod attendant;
mod charting;
mod offer;
mod plugin_call;
mod proposing;
mod ranking;
mod review;
mod source_tools;
mod streaming;
mod tools;
mod turn;

pub use attendant::Attendant;
pub use plugin_call::{Evidence, Services, call_plugin};
pub use source_tools::{QUERY_TABLES, SourceTools};
pub use turn::{Turn, TurnEnd, preface};
