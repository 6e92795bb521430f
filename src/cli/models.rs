use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use serde_json::json;

use super::output::{self, Output, Styled, WARNING};
use super::prompt;
use super::setup::{Leave, TerminalSetup};
use crate::agent::Terms;
use crate::app::App;
use crate::config::{Dollars, Secret, Thinking};
use crate::model::{KeyState, ProviderKey};
use crate::render::{TextTable, grouped, price_words};

#[derive(Subcommand)]
pub enum Command {
    /// Make a model the default, in config.toml
    Use {
        /// provider/model, a provider alone, or group/ID
        name: String,
    },
    /// Store a provider's key, typed unseen or piped in; it is used while the provider's variable is unset
    Key {
        /// Such as anthropic, openai or gemini
        provider: String,
        /// Forget the stored key instead
        #[arg(long)]
        forget: bool,
    },
}

/// For every command that puts a question to a model.
#[derive(Args, Default, PartialEq)]
pub struct ModelArguments {
    /// The model to use, as provider/model or group/ID
    #[arg(long, short)]
    pub model: Option<String>,
    /// How hard the model reasons: off, low, medium or high
    #[arg(long, value_name = "LEVEL")]
    thinking: Option<Thinking>,
    /// Make no further request once the question has cost this many US dollars
    #[arg(long, value_name = "DOLLARS")]
    max_cost: Option<Dollars>,
}

impl ModelArguments {
    pub fn terms(&self, app: &App) -> Terms {
        let usual = Terms::of(&app.config);
        Terms {
            thinking: self.thinking.or(usual.thinking),
            max_cost: self.max_cost.or(usual.max_cost),
            ..usual
        }
    }
}

pub async fn run(app: &App, command: Option<Command>, out: Output) -> Result<()> {
    let setup = TerminalSetup::new(Leave::Start);
    match command {
        None => list(app, &setup, out).await,
        Some(Command::Use { name }) => {
            let model = app.use_model(&name, &setup).await?;
            out.result(&json!({"model": model.name()}), || {
                output::say(&format!("The default is now {}.", model.name()))
            })
        }
        Some(Command::Key { provider, forget }) => {
            let known = app.provider_key(&provider)?;
            let key = (!forget).then(|| read_key(&known)).transpose()?;
            app.set_provider_key(&provider, key.as_ref())?;
            if known.state == KeyState::InEnvironment {
                output::progress(Styled::new(
                    &WARNING,
                    &format!("{} is set, and comes first.", known.variable),
                ));
            }
            out.result(&json!({"provider": provider, "set": !forget}), || {
                output::say(if forget { "Forgotten." } else { "Stored." })
            })
        }
    }
}

pub fn read_key(ProviderKey { provider, variable, .. }: &ProviderKey) -> Result<Secret> {
    prompt::key(&format!(
        "Your key for {provider} is kept in a file that only you can read, and used while {variable} is unset."
    ))
}

async fn list(app: &App, setup: &TerminalSetup, out: Output) -> Result<()> {
    let default = app.model(None, setup).await;
    let available = app.models().await;
    let warn = |text: &str| output::progress(Styled::new(&WARNING, text));
    available.problems.iter().for_each(|problem| warn(problem));
    let default = match default {
        Err(error) if available.models.is_empty() => return Err(error),
        Ok(_) if available.models.is_empty() => {
            bail!(
                "no model can be used now; start its server, or store a vendor's key with `alala models key PROVIDER`"
            )
        }
        Err(error) => {
            warn(&format!("There is no default. Choose one with `alala models use NAME`. ({error:#})"));
            None
        }
        Ok(model) => Some(model),
    };
    let name = default.as_ref().map(|model| model.name());
    let result = json!({
        "model": name,
        "context_window": default.as_ref().map(|model| model.context_window()),
        "models": available.models,
        "problems": available.problems,
    });
    out.result(&result, || {
        let mut table = TextTable::new(["", "Model", "Window", "Price of a million tokens"]);
        for model in &available.models {
            let mark = if Some(model.name.as_str()) == name { "default" } else { "" };
            let window = model.context_window.map_or("unknown".to_owned(), grouped);
            table.push([mark, &model.name, &window, &price_words(model)]);
        }
        output::table(&table)
    })
}
