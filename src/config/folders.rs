use std::env;
use std::fs::{self, DirBuilder};
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};

use super::cannot_write;

/// Where Alala keeps things.
#[derive(Clone, Debug)]
pub struct Folders {
    /// Config, secrets, plugins and conversations.
    pub home: PathBuf,
    /// What can be rebuilt or fetched again.
    pub cache: PathBuf,
}

impl Folders {
    pub fn from_environment() -> Result<Self> {
        Ok(Self {
            home: private_folder("ALALA_HOME", dirs::data_dir())?,
            cache: private_folder("ALALA_CACHE", dirs::cache_dir())?,
        })
    }

    pub fn config_file(&self) -> PathBuf {
        self.home.join("config.toml")
    }

    /// The lines typed in the terminal.
    pub fn chat_history(&self) -> PathBuf {
        self.home.join("chat-history")
    }
}

fn private_folder(variable: &str, platform: Option<PathBuf>) -> Result<PathBuf> {
    let chosen = env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from);
    let folder = chosen.or_else(|| Some(platform?.join("alala")));
    let folder = path::absolute(folder.with_context(|| format!("there is no home folder; set {variable}"))?)?;
    DirBuilder::new().recursive(true).mode(0o700).create(&folder).with_context(|| {
        format!("cannot make the folder {}; set {variable} to one that you can write to", folder.display())
    })?;
    Ok(folder)
}

/// With all that is in it. One that is not there is no failure.
pub fn remove_folder(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other.map_err(cannot_write(folder)),
    }
}
