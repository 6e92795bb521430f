use std::sync::Arc;

use alala_types::ToolDescription;
use anyhow::{Context, Result};
use async_trait::async_trait;
use serde_json::{Value, json};

use super::plugin_call::MissingKey;
use super::{Attendant, Evidence, Services, call_plugin};
use crate::agent::{Done, Event, Events, Toolbox, describe_tool};
use crate::config::Permission;
use crate::evidence::{QueryRequest, format_named_result, query, view};
use crate::plugin::{Attachments, Plugin, Registered, mentions, url_argument};
use crate::record::{Entry, Method, Source, Transcript};
use crate::store::Conversation;

pub const QUERY_TABLES: &str = "query_tables";

/// The tools whose results are sources: the plugins' and `query_tables`.
pub struct SourceTools<'a> {
    services: Services<'a>,
    user: &'a dyn Attendant,
    attachments: Arc<Attachments>,
    result_characters: usize,
    plugins: Vec<Plugin>,
    offered: Vec<ToolDescription>,
    /// Hidden from the model, but known, so that the gate can say why a call is blocked.
    denied: Vec<ToolDescription>,
}

impl<'a> SourceTools<'a> {
    pub fn new(
        services: Services<'a>,
        user: &'a dyn Attendant,
        transcript: &Transcript,
        result_characters: u32,
    ) -> Self {
        let attachments = Attachments::new(transcript.attachments().cloned(), Some(&services.folders.home));
        Self {
            services,
            user,
            attachments: Arc::new(attachments),
            result_characters: result_characters as usize,
            plugins: Vec::new(),
            offered: Vec::new(),
            denied: Vec::new(),
        }
    }

    /// Offers these plugins in place of any earlier ones, and then `others`, which the caller runs.
    pub fn offer(
        &mut self,
        chosen: &[&Registered],
        others: impl IntoIterator<Item = ToolDescription>,
        events: &dyn Events,
    ) {
        // One broken plugin never stops the others.
        let open = |plugin: &&Registered| {
            plugin.open().map_err(|e| events.emit(Event::Notice(&format!("{e:#}")))).ok()
        };
        self.plugins = chosen.iter().filter_map(open).collect();
        let all = self.plugins.iter().flat_map(Plugin::tools).chain([query_tables()]).chain(others);
        (self.denied, self.offered) =
            all.partition(|tool| self.services.config.permission(&tool.name) == Permission::Deny);
    }

    pub(super) fn plugins(&self) -> &[Plugin] {
        &self.plugins
    }

    fn owner(&self, tool: &str) -> Option<&Plugin> {
        self.plugins.iter().find(|plugin| plugin.short_name(tool).is_some())
    }

    async fn call(&self, tool: &str, arguments: Value, conversation: &mut Conversation) -> Result<Done> {
        let plugin = self.owner(tool).context("unknown tool")?;
        if plugin.grants().can_change_things() {
            conversation.sync()?;
        }
        let (number, replies) =
            (conversation.transcript().next_source_number(), conversation.replies().clone());
        let (mut source, outcome) = loop {
            let evidence = Evidence { number, tables: conversation.tables(), replies: Some(replies.clone()) };
            let (source, outcome) = call_plugin(
                self.services,
                plugin,
                tool,
                arguments.clone(),
                self.attachments.clone(),
                evidence,
            )
            .await;
            let missing = outcome.as_ref().err().and_then(|error| error.downcast_ref::<MissingKey>());
            let grant = plugin
                .manifest
                .grants
                .secrets
                .iter()
                .find(|grant| missing.is_some_and(|key| key.name == grant.name));
            let can_repeat = source.exchanges.iter().all(|exchange| exchange.method <= Method::Head);
            match grant {
                Some(grant) if self.user.obtain_key(plugin.name(), grant).await? && can_repeat => {}
                _ => break (source, outcome),
            }
        };
        if let Err(error) = outcome {
            source.output.text = format!("{error:#}");
            conversation.append(Entry::Attempt(source.into()))?;
            return Err(error);
        }
        self.show(source, conversation)
    }

    async fn query(&self, arguments: &Value, conversation: &mut Conversation) -> Result<Done> {
        let request = QueryRequest::from_arguments(arguments).context("the arguments have no sql")?;
        let (transcript, tables) = conversation.evidence();
        let (number, inputs) = (transcript.next_source_number(), transcript.sources().collect::<Vec<_>>());
        let source = query(request, number, &inputs, tables, &self.services.config.limits).await?;
        self.show(source, conversation)
    }

    fn show(&self, source: Source, conversation: &mut Conversation) -> Result<Done> {
        let text = match format_named_result(&source, self.result_characters) {
            Some(outline) => outline,
            None => view(&source, conversation.tables(), self.result_characters)?,
        };
        Ok(Done { source: Some(source), ..Done::text(text) })
    }
}

#[async_trait]
impl Toolbox for SourceTools<'_> {
    fn offered(&self) -> &[ToolDescription] {
        &self.offered
    }

    fn find(&self, tool: &str) -> Option<&ToolDescription> {
        self.offered.iter().chain(&self.denied).find(|known| known.name == tool)
    }

    fn needs_consent(&self, tool: &str, arguments: &Value, transcript: &Transcript) -> bool {
        let fetches_any = self.owner(tool).is_some_and(|plugin| plugin.manifest.grants.urls);
        let was_typed =
            |url| transcript.user_messages().any(|message| !message.relayed && mentions(&message.text, &url));
        fetches_any && url_argument(arguments).is_ok_and(|url| !was_typed(url))
    }

    async fn run(&mut self, tool: &str, arguments: Value, conversation: &mut Conversation) -> Result<Done> {
        match tool {
            QUERY_TABLES => self.query(&arguments, conversation).await,
            _ => self.call(tool, arguments, conversation).await,
        }
    }
}

fn query_tables() -> ToolDescription {
    let description = "Run one SQLite SELECT over tables already fetched (t1, t2, …). Use it for all arithmetic. \
                       Type no data values or rates: only unit factors and thresholds. `/` never rounds. Also has \
                       median, stddev, corr, pow, ln, REGEXP, a `row` column, `t1 UNPIVOT (v FOR k IN (a, b, c - z))`.";
    let properties = json!({
        "sql": {"type": "string"},
        "name": {"type": "string", "description": "Keep as a named table and show no rows"},
    });
    describe_tool(
        QUERY_TABLES,
        json!({"description": description, "properties": properties, "required": ["sql"]}),
    )
}
