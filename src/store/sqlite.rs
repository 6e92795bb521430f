//! What both kinds of database share: how one is opened, and what the user is told when it fails.

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Error, Result, anyhow};
use rusqlite::{Connection, ErrorCode};

use crate::config::cannot_write;

/// Opens a database whose commits survive a killed process at once, and a power cut once synced.
pub fn connect(file: &Path) -> Result<Connection> {
    if !file.exists() {
        File::options().create(true).append(true).mode(0o600).open(file).map_err(cannot_write(file))?;
    }
    let db = Connection::open(file)?;
    db.busy_timeout(Duration::from_secs(30))?;
    db.pragma_update(None, "synchronous", "NORMAL")?;
    Ok(db)
}

/// Names the file and the remedy, if the fault is the file's or its disk's.
pub fn explain(error: Error, file: &Path, if_damaged: &str) -> Error {
    use rusqlite::Error::{InvalidColumnType, SqliteFailure, Utf8Error};
    let file = file.display();
    let code = match error.downcast_ref() {
        Some(SqliteFailure(failure, _)) => failure.code,
        Some(InvalidColumnType(..) | Utf8Error(..)) => ErrorCode::DatabaseCorrupt,
        _ => return error,
    };
    match code {
        ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase => anyhow!("{file} is damaged; {if_damaged}"),
        ErrorCode::DiskFull | ErrorCode::SystemIoFailure => {
            anyhow!("cannot write {file}: {error}; free some space and try again")
        }
        ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied => {
            anyhow!(
                "cannot write {file}, as even reading it needs; make its folder writable, or copy the home and set ALALA_HOME"
            )
        }
        ErrorCode::DatabaseBusy => anyhow!("another program keeps {file} locked; close it and try again"),
        _ => error,
    }
}
