//! Showing a proposal, and asking what to do with it.

use std::str::FromStr;

use crate::app::{Amendment, Approval, Verdict};
use crate::cli::output::{self, BOLD, DIM, Styled, WARNING};
use crate::cli::prompt;
use crate::plugin::Draft;
use crate::record::{Proposal, ProposalState};
use crate::render::describe_proposal;

pub fn describe(proposal: &Proposal) -> Styled {
    let Proposal { id, request, state, .. } = proposal;
    let verb = if request.is_edit() { "edit" } else { "create" };
    let heading = Styled::new(&BOLD, &format!("Proposal {id}: {verb} the plugin {}", request.plugin));
    let mut fields = describe_proposal(proposal);
    fields.extend(
        proposal
            .failure
            .iter()
            .filter(|_| *state == ProposalState::Failed)
            .map(|why| ("Last pass", format!("{:.400}", why.lines().next().unwrap_or_default()))),
    );
    fields.extend(proposal.passes.last().map(|pass| ("Its record", format!("alala history show {pass}"))));
    Styled::lines([heading.and(&DIM, &format!(" ({state})")), output::fields(&fields)])
}

pub fn print_next_step(Proposal { id, .. }: &Proposal) {
    let step = format!(
        "Nothing is built until you run `alala proposal approve {id}` (with --yes where there is no terminal)."
    );
    output::progress(Styled::new(&DIM, &step));
}

pub async fn ask_for_verdict(shown: &Proposal) -> Verdict {
    let answer = prompt::ask("Build it? [y]es, [a]mend, [d]ecline, or Enter for not now:").await;
    match answer.unwrap_or_default().to_lowercase().as_str() {
        "y" | "yes" => Verdict::Approve(Approval::given_to(shown)),
        "d" | "decline" => Verdict::Decline,
        "a" | "amend" => {
            ask_for_amendment().await.map_or(Verdict::Later, |amendment| Verdict::Amend(amendment.into()))
        }
        _ => Verdict::Later,
    }
}

async fn ask_for_amendment() -> Option<Amendment> {
    output::progress(Styled::new(&DIM, "Enter leaves a part as it is. Separate several items with spaces."));
    let add = Draft {
        capability: prompt::ask("New capability:").await?,
        origins: ask_for_list("Add origins:").await?,
        docs_urls: ask_for_list("Add documentation URLs:").await?,
        ..Draft::default()
    };
    Some(Amendment { add, remove: ask_for_list("Remove origins, URLs, methods or keys:").await? })
}

async fn ask_for_list<T: FromStr<Err: ToString>>(question: &str) -> Option<Vec<T>> {
    loop {
        match prompt::ask(question).await?.split_whitespace().map(str::parse::<T>).collect() {
            Ok(items) => return Some(items),
            Err(error) => output::progress(Styled::new(&WARNING, &error.to_string())),
        }
    }
}
