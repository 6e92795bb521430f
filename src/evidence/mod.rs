//! What a model sees of its sources, what it can compute from them, and what its answer really
//! stands on.

mod answer;
mod check;
mod compare;
mod compare_figures;
mod compare_relations;
mod compare_rows;
#[cfg(test)]
mod fixtures;
#[cfg(test)]
mod fuzz;
mod language;
mod markers;
mod reading;
mod recipe;
mod review;
mod sql;
mod view;

pub use answer::{Assessment, assess, correction};
pub use check::still_holds;
pub use compare::{StepChanges, TableChanges, compare, is_read_differently};
pub use compare_figures::{FigureCheck, Finding, check_figures};
pub use compare_rows::{Revision, RowChanges, same_value};
pub use markers::MarkerFilter;
pub use recipe::recipe;
pub use review::Review;
pub use sql::{QueryRequest, format_named_result, query};
pub use view::view;
