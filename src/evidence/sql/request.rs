//! The arguments of `query_tables`, and its reply for a named table.

use alala_types::Column;
use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::record::Source;
use crate::store::name_columns;

#[derive(Clone, Copy)]
pub struct QueryRequest<'a> {
    pub sql: &'a str,
    /// The name of an intermediate table, which later queries can use.
    pub name: Option<&'a str>,
}

impl<'a> From<&'a str> for QueryRequest<'a> {
    fn from(sql: &'a str) -> Self {
        Self { sql, name: None }
    }
}

impl<'a> QueryRequest<'a> {
    /// Returns `None` if `arguments` has no `sql`.
    pub fn from_arguments(arguments: &'a Value) -> Option<Self> {
        Some(Self {
            sql: arguments["sql"].as_str()?,
            name: arguments["name"].as_str().filter(|name| !name.is_empty()),
        })
    }

    pub(super) fn to_arguments(self) -> Value {
        match self.name {
            Some(name) => json!({"sql": self.sql, "name": name}),
            None => json!({"sql": self.sql}),
        }
    }

    pub(super) fn validate_name(self) -> Result<()> {
        let Some(name) = self.name else { return Ok(()) };
        let lowercase = name.to_ascii_lowercase();
        let is_numbered = lowercase
            .strip_prefix('t')
            .is_some_and(|rest| rest.starts_with(|character: char| character.is_ascii_digit()));
        let needs_no_quotes = name_columns(vec![Column::text(name)])[0].sql_name == lowercase;
        ensure!(
            needs_no_quotes && !is_numbered && !lowercase.contains("sqlite_"),
            "name {name:.60?} cannot name a table; use letters, digits and _, as in sales_2024, and no keyword or name like t1"
        );
        Ok(())
    }
}

/// Returns what the model sees of a named table in at most about `characters`: its columns and warnings, and no
/// rows. Returns `None` for any other source.
pub fn format_named_result(source: &Source, characters: usize) -> Option<String> {
    let (alias, table) = source.get_table_alias().zip(source.tables.first())?;
    let format_column = |column: &crate::record::StoredColumn| match &column.unit {
        Some(unit) => format!("{} ({unit})", column.sql_name),
        None => column.sql_name.clone(),
    };
    let columns: Vec<_> = table.columns.iter().map(format_column).collect();
    let mut lines = vec![format!(
        "Source [{}]: table {alias} ({}), {} rows, which are not shown. Query it by either name.",
        source.number, table.name, table.row_count
    )];
    lines.push(format!("Columns: {:.*}", characters / 2, columns.join(", ")));
    lines.extend(table.incomplete.iter().map(|reason| format!("INCOMPLETE: {reason}")));
    lines.extend(table.warnings.iter().map(|warning| format!("Warning: {warning}")));
    lines.extend(source.output.text.lines().map(str::to_owned));
    let lines: Vec<_> = lines.iter().map(|line| line.replace(['\n', '\r'], " ")).collect();
    Some(format!("{:.characters$}", lines.join("\n")))
}
