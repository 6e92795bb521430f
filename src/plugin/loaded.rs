use std::borrow::Cow;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use alala_types::{Description, ToolDescription};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::names::tool_name;
use super::package::{COMPONENT, DESCRIPTION};
use super::{Guest, Manifest, Sandbox, Snapshot, bundled, manifest};
use crate::net::Access;
use crate::record::{Digest, Grants, OriginGrant};

/// The hashes of the files that the user approved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub manifest: Digest,
    pub description: Digest,
    pub component: Digest,
}

impl Pin {
    pub fn digest(&self) -> Digest {
        Digest::of_parts([self.manifest, self.description, self.component].map(|part| part.to_string()))
    }
}

/// Enough of a plugin to list it and to choose whether to offer it, without opening its files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub version: String,
    pub description: String,
    /// Full names.
    pub tools: Vec<String>,
    /// Its examples and tool descriptions, to match questions against.
    pub keywords: String,
    /// What its tools add to a request.
    pub bytes: usize,
    pub pin: Pin,
    /// Whether it is a bundled plugin that uses crates beside the SDK's, which Build cannot compile.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_cargo: bool,
}

impl Listing {
    pub(super) fn new(manifest: &Manifest, description: &Description, pin: Pin) -> Self {
        let texts = manifest.examples.iter().chain(description.tools.iter().map(|tool| &tool.description));
        Self {
            version: manifest.version.clone(),
            description: manifest.description.clone(),
            tools: description.tools.iter().map(|tool| tool_name(&manifest.name, &tool.name)).collect(),
            keywords: texts.map(|text| format!("{text:.300}")).collect::<Vec<_>>().join(" "),
            bytes: serde_json::to_vec(description).expect("its keys are strings").len(),
            pin,
            needs_cargo: false,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Location {
    Bundled(String),
    Installed(PathBuf),
}

/// An installed or bundled plugin whose manifest and description are the approved ones.
pub struct Plugin {
    pub manifest: Manifest,
    pub description: Description,
    /// Origins that the user added to the manifest's.
    pub added_origins: Vec<OriginGrant>,
    pub pin: Pin,
    location: Location,
}

impl Plugin {
    pub(super) fn open(location: Location, pin: Pin, added_origins: Vec<OriginGrant>) -> Result<Self> {
        let manifest = Manifest::parse(&location.read(manifest::FILE, pin.manifest)?)?;
        let description = serde_json::from_slice(&location.read(DESCRIPTION, pin.description)?)?;
        Ok(Self { manifest, description, added_origins, pin, location })
    }

    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    pub fn grants(&self) -> Grants {
        let mut grants = self.manifest.grants.clone();
        grants.origins.extend(self.added_origins.iter().cloned());
        grants
    }

    pub fn access(&self, fresh: bool) -> Arc<Access> {
        Arc::new(Access { grants: self.grants(), fresh, ..self.manifest.access() })
    }

    /// Its tools as a model sees them.
    pub fn tools(&self) -> impl Iterator<Item = ToolDescription> {
        let added: Vec<_> = self.added_origins.iter().map(|grant| grant.url.to_string()).collect();
        self.description.tools.iter().map(move |tool| ToolDescription {
            name: tool_name(self.name(), &tool.name),
            description: match &added[..] {
                [] => tool.description.clone(),
                _ => format!("{} The user also granted: {}", tool.description, added.join(", ")),
            },
            parameters: tool.parameters.clone(),
        })
    }

    /// The plugin's own name for a tool, from the full one.
    pub fn short_name<'a>(&self, tool: &'a str) -> Option<&'a str> {
        let short = tool.strip_prefix(self.name())?.strip_prefix('_')?;
        self.description.tools.iter().any(|tool| tool.name == short).then_some(short)
    }

    pub fn component(&self) -> Result<Cow<'static, [u8]>> {
        self.location.read(COMPONENT, self.pin.component)
    }

    /// Its files apart from the component.
    pub fn source(&self) -> Result<Snapshot> {
        let mut source = match &self.location {
            Location::Bundled(plugin) => Snapshot::unpack(bundled::file(plugin, "source.tar.gz")?)?,
            Location::Installed(folder) => Snapshot::of_folder(folder)?,
        };
        source.remove(COMPONENT);
        Ok(source)
    }

    pub async fn load(&self, sandbox: &Sandbox) -> Result<Guest> {
        // Read even if its machine code is cached, so that a changed file never goes unnoticed.
        let component = self.component()?;
        sandbox.load(self.pin.component, component).await
    }
}

impl Manifest {
    pub fn access(&self) -> Access {
        Access {
            plugin: self.name.clone(),
            grants: self.grants.clone(),
            requests_per_minute: self.requests_per_minute,
            requests_per_hour: self.requests_per_hour.clone(),
            cache_for: Duration::from_secs(self.cache_seconds.into()),
            fresh: false,
        }
    }
}

impl Location {
    fn read(&self, file: &str, pinned: Digest) -> Result<Cow<'static, [u8]>> {
        match self {
            Self::Bundled(plugin) => bundled::file(plugin, file).map(Cow::Borrowed),
            Self::Installed(folder) => {
                let bytes = fs::read(folder.join(file));
                let bytes = bytes.with_context(|| format!("its {file} cannot be read; install it again"))?;
                ensure!(
                    Digest::of(&bytes) == pinned,
                    "its {file} changed after it was approved; install it again"
                );
                Ok(Cow::Owned(bytes))
            }
        }
    }
}
