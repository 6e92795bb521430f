use std::num::NonZeroU32;
use std::time::Duration;

use serde::Deserialize;

/// The `[limits]` table. A message about a limit names its key.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub call_cpu_seconds: Seconds,
    pub call_seconds: Seconds,
    pub call_memory_mib: Mebibytes,
    pub call_requests: NonZeroU32,
    pub call_tables_mib: Mebibytes,
    pub response_mib: Mebibytes,
    pub file_mb: NonZeroU32,
    pub shell_seconds: Seconds,
    pub compile_seconds: Seconds,
    pub child_memory_mib: Mebibytes,
    pub child_output_mib: Mebibytes,
    pub sql_seconds: Seconds,
    pub sql_memory_mib: Mebibytes,
    pub explore_steps: NonZeroU32,
    pub build_steps: NonZeroU32,
    pub repeated_calls: NonZeroU32,
    pub result_characters: NonZeroU32,
    /// How long a model may send nothing at all. A local one reads its prompt in silence.
    pub model_silence_seconds: Seconds,
    /// How long it may send nothing but keep-alives.
    pub model_keep_alive_seconds: Seconds,
    /// The timeout of one review, retries included.
    pub review_seconds: Seconds,
}

impl Default for Limits {
    fn default() -> Self {
        let count = |count| NonZeroU32::new(count).expect("no default is zero");
        Self {
            call_cpu_seconds: Seconds(count(30)),
            call_seconds: Seconds(count(180)),
            call_memory_mib: Mebibytes(count(512)),
            call_requests: count(200),
            call_tables_mib: Mebibytes(count(2048)),
            response_mib: Mebibytes(count(64)),
            file_mb: count(200),
            shell_seconds: Seconds(count(60)),
            compile_seconds: Seconds(count(180)),
            child_memory_mib: Mebibytes(count(2048)),
            child_output_mib: Mebibytes(count(64)),
            sql_seconds: Seconds(count(10)),
            sql_memory_mib: Mebibytes(count(512)),
            explore_steps: count(40),
            build_steps: count(200),
            repeated_calls: count(3),
            result_characters: count(8000),
            model_silence_seconds: Seconds(count(600)),
            model_keep_alive_seconds: Seconds(count(900)),
            review_seconds: Seconds(count(300)),
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Seconds(pub NonZeroU32);

impl Seconds {
    pub fn duration(self) -> Duration {
        Duration::from_secs(self.0.get().into())
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Mebibytes(pub NonZeroU32);

impl Mebibytes {
    pub fn bytes(self) -> usize {
        (self.0.get() as usize) << 20
    }
}
