use std::collections::HashMap;
use std::num::NonZeroU32;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::record::Digest;

/// What keeps a confused model from running for ever.
pub struct Budget {
    steps: NonZeroU32,
    /// The config key for `steps`.
    setting: &'static str,
    repeats: NonZeroU32,
    steps_taken: u32,
    calls: HashMap<Digest, u32>,
    refused_repeats: u32,
}

impl Budget {
    pub fn new(steps: NonZeroU32, setting: &'static str, repeats: NonZeroU32) -> Self {
        Self { steps, setting, repeats, steps_taken: 0, calls: HashMap::new(), refused_repeats: 0 }
    }

    pub(super) fn take_step(&mut self) -> Result<()> {
        let Self { steps, setting, repeats, .. } = *self;
        ensure!(
            self.refused_repeats < repeats.get(),
            "stopped, because the model keeps repeating a call (limits.repeated_calls); ask in other words, or try another model"
        );
        ensure!(
            self.steps_taken < steps.get(),
            "stopped after {steps} steps (limits.{setting}); what was done is kept, so you can go on from there"
        );
        self.steps_taken += 1;
        Ok(())
    }

    /// Counts a call, and gives the reason to block it if it has been made too often.
    pub(super) fn count_call(&mut self, tool: &str, arguments: &Value) -> Option<String> {
        let mut arguments = arguments.clone();
        arguments.sort_all_objects();
        let count = self.calls.entry(Digest::of_parts([tool, &arguments.to_string()])).or_default();
        *count += 1;
        (*count > self.repeats.get()).then(|| {
            self.refused_repeats += 1;
            format!(
                "this exact call has already run {} times (limits.repeated_calls). Use its result, or do something else",
                self.repeats
            )
        })
    }

    pub(super) fn forget_calls(&mut self) {
        self.calls.clear();
        self.refused_repeats = 0;
    }
}
