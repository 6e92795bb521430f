use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use clap::CommandFactory;
use serde_json::json;

use super::Cli;
use super::output::{self, Output};

pub fn write(folder: &Path, out: Output) -> Result<()> {
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
        .with_context(|| format!("cannot write the man pages to {}", folder.display()))?;
    out.result(&json!({"folder": folder.to_string_lossy()}), || {
        output::say(&format!("Wrote the man pages to {}.", folder.display()))
    })
}
