//! A call and its result in a few words.

use serde_json::{Map, Value};

use crate::record::{StoredTable, ToolCall};

/// The arguments' values, with long ones such as a file's content left out.
pub fn call_arguments(call: &ToolCall) -> String {
    let brief = |(name, value): (&String, &Value)| match value {
        _ if matches!(name.as_str(), "content" | "old" | "new" | "answer") => None,
        // The proposal follows in full.
        _ if call.name == "request_plugin_build" && name != "plugin" => None,
        Value::String(text) => Some(format!("{text:.200}")),
        other => Some(format!("{name}={:.200}", other.to_string())),
    };
    let arguments = serde_json::from_str::<Map<_, _>>(&call.arguments).unwrap_or_default();
    let arguments = arguments.iter().filter_map(brief).collect::<Vec<_>>().join(" · ");
    console::truncate_str(&arguments, 200, "…").into_owned()
}

pub fn table_size(table: &StoredTable) -> String {
    let rows = if table.row_count == 1 { "row" } else { "rows" };
    format!("{} {rows}{}", table.row_count, if table.incomplete.is_some() { " (incomplete)" } else { "" })
}
