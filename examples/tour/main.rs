//! Plays the whole flow: a question, a proposal, its approval, a failing check, a fix, the install
//! and the answer. The model is scripted and the API is on this machine. The rest is the real Alala.
//!
//! `ALALA_BIN` names a binary to play it with, in place of this checkout's code.

mod script;
mod server;

use std::io::{self, IsTerminal};
use std::process::{Command, ExitCode};
use std::{env, fs};

use alala::build::compiler;
use alala::cli;
use alala::config::Folders;
use alala::record::ProposalState;
use alala::store::Store;
use anyhow::{Context, Result};
use console::style;
use tokio::runtime::Runtime;

pub fn main() -> Result<ExitCode> {
    // The cache is the user's own, so that the SDK is built once.
    let home = tempfile::tempdir()?;
    let folders = Folders { home: home.path().into(), ..Folders::from_environment()? };
    let runtime = Runtime::new()?;
    runtime
        .block_on(compiler::locate(&folders))
        .context("The tour compiles a plugin. In a checkout, `alala` is `cargo run --`")?;
    let address = runtime.block_on(server::start())?;
    fs::write(folders.config_file(), config(&address))?;

    narrate(&format!(
        "The model in this tour is scripted. Its tide API is made up, and served at\n\
         {address}. The rest is real: the approval, the confined\n\
         compiler, the tests, the sandbox and the citations."
    ));
    let mut status = alala(&folders, &["ask", script::QUESTION])?;
    let proposal = || Store::open(&folders)?.proposals()?.pop().context("nothing was proposed");
    if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        narrate("\nThere is no terminal to ask on, so the tour approves for you.");
        status = alala(&folders, &["proposal", "approve", &proposal()?.id, "--yes"])?;
    }
    narrate(match proposal()?.state {
        ProposalState::Installed => "\nThat was the tour. It used a temporary home, so yours is as it was.",
        _ => "\nThe tour ends early, and its proposal goes with it. Run it again to see the rest.",
    });
    Ok(status)
}

fn config(address: &str) -> String {
    format!(
        "model = 'scripted/tour'
        [providers.scripted]
        base_url = '{address}/v1'
        [mirrors]
        '{}' = '{address}'",
        script::API
    )
}

fn narrate(text: &str) {
    eprintln!("{}", style(text).cyan().for_stderr());
}

fn alala(folders: &Folders, arguments: &[&str]) -> Result<ExitCode> {
    let typed = |word: &&str| if word.contains(' ') { format!("{word:?}") } else { (*word).to_owned() };
    let line = format!("$ alala {}", arguments.iter().map(typed).collect::<Vec<_>>().join(" "));
    eprintln!("\n{}", style(line).bold().for_stderr());
    let Some(binary) = env::var_os("ALALA_BIN") else { return Ok(cli::run_in(folders, arguments)) };
    let status = Command::new(binary).args(arguments).env("ALALA_HOME", &folders.home).status();
    Ok(if status.context("cannot run ALALA_BIN")?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
