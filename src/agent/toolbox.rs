use alala_types::ToolDescription;
use anyhow::Result;
use async_trait::async_trait;
use serde_json::Value;

use crate::record::{Source, Transcript};
use crate::store::Conversation;

/// A runtime's tools.
#[async_trait]
pub trait Toolbox: Send {
    /// What the model is shown. Any change costs the provider's cache.
    fn offered(&self) -> &[ToolDescription];

    /// The tool that a call names, if it can be called.
    fn find(&self, tool: &str) -> Option<&ToolDescription> {
        self.offered().iter().find(|offered| offered.name == tool)
    }

    /// Whether this call would reach something that the user has not granted yet.
    fn needs_consent(&self, _tool: &str, _arguments: &Value, _transcript: &Transcript) -> bool {
        false
    }

    /// Offers less if it can, since the model's window has turned out to be about this many tokens.
    fn narrow(&mut self, _window: u32, _conversation: &mut Conversation) -> Result<()> {
        Ok(())
    }

    /// Called once a reply's calls all have results, which is where the user can get a word in.
    fn after_calls(&mut self, _conversation: &mut Conversation) -> Result<()> {
        Ok(())
    }

    /// Runs a call that fits its schema and has passed the gate. An error goes back to the model.
    async fn run(&mut self, tool: &str, arguments: Value, conversation: &mut Conversation) -> Result<Done>;
}

/// A completed call.
#[derive(Debug, Default)]
pub struct Done {
    pub text: String,
    pub source: Option<Source>,
    pub ends_run: bool,
    /// It changed what other calls would return, so repeating those is no longer a loop.
    pub changed_state: bool,
}

impl Done {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// A host tool from JSON that holds its `description` and its schema's keywords.
pub fn describe_tool(name: &str, mut schema: Value) -> ToolDescription {
    let fields = schema.as_object_mut().expect("a tool is described by an object");
    let description = fields.shift_remove("description").and_then(|text| Some(text.as_str()?.to_owned()));
    fields.shift_insert(0, "type".to_owned(), "object".into());
    ToolDescription {
        name: name.to_owned(),
        description: description.unwrap_or_default(),
        parameters: schema,
    }
}
