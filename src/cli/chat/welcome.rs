//! The first screen, and the first run.

use anyhow::{Context, Result};
use tokio::task::spawn_blocking;

use super::picking::{pick, pick_model};
use super::{say_error, say_quietly};
use crate::app::App;
use crate::cli::output::{self, DIM, Styled};
use crate::cli::setup::{Leave, TerminalSetup, choose_model};
use crate::cli::{models, prompt};
use crate::model::{Model, ProviderKey};

const SUGGESTED: usize = 3;
const NONE_CHOSEN: &str = "no model was chosen; run `alala` again when you have one";

#[derive(Clone, Copy)]
enum Way {
    Ollama,
    Vendor,
    Server,
}

const WAYS: [(Way, [&str; 2]); 3] = [
    (Way::Ollama, ["On this machine, with Ollama", "free and private; a download"]),
    (Way::Vendor, ["From a vendor", "the best answers; needs a key"]),
    (Way::Server, ["On a server of yours", "any OpenAI-compatible address"]),
];

/// The app comes back too, since choosing can change the config.
pub async fn find_model(mut app: App, wanted: Option<&str>) -> Result<(App, Model)> {
    if wanted.is_some() || app.config.model.is_some() {
        return choose_model(&app, wanted).await.map(|model| (app, model));
    }
    let mut available = app.models().await;
    if available.models.is_empty() {
        output::say("\nAlala needs a model, and found none. Where should it run?")?;
        match pick("Choice", &WAYS, |(_, row)| row.map(str::to_owned)).await?.context(NONE_CHOSEN)?.0 {
            Way::Ollama => return keep(app, "ollama").await,
            Way::Vendor => {
                let vendor = add_key(&app).await?;
                return keep(app, &vendor).await;
            }
            Way::Server => app = add_server(&app).await?,
        }
        available = app.models().await;
    }
    let name = match &available.models[..] {
        [only] => only.name.clone(),
        _ => {
            output::say("\nWhich model should answer?")?;
            pick_model(&available, None).await?.context(NONE_CHOSEN)?
        }
    };
    keep(app, &name).await
}

/// Gives the vendor's name.
async fn add_key(app: &App) -> Result<String> {
    let vendors = app.provider_keys()?;
    let row = |it: &ProviderKey| [it.provider.clone(), it.variable.clone()];
    let name = pick("Vendor", &vendors, row).await?.context(NONE_CHOSEN)?.provider.clone();
    let vendor = app.provider_key(&name)?;
    let key = spawn_blocking(move || models::read_key(&vendor)).await??;
    app.set_provider_key(&name, Some(&key))?;
    say_quietly(&format!("Stored. `alala models key {name}` changes it."))?;
    Ok(name)
}

async fn add_server(app: &App) -> Result<App> {
    loop {
        let address = prompt::ask("Its address, like http://127.0.0.1:8080/v1:").await;
        match app.with_server(&address.filter(|it| !it.is_empty()).context(NONE_CHOSEN)?).await {
            Ok(app) => return Ok(app),
            Err(error) => say_error(&error)?,
        }
    }
}

async fn keep(app: App, name: &str) -> Result<(App, Model)> {
    let model = app.use_model(name, &TerminalSetup::new(Leave::Ask)).await?;
    say_quietly(&format!("{} is now the default. /model changes it for a chat.", model.name()))?;
    Ok((app, model))
}

pub fn suggest_questions(app: &App) -> Result<()> {
    let questions = app.example_questions()?.into_iter().take(SUGGESTED);
    let examples = questions.map(|question| Styled::plain(&format!("  {question}")));
    let heading =
        Styled::new(&DIM, "Ask a question, or attach your own data with /file. Tab offers examples:");
    output::line(output::fit(Styled::lines([Styled::default(), heading].into_iter().chain(examples))))
}
