use std::fs::{self, File};
use std::mem;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};

use crate::config::write_atomically;
use crate::record::Digest;

/// The bodies that a conversation fetched, each in a file named by its hash.
pub struct Replies {
    folder: PathBuf,
    unsynced: Mutex<Vec<PathBuf>>,
}

impl Replies {
    pub(super) fn at(folder: PathBuf) -> Self {
        Self { folder, unsynced: Mutex::default() }
    }

    pub fn put(&self, digest: Digest, body: &[u8]) -> Result<()> {
        let file = self.folder.join(digest.to_string());
        if !fs::metadata(&file).is_ok_and(|stored| stored.len() == body.len() as u64) {
            write_atomically(&file, body, false)?;
            self.unsynced.lock().expect("no holder panics").push(file);
        }
        Ok(())
    }

    pub fn get(&self, digest: Digest) -> Result<Vec<u8>> {
        let file = self.folder.join(digest.to_string());
        let body =
            fs::read(&file).with_context(|| format!("cannot read the stored reply {}", file.display()))?;
        ensure!(Digest::of(&body) == digest, "the stored reply {} is damaged", file.display());
        Ok(body)
    }

    pub(super) fn sync(&self) -> Result<()> {
        let mut files = mem::take(&mut *self.unsynced.lock().expect("no holder panics"));
        if !files.is_empty() {
            files.push(self.folder.clone());
        }
        Ok(files.iter().try_for_each(|file| File::open(file)?.sync_data())?)
    }

    pub(super) fn link_into(&self, other: &Self) -> Result<()> {
        if self.folder.exists() {
            fs::create_dir_all(&other.folder)?;
            for reply in fs::read_dir(&self.folder)? {
                let reply = reply?;
                fs::hard_link(reply.path(), other.folder.join(reply.file_name()))?;
            }
        }
        Ok(())
    }
}
