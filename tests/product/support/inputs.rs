//! What the bundled components are built from, so that a test can tell when they are out of date.

use std::fs;
use std::path::{Path, PathBuf};

use alala::record::Digest;

pub fn plugin_folders(root: &Path) -> Vec<PathBuf> {
    children(&root.join("plugins")).into_iter().filter(|folder| folder.join("plugin.toml").exists()).collect()
}

/// One hash of the plugins' source, the SDK and the WIT.
pub fn digest(root: &Path) -> Digest {
    let mut parts = Vec::new();
    let mut waiting = vec![root.join("plugins"), root.join("plugin-sdk")];
    while let Some(path) = waiting.pop() {
        let name = path.file_name().unwrap().to_string_lossy();
        if name == "target" || name == "REFERENCE.md" || name.starts_with('.') {
            continue;
        } else if path.is_dir() {
            waiting.extend(children(&path));
        } else {
            parts.push(path.strip_prefix(root).unwrap().to_string_lossy().as_bytes().to_vec());
            parts.push(fs::read(&path).unwrap());
        }
    }
    Digest::of_parts(parts)
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}
