//! What the model says, in order. It is written beforehand and reads nothing that it is sent.

use serde_json::{Value, json};

pub const QUESTION: &str = "Which day this week has the highest tide at Brest?";
pub const API: &str = "https://tides.example";

/// The slip that the first check finds, and its fix.
const WRONG: &str = "tide.height / 100.0]";
const RIGHT: &str = "tide.height]";

pub enum Step {
    Say(&'static str),
    Call(&'static str, Value),
}

pub fn steps() -> Vec<Step> {
    use Step::{Call, Say};
    let write = |path, content: &str| Call("write", json!({"path": path, "content": content}));
    let proposal = json!({
        "plugin": "tides",
        "capability": "The height of each day's high tide at a port",
        "reason": "No installed plugin has tide tables",
        "origins": [API],
        "docs_urls": [format!("{API}/docs")],
    });
    vec![
        Call("request_plugin_build", proposal),
        // Build, once the user has approved.
        Call("read_docs", json!({"url": format!("{API}/docs")})),
        Call("probe", json!({"url": format!("{API}/v1/tides?port=Brest"), "save_as": "brest.json"})),
        write("tests/brest.json", include_str!("plugin/tests/brest.json")),
        write("src/lib.rs", &include_str!("plugin/src/lib.rs").replace(RIGHT, WRONG)),
        write("plugin.toml", include_str!("plugin/plugin.toml")),
        write("README.md", include_str!("plugin/README.md")),
        Call("check", json!({})),
        Call("edit", json!({"path": "src/lib.rs", "old": WRONG, "new": RIGHT})),
        Call("check", json!({})),
        Say("I took the heights for centimetres, but they are metres already. The plugin is ready."),
        // Explore again, with the new tool.
        Call("tides_heights", json!({"port": "Brest"})),
        Say("The highest tide at Brest is on 2027-03-11, at 7.42 m [1:4:height]."),
    ]
}
