//! The files that the user attached, for a plugin that holds the `files` grant.

use crate::{Error, Result, host};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub path: String,
    /// In bytes.
    pub size: u64,
}

/// Every attached file, with attached folders walked.
pub fn entries() -> Result<Vec<Entry>> {
    host::entries().map_err(Error::msg)
}

/// Reads a file by its path as listed, or by its name if no other file has it.
pub fn read(path: &str) -> Result<Vec<u8>> {
    host::read(path).map_err(Error::msg)
}
