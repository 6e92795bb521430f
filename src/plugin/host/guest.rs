use std::sync::Arc;
use std::time::Duration;

use alala_types::{Description, Output};
use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use wasmtime::component::{Component, HasSelf, Linker};
use wasmtime::{Engine, Store, UpdateDeadline};

use super::bindings::{PACKAGE, Plugin, PluginPre, VERSION};
use super::engine::TICK;
use super::state::State;
use super::{Call, CallError, CallRecord, Limit};
use crate::config::Limits;
use crate::plugin::one_url::{access_to, url_argument};

/// The most that a guest can hand the host at once: a batch of rows or a request.
const LARGEST_TRANSFER: usize = 64 << 20;
const LARGEST_RESULT: usize = 4 << 20;

/// A compiled plugin, linked and ready to call.
#[derive(Clone)]
pub struct Guest {
    pre: PluginPre<State>,
    limits: Limits,
    slots: Arc<Semaphore>,
}

enum Export<'a> {
    Describe,
    Call { tool: &'a str, arguments: &'a str },
}

impl Guest {
    pub(super) fn link(
        engine: &Engine,
        component: &Component,
        limits: Limits,
        slots: Arc<Semaphore>,
    ) -> Result<Self> {
        let mut linker = Linker::new(engine);
        Plugin::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        let mut needs_wasi = false;
        for (name, _) in component.component_type().imports(engine) {
            needs_wasi |= name.starts_with("wasi:");
            let version = name.strip_prefix(PACKAGE).and_then(|rest| Some(rest.split_once('@')?.1));
            ensure!(
                version.is_none_or(|version| version == VERSION),
                "it imports {name}, but this Alala speaks version {VERSION}; rebuild it with the matching SDK"
            );
        }
        if needs_wasi {
            wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        }
        let pre = linker.instantiate_pre(component).and_then(PluginPre::new).map_err(|error| {
            anyhow!(
                "it does not fit the plugin world; rebuild it with the SDK or its WIT: {:.300}",
                format!("{error:#}")
            )
        })?;
        Ok(Self { pre, limits, slots })
    }

    pub async fn describe(&self) -> Result<Description> {
        self.run(Export::Describe, State::new(Call::with_nothing_granted(), self.limits))
            .await
            .0
            .context("it could not describe its tools")
    }

    /// Runs a tool, by the plugin's own name for it, on arguments that fit its schema.
    pub async fn call(
        &self,
        tool: &str,
        arguments: &Value,
        call: Call,
    ) -> (Result<Output, CallError>, CallRecord) {
        let mut state = State::new(call, self.limits);
        if state.call.access.grants.urls {
            match url_argument(arguments).and_then(|url| Ok((access_to(&url, &state.call.access)?, url))) {
                Ok((access, url)) => (state.call.access, state.only_url) = (Arc::new(access), Some(url)),
                Err(error) => return (Err(CallError::Reported(error.to_string())), state.into_record()),
            }
        }
        self.run(Export::Call { tool, arguments: &arguments.to_string() }, state).await
    }

    async fn run<T: DeserializeOwned>(
        &self,
        export: Export<'_>,
        state: State,
    ) -> (Result<T, CallError>, CallRecord) {
        let _slot = self.slots.acquire().await;
        let mut store = self.store(state);
        let running = async {
            let plugin = self.pre.instantiate_async(&mut store).await?;
            match export {
                Export::Describe => plugin.call_describe(&mut store).await.map(Ok),
                Export::Call { tool, arguments } => plugin.call_call(&mut store, tool, arguments).await,
            }
        };
        // Epochs cannot end a guest that waits in the host, so the clock runs out here.
        let ended = timeout(self.limits.call_seconds.duration(), running).await;
        let mut state = store.into_data();
        let result = match (ended, state.lost_rows.take()) {
            (Err(_), _) => Err(Limit::Time(self.limits.call_seconds.0).into()),
            (Ok(Err(trap)), _) => Err(CallError::from_trap(&trap, state.log.last())),
            (Ok(Ok(Err(message))), _) => Err(CallError::Reported(format!("{message:.2000}"))),
            (Ok(Ok(Ok(_))), Some(refusal)) => Err(CallError::Crashed(refusal)),
            (Ok(Ok(Ok(json))), None) if json.len() > LARGEST_RESULT => Err(Limit::Result.into()),
            (Ok(Ok(Ok(json))), None) => serde_json::from_str(&json).map_err(|error| {
                CallError::Crashed(format!("what it returned is malformed: {:.300}", error.to_string()))
            }),
        };
        (result, state.into_record())
    }

    fn store(&self, state: State) -> Store<State> {
        let mut store = Store::new(self.pre.engine(), state);
        store.limiter(|state| state);
        store.set_hostcall_fuel(LARGEST_TRANSFER);
        let (most, mut used) = (self.limits.call_cpu_seconds, Duration::ZERO);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(move |_| {
            used += TICK;
            if used > most.duration() {
                return Err(Limit::Cpu(most.0).into());
            }
            Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
        });
        store
    }
}
