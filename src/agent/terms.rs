use anyhow::{Context, Result, ensure};

use crate::config::{Config, Dollars, Thinking};
use crate::model::Model;
use crate::record::Spend;
use crate::render::dollars;

const SETTING: &str = "--max-cost, or max_cost in config.toml";

/// What the user has asked of every request of a turn.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terms {
    pub thinking: Option<Thinking>,
    pub max_cost: Option<Dollars>,
    /// What the turn has spent in another record, as the question that led to a coding pass has.
    pub spent_elsewhere: Spend,
}

impl Terms {
    pub fn of(config: &Config) -> Self {
        Self { thinking: config.thinking, max_cost: config.max_cost, spent_elsewhere: Spend::default() }
    }

    /// Fails unless a turn that has spent this much may make another request.
    pub fn allow(&self, model: &Model, mut spent: Spend) -> Result<()> {
        let Some(limit) = self.max_cost.map(Dollars::get) else { return Ok(()) };
        let unenforceable = || format!("the limit on cost cannot be kept ({SETTING})");
        if model.is_free().with_context(unenforceable)? {
            return Ok(());
        }
        spent += self.spent_elsewhere;
        let cost = spent
            .cost()
            .context("the cost of an earlier request is unknown, as its tokens or price were not given");
        let cost = cost.with_context(unenforceable)?;
        ensure!(
            cost < limit,
            "stopped, because this question has cost {} and its limit is {} ({SETTING}); \
             what was done is kept, so you can go on from there",
            dollars(cost),
            dollars(limit)
        );
        Ok(())
    }
}
