//! Which key of a plugin the user means.

use anyhow::{Context, Result, ensure};

use super::App;
use crate::record::SecretGrant;

impl App {
    /// With no name, the plugin's only key.
    pub fn key_grant(&self, plugin: &str, name: Option<&str>) -> Result<SecretGrant> {
        let grants = self.key_grants(plugin)?;
        let names: Vec<_> = grants.iter().map(|grant| grant.name.as_str()).collect();
        ensure!(!names.is_empty(), "{plugin} takes no key");
        let found = grants.iter().find(|grant| name.map_or(names.len() == 1, |name| name == grant.name));
        // What was typed may be the key itself, so it is not repeated.
        found.cloned().with_context(|| format!("name one of {plugin}'s keys: {}", names.join(", ")))
    }

    /// The keys of a plugin that is installed or proposed, since a build needs its key first.
    fn key_grants(&self, plugin: &str) -> Result<Vec<SecretGrant>> {
        let catalogue = self.registry.catalogue()?;
        let proposals = self.store()?.open_proposals_for(plugin)?;
        let installed = catalogue.plugins.iter().find(|registered| registered.name == plugin);
        ensure!(
            installed.is_some() || !proposals.is_empty(),
            "there is no plugin {plugin:?}; see `alala secret list`"
        );
        let mut grants = installed
            .map(|it| it.open())
            .transpose()?
            .map(|it| it.manifest.grants.secrets)
            .unwrap_or_default();
        // The installed plugin's come first, so that a proposal cannot draw a key to another origin.
        let held = grants.len();
        for proposed in proposals.into_iter().flat_map(|it| it.request.grants.secrets) {
            match grants.iter().position(|grant| grant.name == proposed.name) {
                None => grants.push(proposed),
                Some(known) => ensure!(
                    known < held || grants[known].origin.same_host(&proposed.origin),
                    "one proposal wants {} for {} and another for {}; decline one first (see `alala proposal list`)",
                    proposed.name,
                    grants[known].origin,
                    proposed.origin
                ),
            }
        }
        Ok(grants)
    }
}
