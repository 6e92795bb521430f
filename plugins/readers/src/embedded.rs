//! The tables that stand in a document's text.

use std::cmp::Reverse;

use grid::{Grid, Value};
use tables::ReadOptions;
use tables::output::{Report, format_count};

/// Writes named grids, those that match the search first, and returns their summaries. `remedy` names the
/// argument that reaches the tables for which the result has no room.
pub fn write_grids(
    mut grids: Vec<(String, Grid)>,
    remedy: &str,
    options: &ReadOptions,
    report: &mut Report,
) -> Vec<String> {
    grids.retain(|(_, grid)| !grid.is_empty());
    if let Some(search) = &options.search {
        grids.sort_by_cached_key(|(_, grid)| Reverse(search.grade(&collect_text(grid))));
    }
    let mut summaries = Vec::new();
    let mut grids = grids.into_iter();
    while !report.is_full()
        && let Some((name, grid)) = grids.next()
    {
        let summary = tables::read_grid(grid, &name, options, report);
        summaries.push(summary.unwrap_or_else(|error| format!("table {name:?} was not read: {error}")));
    }
    if grids.len() > 0 {
        report.add_note(format!(
            "Left out: {}. Read again with {remedy}.",
            format_count(grids.len(), "more table")
        ));
    }
    summaries
}

fn collect_text(grid: &Grid) -> String {
    let cells =
        grid.cells().filter_map(|cell| if let Value::Text(text) = cell.value { Some(text) } else { None });
    grid.caption.as_deref().into_iter().chain(cells).collect::<Vec<_>>().join(" ")
}
