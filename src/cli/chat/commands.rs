//! What can be typed after a slash.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{CommandFactory, Parser};

use crate::cli::output::{self, ACCENT, DIM, PLAIN, Styled};
use crate::cli::proposal::DraftArguments;
use crate::cli::{export, note};

#[derive(Parser)]
#[command(multicall = true, disable_help_subcommand = true)]
pub enum Command {
    /// Start a new conversation
    New,
    /// Go on with an earlier conversation
    #[command(override_usage = "/resume [ID or WORDS]")]
    Resume { words: Vec<String> },
    /// Go on in a copy of this conversation
    Fork,
    /// Change the model, for this chat
    #[command(override_usage = "/model [NAME]")]
    Model { name: Option<String> },
    /// List the plugins, or show one
    #[command(override_usage = "/plugins [NAME]")]
    Plugins { name: Option<String> },
    /// Attach a file or folder to the next question
    #[command(override_usage = "/file PATH")]
    File {
        #[arg(required = true)]
        path: Vec<String>,
    },
    /// Ask for a plugin, or review a proposal
    #[command(override_usage = "/build [NAME WHAT --origin URL]")]
    Build {
        /// An installed plugin's name asks for an edit
        #[arg(requires = "what")]
        name: Option<String>,
        /// What the plugin should do
        what: Vec<String>,
        #[command(flatten)]
        draft: DraftArguments,
    },
    /// Show a source in full, or list them
    #[command(override_usage = "/source [N]")]
    Source { number: Option<u32> },
    /// Save as html, md, csv, xlsx, svg or json
    #[command(override_usage = "/export FILE")]
    Export {
        file: String,
        #[command(flatten)]
        options: export::Options,
    },
    /// Summarise the conversation, to make room
    Compact,
    /// Keep notes for every new conversation
    #[command(override_usage = "/note [add TEXT | delete N]")]
    Note {
        #[command(subcommand)]
        command: Option<note::Command>,
    },
    /// Show commands and keys
    Help,
    /// Leave
    #[command(alias = "exit")]
    Quit,
}

/// A message can start with a path, such as `/etc/hosts`.
pub fn is_command(line: &str) -> bool {
    let name = line.split_whitespace().next().and_then(|first| first.strip_prefix('/'));
    name.is_some_and(|name| name.chars().all(|c| c.is_ascii_alphabetic()))
}

/// None if it only asked for help, which has then been printed.
pub fn parse(line: &str) -> Result<Option<Command>> {
    let line = if line == "/" { "help" } else { &line[1..] };
    let words = || line.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    let name = words().into_iter().next().unwrap_or_default().to_lowercase();
    if Command::command().find_subcommand(&name).is_none() {
        let near = all().into_iter().find(|it| strsim::damerau_levenshtein(&it.name[1..], &name) <= 2);
        let near = near.map(|it| format!("did you mean {}? ", it.name)).unwrap_or_default();
        bail!("there is no command /{name}; {near}/help lists them");
    }
    // A file that is dropped on a terminal comes quoted as for a shell. In prose, quotes are text.
    let quoted = shlex::split(line).filter(|_| matches!(name.as_str(), "file" | "export"));
    match Command::try_parse_from(
        [name.clone()].into_iter().chain(quoted.unwrap_or_else(words).into_iter().skip(1)),
    ) {
        Ok(command) => Ok(Some(command)),
        Err(help) if !help.use_stderr() => output::say(help.to_string().trim_end()).map(|()| None),
        Err(error) => {
            let usage =
                all().into_iter().find(|it| it.name[1..] == name).map(|it| it.usage).unwrap_or_default();
            let message = error.to_string();
            let cause =
                message.lines().take_while(|line| !line.is_empty()).map(str::trim).collect::<Vec<_>>();
            bail!("{}; use {usage}", cause.join(" ").trim_start_matches("error: "))
        }
    }
}

/// With `~` for the home folder, as in a shell.
pub fn path(typed: &str) -> PathBuf {
    let in_home = typed.strip_prefix("~/").or((typed == "~").then_some(""));
    in_home.zip(env::home_dir()).map_or_else(|| typed.into(), |(rest, home)| home.join(rest))
}

pub struct Described {
    /// With its slash.
    pub name: String,
    pub usage: String,
    pub about: String,
}

pub fn all() -> Vec<Described> {
    let describe = |command: &clap::Command| {
        let name = format!("/{}", command.get_name());
        let usage = command.get_overridden_usage().map_or(name.clone(), ToString::to_string);
        Described { name, usage, about: command.get_about().map(ToString::to_string).unwrap_or_default() }
    };
    Command::command().get_subcommands().map(describe).collect()
}

const KEYS: [(&str, &str); 6] = [
    ("Enter", "Send, or steer a turn that is running"),
    ("Alt-Enter", "Start a new line"),
    ("Tab", "Complete a command or what follows it"),
    ("Up, Ctrl-R", "Find what you typed before"),
    ("Ctrl-C", "Stop the turn, or clear the line"),
    ("Ctrl-D", "Leave"),
];

pub fn print_help() -> Result<()> {
    let commands = all();
    let commands: Vec<_> = commands.iter().map(|it| (it.usage.as_str(), it.about.as_str())).collect();
    let widest = commands.iter().map(|(usage, _)| usage.len()).max().unwrap_or(0);
    let fits = 2 * (widest + 2) <= output::size().1;
    let entry = |&(name, about): &(&str, &str)| match fits {
        true => Styled::new(&ACCENT, &format!("{name:widest$}  ")).and(&PLAIN, about),
        false => Styled::lines([Styled::new(&ACCENT, name), Styled::new(&DIM, &format!("  {about}"))]),
    };
    let lines = commands.iter().map(entry).chain([Styled::default()]).chain(KEYS.iter().map(entry));
    output::line(output::fit(Styled::lines(lines)))
}
