//! The private folder of a conversation or a proposal.

use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use anyhow::{Result, bail};

use crate::config::cannot_write;

pub fn make_folder(folder: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(cannot_write(folder))
}

/// Makes a private folder and locks it. The system frees the lock however the process ends, so
/// none is ever stale.
pub fn lock_folder(folder: &Path, what: &str) -> Result<File> {
    make_folder(folder)?;
    let lock = File::open(folder).map_err(cannot_write(folder))?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => bail!("{what} is busy in another process; wait for it to finish"),
        Err(TryLockError::Error(error)) => Err(cannot_write(folder)(error)),
    }
}
