//! The parts of the machine that a confined child may read.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub const PATH: &str = "/usr/bin:/bin";

/// Programs and what they load. Not `/etc`, `/opt` or `/usr/local`, where people keep their own things.
const PROGRAMS: &[&str] = &[
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/share",
    "/etc/ld.so.cache",
    "/dev/urandom",
    "/dev/zero",
    #[cfg(target_os = "macos")]
    "/System/Library",
    #[cfg(target_os = "macos")]
    "/System/Volumes/Preboot/Cryptexes",
    #[cfg(target_os = "macos")]
    "/private/var/db/dyld",
];

pub fn bash() -> Result<PathBuf> {
    let found = env::split_paths(PATH).map(|folder| folder.join("bash")).find(|path| path.is_file());
    found.context("Build needs bash in /usr/bin or /bin; install it with your package manager")
}

/// The real paths of the system's programs and of `more`, cut around any private folder inside them.
pub fn readable(more: &[PathBuf]) -> Vec<PathBuf> {
    let chosen = ["ALALA_HOME", "ALALA_CACHE"].map(|name| env::var_os(name).map(PathBuf::from));
    let private = chosen.into_iter().chain([dirs::home_dir(), dirs::data_dir(), dirs::cache_dir()]);
    let private: Vec<_> = private.filter_map(|folder| folder?.canonicalize().ok()).collect();
    let roots = PROGRAMS.iter().map(Path::new).chain(more.iter().map(PathBuf::as_path));
    roots.filter_map(|root| root.canonicalize().ok()).flat_map(|root| around(root, &private)).collect()
}

/// A grant covers all that is beneath it, so a folder that holds a private one is granted piecemeal.
pub(super) fn around(path: PathBuf, private: &[PathBuf]) -> Vec<PathBuf> {
    if private.contains(&path) {
        return Vec::new();
    }
    if !private.iter().any(|folder| folder.starts_with(&path)) {
        return vec![path];
    }
    let entries = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    entries.filter(|entry| !entry.is_symlink()).flat_map(|entry| around(entry, private)).collect()
}
