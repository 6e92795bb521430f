//! Trying installed plugins against their real services.

use anyhow::Result;

use super::{App, Finding, Health};
use crate::build::gates::{self, Report};
use crate::plugin::{Package, Plugin};

impl App {
    /// Calls each tool with the arguments of one of its test cases. Plugins that could change
    /// something at the other end are left out.
    pub async fn try_live(&self, only: &[String], progress: impl Fn(&str)) -> Result<Vec<Finding>> {
        let catalogue = self.registry.catalogue()?;
        let chosen = match only {
            [] => catalogue.plugins.iter().filter(|plugin| plugin.enabled).collect(),
            names => names.iter().map(|name| catalogue.get(name)).collect::<Result<Vec<_>>>()?,
        };
        let mut findings = Vec::new();
        for plugin in chosen.iter().filter_map(|plugin| plugin.open().ok()) {
            let (name, grants) = (plugin.name(), &plugin.manifest.grants);
            let (health, message) = if grants.origins.is_empty() {
                continue;
            } else if grants.can_change_things() {
                (Health::Note, "not tried, since it may send more than GET".to_owned())
            } else {
                progress(&format!("Trying {name}"));
                match self.live_report(&plugin).await {
                    Ok(report) if report.has_failed() || report.not_run().next().is_some() => {
                        (Health::Note, report.problems())
                    }
                    Ok(report) => (Health::Ok, report.summary()),
                    Err(error) => (Health::Note, format!("{error:#}")),
                }
            };
            findings.push(Finding { part: "live", health, message: format!("{name}: {message}") });
        }
        Ok(findings)
    }

    async fn live_report(&self, plugin: &Plugin) -> Result<Report> {
        let package =
            Package::new(plugin.source()?, plugin.component()?.into_owned(), self.sandbox()?).await?;
        let tools: Vec<_> = package.tool_names().collect();
        Ok(Report { checks: gates::live(&package, &tools, &self.live(), &self.secrets).await? })
    }
}
