use alala_types::{Description, ToolDescription};
use anyhow::{Context, Result, bail, ensure};

use super::names::tool_name;
use super::{Guest, Listing, Manifest, Pin, Sandbox, Snapshot, description, manifest};
use crate::record::Digest;

pub(super) const COMPONENT: &str = "plugin.wasm";
pub(super) const DESCRIPTION: &str = "description.json";

/// A plugin that has been loaded and has passed the rules for manifests and descriptions.
pub struct Package {
    pub manifest: Manifest,
    pub description: Description,
    /// Everything but the component.
    pub source: Snapshot,
    pub guest: Guest,
    pub pin: Pin,
    pub(super) component: Vec<u8>,
}

impl Package {
    /// `wasm` is a component, or a core module built with the SDK.
    pub async fn new(source: Snapshot, wasm: Vec<u8>, sandbox: &Sandbox) -> Result<Self> {
        let manifest = Self::manifest_of(&source)?;
        let component = wrap(wasm)?;
        let digest = Digest::of(&component);
        let guest = sandbox.load(digest, component.clone().into()).await?;
        let description = guest.describe().await?;
        description::check(&manifest.name, &description)?;
        let [manifest_file, description_file] = Self::texts(&source, &description).map(Digest::of);
        let pin = Pin { manifest: manifest_file, description: description_file, component: digest };
        Ok(Self { manifest, description, source, guest, pin, component })
    }

    pub fn manifest_of(source: &Snapshot) -> Result<Manifest> {
        let bytes = source.get(manifest::FILE).context("there is no plugin.toml, so this is not a plugin")?;
        let manifest = Manifest::parse(bytes)?;
        manifest.check().context(manifest::FILE)?;
        Ok(manifest)
    }

    pub fn is_component(path: &str) -> bool {
        path.ends_with(".wasm") && !path.contains('/')
    }

    /// Removes the built component from a plugin's files, if they have one.
    pub fn take_component(source: &mut Snapshot) -> Result<Option<Vec<u8>>> {
        let paths = source.files().map(|(path, _)| path.to_owned());
        match &paths.filter(|path| Self::is_component(path)).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [path] => Ok(source.remove(path)),
            several => bail!("there are several components ({}); keep one", several.join(", ")),
        }
    }

    pub fn tool_names(&self) -> impl Iterator<Item = &str> {
        self.description.tools.iter().map(|tool| tool.name.as_str())
    }

    /// A tool by its own or its full name.
    pub fn tool(&self, name: &str) -> Result<&ToolDescription> {
        let tools = &self.description.tools;
        let full_name = |tool: &&ToolDescription| tool_name(&self.manifest.name, &tool.name) == name;
        tools.iter().find(|tool| tool.name == name).or(tools.iter().find(full_name)).with_context(|| {
            let names: Vec<_> = self.tool_names().collect();
            format!("the plugin has no tool {name:?}, only {}", names.join(", "))
        })
    }

    pub fn listing(&self) -> Listing {
        Listing::new(&self.manifest, &self.description, self.pin)
    }

    /// The files that running the plugin needs, and that an install pins.
    pub fn pinned_files(&self) -> [(&'static str, Vec<u8>); 3] {
        let [manifest, description] = Self::texts(&self.source, &self.description);
        [(manifest::FILE, manifest), (DESCRIPTION, description), (COMPONENT, self.component.clone())]
    }

    /// The manifest and the description as they are stored.
    fn texts(source: &Snapshot, description: &Description) -> [Vec<u8>; 2] {
        let manifest = source.get(manifest::FILE).expect("it was parsed").to_vec();
        [manifest, serde_json::to_vec_pretty(description).expect("its keys are strings")]
    }

    /// Its source and pinned files together.
    pub fn files(&self) -> Result<Snapshot> {
        let mut files = self.source.clone();
        self.pinned_files().iter().try_for_each(|(path, bytes)| files.insert(path, &bytes[..]))?;
        Ok(files)
    }
}

fn wrap(wasm: Vec<u8>) -> Result<Vec<u8>> {
    const CORE_MODULE: &[u8] = b"\0asm\x01\0\0\0";
    ensure!(wasm.starts_with(b"\0asm"), "its {COMPONENT} is not WASM; rebuild it or download it again");
    if !wasm.starts_with(CORE_MODULE) {
        return Ok(wasm);
    }
    // Loading it validates it.
    let encoded = wit_component::ComponentEncoder::default()
        .validate(false)
        .module(&wasm)
        .and_then(|encoder| encoder.encode());
    encoded.context("the module is not a plugin; build it with alala-sdk for wasm32-unknown-unknown")
}
