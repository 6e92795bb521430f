//! The rows at the bottom of the screen that change during a turn: the text that is arriving, a
//! spinner, and what the user is typing. Nothing in them reaches the scrollback.

use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};
use std::{mem, thread};

use super::output::{self, ACCENT, DIM, Styled};
use crate::render::terminal::Draft;

const FRAME: Duration = Duration::from_millis(50);
const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];

#[derive(Clone, Default)]
pub struct Live(Arc<Mutex<Screen>>);

#[derive(Default)]
struct Screen {
    work: Option<Work>,
    is_hidden: bool,
    draft: Draft,
    /// The draft's last rows, and the window's size for which they were laid out.
    laid_out: Option<((usize, usize), Vec<Styled>)>,
    typing: Option<Styled>,
    /// What is on the screen, with the cursor at its end.
    painted: Vec<Styled>,
}

struct Work {
    label: String,
    since: Instant,
}

impl Live {
    /// Nothing is shown until there is work. It has a thread, since compiling holds up the runtime's.
    pub fn start() -> Self {
        let live = Self::default();
        let screen = Arc::downgrade(&live.0);
        thread::spawn(move || {
            while let Some(live) = Weak::upgrade(&screen).map(Self) {
                live.screen().paint();
                drop(live);
                thread::sleep(FRAME);
            }
        });
        live
    }

    pub fn begin(&self, label: &str) {
        self.screen().work.get_or_insert_with(|| Work { label: String::new(), since: Instant::now() });
        self.relabel(label);
    }

    pub fn relabel(&self, label: &str) {
        self.screen().work.iter_mut().for_each(|work| label.clone_into(&mut work.label));
    }

    pub fn end(&self) {
        let mut screen = self.screen();
        screen.work = None;
        screen.paint();
    }

    pub fn write(&self, text: &str) {
        let mut screen = self.screen();
        screen.draft.push(text);
        screen.laid_out = None;
    }

    pub fn take_draft(&self) -> Draft {
        let mut screen = self.screen();
        screen.laid_out = None;
        mem::take(&mut screen.draft)
    }

    pub fn show_typing(&self, typing: Styled) {
        self.screen().typing = Some(typing);
    }

    /// Clears the rows until the value is dropped, so that something else can be printed or asked.
    pub fn hide(&self) -> Hidden<'_> {
        let mut screen = self.screen();
        screen.is_hidden = true;
        screen.paint();
        Hidden(self)
    }

    fn screen(&self) -> MutexGuard<'_, Screen> {
        self.0.lock().expect("no holder panics")
    }
}

pub struct Hidden<'a>(&'a Live);

impl Drop for Hidden<'_> {
    fn drop(&mut self) {
        let mut screen = self.0.screen();
        screen.is_hidden = false;
        screen.paint();
    }
}

impl Screen {
    fn paint(&mut self) {
        let (height, width) = output::size();
        // Terminals differ in what follows a character in the last column.
        let rows = self.rows(height.saturating_sub(1), width.saturating_sub(1));
        if rows == self.painted {
            return;
        }
        let same = rows.iter().zip(&self.painted).take_while(|(new, old)| new == old).count();
        let kept = same.min(rows.len().min(self.painted.len()).saturating_sub(1));
        // In a window that has become narrower, a row takes several.
        let stale = self.painted[kept..].iter().map(|row| row.width().div_ceil(width).max(1)).sum();
        output::replace_rows(stale, &rows[kept..]);
        self.painted = rows;
    }

    fn rows(&mut self, height: usize, width: usize) -> Vec<Styled> {
        let Some(Work { label, since }) = self.work.as_ref().filter(|_| !self.is_hidden) else {
            return Vec::new();
        };
        let last = |mut rows: Vec<Styled>| rows.split_off(rows.len().saturating_sub(height));
        self.laid_out.take_if(|(size, _)| *size != (height, width));
        let (_, draft) = self.laid_out.get_or_insert_with(|| {
            let lines = last(self.draft.last_lines(width));
            ((height, width), last(lines.iter().flat_map(|line| line.rows(width)).collect()))
        });

        let elapsed = since.elapsed();
        let steering = if self.typing.is_some() { " · type to steer" } else { "" };
        let spinner = Styled::new(&ACCENT, SPINNER[(elapsed.as_millis() / 100) as usize % SPINNER.len()])
            .and(&ACCENT, &format!(" {label}"))
            .and(&DIM, &format!(" · {} s · Ctrl-C stops{steering}", elapsed.as_secs()));

        let gap = [Styled::default()];
        let mut rows = if draft.is_empty() { Vec::new() } else { [&gap[..], &draft[..]].concat() };
        rows.extend([Styled::default(), spinner.clip(width)]);
        rows.extend(self.typing.iter().flat_map(|typing| typing.rows(width)));
        last(rows)
    }
}
