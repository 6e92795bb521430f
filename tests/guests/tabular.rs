//! Writes the tables that it is given, and lists attached files with their text as `contents`.

use alala_sdk::prelude::*;

/// Writes tables.
#[derive(Deserialize, JsonSchema)]
struct Write {
    /// Each has a `schema` and `rows`, and optional `table_copies` and `row_copies`.
    /// `{n}` in a schema becomes the copy's number.
    tables: Vec<Value>,
}

impl Tool for Write {
    const NAME: &str = "write";

    fn run(self) -> Result<Output> {
        for description in &self.tables {
            let rows = Vec::<Vec<Value>>::deserialize(&description["rows"])?;
            let get_count = |key: &str| description[key].as_u64().unwrap_or(1);
            for number in 1..=get_count("table_copies") {
                let schema = description["schema"].to_string().replace("{n}", &number.to_string());
                let mut table = Table::from_schema(serde_json::from_str(&schema)?)?;
                for row in (0..get_count("row_copies")).flat_map(|_| &rows) {
                    table.push(row.iter().map(Cell::from).collect::<Vec<_>>())?;
                }
            }
        }
        Ok(Output::new("Written."))
    }
}

/// Lists the attached files.
#[derive(Deserialize, JsonSchema)]
struct List;

impl Tool for List {
    const NAME: &str = "list";

    fn run(self) -> Result<Output> {
        let mut table = Table::new("files", [Column::text("path"), Column::text("contents")])?;
        for entry in files::entries()? {
            table.push(row![&entry.path, String::from_utf8(files::read(&entry.path)?)?])?;
        }
        Ok(Output::new("Listed."))
    }
}

alala_sdk::plugin!(Write, List);
