//! Which failures are tried again, and when.

use std::time::Duration;

use super::failure::{Cause, Failure};

/// A longer delay is reported, not slept through.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub struct Backoff {
    pub first_wait: Duration,
}

impl Default for Backoff {
    fn default() -> Self {
        Self { first_wait: Duration::from_millis(500) }
    }
}

impl Backoff {
    /// The wait before the next attempt, if there is to be one.
    pub fn wait(&self, failure: &Failure, attempts: u32) -> Option<Duration> {
        let allowed = match failure.cause {
            Cause::Busy | Cause::Interrupted => 5,
            Cause::Unreachable | Cause::RejectedCall => 3,
            Cause::Silent | Cause::Stalled => 2,
            _ => 1,
        };
        let doubling = || (self.first_wait * (1 << (attempts - 1))).mul_f64(0.75 + fastrand::f64() / 2.0);
        (attempts < allowed)
            .then(|| failure.delay.unwrap_or_else(doubling))
            .filter(|wait| *wait <= LONGEST_WAIT)
    }
}
