//! What a plugin must pass before it is installed. The host decides this, never the model.

use std::fmt;
use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;

use crate::config::{Secrets, decode_text};
use crate::plugin::openapi::is_converted;
use crate::plugin::{Call, Case, Package, Schema, Snapshot, Transport, resolve_card, run_cases};
use crate::store::Tables;

/// How many of a tool's cases are tried live before it is said to fail.
const LIVE_TRIES: usize = 3;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub checks: Vec<Check>,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub gate: String,
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "verdict", content = "reason")]
pub enum Verdict {
    Pass,
    Fail(String),
    /// Not a pass either.
    NotRun(String),
}

impl Report {
    pub fn failing(gate: &str, error: anyhow::Error) -> Self {
        let mut report = Self::default();
        report.add(gate, Err(error));
        report
    }

    pub fn add(&mut self, gate: impl Into<String>, outcome: Result<()>) {
        let verdict = outcome.map_or_else(|error| Verdict::Fail(format!("{error:#}")), |()| Verdict::Pass);
        self.checks.push(Check { gate: gate.into(), verdict });
    }

    pub fn failures(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| matches!(check.verdict, Verdict::Fail(_)))
    }

    pub fn not_run(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| matches!(check.verdict, Verdict::NotRun(_)))
    }

    pub fn passes(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| check.verdict == Verdict::Pass)
    }

    pub fn has_failed(&self) -> bool {
        self.failures().next().is_some()
    }

    pub fn summary(&self) -> String {
        let (failed, not_run) = (self.failures().count(), self.not_run().count());
        let not_run_part = if not_run > 0 { format!(", {not_run} not run") } else { String::new() };
        format!("{} passed, {failed} failed{not_run_part}", self.passes().count())
    }

    /// The summary, and then each check that did not pass.
    pub fn problems(&self) -> String {
        self.failures().chain(self.not_run()).fold(self.summary(), |text, check| format!("{text}\n{check}"))
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.verdict {
            Verdict::Pass => write!(f, "pass  {}", self.gate),
            Verdict::Fail(reason) => write!(f, "FAIL  {}: {reason}", self.gate),
            Verdict::NotRun(reason) => write!(f, "NOT RUN  {}: {reason}", self.gate),
        }
    }
}

/// Runs every test case.
pub async fn cases(package: &Package) -> Report {
    let mut report = Report::default();
    for case in run_cases(package).await {
        report.add(case.file, case.failure.map_or(Ok(()), |failure| Err(anyhow::Error::msg(failure))));
    }
    report
}

/// That these tools each have a case which succeeds.
pub fn coverage<'a>(package: &Package, tools: impl Iterator<Item = &'a str>) -> Result<()> {
    let untested: Vec<_> =
        tools.filter(|tool| succeeding_cases(package, &package.source, tool).next().is_none()).collect();
    ensure!(untested.is_empty(), "no case in tests/ expects a result from {}", untested.join(", "));
    Ok(())
}

/// Every gate for a new plugin but the live one.
pub async fn offline(package: &Package) -> Report {
    let mut report = offline_but_coverage(package).await;
    report.add("a case for each tool", coverage(package, package.tool_names()));
    report
}

/// The same for a plugin with no code of its own, which needs no cases.
pub async fn offline_but_coverage(package: &Package) -> Report {
    let mut report = cases(package).await;
    report.add("README", readme(package));
    report.add("examples", examples(package));
    report
}

fn readme(package: &Package) -> Result<()> {
    let text = decode_text(package.source.get("README.md").unwrap_or_default()).to_lowercase();
    let has_heading =
        |word: &&str| text.lines().any(|line| line.starts_with('#') && line.contains(&word.to_lowercase()));
    let headings: Vec<_> =
        ["Tools", "Source", "Endpoints"].into_iter().filter(|word| !has_heading(word)).collect();
    ensure!(headings.is_empty(), "README.md lacks a heading for {}", headings.join(", "));
    let tools: Vec<_> = package.tool_names().filter(|tool| !text.contains(&tool.to_lowercase())).collect();
    ensure!(tools.is_empty(), "README.md does not name the tool {}", tools.join(", "));
    Ok(())
}

fn examples(package: &Package) -> Result<()> {
    let count = package.manifest.examples.len();
    ensure!(
        count >= 3,
        "plugin.toml has {count} `examples`; give three questions that the plugin can answer"
    );
    Ok(())
}

/// Calls each of these tools for real, with the arguments of its cases.
pub async fn live(
    package: &Package,
    tools: &[&str],
    transport: &Arc<dyn Transport>,
    secrets: &Secrets,
) -> Result<Vec<Check>> {
    let manifest = &package.manifest;
    let mut missing_key = None;
    for grant in manifest.grants.needed_keys() {
        missing_key = missing_key.or(secrets.get(&manifest.name, grant)?.is_none().then_some(&grant.name));
    }
    let mut checks = Vec::new();
    for tool in tools {
        let mut verdict = Verdict::NotRun("it has no case in tests/ to take arguments from".to_owned());
        let mut cases: Vec<_> = succeeding_cases(package, &package.source, tool).take(LIVE_TRIES).collect();
        // A converted tool only reads, so trying it does no harm.
        if cases.is_empty()
            && package.tool(tool)?.parameters["required"] == json!([])
            && is_converted(package)
        {
            cases.push(serde_json::from_value(json!({"tool": tool}))?);
        }
        for case in cases {
            verdict = match missing_key {
                Some(name) => Verdict::NotRun(format!("the key {name} is not set")),
                None => call_live(package, tool, &case, transport)
                    .await
                    .unwrap_or_else(|error| Verdict::Fail(format!("{error:#}"))),
            };
            if !matches!(verdict, Verdict::Fail(_)) {
                break;
            }
        }
        checks.push(Check { gate: format!("live call of {tool}"), verdict });
    }
    Ok(checks)
}

async fn call_live(
    package: &Package,
    tool: &str,
    case: &Case,
    transport: &Arc<dyn Transport>,
) -> Result<Verdict> {
    let arguments = Schema::compile(&package.tool(tool)?.parameters)?.check(case.arguments.clone())?;
    let (_folder, attachments) = case.attach()?;
    let mut access = package.manifest.access();
    access.fresh = true;
    let (access, attachments, transport) = (Arc::new(access), Arc::new(attachments), Some(transport.clone()));
    let call = Call { access, transport, attachments, ..Call::with_nothing_granted() };
    let (result, record) = package.guest.call(tool, &arguments, call).await;
    let answered = record.exchanges.iter().any(|exchange| (200..300).contains(&exchange.status));
    Ok(match result {
        _ if record.unreachable && !answered => Verdict::NotRun("its API could not be reached".to_owned()),
        Err(error) => Verdict::Fail(format!("with {arguments}: {error}")),
        Ok(_) if case.fetches() && !answered => {
            Verdict::Fail(format!("with {arguments} no request succeeded"))
        }
        Ok(output) => {
            let mut tables = Tables::temporary();
            let stored = tables.keep(record.tables).await?;
            let card = resolve_card(&output, &stored, &mut tables);
            card.map_or_else(|error| Verdict::Fail(format!("with {arguments}: {error:#}")), |_| Verdict::Pass)
        }
    })
}

/// Those in `source` that expect a result from this tool of the package.
pub(super) fn succeeding_cases<'a>(
    package: &'a Package,
    source: &'a Snapshot,
    tool: &'a str,
) -> impl Iterator<Item = Case> + 'a {
    let cases = Case::all(source).filter_map(|(_, case)| case.ok());
    cases.filter(move |case| {
        case.expects_success() && package.tool(&case.tool).is_ok_and(|found| found.name == tool)
    })
}
