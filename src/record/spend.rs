use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::{Entry, Reply, Speaker, Usage};

/// What some requests to a model took. `input` includes the cached tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spend {
    pub requests: u64,
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
    /// In US dollars, for all but the `unpriced` requests.
    pub known_cost: f64,
    pub unpriced: u64,
}

impl Spend {
    /// In US dollars, if that of every request is known.
    pub fn cost(&self) -> Option<f64> {
        (self.unpriced == 0).then_some(self.known_cost)
    }
}

impl From<Usage> for Spend {
    fn from(Usage { input, cache_read, cache_write, output, cost }: Usage) -> Self {
        let (known_cost, unpriced) = (cost.unwrap_or_default(), cost.is_none().into());
        Self { requests: 1, input, cache_read, cache_write, output, known_cost, unpriced }
    }
}

impl AddAssign for Spend {
    fn add_assign(&mut self, other: Self) {
        *self = Self {
            requests: self.requests + other.requests,
            input: self.input.saturating_add(other.input),
            cache_read: self.cache_read.saturating_add(other.cache_read),
            cache_write: self.cache_write.saturating_add(other.cache_write),
            output: self.output.saturating_add(other.output),
            known_cost: (self.known_cost + other.known_cost).min(f64::MAX),
            unpriced: self.unpriced + other.unpriced,
        };
    }
}

/// What a conversation has used so far, summaries, reviews and coding passes included.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    /// From the user's last message on.
    pub turn: Spend,
    pub conversation: Spend,
    /// How many tokens of the window the last request and its reply filled, if the provider said
    /// and nothing was compacted since.
    pub context: Option<u64>,
}

impl Tally {
    pub fn count(&mut self, entry: &Entry) {
        let spend = match entry {
            Entry::User(message) if !message.steers => return self.turn = Spend::default(),
            Entry::Assistant(Reply { usage, speaker, .. }) if *speaker != Speaker::client() => {
                self.context = (usage.input > 0).then(|| usage.input.saturating_add(usage.output));
                Spend::from(*usage)
            }
            Entry::Compaction(compaction) => {
                self.context = None;
                compaction.spend
            }
            Entry::Built(spend) => *spend,
            Entry::Review(review) => review.spend,
            _ => return,
        };
        self.turn += spend;
        self.conversation += spend;
    }
}
