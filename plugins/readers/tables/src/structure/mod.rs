//! Finds the tables among rows, and the header, sections and totals of each.

mod bands;
mod blocks;
mod columns;
mod header;
mod header_names;
mod records;
mod roles;
mod sections;
mod stubs;
mod sum_search;
mod totals;
mod view;

use std::cmp::Reverse;

pub use blocks::{Block, Hints, find_blocks};
pub use columns::SourceColumn;
pub use records::{Record, SourceTable};
pub use view::RowView;

/// Returns the most common value and its count. The earliest wins a tie.
pub fn find_mode(values: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut counts = indexmap::IndexMap::<usize, usize>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().min_by_key(|&(_, count)| Reverse(count))
}
