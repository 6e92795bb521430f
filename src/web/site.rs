use std::fs;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use axum::extract::State;

use super::turns::Turns;
use super::uploads::Uploads;
use crate::app::App;
use crate::config::Folders;
use crate::store::Store;

pub type Shared = State<Arc<Site>>;

/// What all requests share.
pub struct Site {
    folders: Folders,
    /// With the config file as it was read.
    app: Mutex<(Option<Vec<u8>>, Arc<App>)>,
    pub turns: Arc<Turns>,
    pub uploads: Uploads,
}

impl Site {
    pub fn open(folders: Folders) -> Result<Self> {
        let app = (fs::read(folders.config_file()).ok(), Arc::new(App::open(folders.clone())?));
        Ok(Self { folders, app: Mutex::new(app), turns: Arc::default(), uploads: Uploads::default() })
    }

    /// With the config as it is now. A running turn keeps the one that it began with.
    pub fn app(&self) -> Result<Arc<App>> {
        let config = fs::read(self.folders.config_file()).ok();
        let mut current = self.app.lock().expect("no holder panics");
        if current.0 != config {
            *current = (config, Arc::new(App::open(self.folders.clone())?));
        }
        Ok(current.1.clone())
    }

    pub fn store(&self) -> Result<Store> {
        Store::open(&self.folders)
    }

    /// The store, and the whole id of one of its conversations.
    pub fn find(&self, id: &str) -> Result<(Store, String)> {
        let store = self.store()?;
        let id = store.conversation_id(id)?;
        Ok((store, id))
    }
}
