//! Attached files that have no place of their own on the disk, such as those dropped on a page.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::folder::make_folder;
use super::{Conversation, Store, new_id};
use crate::config::cannot_write;

const FOLDER: &str = "files";

pub fn check_file_name(name: &str) -> Result<()> {
    let is_plain = !matches!(name, "" | "." | "..") && !name.contains(|c: char| c == '/' || c.is_control());
    ensure!(is_plain && name.len() <= 255, "{name:.80?} cannot be the name of a file; rename it");
    Ok(())
}

/// The part of a kept file's path that says whose it is.
pub(super) fn kept_in(conversation: &str) -> String {
    format!("/{conversation}/{FOLDER}/")
}

impl Conversation {
    /// Stores a file until the conversation is deleted, and gives the path to attach.
    pub fn keep_file(&self, name: &str, mut content: impl Read) -> Result<PathBuf> {
        check_file_name(name)?;
        // Each has a folder of its own, so that it never replaces one of the same name.
        let folder = self.store().folder(self.id()).join(FOLDER).join(new_id());
        make_folder(&folder)?;
        let path = folder.join(name);
        let mut keep = || {
            let mut file = File::create_new(&path)?;
            io::copy(&mut content, &mut file)?;
            file.sync_data()
        };
        keep().map_err(cannot_write(&path)).inspect_err(|_| drop(fs::remove_dir_all(folder)))?;
        Ok(path)
    }
}

impl Store {
    pub(super) fn link_files(&self, id: &str, fork: &str) -> Result<()> {
        for folder in fs::read_dir(self.folder(id).join(FOLDER)).into_iter().flatten() {
            let folder = folder?;
            let copy = self.folder(fork).join(FOLDER).join(folder.file_name());
            fs::create_dir_all(&copy)?;
            for file in fs::read_dir(folder.path())? {
                let file = file?;
                fs::hard_link(file.path(), copy.join(file.file_name()))?;
            }
        }
        Ok(())
    }
}
