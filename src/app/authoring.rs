//! What an author does with a plugin's folder.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::App;
use crate::agent::{Event, Events};
use crate::build::compiler::{CompileError, Profile};
use crate::build::gates::{self, Report};
use crate::build::scaffold;
use crate::config::Secrets;
use crate::plugin::openapi::{Choices, Conversion, Document, LARGEST_DOCUMENT, is_converted};
use crate::plugin::{Case, Live, Package, Recorded, Sandbox, Snapshot, Transport, check_plugin_name};
use crate::record::http_url;

impl App {
    /// Writes a new plugin's crate to `./name`.
    pub fn new_plugin(&self, name: &str) -> Result<()> {
        scaffold::write(self.free_folder(name)?, name)
    }

    /// Writes a plugin to `./name` from the OpenAPI description in a file or at an address.
    pub async fn convert_openapi(&self, place: &str, choices: &Choices) -> Result<Conversion> {
        let folder = self.free_folder(&choices.name)?;
        let conversion = async { Conversion::new(&self.read_openapi(place).await?, choices) }.await;
        let conversion = conversion.with_context(|| format!("cannot convert {place}"))?;
        let files = conversion.files()?;
        scaffold::make_folder(folder, || files.write_into(folder))?;
        Ok(conversion)
    }

    async fn read_openapi(&self, place: &str) -> Result<Document> {
        if let Some(url) = http_url(place) {
            return Document::parse(&self.broker.download(&url).await?, Some(url));
        }
        let mut bytes = Vec::new();
        File::open(place)?.take(LARGEST_DOCUMENT as u64 + 1).read_to_end(&mut bytes)?;
        Document::parse(&bytes, None)
    }

    fn free_folder<'a>(&self, name: &'a str) -> Result<&'a Path> {
        check_plugin_name(name)?;
        if let Some(taken) = self.registry.catalogue()?.find(name) {
            bail!("there is already a plugin called {}; choose another name", taken.name);
        }
        let folder = Path::new(name);
        ensure!(
            folder.symlink_metadata().is_err(),
            "./{name} already exists; move it, or choose another name"
        );
        Ok(folder)
    }

    /// Loads a plugin's folder, and says so if a built component stands in for its source.
    pub async fn open_folder(&self, folder: &Path, profile: Profile, events: &dyn Events) -> Result<Package> {
        let files = Snapshot::of_folder(folder)?;
        if let Some(notice) = component_notice(folder, &files) {
            events.emit(Event::Notice(&notice));
        }
        let package = self.package(files, profile, events).await;
        package.with_context(|| format!("cannot load the plugin in {}", folder.display()))
    }

    /// Loads a plugin's files, compiling them unless they include a built component.
    pub(super) async fn package(
        &self,
        mut files: Snapshot,
        profile: Profile,
        events: &dyn Events,
    ) -> Result<Package> {
        Package::manifest_of(&files)?;
        let Some(component) = Package::take_component(&mut files)? else {
            ensure!(
                files.get("src/lib.rs").is_some(),
                "there is neither a src/lib.rs to compile nor a built plugin.wasm"
            );
            let module = self.compiler(events).await?.compile(&files, profile).await.map_err(advise)?;
            return match profile {
                Profile::Quick => Package::new(files, module, &Sandbox::quick(self.config.limits)?).await,
                Profile::Optimised => Package::new(files, module, self.sandbox()?).await,
            };
        };
        Package::new(files, component, self.sandbox()?).await
    }

    /// The gates that Build's work passes. The live one runs only if asked for.
    pub async fn test(&self, package: &Package, live: bool) -> Result<Report> {
        let mut report = match is_converted(package) {
            true => gates::offline_but_coverage(package).await,
            false => gates::offline(package).await,
        };
        if live {
            let tools: Vec<_> = package.tool_names().collect();
            report.checks.extend(gates::live(package, &tools, &self.live(), &self.secrets).await?);
        }
        Ok(report)
    }

    /// Records each case into the folder and the package. One that fails is left as it was.
    pub async fn record(
        &self,
        package: &mut Package,
        folder: &Path,
    ) -> Result<Vec<(String, Result<Recorded>)>> {
        let plugin = &package.manifest.name;
        for grant in package.manifest.grants.needed_keys() {
            ensure!(
                self.secrets.get(plugin, grant)?.is_some(),
                "recording needs the key {}; put it in the variable {}",
                grant.name,
                Secrets::variable(plugin, &grant.name)
            );
        }
        let (mut outcomes, mut changes) = (Vec::new(), Snapshot::default());
        for (file, case) in Case::all(&package.source).collect::<Vec<_>>() {
            let outcome = async { case?.record(file, package, self.live(), &mut changes).await }.await;
            outcomes.push((file.to_owned(), outcome));
        }
        changes.files().try_for_each(|(path, bytes)| package.source.insert(path, bytes))?;
        changes.write_into(folder).context("cannot write the recordings")?;
        Ok(outcomes)
    }

    pub(super) fn live(&self) -> Arc<dyn Transport> {
        Arc::new(Live { broker: self.broker.clone(), replies: None })
    }
}

fn component_notice(folder: &Path, files: &Snapshot) -> Option<String> {
    let paths = || files.files().map(|(path, _)| path);
    let changed = |path: &&str| folder.join(path).metadata().and_then(|found| found.modified()).ok();
    let component = paths().find(|path| Package::is_component(path))?;
    let newest = paths().filter(|path| path.starts_with("src/")).max_by_key(changed)?;
    Some(match changed(&newest) > changed(&component) {
        true => format!("Using {component}, which is OLDER than {newest}. Build it again, or delete it."),
        false => format!("Using {component} as it is; src/ is not compiled."),
    })
}

fn advise(error: CompileError) -> anyhow::Error {
    const OTHER_CRATES: &str = "Alala compiles against alala_sdk, serde, serde_json and schemars only. \
        For another crate, add it to Cargo.toml and build the plugin yourself:\n  \
        cargo build --release --target wasm32-unknown-unknown\n  \
        cp target/wasm32-unknown-unknown/release/plugin.wasm .";
    let signs = ["unlinked crate", "undeclared crate", "can't find crate"];
    match error {
        CompileError::Rejected(errors) if signs.iter().any(|sign| errors.contains(sign)) => {
            anyhow!("{}\n\n{OTHER_CRATES}", errors.trim_end())
        }
        other => other.into(),
    }
}
