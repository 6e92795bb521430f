use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use super::Cli;
use super::output::{self, Output};

pub fn print(shell: Shell, out: Output) -> Result<()> {
    // Into memory first, since the generator panics when a pipe closes.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "alala", &mut script);
    let script = String::from_utf8(script)?;
    out.result(&json!({"script": script}), || output::say(script.trim_end()))
}
