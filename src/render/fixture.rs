//! Sources for tests.

use alala_types::{Column, Output, TableSchema};
use serde_json::Value;

use crate::record::Source;
use crate::store::{Batch, Tables};

/// A source with one table, `data`, whose rows are a JSON array of arrays.
pub fn source(columns: &[Column], rows: impl Into<Value>) -> (Source, Tables) {
    let mut tables = Tables::temporary();
    let mut sink = tables.sink(1);
    let table = sink
        .create(TableSchema { name: "data".to_owned(), columns: columns.to_vec(), ..TableSchema::default() })
        .unwrap();
    let cells = serde_json::from_value::<Vec<Vec<_>>>(rows.into()).unwrap().concat();
    let stored = tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
        sink.append(Batch { table, cells }).await.unwrap();
        tables.keep(sink).await.unwrap()
    });
    let output = Output::new("Found.").title("Test data").credit("The Office of Tests");
    (Source { number: 1, output, tables: stored, ..Source::default() }, tables)
}
