mod author;
mod call;
pub mod inspect;
mod install;
mod openapi;

use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use serde_json::json;

use super::output::{self, Output};
use super::terminal::Terminal;
use super::{Status, proposal};
use crate::app::App;
use crate::record::{Grants, Method, Origin, OriginGrant};
use crate::render::describe_grants;

#[derive(Subcommand)]
pub enum Command {
    /// List plugins and their tools
    List,
    /// Show a plugin's grants, tools and example questions
    Show { name: String },
    /// Call a tool yourself, with no model
    Call(call::Arguments),
    /// Write a proposal for a plugin, or for an edit of one, in your own words
    Request(proposal::RequestArguments),
    /// Start a plugin of your own in ./NAME
    New { name: String },
    /// Make a plugin in ./NAME from an OpenAPI description, with no model or compiler
    FromOpenapi(openapi::Arguments),
    /// Check a plugin's folder as a build is checked
    Test(author::TestArguments),
    /// Check a plugin's folder and make one file of it, which installs with no compiler
    Pack {
        #[arg(default_value = ".")]
        dir: PathBuf,
        /// [default: ./NAME.tar.gz]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Install a plugin, after showing what it may reach
    Install {
        /// A plugin's folder, a pack, or the https address of a pack
        path: PathBuf,
        /// Accept its grants without a prompt
        #[arg(long, short)]
        yes: bool,
    },
    /// Let a plugin reach another origin, such as your own wiki
    Grant {
        name: String,
        /// Like https://wiki.example.org, with an optional path prefix
        origin: Origin,
        /// Allow this method beside GET (can be repeated)
        #[arg(long)]
        method: Vec<Method>,
        /// Take back an origin that you added
        #[arg(long, conflicts_with = "method")]
        revoke: bool,
    },
    /// Offer a plugin to the model again
    Enable { name: String },
    /// Stop offering a plugin, but keep it
    Disable { name: String },
    /// Go back to the version before the last edit or install
    Rollback { name: String },
    /// Remove an installed plugin and its keys
    Remove { name: String },
}

pub async fn run(app: &App, command: Command, out: Output) -> Result<Status> {
    match command {
        Command::List => inspect::list(app, out)?,
        Command::Show { name } => inspect::show(app, &name, out)?,
        Command::Call(arguments) => call::run(app, arguments, out).await?,
        Command::New { name } => author::new(app, &name, out)?,
        Command::FromOpenapi(arguments) => openapi::run(app, arguments, out).await?,
        Command::Test(arguments) => return author::test(app, arguments, out).await,
        Command::Pack { dir, output } => author::pack(app, &dir, output, out).await?,
        Command::Install { path, yes } => install::install(app, &path, yes, out).await?,
        Command::Grant { name, origin, revoke: true, .. } => {
            app.registry.revoke(&app.registry.catalogue()?.get(&name)?.name, &origin)?;
            out.result(&json!({"plugin": name, "revoked": origin}), || {
                output::say(&format!("Revoked {origin}."))
            })?;
        }
        Command::Grant { name, origin, method, .. } => grant(app, &name, origin, method, out)?,
        Command::Request(arguments) => return proposal::request(app, arguments, out).await,
        Command::Rollback { name } => roll_back(app, &name, out)?,
        Command::Remove { name } => {
            app.remove_plugin(&app.registry.catalogue()?.get(&name)?.name)?;
            out.result(&json!({"removed": name}), || output::say(&format!("Removed {name}.")))?;
        }
        Command::Enable { name } => set_enabled(app, &name, true, out)?,
        Command::Disable { name } => set_enabled(app, &name, false, out)?,
    }
    Ok(Status::Done)
}

/// Goes to standard error as text, whatever the form of the result.
fn progress() -> Terminal {
    Terminal::new(Output { json: false })
}

fn grant(app: &App, name: &str, url: Origin, mut methods: Vec<Method>, out: Output) -> Result<()> {
    let name = app.registry.catalogue()?.get(name)?.name.clone();
    methods.push(Method::Get);
    methods.sort();
    methods.dedup();
    let grant = OriginGrant { url, methods };
    app.registry.grant(&name, grant.clone())?;
    out.result(&json!({"plugin": name, "granted": grant}), || {
        let described = describe_grants(&Grants { origins: vec![grant.clone()], ..Grants::default() });
        output::say(&format!("{name} may now {}", described[0].1))
    })
}

fn roll_back(app: &App, name: &str, out: Output) -> Result<()> {
    app.registry.roll_back(&app.registry.catalogue()?.get(name)?.name)?;
    let plugin = app.registry.catalogue()?.get(name)?.open()?;
    let (name, version) = (plugin.name(), &plugin.manifest.version);
    out.result(&json!({"plugin": name, "version": version}), || {
        output::say(&format!("{name} is at version {version}. Roll back again to undo this."))?;
        output::line(output::fields(&describe_grants(&plugin.grants())))
    })
}

fn set_enabled(app: &App, name: &str, enabled: bool, out: Output) -> Result<()> {
    let name = app.registry.catalogue()?.get(name)?.name.clone();
    app.registry.set_enabled(&name, enabled)?;
    let state = if enabled { "enabled" } else { "disabled" };
    out.result(&json!({"plugin": name, "enabled": enabled}), || output::say(&format!("{name} is {state}.")))
}
