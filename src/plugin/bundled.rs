//! The plugins inside the binary. `scripts/bundle` builds them from `plugins/` into `bundled/`.

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};

use super::Listing;

static PLUGINS: Dir = include_dir!("$CARGO_MANIFEST_DIR/bundled/plugins");

pub(super) fn listings() -> impl Iterator<Item = Result<(String, Listing)>> {
    PLUGINS.dirs().map(|folder| {
        let name = folder.path().to_string_lossy().into_owned();
        let listing = serde_json::from_slice(file(&name, "listing.json")?)?;
        Ok((name, listing))
    })
}

pub(super) fn file(plugin: &str, name: &str) -> Result<&'static [u8]> {
    let file = PLUGINS.get_file(format!("{plugin}/{name}"));
    Ok(file.with_context(|| format!("{plugin} was bundled without {name}"))?.contents())
}

pub(super) fn has(plugin: &str) -> bool {
    PLUGINS.get_dir(plugin).is_some()
}
