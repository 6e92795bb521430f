//! Running a recipe again, with no model and no cache.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::policy::Policy;
use super::{App, Interface};
use crate::agent::{Decision, Event, Gate};
use crate::config::{Permission, read_text};
use crate::evidence::{self, FigureCheck, StepChanges};
use crate::explore::{Evidence, QUERY_TABLES, call_plugin};
use crate::plugin::Attachments;
use crate::record::{Recipe, Source, Step};
use crate::store::Tables;

/// A recipe, and what the user lets it do.
pub struct Rerun {
    recipe: Recipe,
    files: Vec<PathBuf>,
    /// Whether a call that could have an effect needs no yes of its own.
    is_trusted: bool,
}

#[derive(Debug, Serialize)]
pub struct RerunReport {
    pub question: String,
    pub outcome: RerunOutcome,
    pub steps: Vec<StepReport>,
    pub figures: Vec<FigureCheck>,
    /// How many figures were never checked, and so cannot be again.
    pub unchecked_figures: usize,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RerunOutcome {
    Unchanged,
    /// The files are byte for byte the same, but are now read into other tables, columns or rows.
    ReadDifferently,
    Changed,
    Failed,
}

#[derive(Debug, Serialize)]
pub struct StepReport {
    pub source: u32,
    pub tool: String,
    pub title: Option<String>,
    pub outcome: RerunOutcome,
    pub error: Option<String>,
    /// Its plugin is not the one that ran the first time. That alone is no change.
    pub plugin_changed: bool,
    #[serde(flatten)]
    pub found: StepChanges,
}

impl Rerun {
    /// Lets it read these, each in place of the attachment of the same name if it has attachments.
    pub fn attach(&mut self, files: &[PathBuf]) -> Result<()> {
        let given = files.iter().map(|file| Attachments::locate(file)).collect::<Result<Vec<_>>>()?;
        let names: Vec<_> = self.files.iter().filter_map(|old| old.file_name()).collect();
        // The old file would be read instead, and reported as unchanged.
        let stray = given.iter().find(|new| !names.is_empty() && !names.iter().any(|it| new.ends_with(it)));
        if let Some(stray) = stray {
            bail!(
                "{} would not be read, since the conversation has {}; give it that name",
                stray.display(),
                names.join(" and ".as_ref()).display()
            );
        }
        self.files.retain(|old| given.iter().all(|new| new.file_name() != old.file_name()));
        self.files.extend(given);
        Ok(())
    }
}

impl App {
    /// An answer of the user's own, with all its old rows and its conversation's attachments.
    pub fn rerun_of_answer(&self, conversation: &str, answer: Option<usize>) -> Result<Rerun> {
        let mut stored = self.read_conversation(conversation)?;
        let files = stored.transcript.attachments().cloned().collect();
        Ok(Rerun { recipe: stored.recipe(answer, usize::MAX)?, files, is_trusted: true })
    }

    /// A recipe from anyone. `allow_effects` is the user's yes to calls that may send more than GET.
    pub fn rerun_of_file(&self, path: &Path, allow_effects: bool) -> Result<Rerun> {
        let (name, most_mb) = (path.display(), self.config.limits.file_mb.get());
        let size = path.metadata().with_context(|| format!("cannot read {name}"))?.len();
        ensure!(
            size <= u64::from(most_mb) * 1_000_000,
            "{name} is over the limit of {most_mb} MB (limits.file_mb)"
        );
        let recipe = Recipe::parse(&read_text(path)?).with_context(|| format!("cannot rerun {name}"))?;
        Ok(Rerun { recipe, files: Vec::new(), is_trusted: allow_effects })
    }

    /// A step that fails stops only those that read from it.
    pub async fn rerun(&self, rerun: &Rerun, user: &dyn Interface) -> Result<RerunReport> {
        let (recipe, mut tables) = (&rerun.recipe, Tables::temporary());
        let (mut sources, mut steps) = (Vec::new(), Vec::new());
        for step in &recipe.steps {
            user.emit(Event::Stage(&format!("Running [{}] {:.80}", step.source, step.tool)));
            let ran = match step.tool.as_str() {
                QUERY_TABLES => self.query_again(step, &sources, &mut tables, user).await,
                _ => self.call_again(step, rerun, &mut tables, user).await,
            };
            steps.push(StepReport::new(step, &ran, &steps, &mut tables)?);
            sources.extend(ran);
        }
        let [unchanged, read_differently] =
            [RerunOutcome::Unchanged, RerunOutcome::ReadDifferently].map(|outcome| {
                steps
                    .iter()
                    .filter(|step| step.outcome == outcome)
                    .map(|step| step.source)
                    .collect::<Vec<_>>()
            });
        let figures = evidence::check_figures(recipe, &sources, &unchanged, &read_differently, &mut tables)?;
        Ok(RerunReport {
            question: recipe.question.clone(),
            outcome: steps.iter().map(|step| step.outcome).max().unwrap_or(RerunOutcome::Unchanged),
            unchecked_figures: recipe.figures.len() - figures.len(),
            steps,
            figures,
        })
    }

    async fn query_again(
        &self,
        step: &Step,
        done: &[Source],
        tables: &mut Tables,
        user: &dyn Interface,
    ) -> Result<Source> {
        for number in &step.inputs {
            let has_run = done.iter().any(|source| source.number == *number);
            ensure!(has_run, "it reads source {number}, which did not run");
        }
        let request =
            evidence::QueryRequest::from_arguments(&step.arguments).context("its arguments have no sql")?;
        self.pass_gate(step, user).await?;
        // The analysis follows earlier queries to the tables that they read.
        evidence::query(request, step.source, &Vec::from_iter(done), tables, &self.config.limits).await
    }

    async fn call_again(
        &self,
        step: &Step,
        rerun: &Rerun,
        tables: &mut Tables,
        user: &dyn Interface,
    ) -> Result<Source> {
        let tool = &step.tool;
        let (plugin, arguments) = self.prepare_call(tool, step.arguments.clone())?;
        self.pass_gate(step, user).await?;
        let was_asked = self.config.permission(tool) == Permission::Ask;
        let grants = plugin.grants();
        let risk = match (grants.can_change_things(), grants.urls) {
            (true, _) => Some("may send more than GET, so it could change something at the other end"),
            (_, true) => Some("would fetch an address that the recipe chose"),
            _ => None,
        };
        if let Some(risk) = risk.filter(|_| !rerun.is_trusted && !was_asked) {
            let warning = format!("{tool} {risk}");
            user.emit(Event::Notice(&warning));
            match user.allows_call(tool, &arguments).await {
                Some(true) => {}
                Some(false) => bail!("{tool} was refused by the user"),
                None => bail!("{warning}; read the recipe, and allow that with --yes"),
            }
        }
        let attachments = Arc::new(Attachments::new(rerun.files.clone(), Some(&self.folders.home)));
        let evidence = Evidence { number: step.source, tables, replies: None };
        let (source, outcome) =
            call_plugin(self.services(true)?, &plugin, tool, arguments, attachments, evidence).await;
        outcome.map(|()| source)
    }

    async fn pass_gate(&self, step: &Step, user: &dyn Interface) -> Result<()> {
        match (Policy { app: self, user }).decide(&step.tool, &step.arguments, false).await {
            Decision::Allow => Ok(()),
            Decision::Block(reason) => bail!(reason),
        }
    }
}

impl StepReport {
    /// `earlier` has the reports of the steps before `step`.
    fn new(step: &Step, ran: &Result<Source>, earlier: &[Self], tables: &mut Tables) -> Result<Self> {
        let inputs = earlier.iter().filter(|report| step.inputs.contains(&report.source));
        let are_inputs_read_differently =
            inputs.map(|report| report.outcome).max() == Some(RerunOutcome::ReadDifferently);
        let mut report = Self {
            source: step.source,
            tool: step.tool.clone(),
            title: None,
            outcome: RerunOutcome::Failed,
            error: None,
            plugin_changed: false,
            found: StepChanges::default(),
        };
        let now = match ran {
            Ok(source) => source,
            Err(error) => {
                let cause = "its input files are unchanged, but are now read into other tables or columns: ";
                let cause = if are_inputs_read_differently { cause } else { "" };
                return Ok(Self { error: Some(format!("{cause}{error:#}")), ..report });
            }
        };
        report.title = now.output.title.clone();
        report.plugin_changed = now.plugin != step.plugin;
        report.found = evidence::compare(step, now, tables)?;
        report.outcome = if report.found.is_empty() {
            RerunOutcome::Unchanged
        } else if are_inputs_read_differently || evidence::is_read_differently(step, now, &report.found) {
            report.found.summarize_rows();
            RerunOutcome::ReadDifferently
        } else {
            if report.plugin_changed && step.files.is_empty() && !now.files.is_empty() {
                let doubt = "the recipe has no SHA-256 of its files, so they may be unchanged and only read differently";
                report.found.changes.push(doubt.to_owned());
            }
            RerunOutcome::Changed
        };
        Ok(report)
    }
}
