mod draft;
mod review;

use anyhow::Result;
use clap::{Args, Subcommand};

pub use self::draft::DraftArguments;
pub use self::review::{ask_for_verdict, describe, print_next_step};
use super::ask::cancel_on_interrupt;
use super::models::ModelArguments;
use super::output::{self, Output};
use super::setup::choose_model;
use super::terminal::Terminal;
use super::{Status, prompt};
use crate::agent::{Event, Events};
use crate::app::{Amendment, App, Approval, Ask, Settled, check_is_open, json_events};
use crate::plugin::Draft;
use crate::record::Proposal;
use crate::render::TextTable;

#[derive(Subcommand)]
pub enum Command {
    /// List proposals, the newest first
    List,
    /// Show what a proposal asks for
    Show { id: String },
    /// Let Build write the plugin, and then answer the question that needed it, by default with the model that proposed it
    Approve {
        id: String,
        /// Approve without a prompt
        #[arg(long, short)]
        yes: bool,
        #[command(flatten)]
        asking: ModelArguments,
    },
    /// Change a proposal before approving it
    Amend {
        id: String,
        /// What the plugin should do
        #[arg(long)]
        capability: Option<String>,
        #[command(flatten)]
        add: DraftArguments,
        /// Take out an origin, documentation URL, method or key (can be repeated)
        #[arg(long, value_name = "ITEM")]
        remove: Vec<String>,
    },
    /// Turn a proposal down, and delete any work on it
    Decline { id: String },
}

#[derive(Args)]
pub struct RequestArguments {
    /// An installed plugin's name asks for an edit
    name: String,
    /// What the plugin should do
    capability: String,
    #[command(flatten)]
    draft: DraftArguments,
}

pub async fn run(app: &App, command: Command, out: Output) -> Result<Status> {
    let store = app.store()?;
    let shown = match command {
        Command::List => return list(&store.proposals()?, out).map(|()| Status::Done),
        Command::Approve { id, yes, asking } => {
            return decide(app, store.proposal(&id)?, yes, asking, out).await;
        }
        Command::Show { id } => store.proposal(&id)?,
        Command::Decline { id } => app.decline(&store.proposal(&id)?)?,
        Command::Amend { id, capability, add, remove } => {
            let add = Draft { capability: capability.unwrap_or_default(), ..add.into() };
            app.amend(&store.proposal(&id)?, Amendment { add, remove })?
        }
    };
    out.result(&json_events::proposal(&shown), || output::line(describe(&shown)))?;
    Ok(Status::Done)
}

pub async fn request(
    app: &App,
    RequestArguments { name, capability, draft }: RequestArguments,
    out: Output,
) -> Result<Status> {
    decide(app, app.request(draft.asked_for(name, capability))?, false, ModelArguments::default(), out).await
}

async fn decide(
    app: &App,
    proposal: Proposal,
    yes: bool,
    asking: ModelArguments,
    out: Output,
) -> Result<Status> {
    check_is_open(&proposal)?;
    let terminal = Terminal::new(out);
    if !yes && (out.json || !prompt::is_interactive()) {
        terminal.emit(Event::Proposal(&proposal));
        return terminal.finish(Ok(Settled::AwaitsApproval(proposal.into())));
    }
    let terminal = if yes { terminal.approving(Approval::given_to(&proposal)) } else { terminal };
    let mut conversation = proposal.conversation.as_ref().map(|id| app.store()?.resume(id)).transpose()?;
    let model = choose_model(app, asking.model.as_deref().or(proposal.model.as_deref())).await?;
    let with = Ask {
        model: &model,
        terms: asking.terms(app),
        user: &terminal,
        cancel: &cancel_on_interrupt()?,
        fresh: false,
    };
    terminal.finish(app.pursue(proposal, conversation.as_mut(), with).await)
}

fn list(all: &[Proposal], out: Output) -> Result<()> {
    out.result(&all.iter().map(json_events::proposal).collect::<Vec<_>>(), || {
        let mut table = TextTable::new(["ID", "State", "Plugin", "Capability"]);
        for Proposal { id, state, request, .. } in all {
            table.push([id, &state.to_string(), &request.plugin, &request.capability]);
        }
        if all.is_empty() { output::say("No proposals.") } else { output::table(&table) }
    })
}
