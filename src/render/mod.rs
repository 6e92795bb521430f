//! Turning the record into what people read.

pub mod answer;
mod answer_markdown;
mod calls;
pub mod card;
pub mod chart;
mod correction;
pub mod export;
mod figures;
#[cfg(test)]
mod fixture;
mod for_clients;
mod grants;
mod html_table;
mod inert;
mod numbers;
pub mod report;
mod report_parts;
mod sources;
mod spend;
pub mod steps;
pub mod terminal;
mod text_table;

pub use calls::{call_arguments, table_size};
pub use correction::{CORRECTED, Correction};
pub use figures::{
    caveats, cell_label, describe_derivation, describe_method, figure_detail, figure_summary, marked_text,
    status_word, warning_mark,
};
pub use for_clients::{answer_text, proposal_text, source_text};
pub use grants::{describe_changes, describe_grants, describe_kept, describe_proposal, plugin_state};
pub use html_table::{headed_table, html_table};
pub use inert::{inert, inert_json, inert_line};
pub use numbers::{grouped, plural};
pub use sources::{list_annotations, provenance, typed_constants};
pub use spend::{dollars, price_words, spend_line, standing, tally_line};
pub use text_table::TextTable;
