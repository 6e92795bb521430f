//! Plugins: what they declare, where they are kept, and the sandbox that they run in.

mod attachments;
mod bundled;
mod card;
mod cases;
mod catalogue;
mod description;
mod diff;
mod draft;
#[cfg(test)]
mod fuzz;
mod host;
mod loaded;
mod manifest;
mod names;
mod one_url;
pub mod openapi;
mod pack;
mod package;
mod registry;
mod schema;
mod snapshot;
mod transport;

pub use attachments::{AttachedFile, Attachments};
pub use card::{ChartColumns, Found, Part, resolve_card};
pub use cases::{Case, CaseReport, Recorded, run_cases};
pub use catalogue::{Catalogue, Registered};
pub use description::check_visible;
pub use draft::{Draft, DraftSecret};
pub use host::{Call, CallError, CallRecord, Guest, Limit, Sandbox};
pub use loaded::{Listing, Pin, Plugin};
pub use manifest::{Manifest, check_grants, check_keys_stay};
pub use names::{RESERVED_TOOLS, check_plugin_name, same_name};
pub use one_url::{mentions, url_argument};
pub use package::Package;
pub use registry::Registry;
pub use schema::Schema;
pub use snapshot::Snapshot;
pub use transport::{Live, Transport};
