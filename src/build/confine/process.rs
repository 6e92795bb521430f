//! Runs a command so that nothing it starts outlives the call.

use std::io::{self, PipeWriter};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::process::Child;

use super::transcript::Transcript;
use crate::config::{Limits, Seconds};

pub type OnLine<'a> = &'a (dyn Fn(&str) + Send + Sync);

#[derive(Debug)]
pub struct Finished {
    /// `None` if a signal or a limit ended it.
    pub status: Option<i32>,
    /// Standard output and error in the order written. A long one loses its middle, and says so.
    pub output: String,
    /// The limit that ended it, as a clause: "it ran for more than…".
    pub stopped: Option<String>,
}

impl Finished {
    /// The output of a command that succeeded; otherwise all that is known of the failure.
    pub fn into_result(self) -> Result<String, String> {
        let output = self.output.trim();
        match (self.status, self.stopped) {
            (Some(0), _) => Ok(output.to_owned()),
            (_, Some(limit)) => Err(format!("{output}\nStopped: {limit}.").trim().to_owned()),
            (_, None) if output.is_empty() => Err("It ended without a message.".into()),
            (_, None) => Err(output.to_owned()),
        }
    }
}

pub struct Bounds {
    pub time: Duration,
    too_slow: String,
    /// For a child that is not trusted with memory and output.
    pub limits: Option<Limits>,
}

impl Bounds {
    pub fn seconds(seconds: u64) -> Self {
        let too_slow = format!("it ran for more than {seconds} s");
        Self { time: Duration::from_secs(seconds), too_slow, limits: None }
    }

    pub fn limited(key: &str, seconds: Seconds, limits: &Limits) -> Self {
        let too_slow = format!("it ran for more than {} s (limits.{key})", seconds.0);
        Self { time: seconds.duration(), too_slow, limits: Some(*limits) }
    }

    /// The kernel's limits show only in how a process fails.
    fn explain(&self, status: ExitStatus, output: &str) -> Option<String> {
        const STARVED: [&str; 6] = [
            "memory allocation of",
            "out of memory",
            "memory exhausted",
            "cannot allocate",
            "MemoryError",
            "more memory than",
        ];
        let limits = self.limits.filter(|_| !status.success())?;
        if status.signal() == Some(libc::SIGXFSZ) || status.code() == Some(128 + libc::SIGXFSZ) {
            let most = limits.child_output_mib.0;
            return Some(format!("it wrote a file of more than {most} MiB (limits.child_output_mib)"));
        }
        let most = limits.child_memory_mib.0;
        let starved = STARVED.iter().any(|sign| output.contains(sign));
        starved.then(|| format!("it seems to need more than {most} MiB of memory (limits.child_memory_mib)"))
    }
}

pub async fn run(mut command: Command, bounds: &Bounds, on_line: Option<OnLine<'_>>) -> Result<Finished> {
    let group = Group::start().context("cannot start /bin/sh")?;
    let (reader, writer) = io::pipe()?;
    command.process_group(group.id.as_raw_pid()).stdin(Stdio::null());
    command.stdout(writer.try_clone()?).stderr(writer);
    let program = command.get_program().to_owned();
    let child = tokio::process::Command::from(command).spawn();
    let mut child = child.with_context(|| format!("cannot start {}", program.display()))?;

    let mut transcript = Transcript::default();
    let pipe = Receiver::from_owned_fd(reader.into())?;
    let work = async {
        let exit = async {
            let status = child.wait().await;
            // What it left in the background would hold the pipe open.
            group.end();
            status
        };
        let listen = async {
            let flooded = listen(pipe, &mut transcript, bounds, on_line).await;
            if !matches!(flooded, Ok(None)) {
                group.end();
            }
            flooded
        };
        tokio::try_join!(exit, listen)
    };
    let ended = tokio::time::timeout(bounds.time, work).await.ok().transpose()?;
    let output = transcript.text();
    let (status, stopped) = match ended {
        Some((status, None)) => (status.code(), bounds.explain(status, &output)),
        Some((_, flooded)) => (None, flooded),
        None => (None, Some(bounds.too_slow.clone())),
    };
    Ok(Finished { status, output, stopped })
}

/// Reads to the end, or to the limit, which it then describes.
async fn listen(
    mut pipe: Receiver,
    transcript: &mut Transcript,
    bounds: &Bounds,
    on_line: Option<OnLine<'_>>,
) -> io::Result<Option<String>> {
    let mut unread = Vec::with_capacity(1 << 16);
    loop {
        let count = pipe.read_buf(&mut unread).await?;
        if count == 0 {
            return Ok(None);
        }
        transcript.push(&unread[unread.len() - count..]);
        let most = bounds.limits.map(|limits| limits.child_output_mib);
        if let Some(most) = most.filter(|most| transcript.printed > most.bytes()) {
            return Ok(Some(format!("it printed more than {} MiB (limits.child_output_mib)", most.0)));
        }
        match on_line {
            Some(on_line) => {
                let whole = unread.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
                String::from_utf8_lossy(unread.drain(..whole).as_slice()).lines().for_each(on_line);
            }
            None => unread.clear(),
        }
    }
}

/// A process group that ends when this is dropped. Its leader waits on a pipe from Alala and ends
/// the group when that closes, which covers Alala being killed.
struct Group {
    id: Pid,
    /// Never waited for while this lives, so the id cannot pass to another process.
    _leader: Child,
    _lifeline: PipeWriter,
}

impl Group {
    fn start() -> io::Result<Self> {
        let (reader, lifeline) = io::pipe()?;
        let leader = tokio::process::Command::new("/bin/sh")
            .args(["-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"])
            .env_clear()
            .process_group(0)
            .stdin(reader)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let id = leader.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        Ok(Self { id: id.expect("it was not waited for"), _leader: leader, _lifeline: lifeline })
    }

    fn end(&self) {
        // This fails only when all have ended already.
        let _ = kill_process_group(self.id, Signal::KILL);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.end();
    }
}
