//! Plain data: what a conversation is made of. These types are the stored format, so a field is
//! only ever added, with a default.

mod answer;
mod claim;
mod compaction;
mod digest;
mod entry;
mod grants;
mod message;
mod origin;
mod proposal;
mod query;
mod recipe;
mod review;
mod source;
mod spend;
mod table;
mod transcript;

pub use answer::{Answer, Basis, Citation, CitedCell, Figure, Segment, Status};
pub use claim::{Derivation, Peers, ReasonCode, Relation, Settler};
pub use compaction::Compaction;
pub use digest::Digest;
pub use entry::Entry;
pub use grants::{Grants, Method, OriginGrant, SecretGrant};
pub use message::{Message, Outcome, Part, Reply, Speaker, Stop, ToolCall, ToolResult, Usage, UserMessage};
pub use origin::{Origin, http_url};
pub use proposal::{Proposal, ProposalState, Replaced, Request};
pub use query::{
    Arithmetic, ColumnAnalysis, ColumnRef, Defect, DefectKind, Filter, Notation, Operation, Query, SortKey,
};
pub use recipe::{Content, KeptTable, Recipe, Step};
pub use review::ReviewRecord;
pub use source::{Exchange, FileRead, Source};
pub use spend::{Spend, Tally};
pub use table::{Cell, StoredColumn, StoredTable};
pub use transcript::Transcript;
