//! How a source is shown: its plugin's card or, with none that works, its tables.

mod markup;
mod terminal;
#[cfg(test)]
mod tests;

use anyhow::Result;

pub use self::markup::html;
pub use self::terminal::text;
use super::numbers::cell_text;
use crate::plugin::{Found, Part, resolve_card};
use crate::record::{Cell, Source, StoredTable, http_url};
use crate::store::Tables;

/// For cards and tables. The page sets `--fg`, `--muted`, `--surface`, `--line` and `--accent`, and
/// includes [`super::chart::CSS`] too.
pub const CSS: &str = include_str!("card.css");

/// What to show, and why it is not the plugin's card if that is broken.
fn parts<'a>(source: &'a Source, tables: &mut Tables) -> (Vec<Part<'a>>, Option<String>) {
    let derived = || source.tables.iter().map(whole).collect();
    match resolve_card(&source.output, &source.tables, tables) {
        Ok(parts) if !parts.is_empty() => (parts, None),
        Ok(_) => (derived(), None),
        Err(error) => (
            derived(),
            Some(format!("The plugin's card is left out: {:.300}.", error.root_cause().to_string())),
        ),
    }
}

fn whole(table: &StoredTable) -> Part<'_> {
    Part::Table { table, columns: (0..table.columns.len()).collect() }
}

/// The first rows, with only these columns.
fn excerpt(
    table: &StoredTable,
    columns: &[usize],
    rows: u64,
    tables: &mut Tables,
) -> Result<(StoredTable, Vec<Vec<Cell>>)> {
    let narrow = |row: &Vec<Cell>| columns.iter().map(|&place| row[place].clone()).collect();
    let rows = tables.rows(table, 0..rows)?.iter().map(narrow).collect();
    let columns = columns.iter().map(|&place| table.columns[place].clone()).collect();
    Ok((StoredTable { columns, ..table.clone() }, rows))
}

fn value(found: &Found) -> String {
    cell_text(&found.value, found.column)
}

/// What follows a value: its unit and its flag.
fn qualifier(found: &Found) -> String {
    let unit = found.unit.iter().map(|unit| format!(" {unit:.100}"));
    unit.chain(found.flag.iter().map(|flag| format!(" ({flag:.100})"))).collect()
}

fn web_address(found: &Found) -> Option<url::Url> {
    http_url(&found.value.to_string())
}

fn undrawn(error: &anyhow::Error) -> String {
    // The rest is advice for a model.
    let message = error.to_string();
    let cause = message.split("; ").next().and_then(|start| start.split(". ").next());
    format!("The chart is left out: {}.", cause.unwrap_or_default())
}
