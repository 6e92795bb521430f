//! Starting an Ollama that is installed but not running.

use std::env;
use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result};
use tokio::process::{Child, Command};
use url::{Host, Url};

use crate::model::provider::Environment;

/// Ollama's own default, 4,096 tokens on most machines, is too small for tools and their results.
pub const ROOMY_WINDOW: u32 = 16_384;

/// The installed program, if `url` is an address where it could listen.
pub fn find(url: &Url, environment: Environment<'_>) -> Option<PathBuf> {
    let path = environment("PATH").filter(|_| is_plain_loopback(url))?;
    env::split_paths(&path).map(|folder| folder.join("ollama")).find(|program| program.is_file())
}

/// Starts `ollama serve` so that it outlives us.
pub fn serve(program: PathBuf, url: &Url, environment: Environment<'_>) -> Result<Child> {
    let mut command = Command::new(program);
    command.arg("serve").env("OLLAMA_HOST", url.origin().ascii_serialization());
    command.envs(environment("PATH").map(|path| ("PATH", path)));
    let window = environment("OLLAMA_CONTEXT_LENGTH").unwrap_or_else(|| ROOMY_WINDOW.to_string());
    command.env("OLLAMA_CONTEXT_LENGTH", window);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: `setsid` is one system call, which is safe between fork and exec. It takes the server
    // out of reach of the terminal's Ctrl-C and hang-up.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    command.spawn().context("cannot start Ollama; run `ollama serve` to see why")
}

fn is_plain_loopback(url: &Url) -> bool {
    let loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    loopback && url.scheme() == "http" && url.path() == "/v1"
}
