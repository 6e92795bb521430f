use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::config::{Config, Folders};
use crate::net::Broker;
use crate::plugin::{Attachments, Call, Live, Plugin, Registry, Sandbox};
use crate::record::Source;
use crate::store::{Replies, Tables};

/// What Explore runs on.
#[derive(Clone, Copy)]
pub struct Services<'a> {
    pub folders: &'a Folders,
    pub config: &'a Config,
    pub registry: &'a Registry,
    pub sandbox: &'a Sandbox,
    pub broker: &'a Arc<Broker>,
    /// Skip the HTTP cache.
    pub fresh: bool,
}

/// Where a call's evidence goes.
pub struct Evidence<'a> {
    pub number: u32,
    pub tables: &'a mut Tables,
    pub replies: Option<Arc<Replies>>,
}

/// A call failed for want of a key.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(super) struct MissingKey {
    pub name: String,
    message: String,
}

/// Calls a tool on valid arguments. A failure's `Source` has what was fetched on the way.
pub async fn call_plugin(
    services: Services<'_>,
    plugin: &Plugin,
    tool: &str,
    arguments: Value,
    attachments: Arc<Attachments>,
    evidence: Evidence<'_>,
) -> (Source, Result<()>) {
    let mut source =
        Source { tool: tool.to_owned(), arguments, plugin: Some(plugin.pin.digest()), ..Source::default() };
    let outcome = async {
        let short_name = plugin.short_name(tool).with_context(|| format!("unknown tool {tool}"))?;
        let guest = plugin.load(services.sandbox).await;
        let guest = guest.with_context(|| format!("plugin {} is not loaded", plugin.name()))?;
        let call = Call {
            access: plugin.access(services.fresh),
            transport: Some(Arc::new(Live { broker: services.broker.clone(), replies: evidence.replies })),
            attachments,
            tables: evidence.tables.sink(evidence.number),
            now: None,
        };
        let (output, record) = guest.call(short_name, &source.arguments, call).await;
        (source.exchanges, source.files) = (record.exchanges, record.files);
        source.output = output.map_err(|error| match record.missing_key {
            Some(name) => anyhow::Error::new(MissingKey { name, message: error.to_string() }),
            None => error.into(),
        })?;
        source.tables = evidence.tables.keep(record.tables).await?;
        source.number = evidence.number;
        Ok(())
    }
    .await;
    (source, outcome)
}
