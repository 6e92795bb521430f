//! The pipeline from cells to typed tables.
//!
//! 1. `source` reads the rows of a [`grid::Grid`] or of delimited text.
//! 2. `structure` finds the tables among those rows, with their headers, sections and totals.
//! 3. `typing` decides the kind and unit of each column, from the parsers in `value`.
//! 4. `output` writes the tables and reports how they were read.
//!
//! Every row of a large file passes through this crate, so it is built for speed and the formats for size.

pub mod decode;
mod options;
pub mod output;
pub mod passages;
mod pipeline;
pub mod search;
mod source;
mod structure;
pub mod text;
mod typing;
mod value;

pub use options::ReadOptions;
pub use pipeline::{read_delimited, read_grid};
pub use source::is_delimited;
pub use typing::Profile;
pub use value::{DateOrder, Decimal, WrittenDate, is_code_name, is_english, is_missing};
