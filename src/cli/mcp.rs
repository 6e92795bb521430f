use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::models::ModelArguments;
use crate::app::App;
use crate::mcp::{Options, serve};
use crate::plugin::Attachments;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    asking: ModelArguments,
    /// Let the client read this file or folder through the files plugin (can be repeated)
    #[arg(long, short, value_name = "PATH")]
    file: Vec<PathBuf>,
}

pub async fn run(app: App, Arguments { asking, file }: Arguments) -> Result<()> {
    let files = file.iter().map(|file| Attachments::locate(file)).collect::<Result<_>>()?;
    let options = Options { files, terms: asking.terms(&app), model: asking.model };
    serve(app, options).await
}
