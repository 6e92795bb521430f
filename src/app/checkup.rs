//! What works on this machine, and the remedy for what does not.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::App;
use crate::build::compiler::{self, Compiler};
use crate::build::confine;
use crate::config::{Config, Folders};
use crate::model::{NotStarted, Setup};
use crate::plugin::Registered;

#[derive(Debug, Serialize)]
pub struct Finding {
    pub part: &'static str,
    pub health: Health,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    /// Worth knowing, but it stops neither asking nor building.
    Note,
    StopsBuilding,
    StopsAsking,
}

impl Finding {
    fn new(part: &'static str, health: Health, message: impl Into<String>) -> Self {
        Self { part, health, message: message.into() }
    }

    fn failed(part: &'static str, health: Health, error: &anyhow::Error) -> Self {
        Self::new(part, health, format!("{error:#}"))
    }

    fn of(part: &'static str, if_failed: Health, outcome: Result<String>) -> Self {
        outcome
            .map_or_else(|error| Self::failed(part, if_failed, &error), |it| Self::new(part, Health::Ok, it))
    }
}

pub struct Checkup {
    /// With the default config if the user's is broken, so that the rest can still be checked.
    app: App,
    broken_config: Option<anyhow::Error>,
    failed_repair: Option<anyhow::Error>,
}

impl Checkup {
    pub fn new(folders: Folders) -> Self {
        let (config, broken_config) = match Config::load(&folders.config_file()) {
            Ok(config) => (config, None),
            Err(error) => (Config::default(), Some(error)),
        };
        Self { app: App::with(config, folders), broken_config, failed_repair: None }
    }

    pub fn app(&self) -> &App {
        &self.app
    }

    /// Gets a compiler and builds the SDK. `agrees` is told the plan for any large download.
    pub async fn repair(
        &mut self,
        progress: &(dyn Fn(&str) + Send + Sync),
        agrees: impl AsyncFn(&str) -> bool,
    ) {
        let folders = &self.app.folders;
        let repair = async {
            if let Err(missing) = compiler::locate(folders).await {
                compiler::fix(&missing, folders, progress, agrees).await?;
            }
            Compiler::prepare(folders, self.app.config.limits, progress).await
        };
        self.failed_repair = repair.await.err();
    }

    /// `setup` says whether a model may be started or downloaded.
    pub async fn findings(&self, setup: &dyn Setup) -> Vec<Finding> {
        let mut findings = vec![self.config(), self.model(setup).await];
        findings.push(self.store().unwrap_or_else(|it| Finding::failed("store", Health::StopsAsking, &it)));
        findings.extend(
            self.plugins().unwrap_or_else(|it| vec![Finding::failed("plugins", Health::StopsAsking, &it)]),
        );
        findings.extend(self.compiler().await);
        let proof = confine::prove(&self.app.config.limits).await;
        let held = |()| "a confined shell reached no outside file and no network".to_owned();
        findings.push(Finding::of("confinement", Health::StopsBuilding, proof.map(held)));
        findings
    }

    fn config(&self) -> Finding {
        let file = self.app.folders.config_file();
        match &self.broken_config {
            Some(error) => Finding::failed("config", Health::StopsAsking, error),
            None if file.exists() => Finding::new("config", Health::Ok, file.display().to_string()),
            None => {
                Finding::new("config", Health::Ok, format!("the defaults; there is no {}", file.display()))
            }
        }
    }

    async fn model(&self, setup: &dyn Setup) -> Finding {
        if self.broken_config.is_some() {
            return Finding::new("model", Health::Note, "not checked until the config is corrected");
        }
        let reached = async {
            let model = self.app.model(None, setup).await?;
            model.reach().await?;
            anyhow::Ok(format!("{}, whose server answers", model.name()))
        };
        match reached.await {
            Err(error) if error.is::<NotStarted>() => Finding::new(
                "model",
                Health::Note,
                format!("{error}; asking starts it, as does `alala doctor --fix`"),
            ),
            outcome => Finding::of("model", Health::StopsAsking, outcome),
        }
    }

    /// One damaged record stops no new question, so it is only a note.
    fn store(&self) -> Result<Finding> {
        let store = self.app.store()?;
        store.verify()?;
        let sound = store.verify_records().map(|()| self.app.folders.home.display().to_string());
        Ok(Finding::of("store", Health::Note, sound))
    }

    /// One plugin's trouble never stops the others, so it is only a note.
    fn plugins(&self) -> Result<Vec<Finding>> {
        self.app.sandbox()?;
        let catalogue = self.app.registry.catalogue()?;
        let (mut ready, mut notes) = (Vec::new(), Vec::new());
        for plugin in catalogue.plugins.iter().filter(|plugin| plugin.enabled) {
            match self.check_plugin(plugin) {
                Ok(()) => ready.push(plugin.name.as_str()),
                Err(error) => notes.push(Finding::failed("plugins", Health::Note, &error)),
            }
        }
        let summary = match ready.is_empty() {
            true => Finding::new("plugins", Health::Note, "none is ready; see `alala plugin list`"),
            false => Finding::new("plugins", Health::Ok, ready.join(", ")),
        };
        notes.insert(0, summary);
        Ok(notes)
    }

    fn check_plugin(&self, plugin: &Registered) -> Result<()> {
        let name = &plugin.name;
        for grant in plugin.verify()?.manifest.grants.needed_keys() {
            let is_set = self.app.secrets.get(name, grant)?.is_some();
            ensure!(is_set, "{name} needs a key; run `alala secret set {name} {}`", grant.name);
        }
        Ok(())
    }

    async fn compiler(&self) -> Vec<Finding> {
        let failed = |part, error| Finding::failed(part, Health::StopsBuilding, error);
        let toolchain = match compiler::locate(&self.app.folders).await {
            Ok(toolchain) => toolchain,
            Err(missing) => {
                let repair = self.failed_repair.as_ref().filter(|_| missing.is_fixable());
                return vec![failed("compiler", repair.unwrap_or(&missing.into()))];
            }
        };
        let sdk = match &self.failed_repair {
            Some(error) => failed("sdk", error),
            None if toolchain.has_sdk => Finding::new("sdk", Health::Ok, "built"),
            None => Finding::new(
                "sdk",
                Health::Note,
                "not built yet; the first build does that, as does `alala doctor --fix`",
            ),
        };
        let found = format!("{} at {}", toolchain.version, toolchain.rustc.display());
        vec![Finding::new("compiler", Health::Ok, found), sdk]
    }
}
