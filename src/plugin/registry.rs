use std::collections::BTreeMap;
use std::fs::{self, File};
use std::mem;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustix::fs::{CWD, RenameFlags, renameat_with};
use serde::{Deserialize, Serialize};

use super::loaded::Location;
use super::{Catalogue, Listing, Package, Plugin, Registered, Snapshot, bundled, check_grants};
use crate::config::{Folders, cannot_write, read_if_present, write_atomically};
use crate::record::{Origin, OriginGrant};

/// The plugins folder: one index, and a folder for each kept version. Replacing the index is the
/// single step that installs, so no half plugin is ever loaded.
#[derive(Clone, Debug)]
pub struct Registry {
    folder: PathBuf,
}

const INDEX: &str = "index.json";
/// Where a version is written before it gets its name. No plugin can be called this.
const STAGING: &str = ".alala-partial";

type Index = BTreeMap<String, State>;

/// A field from a newer release is refused, where writing the index again would drop it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct State {
    installed: Option<Listing>,
    previous: Option<Listing>,
    disabled: bool,
    added_origins: Vec<OriginGrant>,
}

impl State {
    fn has_other_version(&self, name: &str) -> bool {
        self.previous.is_some() || (self.installed.is_some() && bundled::has(name))
    }
}

impl Registry {
    pub fn new(folders: &Folders) -> Self {
        Self { folder: folders.home.join("plugins") }
    }

    pub fn catalogue(&self) -> Result<Catalogue> {
        self.catalogue_of(self.read()?)
    }

    /// Installs or replaces a plugin, and keeps the version that it replaces. A disabled one stays so.
    pub fn install(&self, package: &Package) -> Result<()> {
        let (name, listing) = (&package.manifest.name, package.listing());
        self.update(name, |state, catalogue| {
            catalogue.check_fits(package)?;
            self.put(&package.files()?, &self.version_folder(name, &listing))?;
            if state.installed.as_ref().is_none_or(|installed| installed.pin != listing.pin) {
                state.previous = state.installed.take();
            }
            state.installed = Some(listing);
            if package.manifest.grants.stands_alone() {
                state.added_origins.clear();
            }
            Ok(())
        })
    }

    /// Swaps a plugin with the version before it, so doing it twice undoes it. A first local copy
    /// of a bundled plugin swaps with the bundled one.
    pub fn roll_back(&self, name: &str) -> Result<()> {
        self.update(name, |state, catalogue| {
            ensure!(state.has_other_version(name), "{name} has no earlier version to go back to");
            if let Some(previous) = &state.previous {
                catalogue.check_tools_are_free(name, previous)?;
                let location = Location::Installed(self.version_folder(name, previous));
                let earlier = Plugin::open(location, previous.pin, Vec::new())
                    .and_then(|earlier| earlier.component().map(|_| earlier))
                    .context("the earlier version is damaged")?;
                if earlier.manifest.grants.stands_alone() {
                    state.added_origins.clear();
                }
            }
            mem::swap(&mut state.installed, &mut state.previous);
            Ok(())
        })
    }

    /// Removes every installed version. Under a local copy, the bundled plugin comes back.
    pub fn remove(&self, name: &str) -> Result<()> {
        self.update(name, |state, _| {
            ensure!(
                state.installed.is_some(),
                "{name} is bundled; turn it off with `alala plugin disable {name}`"
            );
            let kept = State { installed: None, previous: None, ..state.clone() };
            *state = if bundled::has(name) { kept } else { State::default() };
            Ok(())
        })
    }

    pub fn set_enabled(&self, name: &str, enabled: bool) -> Result<()> {
        self.update(name, |state, _| {
            state.disabled = !enabled;
            Ok(())
        })
    }

    /// Adds an origin of the user's, or changes its methods.
    pub fn grant(&self, name: &str, grant: OriginGrant) -> Result<()> {
        self.update(name, |state, catalogue| {
            state.added_origins.retain(|added| added.url != grant.url);
            state.added_origins.push(grant);
            let mut grants = catalogue.get(name)?.open()?.manifest.grants;
            grants.origins.extend(state.added_origins.iter().cloned());
            check_grants(&grants)
        })
    }

    pub fn revoke(&self, name: &str, origin: &Origin) -> Result<()> {
        self.update(name, |state, _| {
            let removed = state.added_origins.extract_if(.., |added| added.url == *origin).count();
            ensure!(removed > 0, "you have not added {origin} to {name}; see `alala plugin show {name}`");
            Ok(())
        })
    }

    /// Makes a version's folder, whole.
    fn put(&self, files: &Snapshot, folder: &Path) -> Result<()> {
        let staging = self.folder.join(STAGING);
        files.write_into(&staging)?;
        let place = || {
            fs::create_dir_all(folder.parent().expect("it is in the plugin's folder"))?;
            // The same version may be there and in use, so swap it in one step where that can be done.
            if renameat_with(CWD, &staging, CWD, folder, RenameFlags::EXCHANGE).is_err() {
                if folder.exists() {
                    fs::remove_dir_all(folder)?;
                }
                fs::rename(&staging, folder)?;
            }
            File::open(folder.with_file_name("."))?.sync_data()
        };
        place().map_err(cannot_write(folder))
    }

    fn catalogue_of(&self, mut index: Index) -> Result<Catalogue> {
        let mut plugins = Vec::new();
        let mut add = |name: String, state: State, bundled: Option<Listing>| {
            let can_roll_back = state.has_other_version(&name);
            let installed =
                state.installed.map(|it| (Location::Installed(self.version_folder(&name, &it)), it));
            let found = installed.or_else(|| Some((Location::Bundled(name.clone()), bundled?)));
            if let Some((location, listing)) = found {
                let (enabled, added_origins) = (!state.disabled, state.added_origins);
                plugins.push(Registered { name, listing, enabled, can_roll_back, location, added_origins });
            }
        };
        for bundled in bundled::listings() {
            let (name, listing) = bundled?;
            let state = index.remove(&name).unwrap_or_default();
            add(name, state, Some(listing));
        }
        index.into_iter().for_each(|(name, state)| add(name, state, None));
        plugins.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Catalogue { plugins })
    }

    fn version_folder(&self, name: &str, listing: &Listing) -> PathBuf {
        self.folder.join(name).join(format!("{:.16}", listing.pin.digest()))
    }

    fn read(&self) -> Result<Index> {
        let file = self.folder.join(INDEX);
        serde_json::from_str(read_if_present(&file)?.as_deref().unwrap_or("{}")).ok().with_context(|| {
            format!(
                "{} is damaged or from a newer Alala; move it away, and install each plugin again from its folder beside it",
                file.display()
            )
        })
    }

    fn update(&self, name: &str, change: impl FnOnce(&mut State, &Catalogue) -> Result<()>) -> Result<()> {
        let lock = fs::create_dir_all(&self.folder).and_then(|()| File::open(&self.folder));
        let _lock = lock.and_then(|it| it.lock().map(|()| it)).map_err(cannot_write(&self.folder))?;
        let mut index = self.read()?;
        let catalogue = self.catalogue_of(index.clone())?;
        // Before the change it holds what a killed install left, and after it what was swapped out.
        let clear_staging = || fs::remove_dir_all(self.folder.join(STAGING)).ok();
        clear_staging();
        let changed = change(index.entry(name.to_owned()).or_default(), &catalogue);
        clear_staging();
        changed?;
        write_atomically(&self.folder.join(INDEX), &serde_json::to_vec(&index)?, true)?;
        self.drop_unused_versions(name, &index[name]);
        Ok(())
    }

    /// The change has been made by now, so what cannot be removed is no failure.
    fn drop_unused_versions(&self, name: &str, state: &State) {
        let kept = state.installed.iter().chain(&state.previous);
        let kept: Vec<_> = kept.map(|listing| self.version_folder(name, listing)).collect();
        let versions = fs::read_dir(self.folder.join(name)).into_iter().flatten().flatten();
        for unused in versions.map(|it| it.path()).filter(|path| !kept.contains(path)) {
            fs::remove_dir_all(unused).ok();
        }
    }
}
