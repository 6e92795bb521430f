//! A plugin as one file: a gzipped tar of its folder, the same bytes for the same files.

use std::io::Read;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

use super::Snapshot;
use super::snapshot::MOST_BYTES;

impl Snapshot {
    pub fn pack(&self) -> Result<Vec<u8>> {
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
        for (path, bytes) in self.files() {
            let mut header = tar::Header::new_gnu();
            header.set_size(bytes.len() as u64);
            header.set_mode(0o644);
            archive.append_data(&mut header, path, bytes)?;
        }
        Ok(archive.into_inner()?.finish()?)
    }

    /// Nothing is written to disk. A link or a path that climbs out refuses the whole pack, and
    /// files that a plugin has no use for are ignored.
    pub fn unpack(pack: impl Read) -> Result<Self> {
        let damaged = "it is damaged, too large, or not made by `alala plugin pack`";
        let mut archive = tar::Archive::new(GzDecoder::new(pack).take(2 * MOST_BYTES as u64));
        let mut snapshot = Self::default();
        for entry in archive.entries().context(damaged)? {
            let entry = entry.context(damaged)?;
            let (path, kind) =
                (String::from_utf8_lossy(&entry.path_bytes()).into_owned(), entry.header().entry_type());
            ensure!(
                !path.starts_with('/') && path.split('/').all(|part| part != ".."),
                "{path:.200} leads out of the pack"
            );
            ensure!(kind.is_file() || kind.is_dir(), "{path:.200} in the pack is a link or special file");
            let path = path.trim_start_matches("./");
            if kind.is_file() && Self::expects(path) {
                snapshot.insert(path, entry).context(damaged)?;
            }
        }
        // The checksum is at the very end.
        std::io::copy(&mut archive.into_inner(), &mut std::io::sink()).context(damaged)?;
        Ok(snapshot)
    }
}
