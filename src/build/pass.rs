use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::compiler::Compiler;
use super::gates::Report;
use super::tools::Tools;
use super::validation::Validator;
use super::{Brief, Staged};
use crate::agent::{Agent, Budget, Context, Ending, Event, Events, Gate, Terms};
use crate::config::{Limits, Secrets};
use crate::model::Model;
use crate::net::Broker;
use crate::plugin::{Draft, Live, Manifest, Package, Registry, Sandbox, Transport};
use crate::record::{Entry, Request, Stop, UserMessage};
use crate::store::Conversation;

const PROMPT: &str = concat!(include_str!("prompt.txt"), include_str!("../../plugin-sdk/REFERENCE.md"));
const MAX_OUTPUT: u32 = 32_000;
const LARGEST_PAGE: usize = 16_000;

/// What Build runs on. It exists only once the compiler is ready and confinement is proven.
pub struct Workshop<'a> {
    pub compiler: Compiler,
    pub sandbox: &'a Sandbox,
    /// Compiles fast and runs slowly, for `check`.
    pub quick_sandbox: Sandbox,
    pub broker: &'a Arc<Broker>,
    pub registry: &'a Registry,
    pub secrets: &'a Secrets,
    pub limits: Limits,
}

/// One coding pass, which is what one approval buys.
pub struct Pass<'a> {
    pub workshop: &'a Workshop<'a>,
    pub brief: &'a Brief<'a>,
    pub model: &'a Model,
    pub terms: Terms,
    pub gate: &'a dyn Gate,
    pub events: &'a dyn Events,
}

pub enum PassEnd {
    /// No gate failed, though the report may have live checks that could not run.
    Validated(Box<Package>, Report),
    Failed(Report),
    NeedsGrant(Box<Request>),
}

impl Pass<'_> {
    pub async fn run(self, folder: &Path, record: &mut Conversation) -> Result<PassEnd> {
        let Self { workshop, brief, model, terms, gate, events } = self;
        let staged = &Staged::open(folder, || brief.first_files())?;
        brief.update_grants(staged)?;
        let window = model.context_window() as usize;
        record.append(Entry::User(UserMessage {
            text: brief.message(staged, window)?,
            ..UserMessage::default()
        }))?;

        let replies = Some(record.replies().clone());
        let transport: &Arc<dyn Transport> =
            &(Arc::new(Live { broker: workshop.broker.clone(), replies }) as _);
        let validator = Validator { workshop, brief, staged, transport };
        let mut tools = Tools::new(&validator, LARGEST_PAGE.min(window / 2));
        let budget = Budget::new(workshop.limits.build_steps, "build_steps", workshop.limits.repeated_calls);
        let mut agent =
            Agent { context: Context::new(model, PROMPT, MAX_OUTPUT, terms), gate, events, budget };

        let mut may_repair = true;
        loop {
            match agent.run(record, &mut tools).await? {
                Ending::EndedByTool => {
                    return Ok(PassEnd::NeedsGrant(tools.amended.expect("only it ends a run").into()));
                }
                // It was not done, so validating now would waste the one repair.
                Ending::Replied(reply) if reply.stop == Stop::Length => {
                    record.append(Entry::Host(
                        "You reached the output limit. Go on, in smaller steps.".to_owned(),
                    ))?;
                    continue;
                }
                Ending::Replied(_) => {}
            }
            if let Some(amended) = wider_request(staged, brief.request) {
                return Ok(PassEnd::NeedsGrant(amended.into()));
            }
            events.emit(Event::Stage("Validating an optimised build"));
            let (report, package) = validator.finally().await?;
            events.emit(Event::Validated { passed: package.is_some(), report: &report.problems() });
            match package {
                Some(package) => return Ok(PassEnd::Validated(package.into(), report)),
                None if std::mem::take(&mut may_repair) => record.append(Entry::Host(format!(
                    "The host's validation failed, and you have one chance to repair it. {}",
                    report.problems()
                )))?,
                None => return Ok(PassEnd::Failed(report)),
            }
        }
    }
}

/// Writing wider grants into the manifest is asking for them.
fn wider_request(staged: &Staged, approved: &Request) -> Option<Request> {
    let grants = Manifest::parse(&staged.read("plugin.toml").ok()?).ok()?.grants;
    let reason = "The plugin was written with grants beyond the approved ones.".to_owned();
    let wider = (!approved.grants.covers(&grants)).then(|| Request { grants, ..approved.clone() })?;
    Draft { reason, ..Draft::default() }.widen(wider).ok()
}
