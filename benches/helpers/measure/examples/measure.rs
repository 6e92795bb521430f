//! `measure REPORT COMMAND…` runs a command and writes what it cost to `REPORT`, as JSON.
//!
//! On Linux a child's peak memory starts from its parent's size, so the parent must be this small.

use std::error::Error;
use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

/// macOS counts peak memory in bytes, Linux in KiB.
const UNITS_PER_MIB: f64 = if cfg!(target_os = "macos") { 1024.0 * 1024.0 } else { 1024.0 };

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [report, program, arguments @ ..] = arguments.as_slice() else {
        return Err("usage: measure REPORT COMMAND…".into());
    };

    let start = Instant::now();
    let status = Command::new(program).args(arguments).status()?;
    let wall = start.elapsed().as_secs_f64() * 1e3;

    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let cpu = (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e3;
    let peak = usage.max_rss() as f64 / UNITS_PER_MIB;
    fs::write(report, format!(r#"{{"wall_ms": {wall}, "cpu_ms": {cpu}, "peak_mib": {peak}}}"#))?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
