use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cap_fs_ext::{FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};

use crate::config::{Readers, Replacement};

const MOST_FILES: usize = 500;
pub(super) const MOST_BYTES: usize = 128 << 20;

/// A plugin's own files, read once, so that what is checked is what gets installed. It holds only
/// regular files at the expected paths: nothing that cargo, git or an editor would obey.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    files: BTreeMap<String, Vec<u8>>,
    bytes: usize,
}

impl Snapshot {
    pub fn of_folder(folder: &Path) -> Result<Self> {
        let read = || {
            let (dir, mut snapshot) = (Dir::open_ambient_dir(folder, ambient_authority())?, Self::default());
            for path in Self::paths_in(&dir)? {
                // Without `nonblock`, opening a named pipe would wait for a writer.
                let file = dir.open_with(
                    &path,
                    OpenOptions::new().read(true).follow(FollowSymlinks::No).nonblock(true),
                );
                let file = file.ok().filter(|file| file.metadata().is_ok_and(|found| found.is_file()));
                snapshot.insert(
                    &path,
                    file.with_context(|| format!("{path} is not a regular file that can be read"))?,
                )?;
            }
            anyhow::Ok(snapshot)
        };
        read().with_context(|| format!("cannot read the plugin's folder {}", folder.display()))
    }

    /// The expected paths that a folder has, in order. No linked folder is entered.
    pub fn paths_in(root: &Dir) -> Result<Vec<String>> {
        let (mut paths, mut waiting, mut folders) = (Vec::new(), vec![String::new()], 0);
        while let Some(prefix) = waiting.pop() {
            for entry in root.read_dir(format!("./{prefix}"))? {
                let entry = entry?;
                let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
                if !entry.file_type()?.is_dir() {
                    paths.extend(Self::expects(&path).then_some(path));
                } else if Self::expects(&format!("{path}/file")) {
                    waiting.push(path + "/");
                    folders += 1;
                }
                ensure!(paths.len().max(folders) <= MOST_FILES, "a plugin has at most {MOST_FILES} files");
            }
        }
        paths.sort();
        Ok(paths)
    }

    /// Whether a plugin can have a file at this path.
    pub fn expects(path: &str) -> bool {
        let plain = |name: &str| {
            let allowed = |c: char| c.is_alphanumeric() || "._- ".contains(c);
            !name.is_empty() && !name.starts_with('.') && name.chars().all(allowed)
        };
        let obeyed = |name: &str| {
            let name = name.to_ascii_lowercase();
            matches!(name.as_str(), "cargo.toml" | "cargo.lock" | "build.rs" | "__pycache__")
                || name.starts_with("rust-toolchain")
        };
        let placed = match path.split_once('/') {
            Some((folder, _)) => matches!(folder, "src" | "tests"),
            None => matches!(path, "plugin.toml" | "README.md" | "LICENSE") || path.ends_with(".wasm"),
        };
        placed && path.split('/').count() <= 6 && path.split('/').all(|name| plain(name) && !obeyed(name))
    }

    pub fn get(&self, path: &str) -> Option<&[u8]> {
        self.files.get(path).map(Vec::as_slice)
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files.iter().map(|(path, bytes)| (path.as_str(), bytes.as_slice()))
    }

    pub fn insert(&mut self, path: &str, content: impl Read) -> Result<()> {
        self.remove(path);
        ensure!(self.files.len() < MOST_FILES, "a plugin has at most {MOST_FILES} files");
        let mut bytes = Vec::new();
        self.bytes += content.take((MOST_BYTES - self.bytes) as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(self.bytes <= MOST_BYTES, "a plugin's files come to at most {} MiB", MOST_BYTES >> 20);
        self.files.insert(path.to_owned(), bytes);
        Ok(())
    }

    pub fn remove(&mut self, path: &str) -> Option<Vec<u8>> {
        self.files.remove(path).inspect(|bytes| self.bytes -= bytes.len())
    }

    /// Each file appears whole or not at all.
    pub fn write_into(&self, folder: &Path) -> Result<()> {
        self.files().try_for_each(|(path, bytes)| {
            Replacement::begin(&folder.join(path), Readers::Usual)?.write(bytes)?.place_durably()
        })
    }
}
