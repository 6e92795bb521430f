//! Turns a plugin's source into a WASM module. Cargo builds the SDK once and never sees a plugin's
//! folder, so no build script or config file in one can run.

mod cache;
mod install;
mod sdk;
mod source;
#[cfg(test)]
mod tests;
mod toolchain;
mod version;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, anyhow};

pub use install::fix;
use sdk::Sdk;
pub(super) use source::{write_files, write_sdk};
pub use toolchain::{Missing, Toolchain, locate};
use toolchain::{Search, Sysroot};

use super::confine::process::{self, Bounds};
use super::confine::{self, Reach};
use crate::config::{Folders, Limits};
use crate::plugin::Snapshot;

const TARGET: &str = "wasm32-unknown-unknown";
const ROOT: &str = "src/lib.rs";
const MODULE: &str = "plugin.wasm";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Profile {
    /// For the loop of editing and testing.
    Quick,
    /// For what gets installed.
    Optimised,
}

#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    /// The source is at fault. This is what rustc said.
    #[error("{0}")]
    Rejected(String),
    /// The compiler could not be run.
    #[error(transparent)]
    Unavailable(#[from] anyhow::Error),
}

pub struct Compiler {
    sysroot: Sysroot,
    sdk: Sdk,
    limits: Limits,
}

impl Compiler {
    /// Finds rustc, and builds the SDK with it unless that has been done.
    pub async fn prepare(
        folders: &Folders,
        limits: Limits,
        progress: &(dyn Fn(&str) + Send + Sync),
    ) -> anyhow::Result<Self> {
        let search = Search::from_environment(folders);
        let sysroot = search.sysroot().await?;
        let sdk = Sdk::of(&sysroot, folders);
        sdk.ensure_built(&sysroot, &search, progress).await?;
        Ok(Self { sysroot, sdk, limits })
    }

    /// Gives a stripped core module. rustc is confined, since `include_str!` and `env!` read the machine.
    pub async fn compile(&self, source: &Snapshot, profile: Profile) -> Result<Vec<u8>, CompileError> {
        if source.get(ROOT).is_none() {
            return Err(CompileError::Rejected(format!("there is no {ROOT}, which is a plugin's root")));
        }
        let folder = copy(source).context("cannot copy the source to a temporary folder; check TMPDIR")?;
        let bounds = Bounds::limited("compile_seconds", self.limits.compile_seconds, &self.limits);
        let finished = process::run(self.rustc(folder.path(), profile, &bounds)?, &bounds, None).await?;
        let judged =
            finished.stopped.is_some() || finished.output.lines().any(|line| line.starts_with("error"));
        match finished.into_result() {
            Ok(_) => Ok(fs::read(folder.path().join(MODULE)).context("rustc wrote no module")?),
            Err(errors) if judged => Err(CompileError::Rejected(errors)),
            Err(failure) => Err(CompileError::Unavailable(anyhow!(
                "{} does not run confined; set ALALA_RUSTC to one from rustup. {failure}",
                self.sysroot.rustc().display()
            ))),
        }
    }

    fn rustc(&self, folder: &Path, profile: Profile, bounds: &Bounds) -> anyhow::Result<Command> {
        let readable = vec![self.sysroot.rustc(), self.sysroot.path.join("lib"), self.sdk.folder.clone()];
        let reach = Reach { writable: vec![folder.into()], readable };
        let mut rustc = confine::command(&self.sysroot.rustc(), reach, bounds)?;
        rustc.args([ROOT, "-o", MODULE, "--target", TARGET, "--crate-name=plugin", "--crate-type=cdylib"]);
        rustc.args(["--edition=2024", "--color=never", "-Awarnings", "-Cstrip=symbols"]);
        // Both profiles check for overflow, so that what passed its cases behaves the same when installed.
        rustc.args(["-Cdebug-assertions=off", "-Coverflow-checks=on"]);
        rustc.arg(match profile {
            Profile::Quick => "-Copt-level=0",
            Profile::Optimised => "-Copt-level=3",
        });
        // A thread for each core would count against the limit on memory.
        rustc.arg("-Clink-arg=--threads=1");
        // A short compile spends a fifth of its time faulting in pages. This has rustc's allocator take few, large ones.
        #[cfg(target_os = "linux")]
        rustc.env("MALLOC_CONF", "thp:always,narenas:1,dirty_decay_ms:-1");
        rustc.arg(remap(&self.sysroot.path, "rust")).args(self.sdk.arguments());
        Ok(rustc)
    }
}

fn copy(source: &Snapshot) -> std::io::Result<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    write_files(folder.path(), source.files().filter(|(path, _)| path.starts_with("src/")))?;
    Ok(folder)
}

/// Panic messages carry source paths, which would otherwise name this machine's folders.
fn remap(folder: &Path, name: &str) -> String {
    format!("--remap-path-prefix={}={name}", folder.display())
}
