//! `plugin new`, `test` and `pack`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::json;

use super::progress;
use crate::app::App;
use crate::build::compiler::Profile;
use crate::build::gates::Verdict;
use crate::cli::Status;
use crate::cli::output::{self, Output, PLAIN, Styled, WARNING};
use crate::plugin::Recorded;
use crate::record::Digest;
use crate::render::describe_grants;

#[derive(Args)]
pub struct TestArguments {
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Call each tool against the real API too
    #[arg(long)]
    live: bool,
    /// First fill in or refresh each case's replies from the real API
    #[arg(long)]
    record: bool,
}

pub fn new(app: &App, name: &str, out: Output) -> Result<()> {
    app.new_plugin(name)?;
    out.result(&json!({"plugin": name, "folder": std::path::absolute(name)?.to_string_lossy()}), || {
        output::say(&format!("Wrote ./{name}. Edit src/lib.rs there, and run `alala plugin test {name}`."))
    })
}

pub async fn test(
    app: &App,
    TestArguments { dir, live, record }: TestArguments,
    out: Output,
) -> Result<Status> {
    let mut package = app.open_folder(&dir, Profile::Quick, &progress()).await?;
    if live || record {
        output::progress(output::fields(&describe_grants(&package.manifest.grants)));
    }
    let outcomes = if record { app.record(&mut package, &dir).await? } else { Vec::new() };
    let mut report = app.test(&package, live).await?;
    let mut recorded = Vec::new();
    for (file, outcome) in outcomes {
        match outcome {
            Ok(outcome) => recorded.push((file, outcome)),
            Err(error) => report.add(format!("recording {file}"), Err(error)),
        }
    }
    let passed = !report.has_failed() && report.not_run().next().is_none();
    let by_file: serde_json::Map<_, _> =
        recorded.iter().map(|(file, it)| (file.clone(), json!(it))).collect();
    out.result(&json!({"passed": passed, "checks": report.checks, "recorded": by_file}), || {
        recorded.iter().try_for_each(|(file, outcome)| output::say(&describe(file, *outcome)))?;
        for check in &report.checks {
            let style = if check.verdict == Verdict::Pass { PLAIN } else { WARNING };
            output::line(Styled::lines(check.to_string().lines().map(|line| Styled::new(&style, line))))?;
        }
        let hint = if live || record { "" } else { ". Add --live to call the real API too." };
        output::say(&(report.summary() + hint))
    })?;
    Ok(if passed { Status::Done } else { Status::Failed })
}

fn describe(file: &str, outcome: Recorded) -> String {
    match outcome {
        Recorded::Replies => format!("Recorded {file}."),
        Recorded::RepliesAndExpect => {
            format!("Recorded {file}, and wrote its `expect` from what came back. Read it: is that right?")
        }
        Recorded::Unchanged => format!("Left {file} alone: it fetches nothing, or stages a failure."),
    }
}

pub async fn pack(app: &App, folder: &Path, file: Option<PathBuf>, out: Output) -> Result<()> {
    let package = app.open_folder(folder, Profile::Optimised, &progress()).await?;
    let report = app.test(&package, false).await?;
    ensure!(!report.has_failed(), "nothing was packed: {}", report.problems());
    let (name, pack) = (&package.manifest.name, package.files()?.pack()?);
    let file = file.unwrap_or_else(|| format!("{name}.tar.gz").into());
    fs::write(&file, &pack).with_context(|| format!("cannot write {}", file.display()))?;
    let file = file.to_string_lossy();
    out.result(
        &json!({"plugin": name, "file": file, "size": pack.len(), "sha256": Digest::of(&pack)}),
        || output::say(&format!("Packed {name} into {file} ({} KiB).", pack.len().div_ceil(1024))),
    )
}
