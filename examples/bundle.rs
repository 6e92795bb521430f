//! Turns the built plugins into the files under `bundled/` that the binary embeds. `scripts/bundle`
//! runs it with the folder of built modules.

use std::path::{Path, PathBuf};
use std::{env, fs};

use alala::config::{Folders, Limits};
use alala::plugin::{Listing, Package, Sandbox, Snapshot, run_cases};
use anyhow::{Context, Result, bail};

#[path = "../tests/product/support/inputs.rs"]
mod inputs;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let modules = PathBuf::from(env::args_os().nth(1).context("run scripts/bundle instead")?);
    let (root, scratch) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir()?);
    let folders = Folders { home: scratch.path().into(), cache: scratch.path().into() };
    let sandbox = Sandbox::new(&folders, Limits::default())?;

    for folder in inputs::plugin_folders(root) {
        let name = folder.file_name().context("it has no name")?.to_string_lossy();
        let module = fs::read(modules.join(format!("{}.wasm", name.replace('-', "_"))))?;
        let package = Package::new(Snapshot::of_folder(&folder)?, module, &sandbox).await?;
        if let Some(report) = run_cases(&package).await.into_iter().find(|report| report.failure.is_some()) {
            bail!("{name} fails {}: {}", report.file, report.failure.unwrap_or_default());
        }
        let listing = Listing { needs_cargo: has_other_dependencies(&folder)?, ..package.listing() };
        let target = root.join("bundled/plugins").join(&*name);
        fs::create_dir_all(&target)?;
        for (file, bytes) in package.pinned_files() {
            fs::write(target.join(file), bytes)?;
        }
        fs::write(target.join("source.tar.gz"), package.source.pack()?)?;
        fs::write(target.join("listing.json"), serde_json::to_vec_pretty(&listing)?)?;
        println!("bundled {name}");
    }
    Ok(fs::write(root.join("bundled/inputs.sha256"), format!("{}\n", inputs::digest(root)))?)
}

/// Returns whether the plugin in `directory` depends on a crate that Build does not supply.
fn has_other_dependencies(directory: &Path) -> Result<bool> {
    let manifest: toml::Table = fs::read_to_string(directory.join("Cargo.toml"))?.parse()?;
    let mut names = manifest["dependencies"].as_table().context("`dependencies` is not a table")?.keys();
    Ok(names.any(|name| !["alala-sdk", "schemars", "serde", "serde_json"].contains(&name.as_str())))
}
