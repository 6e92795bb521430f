//! Runs a query under the guard, and describes its result.

use std::collections::BTreeSet;
use std::thread;

use alala_types::Column;
use anyhow::{Result, anyhow, bail, ensure};
use rusqlite::{Connection, ErrorCode, Statement};
use tokio_util::sync::CancellationToken;

use super::analysis::{analyse_result, find_unit};
use super::catalog::Catalog;
use super::compile::{Program, Relation};
use super::guard::{Guard, over_memory};
use super::plan::{Plan, create_plan};
use super::runtime::{DroppedText, get_refusal, register_functions};
use super::tokens::Tokens;
use super::{caveats, shape};
use crate::config::Limits;
use crate::record::{Cell, Query};
use crate::store::{cell_of, name_columns};

const MAX_SQL_LENGTH: usize = 20_000;
/// Parsing and compiling recurse once for each level of an expression. Only the pages in use are allocated.
const STACK_BYTES: usize = 64 << 20;
const NOT_A_SELECT: &str = "only one SELECT over this conversation's tables is allowed";

pub(super) struct Outcome {
    pub columns: Vec<Column>,
    pub warnings: Vec<String>,
    /// Row after row.
    pub cells: Vec<Cell>,
    pub query: Query,
    pub incomplete: Option<String>,
}

pub(super) fn run_query(
    db: &mut Connection,
    sql: &str,
    catalog: Catalog<'_>,
    limits: &Limits,
    cancelled: CancellationToken,
) -> Result<Outcome> {
    ensure!(sql.len() <= MAX_SQL_LENGTH, "the SQL is over {MAX_SQL_LENGTH} characters");
    let tokens = Tokens::new(sql)?;
    // SQLite does not ask the authorizer about a table that is only joined with USING.
    ensure!(tokens.is_query() && !tokens.has_internal_name(), NOT_A_SELECT);
    let dropped_text = register_functions(db, limits.sql_memory_mib.bytes())?;
    let run_guarded = || {
        let readable = catalog.0.iter().map(|input| input.table.name.clone()).collect();
        let guard = Guard::new(db, readable, limits, cancelled)?;
        let plan = create_plan(sql, &tokens, catalog, &guard);
        plan.and_then(|plan| execute_plan(sql, plan, catalog, &guard, limits, &dropped_text))
            .map_err(|error| explain_error(error, &guard))
    };
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run_guarded)?;
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn explain_error(error: anyhow::Error, guard: &Guard<'_>) -> anyhow::Error {
    match (guard.why_stopped(), error.downcast_ref::<rusqlite::Error>()) {
        (Some(reason), _) => anyhow!("the query was stopped: {reason}"),
        (None, Some(rusqlite::Error::MultipleStatement)) => anyhow!(NOT_A_SELECT),
        (None, Some(cause)) if let Some(refusal) = get_refusal(cause) => anyhow!(refusal),
        (None, Some(cause))
            if cause.sqlite_error_code() == Some(ErrorCode::AuthorizationForStatementDenied) =>
        {
            error.context(NOT_A_SELECT)
        }
        (None, _) => error,
    }
}

fn execute_plan(
    sql: &str,
    plan: Plan<'_>,
    catalog: Catalog<'_>,
    guard: &Guard<'_>,
    limits: &Limits,
    dropped_text: &DroppedText,
) -> Result<Outcome> {
    let Plan { statement, column_names, used, mut constants, compiled } = plan;
    let mut cells = collect_cells(statement, limits)?;
    let describe_column = |(index, name): (usize, &String)| {
        let value = compiled.as_ref().ok().map(|(relation, _)| &relation.fields[index].value);
        shape::describe_column(name, value, &mut cells, index, column_names.len())
    };
    let mut columns: Vec<_> = column_names.iter().enumerate().map(describe_column).collect();
    let mut warnings = Vec::from_iter(dropped_text.get().map(|text| {
        format!("number() gave NULL for text that has digits, such as {text:?}. Remove what is no part of the number with replace or substr.")
    }));

    constants.extend(used.iter().flat_map(|input| &input.query).flat_map(|query| &query.constants));
    constants.retain(|number| number.is_finite());
    constants.sort_by(f64::total_cmp);
    constants.dedup();
    let mut query = Query {
        sql: sql.to_owned(),
        tables: used.iter().map(|input| input.table.name.clone()).collect(),
        sources: used.iter().map(|input| input.source).collect::<BTreeSet<_>>().into_iter().collect(),
        constants,
        has_data: used.iter().any(|input| input.query.as_ref().is_none_or(|query| query.has_data)),
        ..Query::default()
    };
    // The rows stand even if the analysis reaches a limit.
    let analysed = compiled.and_then(|(relation, program)| {
        if program.reads_unanalysed {
            return Err("it reads a result that was not analysed".to_owned());
        }
        let describe_failure = |error: rusqlite::Error| {
            guard.why_stopped().cloned().unwrap_or_else(|| format!("{:.200}", error.to_string()))
        };
        add_analysis(guard.db(), catalog, &relation, &program, &mut columns, &mut query)
            .map_err(describe_failure)
    });
    match analysed {
        Ok(()) => warnings
            .extend(caveats::list_defect_warnings(&columns, query.analysis.as_deref().unwrap_or_default())),
        Err(reason) => warnings.push(caveats::format_unanalysed_warning(&reason)),
    }
    warnings.extend(caveats::inherit_warnings(&used));
    Ok(Outcome { incomplete: caveats::describe_incompleteness(&used), warnings, columns, cells, query })
}

fn collect_cells(mut statement: Statement<'_>, limits: &Limits) -> Result<Vec<Cell>> {
    let (width, mut cells, mut byte_count) = (statement.column_count(), Vec::new(), 0);
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        for index in 0..width {
            let cell = cell_of(row.get_ref(index)?);
            byte_count += size_of::<Cell>() + if let Cell::Text(text) = &cell { text.len() } else { 0 };
            cells.push(cell);
        }
        if byte_count > limits.sql_memory_mib.bytes() {
            bail!("the query was stopped: {}", over_memory(limits));
        }
    }
    Ok(cells)
}

/// Sets the units of `columns`, and the notes, copied columns and analysis of `query`.
fn add_analysis(
    db: &Connection,
    catalog: Catalog<'_>,
    relation: &Relation,
    program: &Program,
    columns: &mut [Column],
    query: &mut Query,
) -> rusqlite::Result<()> {
    let values: Vec<_> = relation.fields.iter().map(|field| &field.value).collect();
    for (column, value) in columns.iter_mut().zip(&values).filter(|(column, _)| column.kind.is_numeric()) {
        column.unit = find_unit(db, relation, program, value)?;
    }
    query.notes = caveats::list_notes(db, catalog, &values, columns)?;
    let named = name_columns(columns.to_vec());
    query.analysis = Some(analyse_result(db, catalog, relation, program, &named)?);
    let copies = named.into_iter().zip(values).filter(|(_, value)| value.copied.is_some());
    query.copied_columns = copies.map(|(column, _)| column.sql_name).collect();
    Ok(())
}
