use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};

use crate::app::{App, json_events};
use crate::cli::output::{self, Output};
use crate::cli::results;
use crate::record::Source;
use crate::store::Tables;

#[derive(Args)]
pub struct Arguments {
    /// Its full name, like files_read
    tool: String,
    /// Its arguments, like '{"path": "sales.csv"}'
    #[arg(value_name = "JSON", default_value = "{}", value_parser = |text: &str| serde_json::from_str::<Value>(text))]
    arguments: Value,
    /// Let it read this file or folder (can be repeated)
    #[arg(long, short, value_name = "PATH")]
    file: Vec<PathBuf>,
    /// Fetch anew instead of using cached replies
    #[arg(long)]
    fresh: bool,
}

pub async fn run(
    app: &App,
    Arguments { tool, arguments, file, fresh }: Arguments,
    out: Output,
) -> Result<()> {
    let (source, mut tables) = app.call_tool(&tool, arguments, &file, fresh).await?;
    if out.json {
        return print_json(&source, &mut tables);
    }
    results::print_content(&source, &mut tables, "--json prints all")?;
    output::say("")?;
    results::print_source(&source)
}

/// One object, whose rows are written as they are read.
fn print_json(source: &Source, tables: &mut Tables) -> Result<()> {
    const CHUNK: usize = 64 << 10;
    let left_open =
        |object: Value| object.to_string().strip_suffix('}').expect("it is an object").as_bytes().to_vec();
    let alala_types::Output { text, data, card, .. } = &source.output;
    let mut buffer =
        left_open(json!({"text": text, "data": data, "card": card, "source": json_events::source(source)}));
    buffer.extend(br#","tables":["#);
    for (place, table) in source.tables.iter().enumerate() {
        buffer.extend((place > 0).then_some(b','));
        buffer.extend(left_open(json!(table)));
        buffer.extend(br#","rows":["#);
        let mut comma = None;
        tables.each_row(table, |row| {
            buffer.extend(comma.replace(b','));
            serde_json::to_writer(&mut buffer, &row)?;
            if buffer.len() > CHUNK {
                output::json_part(str::from_utf8(&buffer)?)?;
                buffer.clear();
            }
            Ok(())
        })?;
        buffer.extend(b"]}");
    }
    output::json_part(&(String::from_utf8(buffer)? + "]}\n"))
}
