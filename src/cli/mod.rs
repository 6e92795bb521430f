//! The command line. Results go to standard output and progress to standard error.

mod ask;
mod chat;
mod completions;
mod doctor;
mod export;
mod history;
mod live;
mod man;
mod mcp;
mod models;
mod note;
mod output;
mod plugin;
mod prompt;
mod proposal;
mod rerun;
mod results;
mod secret;
mod serve;
mod setup;
mod terminal;

use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use serde_json::json;

use self::output::Output;
use crate::app::{App, Cancelled};
use crate::config::Folders;

/// A research agent that answers through sandboxed plugins and cites what it really fetched.
#[derive(Parser)]
#[command(
    name = "alala",
    version,
    override_usage = "alala [OPTIONS]    Chat in the terminal\n       alala COMMAND",
    after_long_help = "Exit status:
  0 done, 1 failed, 2 wrong call, 3 a proposal awaits approval, 4 a rerun found changes, 130 stopped

Environment:
  ALALA_HOME   Config, keys, plugins and conversations
  ALALA_CACHE  What can be rebuilt or fetched again
  ALALA_RUSTC  A compiler that has the WASM target
  ALALA_TOKEN  The token of `alala serve`"
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    chat: ask::Opening,
    /// Print JSON instead of text
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Ask a question and get a cited answer
    Ask(ask::Arguments),
    /// Chat in the browser, and serve OpenAI's API to other programs
    Serve(serve::Arguments),
    /// Approve, amend or decline a proposed plugin
    #[command(subcommand)]
    Proposal(proposal::Command),
    /// List, call, write and install plugins
    #[command(subcommand)]
    Plugin(plugin::Command),
    /// Find, read, fork and delete conversations
    #[command(subcommand)]
    History(history::Command),
    /// Write a conversation's report, tables, chart or recipe to a file
    Export(export::Arguments),
    /// Fetch an answer's data again, with no model, and show what changed
    Rerun(rerun::Arguments),
    /// Keep standing notes, which every new conversation gets
    #[command(subcommand)]
    Note(note::Command),
    /// Keep the keys that plugins need
    #[command(subcommand)]
    Secret(secret::Command),
    /// List the models that can be used now, set the default, or store a provider's key
    Models {
        #[command(subcommand)]
        command: Option<models::Command>,
    },
    /// Serve the plugins and `ask` to an MCP client, on standard input and output
    Mcp(mcp::Arguments),
    /// Check the config, model, plugins and compiler, and say how to put each right
    Doctor(doctor::Arguments),
    /// Print the script that completes commands in your shell
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder, such as ~/.local/share/man/man1
    Man { folder: std::path::PathBuf },
}

/// The exit status. Clap exits with 2 for a wrong call.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    Done = 0,
    Failed = 1,
    AwaitsApproval = 3,
    Changed = 4,
    Interrupted = 130,
}

pub fn main() -> ExitCode {
    execute(Cli::parse(), Folders::from_environment)
}

/// Runs `alala ARGUMENTS` on these folders, in this process and on its terminal.
pub fn run_in(folders: &Folders, arguments: &[&str]) -> ExitCode {
    execute(Cli::parse_from(["alala"].iter().chain(arguments)), || Ok(folders.clone()))
}

fn execute(cli: Cli, folders: impl Fn() -> Result<Folders>) -> ExitCode {
    let out = Output { json: cli.json };
    let outcome =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Into::into).and_then(
            |runtime| {
                let outcome = runtime.block_on(run(cli, folders, out));
                // The editor or a prompt may still be waiting for a line that will never come.
                runtime.shutdown_background();
                outcome
            },
        );
    ExitCode::from(outcome.unwrap_or_else(|error| report(&error, out)) as u8)
}

async fn run(cli: Cli, folders: impl Fn() -> Result<Folders>, out: Output) -> Result<Status> {
    // Not every command needs a sound config.
    let app = || App::open(folders()?);
    let Some(command) = cli.command else { return chat::run(app, cli.chat, out).await };
    if cli.chat != ask::Opening::default() {
        clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, "options go after the command\n").exit();
    }
    match command {
        Command::Ask(arguments) => return ask::run(&app()?, arguments, out).await,
        Command::Serve(arguments) => serve::run(folders()?, arguments, out).await?,
        Command::Plugin(command) => return plugin::run(&app()?, command, out).await,
        Command::Proposal(command) => return proposal::run(&app()?, command, out).await,
        Command::History(command) => history::run(&app()?, command, out).await?,
        Command::Note(command) => note::run(&app()?, command, out)?,
        Command::Secret(command) => secret::run(&app()?, command, out)?,
        Command::Models { command } => models::run(&app()?, command, out).await?,
        Command::Mcp(arguments) => mcp::run(app()?, arguments).await?,
        Command::Doctor(arguments) => return doctor::run(folders()?, arguments, out).await,
        Command::Completions { shell } => completions::print(shell, out)?,
        Command::Man { folder } => man::write(&folder, out)?,
        Command::Rerun(arguments) => return rerun::run(&app()?, arguments, out).await,
        Command::Export(arguments) => export::run(&app()?, arguments, out)?,
    }
    Ok(Status::Done)
}

fn report(error: &anyhow::Error, out: Output) -> Status {
    // The reader, such as `head`, has all that it wanted.
    if error
        .downcast_ref::<output::WriteFailed>()
        .is_some_and(|failed| failed.0.kind() == ErrorKind::BrokenPipe)
    {
        return Status::Done;
    }
    let message = format!("{error:#}");
    if out.json {
        output::json(&json!({"type": "error", "message": message})).ok();
    }
    output::error(&message);
    if error.is::<Cancelled>() { Status::Interrupted } else { Status::Failed }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    fn names(command: &clap::Command) -> Vec<String> {
        let flags = command.get_arguments().filter_map(|it| Some(format!("--{}", it.get_long()?)));
        let commands = command.get_subcommands().flat_map(|it| [vec![it.get_name().to_owned()], names(it)]);
        flags.chain(commands.flatten()).collect()
    }

    #[test]
    fn the_manual_has_every_command_and_flag() {
        let manual = concat!(
            include_str!("../../docs/commands.md"),
            include_str!("../../docs/building.md"),
            include_str!("../../docs/export.md"),
        );
        let code = manual.split('`').skip(1).step_by(2);
        let words: Vec<_> = code.flat_map(|it| it.split(|c: char| c != '-' && !c.is_alphabetic())).collect();
        let mut missing = names(&Cli::command());
        missing.retain(|name| !words.contains(&name.as_str()));
        assert_eq!(missing, [""; 0]);
    }
}
