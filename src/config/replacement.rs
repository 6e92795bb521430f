//! Writing so that a crash or a full disk leaves the old file or the new one.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use rustix::process::geteuid;
use tempfile::NamedTempFile;

use super::read_if_present;
use crate::record::Digest;

/// The next content of a file, written beside it. Its name follows from the file's and it is
/// locked, so writers take turns, and each clears away what a killed one left.
pub struct Replacement {
    partial: NamedTempFile,
    target: PathBuf,
}

#[derive(Clone, Copy)]
pub enum Readers {
    Owner = 0o600,
    /// Whoever the user's umask allows.
    Usual = 0o666,
}

impl Replacement {
    /// Makes the folder if needed.
    pub fn begin(target: &Path, readers: Readers) -> Result<Self> {
        let begin = || {
            let target = std::path::absolute(target)?;
            let (folder, name) = target.parent().zip(target.file_name()).ok_or(ErrorKind::IsADirectory)?;
            fs::create_dir_all(folder)?;
            let partial = tempfile::Builder::new()
                .prefix(&format!(".alala-partial-{:.12}", Digest::of(name.as_encoded_bytes())))
                .rand_bytes(0)
                .make_in(folder, |path| claim(path, readers))?;
            Ok(Self { partial, target })
        };
        begin().map_err(cannot_write(target))
    }

    pub fn file(&mut self) -> &mut File {
        self.partial.as_file_mut()
    }

    pub fn write(mut self, bytes: &[u8]) -> Result<Self> {
        self.file().write_all(bytes).map_err(cannot_write(&self.target))?;
        Ok(self)
    }

    /// Takes the file's place, in a way that survives a killed process.
    pub fn place(self) -> Result<()> {
        self.partial.persist(&self.target).map(drop).map_err(|it| cannot_write(&self.target)(it.error))
    }

    /// The same, and a power cut too.
    pub fn place_durably(self) -> Result<()> {
        let target = self.target.clone();
        self.partial.as_file().sync_data().map_err(cannot_write(&target))?;
        self.place()?;
        // It is in place by now, and not every file system can sync a folder.
        File::open(target.with_file_name(".")).and_then(|folder| folder.sync_data()).ok();
        Ok(())
    }
}

/// Always a file of our own making, since one that was there has an owner and a mode already.
fn claim(path: &Path, readers: Readers) -> io::Result<File> {
    loop {
        match File::options().write(true).create_new(true).mode(readers as u32).open(path) {
            Ok(file) if lock_in_place(&file, path)? => return Ok(file),
            Ok(_) => {}
            Err(error) if error.kind() == ErrorKind::AlreadyExists => match outwait(path) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            },
            Err(error) => return Err(error),
        }
    }
}

/// Waits for the file's writer, and removes it if that was killed.
fn outwait(path: &Path) -> io::Result<()> {
    let found = path.symlink_metadata()?;
    if !found.is_file() || found.uid() != geteuid().as_raw() {
        return Err(io::Error::other(format!("{} is in the way; remove it", path.display())));
    }
    let file = File::options().write(true).custom_flags(libc::O_NOFOLLOW).open(path)?;
    if lock_in_place(&file, path)? { fs::remove_file(path) } else { Ok(()) }
}

/// False if whoever held it has put it in place or removed it.
fn lock_in_place(file: &File, path: &Path) -> io::Result<bool> {
    file.lock()?;
    let held = file.metadata()?;
    Ok(path.symlink_metadata().is_ok_and(|named| named.ino() == held.ino()))
}

/// Replaces a file in one step, readable by its owner only.
pub fn write_atomically(path: &Path, bytes: &[u8], durable: bool) -> Result<()> {
    let written = Replacement::begin(path, Readers::Owner)?.write(bytes)?;
    if durable { written.place_durably() } else { written.place() }
}

/// Changes a private text file, which may not exist yet, and loses no other process's change.
pub fn rewrite(path: &Path, change: impl FnOnce(Option<String>) -> Result<String>) -> Result<()> {
    // A link stays a link.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let replacement = Replacement::begin(&path, Readers::Owner)?;
    replacement.write(change(read_if_present(&path)?)?.as_bytes())?.place_durably()
}

/// Words a failure to write, with its remedy.
pub fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> anyhow::Error {
    move |error| {
        let remedy = match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "; free some space and try again",
            ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied => "; make its folder writable",
            _ => "",
        };
        anyhow!("cannot write {}: {error}{remedy}", path.display())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_change_is_lost_among_many_writers() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("count");
        let add_one = || rewrite(&file, |text| Ok(text.unwrap_or_default() + "1")).unwrap();
        std::thread::scope(|scope| {
            (0..8).for_each(|_| drop(scope.spawn(|| (0..10).for_each(|_| add_one()))))
        });
        assert_eq!(fs::read(&file).unwrap().len(), 80);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn a_leftover_passes_on_neither_its_mode_nor_its_bytes_and_a_link_is_not_followed() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("keys");
        let partial = Replacement::begin(&file, Readers::Owner).unwrap().partial.path().to_owned();
        std::os::unix::fs::symlink("elsewhere", &partial).unwrap();
        assert!(write_atomically(&file, b"new", false).unwrap_err().to_string().contains("in the way"));

        fs::remove_file(&partial).unwrap();
        fs::write(&partial, "left by a kill").unwrap();
        fs::set_permissions(&partial, std::os::unix::fs::PermissionsExt::from_mode(0o666)).unwrap();
        write_atomically(&file, b"new", false).unwrap();
        assert_eq!(
            (fs::read(&file).unwrap(), file.metadata().unwrap().mode() & 0o777),
            (b"new".into(), 0o600)
        );
    }

    #[test]
    fn a_link_stays_a_link_and_a_broken_one_is_not_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let [link, real] = ["link", "real"].map(|name| folder.path().join(name));
        std::os::unix::fs::symlink(&real, &link).unwrap();
        let change = || rewrite(&link, |_| Ok("new".into()));
        assert!(change().unwrap_err().to_string().contains("cannot read"));
        fs::write(&real, "old").unwrap();
        change().unwrap();
        assert_eq!(fs::read(real).unwrap(), b"new");
    }
}
