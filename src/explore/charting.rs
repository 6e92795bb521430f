//! `show_chart`. The model names a table and its columns, and never retypes data.

use alala_types::{Chart, ToolDescription};
use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::agent::{Done, describe_tool};
use crate::record::Entry;
use crate::render::chart::Plot;
use crate::store::Conversation;

pub(super) const NAME: &str = "show_chart";

pub(super) fn tool() -> ToolDescription {
    let names =
        |description: &str| json!({"type": "array", "items": {"type": "string"}, "description": description});
    let properties = json!({
        "table": {"type": "string", "description": "Such as t1"},
        "kind": {"type": "string", "enum": ["line", "bar", "stacked_bar", "horizontal_bar", "scatter"]},
        "title": {"type": "string"},
        "x": {"type": "string", "description": "Column"},
        "y": names("Numeric columns"),
        "series": {"type": "string", "description": "Column that splits rows into series"},
        "y2": names("Columns on a second axis"),
        "highlight": names("Series to stress"),
    });
    let description = "Show the user a chart of a fetched table.";
    let required = ["table", "x", "y"];
    describe_tool(NAME, json!({"description": description, "properties": properties, "required": required}))
}

pub(super) fn show(arguments: Value, conversation: &mut Conversation) -> Result<Done> {
    let mut chart = Chart::deserialize(arguments).context("invalid arguments")?;
    // Models fill in what they do not need with empty strings.
    chart.series.take_if(|name| name.is_empty());
    chart.y2.retain(|name| !name.is_empty());
    chart.highlight.retain(|name| !name.is_empty());
    chart.table.make_ascii_lowercase();

    let (transcript, tables) = conversation.evidence();
    let summary = Plot::in_conversation(&chart, transcript, tables)?.summary();
    let entry = Entry::Chart(chart);
    if !transcript.last_turn().contains(&entry) {
        conversation.append(entry)?;
    }
    Ok(Done::text(format!(
        "The user will see the chart below your answer: {summary} Do not draw or link it."
    )))
}
