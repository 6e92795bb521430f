use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Result;
use wasmtime::Engine;
use wasmtime::component::Component;

use crate::config::{Folders, write_atomically};
use crate::record::Digest;

/// Machine code that this engine made.
#[derive(Clone)]
pub(super) struct CodeCache {
    engine: Engine,
    folder: PathBuf,
}

impl CodeCache {
    pub fn new(folders: &Folders, engine: &Engine) -> Self {
        let mut hasher = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut hasher);
        Self { engine: engine.clone(), folder: folders.cache.join(format!("code/{:x}", hasher.finish())) }
    }

    /// None if it is missing or damaged, which compiling again mends.
    pub fn get(&self, digest: Digest) -> Option<Component> {
        let path = self.folder.join(digest.to_string());
        let found = path.metadata().ok()?;
        if found.modified().ok()? != seal(found.len()) {
            return None;
        }
        // SAFETY: only this type writes here, in a private folder that no plugin or Build pass can
        // reach, and it replaces a file without changing it. The seal shows that it wrote this one
        // whole, and that nothing has written to it since.
        unsafe { Component::deserialize_file(&self.engine, path) }.ok()
    }

    pub fn put(&self, digest: Digest, component: &Component) -> Result<()> {
        let (path, bytes) = (self.folder.join(digest.to_string()), component.serialize()?);
        write_atomically(&path, &bytes, true)?;
        Ok(File::open(path)?.set_modified(seal(bytes.len() as u64))?)
    }
}

/// A modification time in the past that follows from a file's length. Any write undoes it, so damage
/// shows without the milliseconds that a checksum of megabytes would add to every start.
fn seal(length: u64) -> SystemTime {
    // Some file systems keep only even seconds.
    UNIX_EPOCH + Duration::from_secs(1_000_000_000 + length % 100_000_000 * 2)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use wasmtime::{Config, ModuleVersionStrategy};

    use super::*;

    #[test]
    fn machine_code_of_another_engine_version_is_not_loaded() {
        let directory = tempfile::tempdir().unwrap();
        let folders = Folders { home: directory.path().join("home"), cache: directory.path().join("cache") };
        let mut old_config = Config::new();
        old_config.module_version(ModuleVersionStrategy::Custom("1.0.0".into())).unwrap();
        let [old, current] = [old_config, Config::new()]
            .map(|config| CodeCache::new(&folders, &Engine::new(&config).unwrap()));
        let wasm = wat::parse_str("(component)").unwrap();
        let digest = Digest::of(&wasm);
        old.put(digest, &Component::from_binary(&old.engine, &wasm).unwrap()).unwrap();
        assert!(old.get(digest).is_some() && current.get(digest).is_none());

        fs::rename(&old.folder, &current.folder).unwrap();
        assert!(current.get(digest).is_none());
    }
}
