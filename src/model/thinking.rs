//! What a level of thinking means for one model. The data is in `presets.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use super::presets::{Listed, Preset};
use crate::config::Thinking;

/// The effort that turns thinking off. Each protocol has its own way to say so.
pub const NO_EFFORT: &str = "none";

static USUAL: LazyLock<[Setting; 4]> =
    LazyLock::new(|| [NO_EFFORT, "low", "medium", "high"].map(|word| Setting::Effort(word.into())));

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Setting {
    Effort(String),
    /// In tokens.
    Budget(u32),
    Switch(bool),
}

/// A model's settings for off, low, medium and high. One that cannot think has none.
#[derive(Clone, Copy)]
pub struct Dial {
    settings: &'static [Setting],
    listed: Option<&'static Listed>,
}

impl Dial {
    pub fn of(preset: &'static Preset, model: &str) -> Self {
        let undated = model.split_once("-20").map_or(model, |(name, _date)| name);
        let listed = preset.models.get(model).or_else(|| preset.models.get(undated));
        let own = listed.and_then(|listed| listed.thinking.as_deref());
        Self { settings: own.or(preset.thinking.as_deref()).unwrap_or(&*USUAL), listed }
    }

    pub fn at(self, level: Option<Thinking>) -> Option<&'static Setting> {
        self.settings.get(level? as usize)
    }

    pub fn may_think(self) -> bool {
        !self.settings.is_empty()
    }

    pub fn is_known_to_think(self) -> bool {
        self.listed.is_some() && self.may_think()
    }

    pub fn is_bound_to_prefix(self) -> bool {
        self.listed.is_some_and(|listed| listed.bound_thinking)
    }
}
