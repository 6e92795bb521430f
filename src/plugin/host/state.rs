use std::sync::Arc;

use jiff::Timestamp;
use url::Url;
use wasmtime::ResourceLimiter;
use wasmtime::component::ResourceTable;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use super::Limit;
use super::engine::TABLE_ELEMENTS;
use crate::config::Limits;
use crate::net::Access;
use crate::plugin::{Attachments, Transport};
use crate::record::{Exchange, FileRead};
use crate::store::{TableSink, Tables};

/// All the authority of one call.
pub struct Call {
    pub access: Arc<Access>,
    pub transport: Option<Arc<dyn Transport>>,
    /// Used only if `access` has the `files` grant.
    pub attachments: Arc<Attachments>,
    pub tables: TableSink,
    /// A fixed time, for test cases.
    pub now: Option<Timestamp>,
}

impl Call {
    pub fn with_nothing_granted() -> Self {
        let tables = Tables::temporary().sink(1);
        Self { access: Arc::default(), transport: None, attachments: Arc::default(), tables, now: None }
    }
}

/// What the host saw a call do, however it ended.
pub struct CallRecord {
    pub tables: TableSink,
    pub exchanges: Vec<Exchange>,
    pub files: Vec<FileRead>,
    pub log: Vec<String>,
    /// Whether a request got no answer, as opposed to a refusal or an error status.
    pub unreachable: bool,
    /// The name of a key that a request needed and that is not set.
    pub missing_key: Option<String>,
}

pub(super) struct State {
    pub call: Call,
    pub limits: Limits,
    pub exchanges: Vec<Exchange>,
    pub files: Vec<FileRead>,
    pub log: Vec<String>,
    pub log_bytes: usize,
    pub requests: u32,
    pub unreachable: bool,
    pub missing_key: Option<String>,
    /// Under the `urls` grant, the only address that the plugin may ask for.
    pub only_url: Option<Url>,
    /// Rows that were refused. The call fails even if the plugin ignores the error.
    pub lost_rows: Option<String>,
    memory_bytes: usize,
    /// Made on first use, which for a Rust plugin is never.
    wasi: Option<Box<(WasiCtx, ResourceTable)>>,
}

impl State {
    pub fn new(call: Call, limits: Limits) -> Self {
        Self {
            call,
            limits,
            exchanges: Vec::new(),
            files: Vec::new(),
            log: Vec::new(),
            log_bytes: 0,
            requests: 0,
            unreachable: false,
            missing_key: None,
            only_url: None,
            lost_rows: None,
            memory_bytes: 0,
            wasi: None,
        }
    }

    pub fn into_record(self) -> CallRecord {
        let Self { call, exchanges, files, log, unreachable, missing_key, .. } = self;
        CallRecord { tables: call.tables, exchanges, files, log, unreachable, missing_key }
    }
}

/// Counts all of a component's memories together, where wasmtime's own limit is for each.
impl ResourceLimiter for State {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        let most = self.limits.call_memory_mib;
        self.memory_bytes = self.memory_bytes.saturating_add(desired - current);
        if self.memory_bytes > most.bytes() { Err(Limit::Memory(most.0).into()) } else { Ok(true) }
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        if desired > TABLE_ELEMENTS { Err(Limit::FunctionTable.into()) } else { Ok(true) }
    }
}

/// WASI with no variables, arguments, files or sockets, and with output thrown away.
impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let (ctx, table) = &mut **self.wasi.get_or_insert_with(|| {
            let mut wasi = WasiCtx::builder();
            wasi.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false).max_random_size(1 << 20);
            let mut table = ResourceTable::new();
            table.set_max_capacity(10_000);
            Box::new((wasi.build(), table))
        });
        WasiCtxView { ctx, table }
    }
}
