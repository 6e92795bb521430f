//! A step of a recipe, held against what it gives now.

use anyhow::Result;
use serde::Serialize;

use super::compare_rows::{RowChanges, Version, compare_rows, sql_place, table_digest};
use super::recipe::{list_file_digests, text_digest};
use crate::record::{Content, KeptTable, Source, Step, StoredTable};
use crate::store::Tables;

#[derive(Debug, Default, Serialize)]
pub struct StepChanges {
    /// Changes other than to rows, in words: tables, columns, units and text.
    pub changes: Vec<String>,
    /// Only those whose rows differ.
    pub tables: Vec<TableChanges>,
}

#[derive(Debug, Serialize)]
pub struct TableChanges {
    pub name: String,
    pub old_row_count: u64,
    pub row_count: u64,
    /// None if the recipe has only a digest of the old rows.
    #[serde(flatten)]
    pub rows: Option<RowChanges>,
}

impl StepChanges {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.tables.is_empty()
    }

    /// Replaces the added, removed and revised rows with one sentence for each table. Where the input is
    /// unchanged, they would present a different reading as a change in the data.
    pub fn summarize_rows(&mut self) {
        self.changes.extend(self.tables.drain(..).map(
            |TableChanges { name, old_row_count, row_count, .. }| match old_row_count == row_count {
                true => format!("{name}: some cells are read differently"),
                false => format!("{name}: the row count was {old_row_count} and is now {row_count}"),
            },
        ));
    }
}

pub fn compare(step: &Step, now: &Source, tables: &mut Tables) -> Result<StepChanges> {
    let mut found = StepChanges::default();
    if step.text.is_some() && step.text != text_digest(now) {
        found.changes.push("the result's text differs".to_owned());
    }
    for kept in &step.tables {
        match now.tables.iter().find(|table| table.name == kept.table.name) {
            None => found.changes.push(format!("table {} is gone", kept.table.name)),
            Some(table) => {
                let changes = shape_changes(&kept.table, table).into_iter();
                found.changes.extend(changes.map(|change| format!("{}: {change}", table.name)));
                found.tables.extend(table_changes(kept, table, tables)?);
            }
        }
    }
    let is_new = |table: &&StoredTable| step.tables.iter().all(|kept| kept.table.name != table.name);
    found.changes.extend(now.tables.iter().filter(is_new).map(|it| format!("table {} is new", it.name)));
    Ok(found)
}

/// Returns whether the differences in `found` come from how `step`'s files are read, not from their content.
pub fn is_read_differently(step: &Step, now: &Source, found: &StepChanges) -> bool {
    // The same plugin reads the same bytes into the same rows, so other rows come from another input,
    // such as a directory listing.
    let is_other_reading = step.plugin != now.plugin || !found.changes.is_empty();
    is_other_reading && !step.files.is_empty() && step.files == list_file_digests(now)
}

fn table_changes(kept: &KeptTable, table: &StoredTable, tables: &mut Tables) -> Result<Option<TableChanges>> {
    let (differs, rows) = match &kept.content {
        Content::Digest(digest) => (*digest != table_digest(table, tables)?, None),
        Content::Rows(rows) => {
            let new = Version { table, rows: &tables.rows(table, 0..table.row_count)? };
            let changes = compare_rows(Version { table: &kept.table, rows }, new);
            (!changes.is_empty(), Some(changes))
        }
    };
    let (old_row_count, row_count) = (kept.table.row_count, table.row_count);
    Ok(differs.then(|| TableChanges { name: table.name.clone(), old_row_count, row_count, rows }))
}

fn shape_changes(old: &StoredTable, new: &StoredTable) -> Vec<String> {
    let mut changes = Vec::new();
    // A caption can state the unit. One that is only new is no change, since older recipes have none.
    if let Some(caption) = old.caption.as_ref().filter(|_| old.caption != new.caption) {
        changes.push(format!(
            "the caption was {caption:?} and is now {:?}",
            new.caption.as_deref().unwrap_or_default()
        ));
    }
    for column in &old.columns {
        let name = &column.name;
        let Some(now) = sql_place(new, &column.sql_name).map(|place| &new.columns[place]) else {
            changes.push(format!("column {name} is gone"));
            continue;
        };
        if column.unit != now.unit {
            let [was, is] = [column, now].map(|it| it.unit.as_deref().unwrap_or("none"));
            changes.push(format!("the unit of {name} was {was} and is now {is}"));
        }
        if column.kind.is_numeric() != now.kind.is_numeric() {
            changes
                .push(format!("{name} now holds {}", if now.kind.is_numeric() { "numbers" } else { "text" }));
        }
    }
    let added = new.columns.iter().filter(|column| sql_place(old, &column.sql_name).is_none());
    changes.extend(added.map(|column| format!("column {} is new", column.name)));
    match (&old.incomplete, &new.incomplete) {
        (None, Some(reason)) => changes.push(format!("now incomplete: {reason}")),
        (Some(_), None) => changes.push("no longer incomplete".to_owned()),
        _ => {}
    }
    changes
}
