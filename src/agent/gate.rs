use async_trait::async_trait;
use serde_json::Value;

/// Sees each valid call before it runs. It may take its time, and ask the user.
#[async_trait]
pub trait Gate: Send + Sync {
    /// With `needs_consent`, only the user can allow it.
    async fn decide(&self, tool: &str, arguments: &Value, needs_consent: bool) -> Decision;
}

/// Whether a call may run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    Allow,
    /// With the reason that the model is given.
    Block(String),
}
