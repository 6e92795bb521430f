use anyhow::Result;
use async_trait::async_trait;

use crate::agent::Gate;
use crate::record::SecretGrant;

/// What Explore can get from the user in the middle of a turn.
#[async_trait]
pub trait Attendant: Gate {
    /// What they have typed since the turn began.
    fn take_typed(&self) -> Vec<String>;

    /// Asks for a key and stores it. False if none was given.
    async fn obtain_key(&self, plugin: &str, grant: &SecretGrant) -> Result<bool>;
}
