//! Every write to the terminal. Only the functions that take `Styled` text let escapes through, and
//! that can only be made from inert text.

use std::env;
use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use console::Term;
use serde::Serialize;

pub use crate::render::terminal::{ACCENT, BOLD, DIM, PLAIN, Styled, WARNING};
use crate::render::{TextTable, inert_json};

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints a result as JSON, or calls `text` to print it.
    pub fn result(self, value: &impl Serialize, text: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.json { json(value) } else { text() }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot write the result")]
pub struct WriteFailed(#[source] pub io::Error);

fn write_raw(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    Ok(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).map_err(WriteFailed)?)
}

/// To standard output, with no line break added.
pub fn write(text: &Styled) -> Result<()> {
    write_raw(&text.to_string())
}

pub fn line(text: Styled) -> Result<()> {
    write_raw(&format!("{text}\n"))
}

pub fn say(text: &str) -> Result<()> {
    line(Styled::plain(text))
}

pub fn json(value: &impl Serialize) -> Result<()> {
    json_part(&(serde_json::to_string(value)? + "\n"))
}

/// For JSON too large to hold at once.
pub fn json_part(json: &str) -> Result<()> {
    write_raw(&inert_json(json))
}

pub fn table(table: &TextTable) -> Result<()> {
    let lines = table.lines(width());
    line(Styled::new(&BOLD, &lines[0]))?;
    write(&Styled::plain(&lines[1..].iter().map(|line| format!("{line}\n")).collect::<String>()))
}

/// Labels and values, a pair to a line.
pub fn fields(fields: &[(&str, String)]) -> Styled {
    let width = fields.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    Styled::lines(fields.iter().map(|(label, value)| {
        let style = if label.starts_with("NEW") { WARNING.bold() } else { DIM };
        Styled::new(&style, &format!("  {label:width$}  ")).and(&PLAIN, value)
    }))
}

/// Writes `rows` over the last `stale` rows of the screen, the lowest of which has the cursor.
pub fn replace_rows(stale: usize, rows: &[Styled]) {
    let up = if stale > 1 { format!("\x1b[{}A", stale - 1) } else { String::new() };
    let rows = rows.iter().map(Styled::to_string).collect::<Vec<_>>().join("\x1b[K\n");
    // Clearing all below from the top left corner makes tmux save the screen.
    let clear = if rows.is_empty() { " \x1b[J\x1b[G\x1b[K" } else { "\x1b[J" };
    write_raw(&format!("{up}\x1b[G{rows}{clear}")).ok();
}

pub fn can_redraw() -> bool {
    io::stdout().is_terminal() && env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// The window's height and width.
pub fn size() -> (usize, usize) {
    let (height, width) = Term::stdout().size();
    (height.into(), width.into())
}

/// Wrapped to the window, if there is one.
pub fn fit(text: Styled) -> Styled {
    match width() {
        Some(width) => text.hang(width),
        None => text,
    }
}

/// None on a pipe, where nothing is cut to fit.
pub fn width() -> Option<usize> {
    Term::stdout().size_checked().map(|(_, columns)| columns.into())
}

/// To standard error. Progress that nobody can read is no reason to stop.
pub fn progress(text: Styled) {
    let text = if console::colors_enabled_stderr() { text.to_string() } else { text.unstyled() };
    io::stderr().write_all(format!("{text}\n").as_bytes()).ok();
}

pub fn error(message: &str) {
    progress(error_line(message));
}

pub fn error_line(message: &str) -> Styled {
    Styled::new(&BOLD.red().for_stderr(), "error: ").then(Styled::plain(message))
}
