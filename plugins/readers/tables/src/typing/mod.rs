//! Decides each column's kind and unit from its cells, and converts the cells to values.

mod brackets;
mod conversion;
mod date_profile;
mod number_profile;
mod planner;
mod profile;

pub use brackets::resolve_brackets;
pub use conversion::{Conversion, find_unit};
pub use planner::{DecimalContext, Planner};
pub use profile::{Profile, is_exact_total};
