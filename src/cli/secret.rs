use anyhow::{Result, ensure};
use clap::Subcommand;
use serde_json::json;

use super::output::{self, Output};
use super::prompt;
use crate::app::App;
use crate::config::Secret;
use crate::record::SecretGrant;
use crate::render::TextTable;

#[derive(Subcommand)]
pub enum Command {
    /// Store a plugin's key, typed unseen or piped in
    Set {
        plugin: String,
        /// Needed only if the plugin has several keys
        name: Option<String>,
    },
    /// List the keys that plugins take, and whether each is set
    List,
    /// Forget one of a plugin's keys, or all of them
    Remove { plugin: String, name: Option<String> },
}

pub fn run(app: &App, command: Command, out: Output) -> Result<()> {
    match command {
        Command::Set { plugin, name } => {
            let grant = app.key_grant(&plugin, name.as_deref())?;
            app.secrets.set(&plugin, &grant, &read_key(&plugin, &grant)?)?;
            out.result(&json!({"plugin": plugin, "name": grant.name, "set": true}), || {
                output::say(&format!("Stored. It is sent only to {}.", grant.origin))
            })
        }
        Command::List => {
            let (mut keys, mut table) = (Vec::new(), TextTable::new(["Plugin", "Key", "Sent to", "State"]));
            for plugin in app.registry.catalogue()?.plugins.iter().filter_map(|plugin| plugin.open().ok()) {
                for grant in &plugin.manifest.grants.secrets {
                    let set = app.secrets.get(plugin.name(), grant)?.is_some();
                    table.push([
                        plugin.name(),
                        &grant.name,
                        &grant.origin.to_string(),
                        if set { "set" } else { "not set" },
                    ]);
                    keys.push(json!({"plugin": plugin.name(), "name": grant.name, "origin": grant.origin, "set": set}));
                }
            }
            out.result(&keys, || {
                if keys.is_empty() { output::say("No plugin takes a key.") } else { output::table(&table) }
            })
        }
        Command::Remove { plugin, name } => {
            let removed = app.secrets.remove(&plugin, name.as_deref())?;
            ensure!(removed > 0, "no such key is stored; see `alala secret list`");
            out.result(&json!({"removed": removed}), || output::say("Removed."))
        }
    }
}

pub fn read_key(plugin: &str, grant: &SecretGrant) -> Result<Secret> {
    let signup = grant.signup_url.as_ref().map(|url| format!(" Get one at {url}")).unwrap_or_default();
    prompt::key(&format!("{plugin} needs the key {} for {}.{signup}", grant.name, grant.origin))
}
