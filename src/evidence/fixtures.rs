//! A conversation's record with a few small tables, for tests.

use alala_types::{Column, Kind, Output, TableSchema};
use serde_json::{Value, json};

use super::{assess, query};
use crate::config::Limits;
use crate::record::{Answer, Cell, Entry, Outcome, Source, ToolResult, Transcript, UserMessage};
use crate::store::{Batch, Tables};

pub struct Record {
    pub transcript: Transcript,
    pub tables: Tables,
}

impl Record {
    /// Source 1 is rates, 2 is output in millions, 3 is a passage, and 4 is wide and incomplete.
    pub async fn new() -> Self {
        let asked =
            Entry::User(UserMessage { text: "Which are above 3.75?".to_owned(), ..UserMessage::default() });
        let mut record = Self { transcript: [asked].into_iter().collect(), tables: Tables::temporary() };
        let rates = json!([
            ["Germany", 2019, 3.12, null, 83_092_962, -3.2, 0.042],
            ["Germany", 2020, 3.86, null, 83_160_871, 1.25, 0.5],
            ["France", 2019, 8.42, "provisional", 67_388_001, 0.0, 0.1],
            ["France", 2020, null, null, 1950, 7.0, 0.2],
        ]);
        let columns = [
            Column::text("country"),
            Column::integer("year"),
            Column::number("Unemployment, aged 15-64").unit("%"),
            Column::new("status", Kind::Flag),
            Column::integer("people"),
            Column::number("growth").unit("%"),
            Column::number("share"),
        ];
        record.add(columns.to_vec(), rates, None).await;
        let columns = vec![
            Column::text("geo"),
            Column::number("value"),
            Column::new("unit", Kind::Unit),
            Column::text("mixed"),
        ];
        record
            .add(
                columns,
                json!([["DE", 3_473_260.0, "million EUR", "10"], ["FR", 1234.0, "million EUR", "NA"]]),
                None,
            )
            .await;
        record
            .add(
                vec![Column::passage("passage")],
                json!([["It opened in 1932, is 412 m long and cost $1.25 million."]]),
                None,
            )
            .await;
        let columns = vec![Column::text("name"), Column::integer("2019"), Column::integer("2020")];
        record.add(columns, json!([["Kenya", 52_573, 53_771]]), Some("it stopped at one page")).await;
        record
    }

    pub async fn add(&mut self, columns: Vec<Column>, rows: Value, incomplete: Option<&str>) {
        let number = self.transcript.next_source_number();
        let mut sink = self.tables.sink(number);
        let table =
            sink.create(TableSchema { name: "rows".to_owned(), columns, ..TableSchema::default() }).unwrap();
        sink.append(Batch { table, cells: serde_json::from_value::<Vec<Vec<Cell>>>(rows).unwrap().concat() })
            .await
            .unwrap();
        incomplete.iter().for_each(|&reason| sink.mark_incomplete(table, reason.to_owned()).unwrap());
        let tables = self.tables.keep(sink).await.unwrap();
        self.push(Source { number, tables, output: Output::new(""), ..Source::default() });
    }

    pub async fn query(&mut self, sql: &str) -> anyhow::Result<Source> {
        self.query_within(sql, &Limits::default()).await
    }

    pub async fn query_within(&mut self, sql: &str, limits: &Limits) -> anyhow::Result<Source> {
        let (number, inputs) =
            (self.transcript.next_source_number(), self.transcript.sources().collect::<Vec<_>>());
        let source = query(sql, number, &inputs, &mut self.tables, limits).await?;
        self.push(source.clone());
        Ok(source)
    }

    pub async fn rows(&mut self, sql: &str) -> Value {
        let source = self.query(sql).await.unwrap();
        json!(self.tables.rows(&source.tables[0], 0..100).unwrap())
    }

    pub fn assess(&mut self, written: &str) -> Answer {
        assess(written, "lab/m", &self.transcript, &mut self.tables).unwrap().answer
    }

    fn push(&mut self, source: Source) {
        let (call_id, tool, text) = Default::default();
        self.transcript.push(Entry::Tool(ToolResult {
            call_id,
            tool,
            outcome: Outcome::Completed,
            text,
            source: Some(source.into()),
        }));
    }
}
