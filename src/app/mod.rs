//! What every interface does: conversations, plugins and approvals. Interfaces add only input and output.

mod approval;
mod asking;
mod attachment_overview;
mod authoring;
mod building;
mod checkup;
mod client_calls;
mod exporting;
mod file_tree;
mod finding;
mod interface;
pub mod json_events;
mod keys;
mod live_check;
mod models;
mod not_installed;
mod plugins;
mod policy;
mod rerunning;

use std::sync::{Arc, OnceLock};
use std::thread;

use anyhow::{Result, anyhow};

pub use self::approval::{Amendment, Approval, Verdict, check_is_open};
pub use self::asking::{Ask, Cancelled, Settled};
pub use self::checkup::{Checkup, Finding, Health};
pub use self::exporting::{Export, Exported, Stored};
pub use self::interface::{Interface, Unattended};
pub use self::not_installed::NotInstalled;
pub use self::rerunning::{Rerun, RerunOutcome, RerunReport, StepReport};
use crate::config::{Config, Folders, Secrets};
use crate::explore::Services;
use crate::net::Broker;
use crate::plugin::{Registry, Sandbox, Schema};
use crate::store::Store;

/// One user's config, plugins and conversations.
pub struct App {
    pub folders: Folders,
    pub config: Config,
    pub registry: Registry,
    pub secrets: Secrets,
    broker: Arc<Broker>,
    sandbox: Arc<OnceLock<Result<Sandbox>>>,
}

impl App {
    pub fn open(folders: Folders) -> Result<Self> {
        Ok(Self::with(Config::load(&folders.config_file())?, folders))
    }

    fn with(config: Config, folders: Folders) -> Self {
        let (registry, secrets) = (Registry::new(&folders), Secrets::new(&folders));
        let broker = Arc::new(Broker::new(&config, &folders));
        Self { folders, config, registry, secrets, broker, sandbox: Arc::default() }
    }

    pub fn store(&self) -> Result<Store> {
        Store::open(&self.folders)
    }

    /// Started on first use, so that commands which run no plugin work anywhere.
    pub fn sandbox(&self) -> Result<&Sandbox> {
        let started = self.sandbox.get_or_init(|| Sandbox::new(&self.folders, self.config.limits));
        started.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    /// Starts on another thread what every turn needs, while this one finds the model and waits for the disk.
    pub(crate) fn warm_up(&self) {
        let (sandbox, folders, limits) = (self.sandbox.clone(), self.folders.clone(), self.config.limits);
        thread::spawn(move || {
            sandbox.get_or_init(|| Sandbox::new(&folders, limits));
            Schema::warm_up();
        });
    }

    fn services(&self, fresh: bool) -> Result<Services<'_>> {
        let Self { folders, config, registry, broker, .. } = self;
        Ok(Services { folders, config, registry, sandbox: self.sandbox()?, broker, fresh })
    }
}
