//! `request_plugin_build`. All that it can do is store a proposal.

use alala_types::ToolDescription;
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::agent::describe_tool;
use crate::plugin::{Catalogue, Draft};
use crate::record::Proposal;
use crate::store::Conversation;

pub(super) const NAME: &str = "request_plugin_build";

pub(super) fn tool() -> ToolDescription {
    let mut properties = json!({
        "plugin": {"type": "string", "description": "Lower-case name"},
        "capability": {"type": "string", "description": "What it should fetch, in general"},
        "reason": {"type": "string"},
    });
    for (name, schema) in Draft::grant_properties().as_object().into_iter().flatten() {
        properties[name] = schema.clone();
    }
    properties["failing_source"] = json!({"type": "integer", "description": "Number of the source to fix"});
    let description = "Ask the user to approve a new plugin for a web API, when no tool has the data. \
                       To fix or extend an installed plugin, give its name.";
    let required = ["plugin", "capability", "reason", "origins", "docs_urls"];
    describe_tool(NAME, json!({"description": description, "properties": properties, "required": required}))
}

pub(super) fn propose(
    arguments: Value,
    catalogue: &Catalogue,
    conversation: &Conversation,
    model: &str,
) -> Result<Proposal> {
    let draft = Draft::deserialize(arguments).context("invalid arguments")?;
    if let Some(number) = draft.failing_source {
        ensure!(
            conversation.transcript().source(number).is_some(),
            "there is no source {number}; leave failing_source out"
        );
    }
    let (request, baseline) = draft.into_request(catalogue)?;
    conversation.store().propose(request, baseline, Some((conversation.id(), model)))
}
