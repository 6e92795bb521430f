use anyhow::Result;
use async_trait::async_trait;
use serde_json::Value;

use super::{App, Interface};
use crate::agent::{Decision, Gate};
use crate::config::Permission;
use crate::explore::Attendant;
use crate::record::SecretGrant;

/// The gate that the config's `[tools]` table describes, with the user behind it.
pub(super) struct Policy<'a> {
    pub app: &'a App,
    pub user: &'a dyn Interface,
}

#[async_trait]
impl Gate for Policy<'_> {
    async fn decide(&self, tool: &str, arguments: &Value, needs_consent: bool) -> Decision {
        let why_ask = match self.app.config.permission(tool) {
            Permission::Deny => {
                return Decision::Block(format!("{tool} is denied under [tools] in the user's config"));
            }
            _ if needs_consent => "needs the user's yes for an address that they did not type",
            Permission::Ask => "is set to \"ask\" under [tools] in the user's config",
            Permission::Allow => return self.user.gate(tool, arguments).await,
        };
        match self.user.allows_call(tool, arguments).await {
            Some(true) => self.user.gate(tool, arguments).await,
            Some(false) => Decision::Block(format!("{tool} was refused by the user")),
            None => Decision::Block(format!("{tool} {why_ask}, and there is no terminal to ask on")),
        }
    }
}

#[async_trait]
impl Attendant for Policy<'_> {
    fn take_typed(&self) -> Vec<String> {
        self.user.take_typed()
    }

    async fn obtain_key(&self, plugin: &str, grant: &SecretGrant) -> Result<bool> {
        let Some(key) = self.user.provide_key(plugin, grant).await else { return Ok(false) };
        self.app.secrets.set(plugin, grant, &key).map(|()| true)
    }
}
