//! Finds a rustc of a supported version that has the WASM target.

use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

use super::TARGET;
use super::install::{self, Way};
use super::sdk::Sdk;
use super::version::{MIN_VERSION, is_supported};
use crate::build::confine::process::{self, Bounds};
use crate::config::Folders;

#[derive(Debug)]
pub struct Toolchain {
    pub rustc: PathBuf,
    pub version: String,
    pub has_sdk: bool,
}

/// Why plugins cannot be compiled.
#[derive(Debug, thiserror::Error)]
pub struct Missing {
    pub(super) cause: String,
    pub(super) by_hand: String,
    /// What `fix` tries, in order.
    pub(super) ways: Vec<Way>,
}

impl Missing {
    pub fn is_fixable(&self) -> bool {
        !self.ways.is_empty()
    }

    fn new(cause: impl Into<String>, by_hand: impl Into<String>, ways: Vec<Way>) -> Self {
        Self { cause: cause.into(), by_hand: by_hand.into(), ways }
    }
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fix = if self.is_fixable() { "run `alala doctor --fix`, or " } else { "" };
        write!(f, "{}; {fix}{}", self.cause, self.by_hand)
    }
}

/// Which compiler would be used. Builds nothing.
pub async fn locate(folders: &Folders) -> Result<Toolchain, Missing> {
    let search = Search::from_environment(folders);
    let sysroot = search.sysroot().await?;
    let has_sdk = Sdk::of(&sysroot, folders).is_built();
    if !has_sdk {
        search.linker()?;
    }
    let rustc = sysroot.rustc();
    let version = ask(&rustc, "--version").await.ok_or_else(|| {
        Missing::new(format!("{} does not run", rustc.display()), "install it again", Vec::new())
    })?;
    Ok(Toolchain { rustc, version, has_sdk })
}

/// A Rust installation with the WASM target.
#[derive(Debug)]
pub(super) struct Sysroot {
    pub path: PathBuf,
    /// The file name of its standard library, whose hash differs between compilers.
    pub fingerprint: OsString,
}

impl Sysroot {
    pub fn at(path: &Path) -> Option<Self> {
        let path = path.canonicalize().ok()?;
        let libraries = fs::read_dir(path.join("lib/rustlib").join(TARGET).join("lib")).ok()?;
        let names = libraries.flatten().map(|entry| entry.file_name());
        let fingerprint = names.filter(|name| name.as_encoded_bytes().starts_with(b"libstd-")).min()?;
        Some(Self { path, fingerprint }).filter(|found| found.rustc().is_file())
    }

    /// The real compiler, and not rustup's shim, which obeys files in the working directory.
    pub fn rustc(&self) -> PathBuf {
        self.path.join("bin/rustc")
    }
}

/// Where to look.
pub(super) struct Search {
    pub named: Option<PathBuf>,
    pub folders: Folders,
    pub path: OsString,
}

impl Search {
    pub fn from_environment(folders: &Folders) -> Self {
        Self {
            named: env::var_os("ALALA_RUSTC").filter(|value| !value.is_empty()).map(PathBuf::from),
            folders: folders.clone(),
            path: env::var_os("PATH").unwrap_or_default(),
        }
    }

    /// Tries `ALALA_RUSTC`, then the private toolchain, then `PATH`.
    pub async fn sysroot(&self) -> Result<Sysroot, Missing> {
        if let Some(named) = &self.named {
            let problem = match self.named_sysroot(named).await {
                None => format!("is not a rustc with the {TARGET} target"),
                Some(sysroot) => match self.describe_if_outdated(&sysroot).await {
                    None => return Ok(sysroot),
                    Some(problem) => problem,
                },
            };
            let cause = format!("ALALA_RUSTC is {}, which {problem}", named.display());
            return Err(Missing::new(cause, "correct it or unset it", Vec::new()));
        }
        let private = install::folder(&self.folders);
        if let Some(sysroot) = install::find_private_toolchain(&private) {
            return Ok(sysroot);
        }
        let mut missing = match self.find_on_path().await {
            Ok(sysroot) => return Ok(sysroot),
            Err(missing) => missing,
        };
        if let Some(sysroot) = Sysroot::at(&private.join(install::READY))
            && let Some(problem) = describe_outdated_rustc(&sysroot.rustc()).await
        {
            missing.cause += &format!("; the private toolchain in {} {problem}", private.display());
        }
        Err(missing)
    }

    async fn find_on_path(&self) -> Result<Sysroot, Missing> {
        let private = Way::installer();
        let found = async {
            let rustc = self.program("rustc")?;
            Some((installation_of(&rustc).await?, rustc))
        };
        let Some((installed, rustc)) = found.await else {
            let by_hand = format!("install Rust with the {TARGET} target (https://rustup.rs)");
            return Err(Missing::new(
                "there is no Rust compiler on PATH to build plugins",
                by_hand,
                vec![private],
            ));
        };
        let is_managed = installed.parent().is_some_and(|parent| parent.ends_with("toolchains"));
        let rustup = || self.program("rustup").filter(|_| is_managed);
        let sysroot = Sysroot::at(&installed);
        let outdated = match &sysroot {
            Some(sysroot) => self.describe_if_outdated(sysroot).await,
            None => describe_outdated_rustc(&rustc).await,
        };
        if let Some(problem) = outdated {
            let by_hand = rustup().map_or("update it the way you installed it", |_| "run `rustup update`");
            return Err(Missing::new(format!("{} {problem}", rustc.display()), by_hand, vec![private]));
        }
        sysroot.ok_or_else(|| {
            let cause = format!("the Rust in {} lacks the {TARGET} target", installed.display());
            match rustup() {
                Some(rustup) => {
                    let ways = vec![Way::AddTarget(rustup), private];
                    Missing::new(cause, format!("run `rustup target add {TARGET}`"), ways)
                }
                None => Missing::new(cause, "add it the way you installed Rust", vec![private]),
            }
        })
    }

    /// A compiler that has built the SDK is supported, so the edit loop never spawns `rustc --version`.
    async fn describe_if_outdated(&self, sysroot: &Sysroot) -> Option<String> {
        if Sdk::of(sysroot, &self.folders).is_built() {
            return None;
        }
        describe_outdated_rustc(&sysroot.rustc()).await
    }

    async fn named_sysroot(&self, named: &Path) -> Option<Sysroot> {
        let bare = named.components().count() == 1;
        let rustc = if bare { self.program(named)? } else { path::absolute(named).ok()? };
        Sysroot::at(&installation_of(&rustc).await?)
    }

    /// The SDK's macros are programs for this machine.
    pub fn linker(&self) -> Result<PathBuf, Missing> {
        self.program("cc").ok_or_else(|| {
            let by_hand = if cfg!(target_os = "macos") {
                "run `xcode-select --install`"
            } else {
                "install gcc with your package manager"
            };
            Missing::new("there is no `cc`, which Rust needs to link the SDK's macros", by_hand, Vec::new())
        })
    }

    /// Relative entries of PATH are passed over: the working directory may be a stranger's plugin.
    pub fn program(&self, name: impl AsRef<Path>) -> Option<PathBuf> {
        let folders = env::split_paths(&self.path).filter(|folder| folder.is_absolute());
        folders.map(|folder| folder.join(&name)).find(|path| path.is_file())
    }
}

/// Starts no process if `rustc` is plainly the real one.
async fn installation_of(rustc: &Path) -> Option<PathBuf> {
    let real = rustc.canonicalize().ok()?;
    match real.ancestors().nth(2).and_then(Sysroot::at) {
        Some(around) if around.rustc() == real => Some(around.path),
        _ => Some(ask(rustc, "--print=sysroot").await?.lines().last()?.into()),
    }
}

/// Returns `is Rust 1.96.0, but …` if `rustc` reports an unsupported version.
async fn describe_outdated_rustc(rustc: &Path) -> Option<String> {
    let output = ask(rustc, "--version").await?;
    let version = output.lines().last()?.split_whitespace().nth(1)?;
    (!is_supported(version)?)
        .then(|| format!("is Rust {version}, but plugins need Rust {MIN_VERSION} or later"))
}

async fn ask(rustc: &Path, question: &str) -> Option<String> {
    let mut rustc = neutral(rustc);
    rustc.arg(question);
    process::run(rustc, &Bounds::seconds(30), None).await.ok()?.into_result().ok()
}

/// Cargo and rustup obey files in the working directory and above it, so they run from the root.
pub(super) fn neutral(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir("/").env("RUSTUP_AUTO_INSTALL", "0");
    command
}
