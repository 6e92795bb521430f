//! The SDK's source, which is in the binary so that no checkout is needed.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use include_dir::{Dir, DirEntry, include_dir};

/// Links into `plugin-sdk`. Cargo packages no folder that has a manifest, so these end in `.in`.
static SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/bundled/sdk");

/// Writes the SDK's workspace, in which `sdk` is the crate that a plugin depends on.
pub fn write_sdk(folder: &Path) -> Result<()> {
    write_files(folder, files()).with_context(|| format!("cannot write the SDK to {}", folder.display()))
}

pub(super) fn files() -> Vec<(PathBuf, &'static [u8])> {
    let (mut files, mut entries) = (Vec::new(), Vec::from_iter(SDK.entries()));
    while let Some(entry) = entries.pop() {
        match entry {
            DirEntry::Dir(folder) => entries.extend(folder.entries()),
            DirEntry::File(file) if file.path().ends_with("Cargo.toml.in") => {
                files.push((file.path().with_extension(""), file.contents()));
            }
            DirEntry::File(file) => files.push((file.path().into(), file.contents())),
        }
    }
    files
}

pub fn write_files(
    folder: &Path,
    files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
) -> io::Result<()> {
    for (path, bytes) in files {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().expect("it is inside the folder"))?;
        fs::write(path, bytes)?;
    }
    Ok(())
}
