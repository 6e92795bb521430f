//! Money, as the config and the command line give it.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::record::Usage;

/// An amount of US dollars that is neither negative nor endless.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "f64")]
pub struct Dollars(f64);

const AMOUNT: &str = "give an amount in US dollars, such as 0.50";

impl Dollars {
    pub fn get(self) -> f64 {
        self.0
    }
}

impl TryFrom<f64> for Dollars {
    type Error = &'static str;

    fn try_from(amount: f64) -> Result<Self, Self::Error> {
        (amount.is_finite() && amount >= 0.0).then_some(Self(amount.abs())).ok_or(AMOUNT)
    }
}

impl FromStr for Dollars {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim().trim_start_matches('$').parse::<f64>().map_err(|_| AMOUNT)?.try_into()
    }
}

/// For a million tokens. The default is free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: Dollars,
    pub output: Dollars,
    /// Like `cache_write`, it is the price of input unless it is given.
    pub cache_read: Option<Dollars>,
    pub cache_write: Option<Dollars>,
}

impl Price {
    pub fn is_free(&self) -> bool {
        let rates = [Some(self.input), Some(self.output), self.cache_read, self.cache_write];
        rates.into_iter().flatten().all(|rate| rate.0 == 0.0)
    }

    /// None where it depends on counts that the provider did not give.
    pub fn of(&self, usage: Usage) -> Option<f64> {
        let fresh = usage.input.saturating_sub(usage.cache_read).saturating_sub(usage.cache_write);
        let parts = [
            (fresh, self.input),
            (usage.cache_read, self.cache_read.unwrap_or(self.input)),
            (usage.cache_write, self.cache_write.unwrap_or(self.input)),
            (usage.output, self.output),
        ];
        let cost = parts.iter().map(|(tokens, rate)| *tokens as f64 * rate.0).sum::<f64>() / 1e6;
        (usage.input > 0 || self.is_free()).then_some(cost)
    }
}

/// One price for all of a provider's models, or one for each by name.
#[derive(Clone, Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "prices are US dollars for a million tokens, as { input = 1.5, output = 6 } or \
                 { MODEL = { input = 1.5, output = 6 } }, with cache_read and cache_write optional"
)]
pub enum Prices {
    All(Price),
    Each(BTreeMap<String, Price>),
}

impl Prices {
    pub fn of(&self, model: &str) -> Option<Price> {
        match self {
            Self::All(price) => Some(*price),
            Self::Each(prices) => prices.get(model).copied(),
        }
    }
}
