//! From a staged folder to a verdict.

use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};

use super::compiler::{CompileError, Profile};
use super::gates::{self, Report, succeeding_cases};
use super::{Brief, Staged, Workshop};
use crate::plugin::{Case, Package, Snapshot, Transport};

pub(super) struct Validator<'a> {
    pub workshop: &'a Workshop<'a>,
    pub brief: &'a Brief<'a>,
    pub staged: &'a Staged,
    pub transport: &'a Arc<dyn Transport>,
}

impl Validator<'_> {
    /// Every gate but the live one, on an unoptimised build.
    pub async fn quickly(&self) -> Result<Report> {
        Ok(self.offline(Profile::Quick).await?.0)
    }

    /// Every gate, on the very component that would be installed.
    pub async fn finally(&self) -> Result<(Report, Option<Package>)> {
        let (mut report, package) = self.offline(Profile::Optimised).await?;
        let Some(package) = package.filter(|_| !report.has_failed()) else { return Ok((report, None)) };
        let tools = self.changed_tools(&package);
        report.checks.extend(gates::live(&package, &tools, self.transport, self.workshop.secrets).await?);
        let package = (!report.has_failed()).then_some(package);
        Ok((report, package))
    }

    /// An error is the machine's fault and not the plugin's, so no model can repair it.
    async fn offline(&self, profile: Profile) -> Result<(Report, Option<Package>)> {
        let failed = |gate, error| Ok((Report::failing(gate, error), None));
        let source =
            match self.staged.snapshot().and_then(|source| self.check_files(&source).map(|()| source)) {
                Ok(source) => source,
                Err(error) => return failed("files", error),
            };
        let sandbox = if matches!(profile, Profile::Quick) {
            &self.workshop.quick_sandbox
        } else {
            self.workshop.sandbox
        };
        let module = match self.workshop.compiler.compile(&source, profile).await {
            Ok(module) => module,
            Err(CompileError::Rejected(diagnostics)) => return failed("compile", anyhow!("\n{diagnostics}")),
            Err(CompileError::Unavailable(error)) => return Err(error),
        };
        let catalogue = self.workshop.registry.catalogue()?;
        let package = match Package::new(source, module, sandbox)
            .await
            .and_then(|it| catalogue.check_fits(&it).map(|()| it))
        {
            Ok(package) => package,
            Err(error) => return failed("load", error),
        };
        let mut report;
        match self.brief.installed {
            None => {
                report = gates::offline(&package).await;
                report.add("fetches its data", fetches(&package));
            }
            // Versions are kept by their pins, so there would be nothing to roll back to.
            Some(installed) if installed.plugin.pin == package.pin => {
                return failed(
                    "files",
                    anyhow!("it would run just as before; raise the version in plugin.toml"),
                );
            }
            Some(installed) => {
                report = gates::cases(&package).await;
                let changed = self.changed_tools(&package);
                let had_a_case = |tool| succeeding_cases(&package, &installed.source, tool).next().is_some();
                let tools = package.tool_names().filter(|tool| changed.contains(tool) || had_a_case(tool));
                report.add("a case for each changed or tested tool", gates::coverage(&package, tools));
            }
        }
        Ok((report, Some(package)))
    }

    fn check_files(&self, source: &Snapshot) -> Result<()> {
        let (manifest, request) = (Package::manifest_of(source)?, self.brief.request);
        ensure!(manifest.name == request.plugin, "the name in plugin.toml must stay {}", request.plugin);
        ensure!(
            request.grants.covers(&manifest.grants),
            "plugin.toml has grants that were not approved; undo that, or call request_grant"
        );
        ensure!(source.get("src/lib.rs").is_some(), "there is no src/lib.rs");
        ensure!(
            self.brief.installed.is_none_or(|installed| installed.source != *source),
            "nothing has changed"
        );
        Ok(())
    }

    /// The tools whose description or cases are new, and the one that failed. If that is none of
    /// them, the change could be in any.
    fn changed_tools<'p>(&self, package: &'p Package) -> Vec<&'p str> {
        let Some(installed) = self.brief.installed else { return package.tool_names().collect() };
        let old_cases: Vec<_> = Case::all(&installed.source).filter_map(|(_, case)| case.ok()).collect();
        let failing = self.brief.failing.as_ref().and_then(|failing| package.tool(&failing.source.tool).ok());
        let changed = package.description.tools.iter().filter(|tool| {
            !installed.plugin.description.tools.contains(tool)
                || failing == Some(tool)
                || succeeding_cases(package, &package.source, &tool.name)
                    .any(|case| !old_cases.contains(&case))
        });
        let changed: Vec<_> = changed.map(|tool| tool.name.as_str()).collect();
        if changed.is_empty() { package.tool_names().collect() } else { changed }
    }
}

/// A plugin that answers from constants would pass every other gate.
fn fetches(package: &Package) -> Result<()> {
    let mut cases = package.tool_names().flat_map(|tool| succeeding_cases(package, &package.source, tool));
    ensure!(
        cases.any(|case| case.fetches()),
        "no case replays a request, so nothing shows that the data comes from the API"
    );
    Ok(())
}
