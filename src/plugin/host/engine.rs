use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use wasmtime::component::Component;
use wasmtime::{Config, Enabled, Engine, OptLevel, PoolingAllocationConfig, Strategy, WasmBacktraceDetails};

use super::Guest;
use super::code_cache::CodeCache;
use crate::config::{Folders, Limits};
use crate::record::Digest;

/// How often running guests are interrupted, to count their time and let them be cancelled.
pub(super) const TICK: Duration = Duration::from_millis(20);

const CALLS_AT_ONCE: u32 = 16;
const MEMORIES_PER_CALL: u32 = 4;
const TABLES_PER_CALL: u32 = 8;
const INSTANCES_PER_CALL: u32 = 100;
pub(super) const TABLE_ELEMENTS: usize = 100_000;

/// Compiles components and keeps them ready to call.
pub struct Sandbox {
    engine: Engine,
    cache: Option<CodeCache>,
    limits: Limits,
    slots: Arc<Semaphore>,
    loaded: Mutex<HashMap<Digest, Guest>>,
}

impl Sandbox {
    pub fn new(folders: &Folders, limits: Limits) -> Result<Self> {
        Self::with(&config(), Some(folders), limits)
    }

    /// For components that are run once: it compiles several times faster, and keeps nothing.
    pub fn quick(limits: Limits) -> Result<Self> {
        let mut config = config();
        // Cranelift still compiles the trampolines.
        config.strategy(Strategy::Winch).cranelift_opt_level(OptLevel::None);
        Self::with(&config, None, limits)
    }

    fn with(config: &Config, folders: Option<&Folders>, limits: Limits) -> Result<Self> {
        let engine = Engine::new(config).map_err(anyhow::Error::from);
        let engine = engine
            .context("cannot start the plugin sandbox; it needs address space, so check `ulimit -v`")?;
        let weak = engine.weak();
        thread::Builder::new().name("epoch".into()).spawn(move || {
            thread::sleep(TICK);
            while weak.upgrade().map(|engine| engine.increment_epoch()).is_some() {
                thread::sleep(TICK);
            }
        })?;
        let cache = folders.map(|folders| CodeCache::new(folders, &engine));
        let slots = Arc::new(Semaphore::new(CALLS_AT_ONCE as usize));
        Ok(Self { engine, cache, limits, slots, loaded: Mutex::default() })
    }

    /// Loads a component, whose hash is `digest`. It is compiled only the first time on a machine.
    pub async fn load(&self, digest: Digest, component: Cow<'static, [u8]>) -> Result<Guest> {
        if let Some(guest) = self.loaded.lock().expect("no holder panics").get(&digest) {
            return Ok(guest.clone());
        }
        let compiled = match self.cache.as_ref().and_then(|cache| cache.get(digest)) {
            Some(compiled) => compiled,
            None => {
                let (engine, cache) = (self.engine.clone(), self.cache.clone());
                // A cache that cannot be written costs time, not the answer.
                let keep = move |compiled: &Component| drop(cache.map(|cache| cache.put(digest, compiled)));
                spawn_blocking(move || compile(&engine, &component).inspect(keep)).await??
            }
        };
        let guest = Guest::link(&self.engine, &compiled, self.limits, self.slots.clone())?;
        if self.cache.is_some() {
            self.loaded.lock().expect("no holder panics").insert(digest, guest.clone());
        }
        Ok(guest)
    }
}

fn compile(engine: &Engine, wasm: &[u8]) -> Result<Component> {
    Component::from_binary(engine, wasm).map_err(|error| {
        let cause = format!("{error:#}");
        anyhow!("its WASM is damaged, or needs more than the sandbox gives; rebuild it: {cause:.300}")
    })
}

fn config() -> Config {
    // Reusing slots, and resetting only the pages that a call touched, makes a fresh instance cheap.
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(CALLS_AT_ONCE)
        .total_stacks(CALLS_AT_ONCE)
        .max_core_instances_per_component(INSTANCES_PER_CALL)
        .total_core_instances(CALLS_AT_ONCE * INSTANCES_PER_CALL)
        .max_memories_per_component(MEMORIES_PER_CALL)
        .max_memories_per_module(MEMORIES_PER_CALL)
        .total_memories(CALLS_AT_ONCE * MEMORIES_PER_CALL)
        .max_tables_per_component(TABLES_PER_CALL)
        .max_tables_per_module(TABLES_PER_CALL)
        .total_tables(CALLS_AT_ONCE * TABLES_PER_CALL)
        .table_elements(TABLE_ELEMENTS)
        .linear_memory_keep_resident(256 << 10)
        .table_keep_resident(64 << 10)
        .pagemap_scan(Enabled::Auto);
    let mut config = Config::new();
    config
        .allocation_strategy(pool)
        .epoch_interruption(true)
        .wasm_backtrace_details(WasmBacktraceDetails::Disable)
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        // Only a debugger reads these tables, and each start would register them.
        .native_unwind_info(false);
    config
}
