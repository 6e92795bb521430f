use std::io::Write;

use anyhow::Result;

use super::looks_like_formula;
use crate::record::{Cell, StoredTable};
use crate::store::Tables;

/// Every row, with units in the header and missing values empty.
pub fn csv(table: &StoredTable, tables: &mut Tables, out: impl Write) -> Result<()> {
    let field = |cell| match cell {
        Cell::Text(text) if looks_like_formula(&text) => format!("'{text}"),
        Cell::Text(text) => text,
        other => other.to_string(),
    };
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(table.columns.iter().map(|column| field(Cell::Text(column.heading()))))?;
    tables.each_row(table, |row| Ok(writer.write_record(row.into_iter().map(field))?))?;
    Ok(writer.flush()?)
}
