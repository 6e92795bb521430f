use std::collections::HashMap;
use std::path::PathBuf;
use std::{env, fmt};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Folders, read_if_present, rewrite};
use crate::record::SecretGrant;

/// A key. It has no `Display` or `Serialize`, so every use is a call to `expose`.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    /// Drops the white space that pasting adds.
    pub fn new(text: &str) -> Result<Self> {
        let key = text.trim();
        ensure!(!key.is_empty(), "the key is empty");
        ensure!(!key.contains(char::is_control), "the key has a line break or control character in it");
        Ok(Self(key.to_owned()))
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(…)")
    }
}

/// Plugins' keys. Each belongs to one plugin and one origin, so a plugin that is replaced or
/// pointed elsewhere does not inherit it.
#[derive(Clone, Debug)]
pub struct Secrets {
    file: PathBuf,
}

/// Stands for the plugin in the entry of a model provider's key. No plugin can have this name.
const PROVIDERS: &str = "(providers)";

/// A field from a newer release is refused, where writing the file again would drop it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    plugin: String,
    name: String,
    origin: String,
    value: String,
}

impl Stored {
    fn is_for(&self, plugin: &str, grant: &SecretGrant) -> bool {
        self.plugin == plugin && self.name == grant.name && self.origin == origin_of(grant)
    }
}

impl Secrets {
    pub fn new(folders: &Folders) -> Self {
        Self { file: folders.home.join("secrets.json") }
    }

    /// The variable that can hold a key. A plugin cannot choose it, or it could name the model's.
    pub fn variable(plugin: &str, name: &str) -> String {
        format!("ALALA_SECRET_{plugin}__{name}").replace('-', "_").to_ascii_uppercase()
    }

    pub fn get(&self, plugin: &str, grant: &SecretGrant) -> Result<Option<Secret>> {
        let variable = Self::variable(plugin, &grant.name);
        if let Some(value) = env::var(&variable).ok().filter(|value| !value.is_empty()) {
            return Secret::new(&value).context(variable).map(Some);
        }
        let found = self.read()?.into_iter().find(|key| key.is_for(plugin, grant));
        Ok(found.map(|key| Secret(key.value)))
    }

    pub fn set(&self, plugin: &str, grant: &SecretGrant, secret: &Secret) -> Result<()> {
        self.update(|keys| {
            keys.retain(|key| key.plugin != plugin || key.name != grant.name);
            let (plugin, name, value) = (plugin.to_owned(), grant.name.clone(), secret.expose().to_owned());
            keys.push(Stored { plugin, name, origin: origin_of(grant), value });
        })
    }

    /// Removes one key of a plugin, or all of them, and says how many there were.
    pub fn remove(&self, plugin: &str, name: Option<&str>) -> Result<usize> {
        let named = |key: &mut Stored| key.plugin == plugin && name.is_none_or(|name| key.name == name);
        let mut count = 0;
        self.update(|keys| count = keys.extract_if(.., named).count())?;
        Ok(count)
    }

    /// Removes the key that was stored for just this grant, if one was.
    pub fn forget(&self, plugin: &str, grant: &SecretGrant) -> Result<()> {
        self.update(|keys| keys.retain(|key| !key.is_for(plugin, grant)))
    }

    /// Model providers' keys, each by the variable that it stands in for.
    pub fn of_providers(&self) -> Result<HashMap<String, Secret>> {
        let keys = self.read()?.into_iter().filter(|key| key.plugin == PROVIDERS);
        Ok(keys.map(|key| (key.name, Secret(key.value))).collect())
    }

    /// With None, the key is forgotten.
    pub fn set_for_provider(&self, variable: &str, secret: Option<&Secret>) -> Result<()> {
        self.update(|keys| {
            keys.retain(|key| key.plugin != PROVIDERS || key.name != variable);
            keys.extend(secret.map(|secret| Stored {
                plugin: PROVIDERS.to_owned(),
                name: variable.to_owned(),
                origin: String::new(),
                value: secret.expose().to_owned(),
            }));
        })
    }

    fn read(&self) -> Result<Vec<Stored>> {
        self.parse(read_if_present(&self.file)?)
    }

    fn parse(&self, text: Option<String>) -> Result<Vec<Stored>> {
        // The parser's own message could quote a key.
        serde_json::from_str(text.as_deref().unwrap_or("[]")).ok().with_context(|| {
            format!(
                "{} is damaged or from a newer Alala; move it away and set the keys again with `alala secret set`",
                self.file.display()
            )
        })
    }

    fn update(&self, change: impl FnOnce(&mut Vec<Stored>)) -> Result<()> {
        rewrite(&self.file, |text| {
            let mut keys = self.parse(text)?;
            change(&mut keys);
            Ok(serde_json::to_string_pretty(&keys)?)
        })
    }
}

fn origin_of(grant: &SecretGrant) -> String {
    grant.origin.url().origin().ascii_serialization()
}
