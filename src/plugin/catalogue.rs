use anyhow::{Context, Result, bail, ensure};

use super::loaded::Location;
use super::{Listing, Package, Plugin, same_name};
use crate::record::{OriginGrant, Replaced};

/// Every plugin, bundled or installed, as of one moment.
pub struct Catalogue {
    pub plugins: Vec<Registered>,
}

pub struct Registered {
    pub name: String,
    pub listing: Listing,
    pub enabled: bool,
    pub can_roll_back: bool,
    pub(super) location: Location,
    pub(super) added_origins: Vec<OriginGrant>,
}

impl Registered {
    pub fn is_bundled(&self) -> bool {
        matches!(self.location, Location::Bundled(_))
    }

    pub fn check_is_enabled(&self) -> Result<()> {
        ensure!(self.enabled, "{0} is disabled; turn it on with `alala plugin enable {0}`", self.name);
        Ok(())
    }

    pub fn open(&self) -> Result<Plugin> {
        Plugin::open(self.location.clone(), self.listing.pin, self.added_origins.clone())
            .with_context(|| format!("plugin {} is not loaded", self.name))
    }

    pub fn as_replaced(&self) -> Replaced {
        Replaced { digest: self.listing.pin.digest(), added_origins: self.added_origins.clone() }
    }

    /// Opens it and checks its component too, which otherwise waits for the first call.
    pub fn verify(&self) -> Result<Plugin> {
        let plugin = self.open()?;
        plugin.component().with_context(|| format!("plugin {} is not loaded", self.name))?;
        Ok(plugin)
    }
}

impl Catalogue {
    pub fn find(&self, name: &str) -> Option<&Registered> {
        self.plugins.iter().find(|plugin| same_name(&plugin.name, name))
    }

    pub fn get(&self, name: &str) -> Result<&Registered> {
        self.find(name).with_context(|| format!("there is no plugin {name:?}; see `alala plugin list`"))
    }

    pub fn owner(&self, tool: &str) -> Option<&Registered> {
        self.plugins.iter().find(|plugin| plugin.listing.tools.iter().any(|name| name == tool))
    }

    /// Refuses a package that could be taken for another plugin, or that has another's tool.
    pub fn check_fits(&self, package: &Package) -> Result<()> {
        let name = &package.manifest.name;
        if let Some(other) = self.find(name).filter(|other| other.name != *name) {
            bail!("{name} is too like the name of the plugin {}; choose another", other.name);
        }
        self.check_tools_are_free(name, &package.listing())
    }

    pub(super) fn check_tools_are_free(&self, name: &str, listing: &Listing) -> Result<()> {
        for tool in &listing.tools {
            if let Some(other) = self.owner(tool).filter(|other| other.name != name) {
                bail!("the plugin {} already has a tool called {tool}; rename it", other.name);
            }
        }
        Ok(())
    }
}
