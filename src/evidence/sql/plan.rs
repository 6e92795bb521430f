//! Decides which SQL runs for a query: the compiled form, or failing that the text as written.

use anyhow::{Result, bail};
use rusqlite::{Connection, Statement};

use super::catalog::{Catalog, Input};
use super::compile::{CompileError, INEXACT_REMAINDER, Program, Relation, compile};
use super::guard::Guard;
use super::tokens::Tokens;

pub(super) struct Plan<'a> {
    pub statement: Statement<'a>,
    pub column_names: Vec<String>,
    pub used: Vec<&'a Input>,
    pub constants: Vec<f64>,
    /// The error is why the query did not compile.
    pub compiled: Result<(Relation, Program), String>,
}

pub(super) fn create_plan<'a>(
    sql: &str,
    tokens: &Tokens,
    catalog: Catalog<'a>,
    guard: &'a Guard<'_>,
) -> Result<Plan<'a>> {
    let db = guard.db();
    let (relation, program) = match compile(db, catalog, sql) {
        Ok(compiled) => compiled,
        Err(CompileError::Refused(message)) => bail!(message),
        Err(CompileError::Database(error)) => return Err(error.into()),
        Err(error) => return create_fallback_plan(sql, tokens, catalog, guard, error),
    };
    // SQLite judges the query as written, and names its columns, wherever it can.
    let column_names = match db.prepare(sql) {
        Ok(written) if written.column_count() == relation.fields.len() => list_column_names(&written),
        Err(error) if !program.uses_extensions => return Err(error.into()),
        _ => relation.fields.iter().map(|field| field.name.clone()).collect(),
    };
    match db.prepare(&program.format_statement(&relation.sql)) {
        Ok(statement) => Ok(Plan {
            statement,
            column_names,
            used: catalog.0.iter().filter(|input| program.tables.contains(&input.table.name)).collect(),
            constants: program.constants.clone(),
            compiled: Ok((relation, program)),
        }),
        Err(error) => create_fallback_plan(sql, tokens, catalog, guard, error.into()),
    }
}

fn create_fallback_plan<'a>(
    sql: &str,
    tokens: &Tokens,
    catalog: Catalog<'a>,
    guard: &'a Guard<'_>,
    reason: CompileError,
) -> Result<Plan<'a>> {
    let db = guard.db();
    let is_visible = |input: &&Input, alias: &str| {
        catalog.find_input(alias).is_some_and(|latest| latest.source == input.source)
    };
    let aliased = catalog.0.iter().filter_map(|input| {
        let alias =
            input.alias.as_ref().filter(|alias| tokens.has_name(alias) && is_visible(&input, alias))?;
        Some(format!("{alias} AS (SELECT * FROM {})", input.table.name))
    });
    let definitions = aliased.collect::<Vec<_>>().join(", ");
    let prepare = |db: &'a Connection, sql: &str| match definitions.is_empty() {
        true => db.prepare(sql),
        false => db.prepare(&format!("WITH {definitions} SELECT * FROM ({}\n)", sql.trim_end_matches(';'))),
    };
    guard.take_read_tables();
    let written = match (prepare(db, sql), &reason) {
        (Ok(written), _) => written,
        // SQLite's own error would be about the syntax that it lacks.
        (Err(_), _) if tokens.has_name("unpivot") || tokens.has_name("row") => return Err(reason.into()),
        (Err(error), _) => return Err(error.into()),
    };
    if tokens.has_remainder() {
        bail!(INEXACT_REMAINDER);
    }
    // SQLite reports no read of a table that only a USING or NATURAL join touches.
    let read_tables = guard.take_read_tables();
    let is_used =
        |input: &&Input| read_tables.contains(&input.table.name) || tokens.has_name(&input.table.name);
    Ok(Plan {
        statement: prepare(db, &tokens.make_division_exact(sql))?,
        column_names: list_column_names(&written),
        used: catalog.0.iter().filter(is_used).collect(),
        constants: tokens.list_numbers(),
        compiled: Err(reason.to_string()),
    })
}

fn list_column_names(statement: &Statement<'_>) -> Vec<String> {
    statement.column_names().map(str::to_owned).collect()
}
