use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Answer;
use crate::record::{Cell, StoredTable};
use crate::store::Tables;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Expectation {
    /// Parts of the output's text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub text: Vec<String>,
    /// Values in the output's data, by JSON pointer.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub data: BTreeMap<String, Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<ExpectedTable>,
    /// Part of the message of a call that fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ExpectedTable {
    /// Without a name, the table in the same place.
    pub name: Option<String>,
    pub row_count: Option<u64>,
    pub complete: Option<bool>,
    /// Each must match some row, in the columns that it names.
    pub rows: Vec<BTreeMap<String, Cell>>,
}

impl Expectation {
    /// What an answer shows, short enough to read: the start of its text, and each table's size and ends.
    pub fn of(Answer { output, stored, mut tables }: Answer) -> Result<Self> {
        let start = output.text.lines().find(|line| !line.trim().is_empty());
        Ok(Self {
            text: start.map(|line| format!("{line:.200}")).into_iter().collect(),
            tables: stored
                .iter()
                .map(|table| ExpectedTable::of(table, &mut tables))
                .collect::<Result<_>>()?,
            ..Self::default()
        })
    }

    pub fn check_is_not_empty(&self) -> Result<()> {
        let has_values =
            |table: &ExpectedTable| table.row_count.is_some() || table.rows.iter().any(|row| !row.is_empty());
        let has_text = self.text.iter().chain(&self.error).any(|text| !text.trim().is_empty());
        ensure!(
            has_text || !self.data.is_empty() || self.tables.iter().any(has_values),
            "the case expects nothing; under `expect` give `text`, `tables` with `rows` or `row_count`, or `error`"
        );
        Ok(())
    }

    pub fn check_failure(&self, message: &str) -> Result<()> {
        match &self.error {
            Some(expected) if message.contains(expected) => Ok(()),
            Some(expected) => bail!("expected an error with {expected:?}, but got: {message}"),
            None => bail!("the call failed: {message}"),
        }
    }

    pub fn check_success(&self, Answer { output, stored, mut tables }: Answer) -> Result<()> {
        if let Some(expected) = &self.error {
            bail!("expected an error with {expected:?}, but the call succeeded: {:.300}", output.text);
        }
        for part in &self.text {
            ensure!(
                output.text.contains(part),
                "expected {part:?} in the text, which is: {:.1000}",
                output.text
            );
        }
        for (pointer, expected) in &self.data {
            let found = output.data.pointer(pointer).with_context(|| format!("the data has no {pointer}"))?;
            ensure!(
                found == expected,
                "expected {expected} at {pointer}, but found {:.300}",
                found.to_string()
            );
        }
        for (place, expected) in self.tables.iter().enumerate() {
            let found = match &expected.name {
                Some(name) => stored.iter().find(|table| table.title == *name),
                None => stored.get(place),
            };
            let table = found.with_context(|| {
                let titles: Vec<_> = stored.iter().map(|table| &table.title).collect();
                format!(
                    "expected a table {}, but there are {titles:?}",
                    expected.name.as_deref().unwrap_or("more")
                )
            })?;
            expected.check(table, &mut tables).with_context(|| format!("table {}", table.title))?;
        }
        Ok(())
    }
}

impl ExpectedTable {
    fn of(table: &StoredTable, tables: &mut Tables) -> Result<Self> {
        let count = table.row_count;
        let mut ends = tables.rows(table, 0..1)?;
        ends.extend(tables.rows(table, count.saturating_sub(1).max(1)..count)?);
        // A name that two columns share would be looked up as the first of them.
        let names = table.columns.iter().enumerate().map(|(place, column)| {
            if table.column(&column.name) == Some(place) { &column.name } else { &column.sql_name }.clone()
        });
        Ok(Self {
            name: Some(table.title.clone()),
            row_count: Some(count),
            complete: Some(table.incomplete.is_none()),
            rows: ends.into_iter().map(|row| names.clone().zip(row).collect()).collect(),
        })
    }

    fn check(&self, table: &StoredTable, tables: &mut Tables) -> Result<()> {
        if let Some(count) = self.row_count {
            ensure!(count == table.row_count, "expected {count} rows, but it has {}", table.row_count);
        }
        if let Some(complete) = self.complete {
            ensure!(complete == table.incomplete.is_none(), "expected `complete` to be {complete}");
        }
        let names: Vec<_> = table.columns.iter().map(|column| &column.name).collect();
        for expected in &self.rows {
            let place = |(name, cell)| {
                let place = table
                    .column(name)
                    .with_context(|| format!("it has no column {name:?}, only {names:?}"))?;
                Ok((place, cell))
            };
            let cells = expected
                .iter()
                .map(|(name, cell)| place((name.as_str(), cell)))
                .collect::<Result<Vec<_>>>()?;
            let mut closest = (0, Vec::new());
            tables.each_row(table, |row| {
                let matches = cells.iter().filter(|(place, cell)| same(&row[*place], cell)).count();
                if matches > closest.0 || closest.1.is_empty() {
                    closest = (matches, row);
                }
                Ok(())
            })?;
            if closest.0 < cells.len() {
                let closest: BTreeMap<_, _> = names.iter().zip(&closest.1).collect();
                let [expected, closest] =
                    [serde_json::to_string(expected)?, serde_json::to_string(&closest)?];
                bail!("no row matches {expected}; the closest is {closest:.1000}");
            }
        }
        Ok(())
    }
}

/// Numbers may differ by the rounding error of applying a multiplier.
fn same(found: &Cell, expected: &Cell) -> bool {
    match (found, expected.as_number()) {
        (Cell::Number(found), Some(expected)) => (found - expected).abs() <= expected.abs() * 1e-12,
        (Cell::Integer(found), _) if matches!(expected, Cell::Number(n) if *n == *found as f64) => true,
        _ => found == expected,
    }
}
