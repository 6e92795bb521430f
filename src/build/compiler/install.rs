//! Gets a compiler for someone who has none with the WASM target.

use std::env::{self, consts::ARCH};
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bytes::Bytes;
use url::Url;

use super::TARGET;
use super::cache::lock;
use super::toolchain::{Missing, Sysroot, neutral};
use super::version::is_supported;
use crate::build::confine::process::{self, Bounds, OnLine};
use crate::config::{Folders, remove_folder};
use crate::net::client_builder;
use crate::record::Digest;

const RUST: &str = "1.100.1";

/// A link to the private toolchain's sysroot. It is made last, so half an install is never used.
pub(super) const READY: &str = "sysroot";

#[derive(Debug)]
pub(super) enum Way {
    /// With this rustup.
    AddTarget(PathBuf),
    /// A private toolchain, with rustup's installer from this address.
    Installer(String),
}

impl Way {
    pub fn installer() -> Self {
        let chosen = env::var("RUSTUP_UPDATE_ROOT").ok().filter(|root| !root.is_empty());
        Self::Installer(chosen.unwrap_or_else(|| "https://static.rust-lang.org/rustup".into()))
    }

    /// None for the small step that `--fix` takes unasked.
    fn plan(&self) -> Option<String> {
        let Self::Installer(root) = self else { return None };
        Some(format!(
            "Alala can download Rust {RUST} from the Rust project with the installer at {root} (about 250 MB) \
             into its cache, leaving your PATH as it is."
        ))
    }
}

pub(super) fn folder(folders: &Folders) -> PathBuf {
    folders.cache.join("toolchain")
}

/// Returns the private toolchain in `directory` if its version is supported. Spawns no process: the
/// link's target is a rustup toolchain directory, whose name starts with the version.
pub(super) fn find_private_toolchain(directory: &Path) -> Option<Sysroot> {
    let link = directory.join(READY);
    is_supported(fs::read_link(&link).ok()?.file_name()?.to_str()?)?.then(|| Sysroot::at(&link))?
}

/// Tries each way in turn. `agrees` is told the plan for a private toolchain, and says whether to go on.
pub async fn fix(
    missing: &Missing,
    folders: &Folders,
    progress: &(dyn Fn(&str) + Send + Sync),
    agrees: impl AsyncFn(&str) -> bool,
) -> Result<()> {
    let mut failures = String::new();
    for way in &missing.ways {
        if let Some(plan) = way.plan()
            && !agrees(&plan).await
        {
            bail!("{}; accept the download (--yes does), or {}{failures}", missing.cause, missing.by_hand);
        }
        let outcome = match way {
            Way::AddTarget(rustup) => {
                progress(&format!("Adding the {TARGET} target with rustup."));
                run(neutral(rustup), &["target", "add", TARGET], 120, progress).await
            }
            Way::Installer(root) => install_private_toolchain(root, folders, progress).await,
        };
        match outcome {
            Ok(()) => return Ok(()),
            Err(error) => failures += &format!("\n{error:#}"),
        }
    }
    bail!("{}, and Alala could not fix that; {}{failures}", missing.cause, missing.by_hand)
}

/// Replaces an outdated or partly installed private toolchain.
async fn install_private_toolchain(root: &str, folders: &Folders, progress: OnLine<'_>) -> Result<()> {
    let directory = folder(folders);
    let _lock = lock(&directory.with_extension("lock"), progress).await?;
    if find_private_toolchain(&directory).is_some() {
        return Ok(());
    }
    progress(&format!("Installing Rust {RUST} in {}.", directory.display()));
    remove_folder(&directory)?;
    fs::create_dir(&directory)?;
    let sysroot = run_installer(root, &directory, progress).await?;
    ensure!(Sysroot::at(&sysroot).is_some(), "the installer left no rustc with the {TARGET} target");
    Ok(symlink(sysroot.strip_prefix(&directory)?, directory.join(READY))?)
}

/// Installs into the empty `directory`, and returns the sysroot.
async fn run_installer(root: &str, directory: &Path, progress: OnLine<'_>) -> Result<PathBuf> {
    let address = format!("{}/dist/{}/rustup-init", root.trim_end_matches('/'), host());
    let checksum = download(&format!("{address}.sha256")).await?;
    let program = download(&address).await?;
    ensure!(
        checksum.starts_with(Digest::of(&program).to_string().as_bytes()),
        "{address} does not match its checksum, so it was not run"
    );
    let installer = directory.join("rustup-init");
    fs::write(&installer, program)?;
    fs::set_permissions(&installer, Permissions::from_mode(0o700))?;
    let mut command = neutral(installer);
    command.env("RUSTUP_HOME", directory.join("rustup")).env("CARGO_HOME", directory.join("cargo"));
    command.env("RUSTUP_INIT_SKIP_PATH_CHECK", "yes").env_remove("RUSTUP_TOOLCHAIN");
    command.args(["-y", "--no-modify-path", "--profile", "minimal", "--target", TARGET]);
    run(command, &["--default-host", &host(), "--default-toolchain", RUST], 1800, progress).await?;
    Ok(directory.join(format!("rustup/toolchains/{RUST}-{}", host())))
}

async fn download(address: &str) -> Result<Bytes> {
    let fetch = async {
        let url = Url::parse(address)?;
        let client = client_builder(&url)?.timeout(Duration::from_secs(300)).build()?;
        anyhow::Ok(client.get(url).send().await?.error_for_status()?.bytes().await?)
    };
    fetch.await.with_context(|| format!("cannot download {address}"))
}

async fn run(mut command: Command, arguments: &[&str], seconds: u64, progress: OnLine<'_>) -> Result<()> {
    command.args(arguments);
    let name = Path::new(command.get_program()).file_name().unwrap_or_default().to_owned();
    let on_line = |line: &str| line.strip_prefix("info: ").into_iter().for_each(progress);
    let finished = process::run(command, &Bounds::seconds(seconds), Some(&on_line)).await?;
    finished.into_result().map(drop).map_err(|failure| anyhow!("{} failed: {failure}", name.display()))
}

pub(super) fn host() -> String {
    format!("{ARCH}-{}", if cfg!(target_os = "macos") { "apple-darwin" } else { "unknown-linux-gnu" })
}
