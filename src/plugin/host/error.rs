use std::num::NonZeroU32;

use wasmtime::Trap;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum CallError {
    /// The plugin's own message.
    #[error("{0}")]
    Reported(String),
    #[error("the plugin was stopped: {0}")]
    Limit(Limit),
    #[error("the plugin crashed: {0}")]
    Crashed(String),
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Limit {
    #[error("it computed for over {0} s (limits.call_cpu_seconds)")]
    Cpu(NonZeroU32),
    #[error("it took over {0} s (limits.call_seconds)")]
    Time(NonZeroU32),
    #[error("it wanted over {0} MiB of memory (limits.call_memory_mib)")]
    Memory(NonZeroU32),
    #[error("it made over {0} requests or file reads (limits.call_requests)")]
    Requests(NonZeroU32),
    #[error("its tables came to over {0} MiB (limits.call_tables_mib)")]
    Tables(NonZeroU32),
    #[error("its function tables grew past the limit")]
    FunctionTable,
    #[error("its calls nested past the stack limit")]
    Stack,
    #[error("its result is over the size limit; rows belong in tables, sent in batches")]
    Result,
    #[error("its log is over the size limit")]
    Log,
}

// Not derived, which would make the limit a source too and so print it twice.
impl From<Limit> for CallError {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl CallError {
    /// `last_log` is where the SDK puts a panic's message.
    pub(super) fn from_trap(error: &wasmtime::Error, last_log: Option<&String>) -> Self {
        match (error.downcast_ref::<Limit>(), error.downcast_ref::<Trap>(), last_log) {
            (Some(limit), ..) => Self::Limit(*limit),
            (_, Some(Trap::StackOverflow), _) => Self::Limit(Limit::Stack),
            (_, Some(Trap::UnreachableCodeReached), Some(line)) => Self::Crashed(format!("{line:.1000}")),
            // Wasmtime's error for too large a transfer has no public type.
            _ if error.root_cause().to_string().contains("too much data") => Self::Limit(Limit::Result),
            _ => Self::Crashed(format!("{:.300}", error.root_cause().to_string())),
        }
    }
}

#[test]
fn a_limit_is_named_once() {
    let error = anyhow::Error::from(CallError::from(Limit::Log));
    assert_eq!(format!("{error:#}"), "the plugin was stopped: its log is over the size limit");
}
