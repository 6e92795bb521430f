use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::Status;
use super::output::{self, BOLD, DIM, Output, PLAIN, Styled, WARNING};
use super::setup::{Leave, TerminalSetup};
use crate::app::{Checkup, Finding, Health};
use crate::config::Folders;

#[derive(Args)]
pub struct Arguments {
    /// Set up what is missing: a local model, the WASM target or a private Rust, and the SDK
    #[arg(long)]
    fix: bool,
    /// Accept its downloads without a prompt
    #[arg(long, short, requires = "fix")]
    yes: bool,
    /// Call these plugins, or all, against their real services
    #[arg(long, value_name = "PLUGIN", num_args = 0..)]
    live: Option<Vec<String>>,
}

pub async fn run(folders: Folders, Arguments { fix, yes, live }: Arguments, out: Output) -> Result<Status> {
    let leave = match (fix, yes) {
        (false, _) => Leave::Look,
        (true, false) => Leave::Ask,
        (true, true) => Leave::Download,
    };
    let mut checkup = Checkup::new(folders);
    if fix {
        let agrees = async |plan: &str| {
            output::progress(Styled::plain(plan));
            leave.allows_download("Download it?").await
        };
        checkup.repair(&|line| output::progress(Styled::new(&DIM, line)), agrees).await;
    }
    let mut findings = checkup.findings(&TerminalSetup::new(leave)).await;
    if let Some(only) = live {
        findings
            .extend(checkup.app().try_live(&only, |line| output::progress(Styled::new(&DIM, line))).await?);
    }

    let worst = findings.iter().map(|finding| finding.health).max().unwrap_or(Health::Ok);
    let (can_ask, can_build) = (worst < Health::StopsAsking, worst < Health::StopsBuilding);
    out.result(&json!({"can_ask": can_ask, "can_build": can_build, "findings": findings}), || {
        findings.iter().map(describe).try_for_each(output::line)?;
        output::say(match worst {
            Health::Ok | Health::Note => "\nYou can ask questions and build plugins.",
            Health::StopsBuilding => "\nYou can ask questions. Only building plugins is affected.",
            Health::StopsAsking => "\nYou cannot ask questions until what is marked FAIL is put right.",
        })
    })?;
    Ok(if can_ask { Status::Done } else { Status::Failed })
}

fn describe(Finding { part, health, message }: &Finding) -> Styled {
    let (mark, style) = match health {
        Health::Ok => ("ok", PLAIN.green()),
        Health::Note => ("note", WARNING),
        Health::StopsBuilding => ("build", WARNING.bold()),
        Health::StopsAsking => ("FAIL", BOLD.red()),
    };
    let mut heading = Some((mark, *part));
    Styled::lines(message.lines().map(|line| {
        let (mark, part) = heading.take().unwrap_or_default();
        Styled::new(&style, &format!("{mark:7}")).and(&BOLD, &format!("{part:13}")).and(&PLAIN, line)
    }))
}
