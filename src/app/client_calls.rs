//! Calls that another program makes itself, with no model of ours in between.

use std::path::PathBuf;

use alala_types::ToolDescription;
use anyhow::Result;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::policy::Policy;
use super::{App, Cancelled, Interface};
use crate::agent::{Toolbox, close_open_calls, run_client_call};
use crate::explore::{QUERY_TABLES, SourceTools, preface};
use crate::record::{Entry, ToolCall, ToolResult, Transcript, UserMessage};
use crate::store::Conversation;

impl App {
    /// The tools of every enabled plugin, and `query_tables`, less those that are denied.
    pub(crate) fn client_tools(&self, client: &dyn Interface) -> Result<Vec<ToolDescription>> {
        let gate = Policy { app: self, user: client };
        Ok(self.client_toolbox(&gate, &Transcript::default(), None)?.offered().to_vec())
    }

    /// A conversation to record a client's calls in. The attachments have been located.
    pub(crate) fn start_for_client(&self, title: &str, attachments: Vec<PathBuf>) -> Result<Conversation> {
        let mut conversation = self.store()?.start();
        let (text, preface) = (title.to_owned(), preface(conversation.transcript(), &attachments));
        let opening = UserMessage { text, preface, attachments, relayed: true, ..UserMessage::default() };
        conversation.append(Entry::User(opening))?;
        Ok(conversation)
    }

    /// Gives the recorded result, whether the call completed, failed, was blocked or was interrupted.
    pub(crate) async fn call_for_client(
        &self,
        conversation: &mut Conversation,
        tool: &str,
        arguments: &Value,
        client: &dyn Interface,
        cancel: &CancellationToken,
    ) -> Result<ToolResult> {
        let gate = Policy { app: self, user: client };
        let mut tools = self.client_toolbox(&gate, conversation.transcript(), Some(tool))?;
        let start = conversation.transcript().entries().len();
        let call = ToolCall {
            id: format!("call_{start}"),
            name: tool.to_owned(),
            arguments: arguments.to_string(),
            ..ToolCall::default()
        };
        let ran =
            cancel.run_until_cancelled(run_client_call(call, &gate, client, conversation, &mut tools)).await;
        close_open_calls(conversation, client)?;
        conversation.sync()?;
        ran.transpose()?;
        match conversation.transcript().entries()[start..].last() {
            Some(Entry::Tool(result)) => Ok(result.clone()),
            _ => Err(Cancelled.into()),
        }
    }

    /// Opening a plugin reads its files, so for a known tool only its own plugin is opened.
    fn client_toolbox<'a>(
        &'a self,
        gate: &'a Policy<'a>,
        transcript: &Transcript,
        tool: Option<&str>,
    ) -> Result<SourceTools<'a>> {
        let catalogue = self.registry.catalogue()?;
        let chosen = match tool.and_then(|tool| catalogue.owner(tool)) {
            Some(owner) if owner.enabled => vec![owner],
            _ if tool == Some(QUERY_TABLES) => Vec::new(),
            _ => catalogue.plugins.iter().filter(|plugin| plugin.enabled).collect(),
        };
        let characters = self.config.limits.result_characters.get();
        let mut tools = SourceTools::new(self.services(false)?, gate, transcript, characters);
        tools.offer(&chosen, [], gate.user);
        Ok(tools)
    }
}
