//! The SDK, built once for each compiler and kept in the cache.

use std::env::{self, consts::DLL_EXTENSION};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow};

use super::cache::{lock, prune_beside};
use super::toolchain::{Search, Sysroot, neutral};
use super::{TARGET, install, remap, source};
use crate::build::confine::process::{self, Bounds, OnLine};
use crate::config::{Folders, remove_folder};
use crate::record::Digest;

/// The crates that a plugin can name.
const EXTERNS: [&str; 4] = ["alala_sdk", "serde", "serde_json", "schemars"];

/// Whatever the user's own cargo config says of release builds.
const PROFILE: [&str; 5] = ["opt-level=3", "debug=false", "lto=false", "panic='abort'", "incremental=false"];

/// Says what the libraries were like when they were built.
const INVENTORY: &str = "inventory";

pub struct Sdk {
    /// Holds the libraries. It appears whole or not at all.
    pub folder: PathBuf,
}

impl Sdk {
    pub fn of(sysroot: &Sysroot, folders: &Folders) -> Self {
        let files = source::files();
        let source = files.iter().flat_map(|(path, bytes)| [path.as_os_str().as_encoded_bytes(), bytes]);
        let compiler = [sysroot.path.as_os_str(), &sysroot.fingerprint].map(|part| part.as_encoded_bytes());
        let digest = Digest::of_parts(source.chain(compiler).chain(PROFILE.map(str::as_bytes)));
        Self { folder: folders.cache.join("sdk").join(format!("{digest:.16}")) }
    }

    /// Not if a library has since changed or gone, which rustc would blame on the plugin.
    pub fn is_built(&self) -> bool {
        let (then, now) = (fs::read_to_string(self.folder.join(INVENTORY)), inventory(&self.folder));
        matches!((then, now), (Ok(then), Ok(now)) if then == now)
    }

    /// What rustc needs to compile against it.
    pub fn arguments(&self) -> impl Iterator<Item = String> {
        let folder = self.folder.display();
        let externs = EXTERNS.map(|name| format!("--extern={name}={folder}/lib{name}.rlib"));
        externs.into_iter().chain([format!("-Ldependency={folder}")])
    }

    pub async fn ensure_built(&self, sysroot: &Sysroot, search: &Search, progress: OnLine<'_>) -> Result<()> {
        if !self.is_built() {
            self.build(sysroot, search, progress).await?;
        }
        // A cache that cannot be tidied can still be used.
        prune_beside(&self.folder).ok();
        Ok(())
    }

    async fn build(&self, sysroot: &Sysroot, search: &Search, progress: OnLine<'_>) -> Result<()> {
        search.linker()?;
        let _lock = lock(&self.folder.with_extension("lock"), progress).await?;
        if self.is_built() {
            return Ok(());
        }
        progress("Building the plugin SDK. This is done once, and takes a minute or two.");
        let work = self.folder.with_extension("partial");
        remove_folder(&work)?;
        source::write_sdk(&work)?;
        let on_line = |line: &str| {
            if let Some(step @ ("Downloaded" | "Compiling")) = line.split_whitespace().next() {
                progress(&format!("{step} {}", line.split_whitespace().nth(1).unwrap_or_default()));
            }
        };
        let built =
            process::run(cargo(&work, sysroot, search)?, &Bounds::seconds(1800), Some(&on_line)).await?;
        built.into_result().map_err(|failure| {
            anyhow!(
                "cannot build the plugin SDK, which needs a recent Rust and, this once, the network; \
                 put right what cargo says and try again:\n{failure}"
            )
        })?;
        self.keep(&work).with_context(|| format!("cannot keep the SDK in {}", self.folder.display()))
    }

    fn keep(&self, work: &Path) -> Result<()> {
        let kept = work.join("kept");
        fs::create_dir(&kept)?;
        gather(&work.join("target").join(TARGET), &["rlib", "rmeta"], &kept)?;
        gather(&work.join("target/release"), &[DLL_EXTENSION], &kept)?;
        fs::write(kept.join(INVENTORY), inventory(&kept)?)?;
        remove_folder(&self.folder)?;
        fs::rename(kept, &self.folder)?;
        remove_folder(work)
    }
}

fn inventory(folder: &Path) -> io::Result<String> {
    let mut lines = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, found) = (entry.file_name(), entry.metadata()?);
        if name != INVENTORY {
            lines.push(format!("{} {} {}\n", name.display(), found.len(), found.mtime()));
        }
    }
    lines.sort();
    Ok(lines.concat())
}

fn cargo(work: &Path, sysroot: &Sysroot, search: &Search) -> Result<Command> {
    let beside = Some(sysroot.path.join("bin/cargo")).filter(|cargo| cargo.is_file());
    let program = beside.or_else(|| search.program("cargo"));
    let mut cargo = neutral(program.context("there is no cargo beside rustc or on PATH; install it")?);
    // The user's cargo home says how to reach the registry. Someone with no Rust of their own is not given one.
    let own = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".cargo")));
    let home = own
        .and_then(|home| home.canonicalize().ok())
        .unwrap_or_else(|| install::folder(&search.folders).join("cargo"));
    let work = work.canonicalize()?;
    let flags = [remap(&sysroot.path, "rust"), remap(&home, "cargo"), remap(&work, "alala")];
    cargo.args([
        "build",
        "--locked",
        "--release",
        "--color=never",
        "--package=alala-sdk",
        "--target",
        TARGET,
    ]);
    cargo.arg("--manifest-path").arg(work.join("Cargo.toml"));
    cargo.args(PROFILE.map(|setting| format!("--config=profile.release.{setting}")));
    cargo.env("CARGO_HOME", home).env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    cargo.env("CARGO_TARGET_DIR", work.join("target")).env("CARGO_BUILD_BUILD_DIR", work.join("target"));
    cargo.env("RUSTC", sysroot.rustc()).env("RUSTC_WRAPPER", "").env("RUSTC_WORKSPACE_WRAPPER", "");
    Ok(cargo)
}

/// Copies the libraries out of cargo's folders. Those that a plugin can name lose their hashes.
fn gather(from: &Path, extensions: &[&str], to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let path = entry?.path();
        let [stem, extension] =
            [path.file_stem(), path.extension()].map(|part| part.unwrap_or_default().to_string_lossy());
        if path.is_dir() {
            gather(&path, extensions, to)?;
        } else if extensions.contains(&&*extension)
            && let Some((name, _hash)) = stem.split_once('-')
        {
            let named = name.strip_prefix("lib").is_some_and(|name| EXTERNS.contains(&name));
            let copy = to.join(format!("{}.{extension}", if named { name } else { &stem }));
            fs::copy(&path, &copy)?;
            File::open(copy)?.sync_data()?;
        }
    }
    Ok(())
}
