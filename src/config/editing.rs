//! Changing `config.toml` and keeping the rest as the user wrote it.

use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item, Table, Value, value};

use super::rewrite;

pub fn set_default_model(file: &Path, name: &str) -> Result<()> {
    edit(file, |config| {
        let mut model = Value::from(name);
        if let Some(earlier) = config.get("model").and_then(Item::as_value) {
            *model.decor_mut() = earlier.decor().clone();
        }
        config["model"] = model.into();
    })
}

/// Adds the provider, as one that speaks OpenAI's chat protocol, or moves it.
pub fn set_provider_url(file: &Path, name: &str, base_url: &str) -> Result<()> {
    edit(file, |config| {
        let mut unlisted = Table::new();
        unlisted.set_implicit(true);
        let provider = config["providers"].or_insert(unlisted.into())[name].or_insert(Table::new().into());
        (provider["protocol"], provider["base_url"]) = (value("openai-chat"), value(base_url));
    })
}

fn edit(file: &Path, change: impl FnOnce(&mut DocumentMut)) -> Result<()> {
    rewrite(file, |text| {
        let config = text.unwrap_or_default().parse::<DocumentMut>();
        let mut config = config.with_context(|| format!("cannot change {}", file.display()))?;
        change(&mut config);
        Ok(config.to_string())
    })
}
