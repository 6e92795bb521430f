//! `query_tables`: read-only SQL over a conversation's tables, whose result is a new source.

mod analysis;
mod catalog;
mod caveats;
mod compile;
mod filters;
mod guard;
mod plan;
mod request;
mod run;
mod runtime;
mod shape;
#[cfg(test)]
mod tests;
mod tokens;
mod units;

use alala_types::{Output, TableSchema};
use anyhow::{Result, anyhow};

use self::catalog::{Catalog, Input};
pub use self::request::{QueryRequest, format_named_result};
use crate::config::Limits;
use crate::record::Source;
use crate::store::{Batch, Tables};

const BATCH_ROW_COUNT: usize = 4096;

/// Runs SQL that may read the tables of `inputs`, and stores its result as source `number`.
pub async fn query(
    request: impl Into<QueryRequest<'_>>,
    number: u32,
    inputs: &[&Source],
    tables: &mut Tables,
    limits: &Limits,
) -> Result<Source> {
    let request = request.into();
    request.validate_name()?;
    let known: Vec<_> = inputs
        .iter()
        .flat_map(|source| source.tables.iter().map(|table| Input::new(source, table)))
        .collect();
    let (sql, limits) = (request.sql.trim().to_owned(), *limits);
    let outcome = tables
        .with_connection(move |db, cancelled| run::run_query(db, &sql, Catalog(&known), &limits, cancelled))
        .await;
    let run::Outcome { columns, warnings, mut cells, query, incomplete } =
        outcome.map_err(|error| add_table_list(error, request.sql, inputs))?;

    let (mut sink, batch_size) = (tables.sink(number), columns.len() * BATCH_ROW_COUNT);
    let name = request.name.unwrap_or("result").to_owned();
    let table = sink.create(TableSchema { name, columns, warnings, ..TableSchema::default() })?;
    incomplete.into_iter().try_for_each(|reason| sink.mark_incomplete(table, reason))?;
    let mut cells = cells.drain(..).peekable();
    while cells.peek().is_some() {
        sink.append(Batch { table, cells: cells.by_ref().take(batch_size).collect() }).await?;
    }
    let title = if query.tables.is_empty() {
        "Query".to_owned()
    } else {
        format!("Query of {}", query.tables.join(", "))
    };
    // The record keeps every note for the reader, and the model gets each once.
    let earlier_queries = || inputs.iter().flat_map(|source| &source.query);
    let new_notes =
        query.notes.iter().filter(|note| !earlier_queries().any(|earlier| earlier.notes.contains(note)));
    Ok(Source {
        number,
        tool: "query_tables".to_owned(),
        arguments: request.to_arguments(),
        output: Output::new(new_notes.map(String::as_str).collect::<Vec<_>>().join("\n")).title(title),
        tables: tables.keep(sink).await?,
        query: Some(query),
        ..Source::default()
    })
}

/// Adds the real tables and columns to an error about the SQL, those that it names first.
fn add_table_list(error: anyhow::Error, sql: &str, inputs: &[&Source]) -> anyhow::Error {
    const MAX_TABLE_COUNT: usize = 12;
    const MAX_COLUMN_COUNT: usize = 100;
    if !error.is::<rusqlite::Error>() && !error.is::<compile::CompileError>() {
        return error;
    }
    let mut all: Vec<_> = inputs
        .iter()
        .rev()
        .flat_map(|source| source.tables.iter().map(|table| (source.get_table_alias(), table)))
        .collect();
    if all.is_empty() {
        return anyhow!("{:.300}. There are no tables yet; fetch data first", error.to_string());
    }
    if let Ok(tokens) = tokens::Tokens::new(sql) {
        all.sort_by_key(|(alias, table)| {
            !tokens.has_name(&table.name) && !alias.is_some_and(|alias| tokens.has_name(alias))
        });
    }
    let mut list = String::new();
    for (alias, table) in all.iter().take(MAX_TABLE_COUNT) {
        let names: Vec<_> =
            table.columns.iter().take(MAX_COLUMN_COUNT).map(|column| column.sql_name.as_str()).collect();
        let ellipsis = if table.columns.len() > MAX_COLUMN_COUNT { ", …" } else { "" };
        list += &format!("\n{}({}{ellipsis})", table.name, names.join(", "));
        list.extend(alias.map(|alias| format!(", named {alias}")));
    }
    if all.len() > MAX_TABLE_COUNT {
        list += &format!("\nand {} more", all.len() - MAX_TABLE_COUNT);
    }
    anyhow!("{:.300}. The tables are:{list}", error.to_string())
}
