//! gzip and ZIP, with a limit on the expanded size.

use std::io::{self, Cursor, Read};

use alala_sdk::prelude::*;
use flate2::bufread::GzDecoder;
use zip::result::ZipError;

use crate::container::{GZIP_SIGNATURE, make_damage_error, make_encryption_error};

pub const MAX_EXPANDED_MEGABYTES: u64 = 200;
pub const MAX_EXPANDED_SIZE: u64 = MAX_EXPANDED_MEGABYTES * 1_000_000;

fn check_expanded_size(size: u64) -> Result<()> {
    ensure!(
        size <= MAX_EXPANDED_SIZE,
        "it expands to over {MAX_EXPANDED_MEGABYTES} MB; ask the user for a smaller extract"
    );
    Ok(())
}

/// Returns the concatenated members of a gzip file. Padding after the last member is ignored.
pub fn decompress_gzip(bytes: &[u8]) -> Result<Vec<u8>> {
    // Measuring first refuses an oversized file without allocating, and saves the slack of a growing buffer.
    let size = copy_gzip_members(bytes, &mut io::sink(), MAX_EXPANDED_SIZE)?;
    check_expanded_size(size)?;
    let mut expanded = Vec::with_capacity(size as usize);
    copy_gzip_members(bytes, &mut expanded, size)?;
    Ok(expanded)
}

/// Returns the expanded size, stopping one byte past `max_size`.
fn copy_gzip_members(mut input: &[u8], output: &mut dyn io::Write, max_size: u64) -> Result<u64> {
    let mut size = 0;
    loop {
        let mut member = GzDecoder::new(&mut input).take(max_size + 1 - size);
        size += io::copy(&mut member, output).map_err(|error| make_damage_error("gzip file", error))?;
        if size > max_size || !input.starts_with(GZIP_SIGNATURE) {
            return Ok(size);
        }
    }
}

/// A ZIP archive whose members declare at most [`MAX_EXPANDED_MEGABYTES`] in total.
#[derive(Clone)]
pub struct ZipArchive<'a>(zip::ZipArchive<Cursor<&'a [u8]>>);

impl<'a> ZipArchive<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let archive = Self::open_unbounded(bytes)?;
        let sizes =
            (0..archive.0.len()).filter_map(|index| Some(archive.0.by_index_data(index).ok()?.size()));
        check_expanded_size(sizes.fold(0, u64::saturating_add))?;
        Ok(archive)
    }

    pub(crate) fn open_unbounded(bytes: &'a [u8]) -> Result<Self> {
        zip::ZipArchive::new(Cursor::new(bytes)).map(Self).map_err(convert_zip_error)
    }

    /// Returns the names of the files, except for dot files and the metadata that macOS adds.
    pub fn member_names(&self) -> Vec<String> {
        let is_metadata = |segment: &str| {
            segment == "__MACOSX" || (segment.starts_with('.') && !matches!(segment, "." | ".."))
        };
        self.list_entries()
            .map(|(_, name)| name)
            .filter(|name| !name.ends_with(['/', '\\']) && !name.split(['/', '\\']).any(is_metadata))
            .collect()
    }

    pub fn read_member(&mut self, name: &str) -> Result<Vec<u8>> {
        // The index of `zip` misses names in the legacy encoding.
        let find_decoded = || self.list_entries().find(|(_, entry)| entry == name).map(|(index, _)| index);
        let index = self.0.index_for_name(name).or_else(find_decoded);
        self.read_entry(index.with_context(|| format!("it has no member named {name:?}"))?)
    }

    /// Returns the index and name of every entry.
    pub(crate) fn list_entries(&self) -> impl Iterator<Item = (usize, String)> {
        self.0.file_names().enumerate().filter_map(|(index, name)| Some((index, name.ok()?.into_owned())))
    }

    pub(crate) fn read_entry(&mut self, index: usize) -> Result<Vec<u8>> {
        let entry = self.0.by_index(index).map_err(convert_zip_error)?;
        let size = entry.size();
        let mut bytes = Vec::with_capacity(size as usize);
        entry.take(size + 1).read_to_end(&mut bytes).map_err(|error| convert_zip_error(error.into()))?;
        ensure!(bytes.len() as u64 == size, make_damage_error("ZIP archive", "a member's size is misstated"));
        Ok(bytes)
    }

    /// Opens an entry as a stream, which ends at the declared size.
    pub(crate) fn open_entry(&mut self, index: usize) -> Result<impl Read> {
        let entry = self.0.by_index(index).map_err(convert_zip_error)?;
        let size = entry.size();
        Ok(entry.take(size))
    }

    /// Checks the actual sizes, before the archive goes to a library that does not stop at the declared ones.
    pub(crate) fn check_actual_size(&mut self) -> Result<()> {
        let mut budget = MAX_EXPANDED_SIZE + 1;
        for index in 0..self.0.len() {
            let Ok(entry) = self.0.by_index(index) else { continue };
            let mut entry = entry.take(budget);
            // A damaged entry is an error only for the code that needs it.
            _ = io::copy(&mut entry, &mut io::sink());
            budget = entry.limit();
            check_expanded_size(MAX_EXPANDED_SIZE + 1 - budget)?;
        }
        Ok(())
    }
}

fn convert_zip_error(error: ZipError) -> Error {
    match error {
        ZipError::UnsupportedArchive(message) if message.contains("crypt") => make_encryption_error(),
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            anyhow!("it uses a ZIP feature that is not supported ({error}); ask the user to extract it")
        }
        _ => make_damage_error("ZIP archive or Office file", error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gzip_expansion_stops_past_the_limit() -> Result<()> {
        let mut member = Vec::new();
        flate2::read::GzEncoder::new(&[0; 100][..], flate2::Compression::fast()).read_to_end(&mut member)?;
        assert_eq!(copy_gzip_members(&member.repeat(9), &mut io::sink(), 900)?, 900);
        assert_eq!(copy_gzip_members(&member.repeat(9), &mut io::sink(), 250)?, 251);
        Ok(())
    }
}
