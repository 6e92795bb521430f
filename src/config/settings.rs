use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::Path;
use std::str::FromStr;

use anyhow::Result;
use serde::Deserialize;
use serde::de::IntoDeserializer;
use wildmatch::WildMatch;

use super::{Dollars, Limits, Prices, parse_toml, read_if_present};
use crate::record::Origin;

/// `config.toml`. An unknown key is an error, so that a typo never passes for a setting.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// As `provider/model` or `group/ID`.
    pub model: Option<String>,
    pub thinking: Option<Thinking>,
    /// For one question.
    pub max_cost: Option<Dollars>,
    /// Whether the model reviews the figures that the rules cannot decide.
    pub review: bool,
    pub providers: BTreeMap<String, ProviderConfig>,
    pub groups: BTreeMap<String, Group>,
    pub tools: BTreeMap<String, Permission>,
    pub mirrors: BTreeMap<Origin, Mirror>,
    pub limits: Limits,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            model: None,
            thinking: None,
            max_cost: None,
            review: true,
            providers: BTreeMap::new(),
            groups: BTreeMap::new(),
            tools: BTreeMap::new(),
            mirrors: BTreeMap::new(),
            limits: Limits::default(),
        }
    }
}

/// A provider of the user's own, or changes to the preset of the same name.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProviderConfig {
    pub protocol: Option<Protocol>,
    pub base_url: Option<String>,
    pub api_key_env: Option<String>,
    pub context_window: Option<NonZeroU32>,
    pub prices: Option<Prices>,
}

/// Models that stand in for each other.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Group {
    pub strategy: Strategy,
    pub models: Vec<String>,
    /// How long a member that failed is asked last.
    pub cooldown_seconds: u32,
}

impl Default for Group {
    fn default() -> Self {
        Self { strategy: Strategy::Order, models: Vec::new(), cooldown_seconds: 60 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// The first member that works.
    Order,
    /// Each new conversation starts with the next member.
    Rotate,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Protocol {
    #[default]
    OpenaiChat,
    OpenaiResponses,
    Anthropic,
    Gemini,
}

/// How hard a model reasons before it answers. Each model gets the nearest setting that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Thinking {
    Off,
    Low,
    Medium,
    High,
}

impl FromStr for Thinking {
    type Err = serde::de::value::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::deserialize(text.trim().to_lowercase().into_deserializer())
    }
}

/// In order of strictness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Permission {
    Allow,
    Ask,
    Deny,
}

/// A copy of an API that is asked in its place.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "MirrorForm")]
pub struct Mirror {
    pub url: Origin,
    /// Whether the original's keys go to the copy.
    pub secrets: bool,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = r#"a mirror is a URL, or { url = "…", secrets = true }"#)]
enum MirrorForm {
    Url(String),
    Table {
        url: String,
        #[serde(default)]
        secrets: bool,
    },
}

impl TryFrom<MirrorForm> for Mirror {
    type Error = anyhow::Error;

    fn try_from(form: MirrorForm) -> Result<Self> {
        Ok(match form {
            MirrorForm::Url(url) => Self { url: url.parse()?, secrets: false },
            MirrorForm::Table { url, secrets } => Self { url: url.parse()?, secrets },
        })
    }
}

impl Config {
    /// Reads the file, or gives the defaults where there is none.
    pub fn load(file: &Path) -> Result<Self> {
        parse_toml(&read_if_present(file)?.unwrap_or_default(), file)
    }

    /// The rule for a tool's own name, else the strictest pattern that matches it.
    pub fn permission(&self, tool: &str) -> Permission {
        let matching = self.tools.iter().filter(|(pattern, _)| WildMatch::new(pattern).matches(tool));
        let rule = self.tools.get(tool).or_else(|| matching.map(|(_, permission)| permission).max());
        rule.copied().unwrap_or(Permission::Allow)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_link_is_an_error_and_no_file_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("config.toml");
        assert_eq!(Config::load(&file).unwrap().model, None);
        std::os::unix::fs::symlink("moved.toml", &file).unwrap();
        assert!(Config::load(&file).unwrap_err().to_string().contains("cannot read"));
    }

    #[test]
    fn an_exact_rule_beats_patterns_and_the_strictest_pattern_wins() {
        let rules = "[tools]\n'*' = 'ask'\n'fred_*' = 'deny'\nfred_search = 'allow'";
        let config: Config = toml::from_str(rules).unwrap();
        assert_eq!(config.permission("fred_search"), Permission::Allow);
        assert_eq!(config.permission("fred_series"), Permission::Deny);
        assert_eq!(config.permission("files_read"), Permission::Ask);
        assert_eq!(Config::default().permission("files_read"), Permission::Allow);
    }
}
