//! Runs whichever list of operations the host has written into its memory. It has no `plugin.toml`,
//! since without a list it is not a plugin.

mod charset;
mod more;
mod reply;
mod request;

use std::slice;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicUsize};

use alala_sdk::Toolbox;
use alala_sdk::prelude::*;
use alala_types::ToolDescription;
use alala_types::openapi::{Api, Operation};

use crate::request::Request;

/// Where the JSON of an [`Api`] lies. Atomics keep the compiler from assuming the first values.
#[repr(C)]
pub struct Span {
    start: AtomicPtr<u8>,
    length: AtomicUsize,
}

/// The host finds this by its name, and fills it in with a data segment.
#[unsafe(no_mangle)]
pub static ALALA_OPERATIONS: Span =
    Span { start: AtomicPtr::new(std::ptr::dangling_mut()), length: AtomicUsize::new(0) };

fn api() -> Api {
    let Span { start, length } = &ALALA_OPERATIONS;
    // SAFETY: the span is empty, or lies in pages that the host added and that the allocator never hands out.
    let json = unsafe { slice::from_raw_parts(start.load(Relaxed), length.load(Relaxed)) };
    serde_json::from_slice(json).expect("the host wrote a list of operations")
}

struct Operations;

impl Toolbox for Operations {
    fn tools(&self) -> Vec<ToolDescription> {
        api().operations.into_iter().map(|operation| operation.tool).collect()
    }

    fn run(&self, tool: &str, arguments: &str) -> Option<Result<Output>> {
        let api = api();
        let operation = api.operations.iter().find(|operation| operation.tool.name == tool)?;
        Some(call(&api, operation, arguments))
    }
}

fn call(api: &Api, operation: &Operation, arguments: &str) -> Result<Output> {
    let Request { target, headers } = Request::new(operation, &serde_json::from_str(arguments)?)?;
    let request = http::get(format!("{}{target}", api.server)).header("accept", &operation.accept);
    let request = headers.iter().fold(request, |request, (name, value)| request.header(name, value));
    let text = reply::read(&request.send()?.success()?)?;
    Ok(Output::new(text).title(format!("{}: {}", api.title, operation.tool.name)).credit(&api.credit))
}

alala_sdk::plugin!(toolbox = Operations);
