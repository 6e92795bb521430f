//! Questions to the person at the terminal.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Signal, getpid, kill_process};
use rustix::termios::{
    LocalModes, OptionalActions, QueueSelector, SpecialCodeIndex, tcflush, tcgetattr, tcsetattr,
};
use tokio::task::spawn_blocking;

use super::output::{self, Styled};
use crate::app::Cancelled;
use crate::config::Secret;
use crate::render::inert_line;

pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// A line typed after the question appeared. None at the end of input, or with no terminal: what
/// is piped in or typed ahead was not an answer to this question.
pub async fn ask(question: &str) -> Option<String> {
    if !is_interactive() {
        return None;
    }
    tcflush(io::stdin(), QueueSelector::IFlush).ok()?;
    write!(io::stderr(), "{} ", inert_line(question)).ok()?;
    let open = OpenLine;
    // A read that outlived a cancelled question would take the next line that is typed.
    while !spawn_blocking(has_input).await.ok()? {}
    let answer = read_line().ok()?.strip_suffix('\n')?.trim().to_owned();
    std::mem::forget(open);
    Some(answer)
}

/// Ends the line of a question that gets no answer.
struct OpenLine;

impl Drop for OpenLine {
    fn drop(&mut self) {
        writeln!(io::stderr()).ok();
    }
}

/// No unless the answer is yes. None with no terminal.
pub async fn confirm(question: &str) -> Option<bool> {
    let answer = ask(&format!("{question} [y/N]")).await.unwrap_or_default().to_lowercase();
    is_interactive().then_some(matches!(answer.as_str(), "y" | "yes"))
}

/// Typed unseen after `preface`, or piped in. Never an argument, which other users and the shell's history could see.
pub fn key(preface: &str) -> Result<Secret> {
    if !io::stdin().is_terminal() {
        return Secret::new(&io::read_to_string(io::stdin())?);
    }
    output::progress(output::fit(Styled::plain(preface)));
    Secret::new(&ask_unseen("Key (not shown):")?)
}

/// A line typed with the echo off. Ctrl-C ends the line, and becomes a signal only once the echo is
/// back on, or it would leave the user's shell without one.
fn ask_unseen(question: &str) -> Result<String> {
    let usual = tcgetattr(io::stdin())?;
    let (mut unseen, interrupt) = (usual.clone(), usual.special_codes[SpecialCodeIndex::VINTR]);
    unseen.local_modes -= LocalModes::ECHO | LocalModes::ISIG;
    unseen.special_codes[SpecialCodeIndex::VEOL] = interrupt;
    tcsetattr(io::stdin(), OptionalActions::Flush, &unseen)?;
    let line = write!(io::stderr(), "{} ", inert_line(question)).and_then(|()| read_line());
    tcsetattr(io::stdin(), OptionalActions::Flush, &usual)?;
    writeln!(io::stderr())?;
    if line.as_ref().is_ok_and(|line| line.ends_with(char::from(interrupt))) {
        kill_process(getpid(), Signal::INT)?;
        return Err(Cancelled.into());
    }
    Ok(line?)
}

/// Waits a moment for it.
fn has_input() -> bool {
    let moment = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };
    poll(&mut [PollFd::new(&io::stdin(), PollFlags::IN)], Some(&moment)).is_ok_and(|ready| ready > 0)
}

/// Straight from the terminal, because standard input's buffer could hold an earlier line.
fn read_line() -> io::Result<String> {
    let mut line = [0; 4096];
    let count = rustix::io::read(io::stdin(), &mut line)?;
    Ok(String::from_utf8_lossy(&line[..count]).into_owned())
}
