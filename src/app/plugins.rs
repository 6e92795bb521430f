//! Calling and installing plugins outside any conversation.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::App;
use crate::agent::Events;
use crate::build::compiler::Profile;
use crate::config::Permission;
use crate::explore::{Evidence, call_plugin};
use crate::plugin::{Attachments, Package, Plugin, Schema, Snapshot, run_cases};
use crate::record::{Source, http_url};
use crate::store::Tables;

impl App {
    /// Calls a tool as the user, whose typing it is a yes to a tool set to `ask`.
    pub async fn call_tool(
        &self,
        tool: &str,
        arguments: Value,
        files: &[PathBuf],
        fresh: bool,
    ) -> Result<(Source, Tables)> {
        let (plugin, arguments) = self.prepare_call(tool, arguments)?;
        let located = files.iter().map(|file| Attachments::locate(file)).collect::<Result<Vec<_>>>()?;
        let attachments = Arc::new(Attachments::new(located, Some(&self.folders.home)));
        let mut tables = Tables::temporary();
        let evidence = Evidence { number: 1, tables: &mut tables, replies: None };
        let (source, outcome) =
            call_plugin(self.services(fresh)?, &plugin, tool, arguments, attachments, evidence).await;
        outcome.map(|()| (source, tables))
    }

    /// The plugin of a tool that is enabled and not denied, and the arguments once they are valid.
    pub(super) fn prepare_call(&self, tool: &str, arguments: Value) -> Result<(Plugin, Value)> {
        let catalogue = self.registry.catalogue()?;
        let owner = catalogue
            .owner(tool)
            .with_context(|| format!("there is no tool {tool:?}; see `alala plugin list`"))?;
        owner.check_is_enabled()?;
        ensure!(
            self.config.permission(tool) != Permission::Deny,
            "{tool} is denied under [tools] in the config"
        );
        let plugin = owner.open()?;
        let description =
            plugin.tools().find(|known| known.name == tool).context("its listing is out of date")?;
        let arguments = Schema::compile(&description.parameters)?.check(arguments)?;
        Ok((plugin, arguments))
    }

    /// Loads what is to be installed: a folder, a pack, or the address of a pack.
    pub async fn open_for_install(&self, place: &Path, events: &dyn Events) -> Result<Package> {
        let address = place.to_str().filter(|text| text.contains("://"));
        if address.is_none() && !place.is_file() {
            return self.open_folder(place, Profile::Optimised, events).await;
        }
        let load = async {
            let files = match address {
                Some(address) => {
                    let url = http_url(address);
                    let url = url.context("give a folder, a file or an https:// address")?;
                    Snapshot::unpack(&self.broker.download(&url).await?[..])?
                }
                None => Snapshot::unpack(File::open(place)?)?,
            };
            self.package(files, Profile::Optimised, events).await
        };
        load.await.with_context(|| format!("cannot load the pack {}", place.display()))
    }

    /// Removes a plugin with its keys.
    pub fn remove_plugin(&self, name: &str) -> Result<()> {
        self.registry.remove(name)?;
        if self.registry.catalogue()?.find(name).is_none() {
            self.secrets.remove(name, None)?;
        }
        Ok(())
    }

    /// All that must hold before the user is asked about an install.
    pub async fn check_installable(&self, package: &Package) -> Result<()> {
        let (catalogue, name) = (self.registry.catalogue()?, &package.manifest.name);
        ensure!(
            !catalogue.find(name).is_some_and(|it| it.is_bundled()),
            "{name} is a bundled plugin's name; choose another"
        );
        catalogue.check_fits(package)?;
        match run_cases(package).await.into_iter().find_map(|report| Some((report.file, report.failure?))) {
            Some((file, failure)) => bail!("{name} fails its own test {file}: {failure}"),
            None => Ok(()),
        }
    }
}
