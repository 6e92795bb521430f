use std::sync::Arc;

use anyhow::{Context, Result};
use async_trait::async_trait;

use crate::net::{Access, Broker, Request, Response};
use crate::record::Exchange;
use crate::store::Replies;

/// Where a plugin's requests go: to the broker, or to a test case's recordings.
#[async_trait]
pub trait Transport: Send + Sync {
    async fn send(&self, access: &Access, request: Request) -> Result<(Response, Exchange)>;
}

/// The broker, with each body stored before a plugin sees it.
pub struct Live {
    pub broker: Arc<Broker>,
    /// None outside a conversation.
    pub replies: Option<Arc<Replies>>,
}

#[async_trait]
impl Transport for Live {
    async fn send(&self, access: &Access, request: Request) -> Result<(Response, Exchange)> {
        let (response, exchange) = self.broker.send(access, request).await?;
        if let Some(replies) = &self.replies {
            let kept = replies.put(exchange.sha256, &response.body);
            kept.context("the request was sent, but its reply could not be kept")?;
        }
        Ok((response, exchange))
    }
}
