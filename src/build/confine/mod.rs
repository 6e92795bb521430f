//! Child processes that the operating system keeps to a folder: Build's shell, and the compiler.

#[cfg(target_os = "linux")]
mod linux;
mod probe;
pub(super) mod process;
#[cfg(target_os = "macos")]
mod seatbelt;
#[cfg(target_os = "linux")]
mod syscalls;
mod system;
#[cfg(test)]
pub(super) mod tests;
mod transcript;

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::available_parallelism;

use anyhow::{Context, Result};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

#[cfg(target_os = "linux")]
use linux::confined;
pub use probe::prove;
use process::Bounds;
pub use process::Finished;
#[cfg(target_os = "macos")]
use seatbelt::confined;

use crate::config::Limits;

/// What a child may open, beside the system's programs.
pub(super) struct Reach {
    /// The first is its working directory.
    pub writable: Vec<PathBuf>,
    pub readable: Vec<PathBuf>,
}

/// Runs a bash command in `folder`, with no network and a clean environment. Dropping the future
/// ends every process that the command started.
pub async fn shell(command: &str, folder: &Path, limits: &Limits) -> Result<Finished> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder; check TMPDIR")?;
    let reach = Reach { writable: vec![folder.into(), scratch.path().into()], readable: Vec::new() };
    let bounds = Bounds::limited("shell_seconds", limits.shell_seconds, limits);
    let mut bash = self::command(&system::bash()?, reach, &bounds)?;
    bash.args(["--noprofile", "--norc", "-c", "--", command]);
    bash.env("PATH", system::PATH).env("LANG", "C.UTF-8");
    bash.env("HOME", scratch.path()).env("TMPDIR", scratch.path());
    process::run(bash, &bounds, None).await
}

/// A command for `program` that starts confined, with an empty environment.
pub(super) fn command(program: &Path, reach: Reach, bounds: &Bounds) -> Result<Command> {
    let real =
        |path: &PathBuf| path.canonicalize().with_context(|| format!("cannot open {}", path.display()));
    let reach = Reach {
        writable: reach.writable.iter().map(real).collect::<Result<_>>()?,
        readable: system::readable(&reach.readable),
    };
    let mut command = confined(program, &reach)?;
    command.env_clear().current_dir(&reach.writable[0]);
    ration(&mut command, bounds);
    Ok(command)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn confined(_: &Path, _: &Reach) -> Result<Command> {
    anyhow::bail!("Alala can confine a build only on Linux and macOS; build there and install the result")
}

fn ration(command: &mut Command, bounds: &Bounds) {
    // The clock ends a child first, unless Alala itself is suspended.
    let cores = available_parallelism().map_or(1, usize::from) as u64;
    let rations = [
        (Resource::Cpu, Some((bounds.time.as_secs() + 1) * cores)),
        (Resource::Fsize, bounds.limits.map(|limits| limits.child_output_mib.bytes() as u64)),
        (Resource::Core, Some(0)),
        #[cfg(target_os = "linux")]
        (Resource::Data, bounds.limits.map(|limits| limits.child_memory_mib.bytes() as u64)),
    ];
    let apply = move || -> io::Result<()> {
        for (resource, wanted) in rations {
            let most = wanted.into_iter().chain(getrlimit(resource).maximum).min();
            setrlimit(resource, Rlimit { current: most, maximum: most })?;
        }
        Ok(())
    };
    // SAFETY: the closure makes system calls only, and neither allocates nor locks.
    unsafe { command.pre_exec(apply) };
}
