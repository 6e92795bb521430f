//! What one client can do, and the conversations that it has started.

use std::collections::HashSet;
use std::io::{Write, stderr};

use alala_types::ToolDescription;
use anyhow::{Result, ensure};
use rmcp::model::CallToolResult;
use serde_json::{Value, json};
use tokio::sync::{Mutex, OnceCell};
use tokio_util::sync::CancellationToken;

use super::{Options, results};
use crate::agent::{Event, Events, describe_tool};
use crate::app::{App, Ask, Cancelled, Interface, Unattended};
use crate::model::Model;
use crate::plugin::{Attachments, Schema};
use crate::render::inert;
use crate::store::Conversation;

const ASK: &str = "ask";
const TITLE: &str = "Calls from an MCP client";

pub(super) struct Client {
    app: App,
    options: Options,
    /// Found at the first question, since the other tools need none.
    model: OnceCell<Model>,
    /// The record of its own calls, which take turns.
    calls: Mutex<Option<Conversation>>,
    /// The conversations that its questions started.
    asked: Mutex<HashSet<String>>,
}

impl Client {
    pub fn new(app: App, options: Options) -> Self {
        Self { app, options, model: OnceCell::new(), calls: Mutex::default(), asked: Mutex::default() }
    }

    pub fn instructions(&self) -> String {
        let files = &self.options.files;
        let attachments = Attachments::new(files.iter().cloned(), None);
        let attached: String = files
            .iter()
            .map(|file| format!(" Attached, for files_read: {:?}.", attachments.name_of(file)))
            .collect();
        format!(
            "Each result is a numbered source, and query_tables runs SQL over the tables of all results so far. \
             {ASK} hands a whole question to Alala's own agent, which checks its figures against its sources.{attached}"
        )
    }

    pub fn tools(&self) -> Result<Vec<ToolDescription>> {
        let mut tools = self.app.client_tools(&Relay)?;
        tools.push(ask_tool());
        Ok(tools)
    }

    pub async fn call(
        &self,
        tool: &str,
        arguments: Value,
        cancel: &CancellationToken,
    ) -> Result<CallToolResult> {
        if tool == ASK {
            return self.ask(arguments, cancel).await;
        }
        let mut calls = cancel.run_until_cancelled(self.calls.lock()).await.ok_or(Cancelled)?;
        let conversation = match &mut *calls {
            Some(conversation) => conversation,
            none => none.insert(self.app.start_for_client(TITLE, self.options.files.clone())?),
        };
        let result = self.app.call_for_client(conversation, tool, &arguments, &Relay, cancel).await?;
        results::call(&result, conversation, self.app.config.limits.result_characters.get() as usize)
    }

    async fn ask(&self, arguments: Value, cancel: &CancellationToken) -> Result<CallToolResult> {
        let arguments = Schema::compile(&ask_tool().parameters)?.check(arguments)?;
        let question = arguments["question"].as_str().unwrap_or_default();
        let find = || async { self.app.model(self.options.model.as_deref(), &Unattended(&Relay)).await };
        let model = cancel.run_until_cancelled(self.model.get_or_try_init(find)).await.ok_or(Cancelled)??;
        let (mut conversation, files) = match arguments["conversation"].as_str() {
            Some(id) => (self.resume(id).await?, &[][..]),
            None => (self.app.store()?.start(), &self.options.files[..]),
        };
        self.asked.lock().await.insert(conversation.id().to_owned());
        let with = Ask { model, terms: self.options.terms, user: &Relay, cancel, fresh: false };
        let settled = self.app.ask(&mut conversation, question, files, with).await?;
        Ok(results::settled(&settled, &conversation))
    }

    /// Whatever the user has written in may hold files and addresses that the client was never granted.
    async fn resume(&self, id: &str) -> Result<Conversation> {
        ensure!(
            self.asked.lock().await.contains(id),
            "{id:.80} is not a conversation that this client started with {ASK}; leave it out to start one"
        );
        let conversation = self.app.store()?.resume(id)?;
        ensure!(
            conversation.transcript().user_messages().all(|message| message.relayed),
            "the user has taken over conversation {id}; leave it out to start another"
        );
        Ok(conversation)
    }
}

fn ask_tool() -> ToolDescription {
    let description = "Have Alala research a question with its plugins. The answer cites what was really fetched, \
                       and says of each figure whether it matches its source.";
    let properties = json!({
        "question": {"type": "string"},
        "conversation": {"type": "string", "description": "From an earlier answer, to follow it up"},
    });
    describe_tool(
        ASK,
        json!({"description": description, "properties": properties, "required": ["question"], "additionalProperties": false}),
    )
}

/// A client is not the user, so it keeps every default: it allows, approves and provides nothing.
struct Relay;

impl Interface for Relay {
    fn relays(&self) -> bool {
        true
    }
}

impl Events for Relay {
    fn emit(&self, event: Event<'_>) {
        if let Event::Notice(text) = event {
            // A client may have closed its log.
            writeln!(stderr(), "{}", inert(text)).ok();
        }
    }
}
