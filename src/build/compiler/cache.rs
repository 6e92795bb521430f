//! Keeping the compiler's folders in the cache.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

use crate::build::confine::process::OnLine;

/// Long enough that two versions or compilers in use on one cache do not undo each other's work.
pub const KEPT_UNUSED: Duration = Duration::from_secs(14 * 24 * 3600);

/// Held until the file is dropped. Polling keeps the wait cancellable.
pub async fn lock(path: &Path, progress: OnLine<'_>) -> Result<File> {
    let failed = || format!("cannot lock {}; set ALALA_CACHE to a local folder of yours", path.display());
    fs::create_dir_all(path.parent().expect("it is in the cache")).with_context(failed)?;
    let file = File::create(path).with_context(failed)?;
    let mut notice = Some("Waiting for another Alala that is doing the same setup.");
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => notice.take().into_iter().for_each(progress),
            Err(TryLockError::Error(error)) => return Err(error).with_context(failed),
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

/// Marks a folder as used now, and removes the builds beside it that have long lain unused.
pub fn prune_beside(used: &Path) -> io::Result<()> {
    File::open(used)?.set_modified(SystemTime::now())?;
    for entry in fs::read_dir(used.parent().expect("it is in the cache"))? {
        let entry = entry?;
        let (path, found) = (entry.path(), entry.metadata()?);
        if is_build(&path) && found.modified()?.elapsed().is_ok_and(|unused| unused > KEPT_UNUSED) {
            if found.is_dir() { fs::remove_dir_all(path)? } else { fs::remove_file(path)? }
        }
    }
    Ok(())
}

/// Builds are named by a hash. The user may have chosen a cache that holds other things too.
fn is_build(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
    stem.len() == 16 && stem.iter().all(u8::is_ascii_hexdigit)
}
