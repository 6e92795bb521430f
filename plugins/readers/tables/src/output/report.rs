use std::collections::HashSet;
use std::fmt::{self, Display};

use alala_sdk::TableSchema;
use alala_sdk::prelude::*;

use super::combined::{Combination, CombinedWriter};
use super::format_count;

/// The host's limit for one result.
pub const MAX_TABLE_COUNT: usize = 100;
const MAX_NOTE_COUNT: usize = 12;

/// The result of one call: it creates the tables, and collects the notes that are about no single table.
#[derive(Default)]
pub struct Report {
    /// What the document calls itself.
    pub title: Option<String>,
    /// Set while several files are read as one table.
    pub combination: Option<Combination>,
    /// Set while a member of an archive is read, to begin the names of its tables.
    pub name_prefix: Option<String>,
    notes: Vec<String>,
    table_names: HashSet<String>,
}

impl Report {
    pub fn add_note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) && self.notes.len() < 100 * MAX_NOTE_COUNT {
            self.notes.push(note);
        }
    }

    /// Returns whether the result can take no more tables.
    pub fn is_full(&self) -> bool {
        self.table_names.len() >= MAX_TABLE_COUNT
    }

    /// Starts a table. A name that is taken gets a number.
    pub fn create_table(&mut self, mut schema: TableSchema) -> Result<TableWriter<'_>> {
        if let Some(prefix) = &self.name_prefix {
            schema.name = format!("{prefix}: {}", schema.name);
        }
        if let Some(combination) = &mut self.combination {
            return Ok(TableWriter {
                name: schema.name.clone(),
                destination: Destination::Combined(combination.add_table(schema)?),
            });
        }
        let base_name = schema.name.clone();
        let mut suffixes = 2..;
        while !self.table_names.insert(schema.name.to_lowercase()) {
            schema.name = format!("{base_name} ({})", suffixes.next().unwrap_or_default());
        }
        Ok(TableWriter {
            name: schema.name.clone(),
            destination: Destination::Own(Table::from_schema(schema)?),
        })
    }
}

/// Displays the notes, each on a new line.
impl Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.notes.iter().take(MAX_NOTE_COUNT).try_for_each(|note| write!(formatter, "\n{note}"))?;
        match self.notes.len().saturating_sub(MAX_NOTE_COUNT) {
            0 => Ok(()),
            excess => write!(formatter, "\n({} not shown.)", format_count(excess, "more note")),
        }
    }
}

/// Receives the rows of one table.
pub struct TableWriter<'r> {
    pub name: String,
    destination: Destination<'r>,
}

enum Destination<'r> {
    Own(Table),
    Combined(CombinedWriter<'r>),
}

impl TableWriter<'_> {
    #[inline]
    pub fn push(&mut self, row: &[Cell]) -> Result<()> {
        match &mut self.destination {
            Destination::Own(table) => table.push(row),
            Destination::Combined(writer) => writer.push(row),
        }
    }

    pub fn mark_incomplete(&mut self, reason: &str) -> Result<()> {
        match &mut self.destination {
            Destination::Own(table) => table.mark_incomplete(reason),
            Destination::Combined(writer) => writer.mark_incomplete(reason),
        }
    }
}
