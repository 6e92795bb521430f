//! Build's tools as the model sees them. Explore has none of them.

use alala_types::ToolDescription;
use serde_json::{Value, json};

use crate::agent::describe_tool;
use crate::plugin::Draft;

pub(super) fn tools() -> Vec<ToolDescription> {
    let tool = |name, description: &str, properties: Value, required: &[&str]| {
        describe_tool(
            name,
            json!({"description": description, "properties": properties, "required": required}),
        )
    };
    let (text, page) = (json!({"type": "string"}), json!({"type": "integer", "minimum": 1}));
    let mut grant = Draft::grant_properties();
    grant["reason"] = json!({"type": "string", "description": "Why, for the user who decides"});
    vec![
        tool(
            "read_docs",
            "Read a documentation page as text: an approved URL, one under it, or one on an approved origin.",
            json!({"url": text, "page": page}),
            &["url"],
        ),
        tool(
            "probe",
            "Send a request to an approved origin, exactly as the plugin would, and see the reply.",
            json!({
                "url": text,
                "method": text,
                "headers": {"type": "object", "additionalProperties": text},
                "body": text,
                "save_as": {"type": "string", "description": "Keep the reply in tests/fixtures/ under this file name, replacing any"},
            }),
            &["url"],
        ),
        tool("read", "Read a file.", json!({"path": text, "page": page}), &["path"]),
        tool(
            "write",
            "Create or replace a file.",
            json!({"path": text, "content": text}),
            &["path", "content"],
        ),
        tool(
            "edit",
            "Replace text that is in a file exactly once.",
            json!({"path": text, "old": text, "new": text}),
            &["path", "old", "new"],
        ),
        tool(
            "search",
            "Find lines that match a regular expression. With none, list the files.",
            json!({"pattern": text}),
            &[],
        ),
        tool(
            "shell",
            "Run a command in the folder. It has no network and no cargo.",
            json!({"command": text}),
            &["command"],
        ),
        tool(
            "check",
            "Compile the plugin, load it, run its cases, and report what would stop its install.",
            json!({}),
            &[],
        ),
        tool(
            "request_grant",
            "End this pass to ask the user for more origins, documentation, methods or keys. Your files are kept.",
            grant,
            &["reason"],
        ),
    ]
}
