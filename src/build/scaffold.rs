//! The crate that an author starts from.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::compiler::{write_files, write_sdk};

/// Inside the crate, so that it can be moved, cloned, and built with no Alala at all.
const SDK: &str = ".alala";

const TEMPLATES: [(&str, &str); 6] = [
    (".gitignore", include_str!("../../templates/plugin/gitignore")),
    ("Cargo.toml", include_str!("../../templates/plugin/Cargo.toml.in")),
    ("README.md", include_str!("../../templates/plugin/README.md")),
    ("plugin.toml", include_str!("../../templates/plugin/plugin.toml")),
    ("src/lib.rs", include_str!("../../bundled/sdk/sdk/examples/population.rs")),
    ("tests/population.json", include_str!("../../templates/plugin/tests/population.json")),
];

pub fn write(folder: &Path, name: &str) -> Result<()> {
    make_folder(folder, || fill(folder, name))
}

/// Makes a folder that does not exist yet, whole or not at all.
pub fn make_folder(folder: &Path, fill: impl FnOnce() -> Result<()>) -> Result<()> {
    let failed = || format!("cannot make the folder {}", folder.display());
    fs::create_dir(folder).with_context(failed)?;
    fill().inspect_err(|_| drop(fs::remove_dir_all(folder))).with_context(failed)
}

fn fill(folder: &Path, name: &str) -> Result<()> {
    write_files(folder, TEMPLATES.map(|(path, template)| (path, template.replace("{{name}}", name))))?;
    write_sdk(&folder.join(SDK))?;
    // Cargo then starts from the versions that the host compiles with.
    fs::copy(folder.join(SDK).join("Cargo.lock"), folder.join("Cargo.lock"))?;
    Ok(())
}
