use std::ffi::CStr;
use std::fs::File;
use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use rustix::process::{Pid, Signal, ioctl_tiocsctty, kill_process, setsid};
use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};

use super::{PATIENCE, wait_until};

pub const CTRL_C: &str = "\x03";
pub const CTRL_D: &str = "\x04";

/// A program in a real terminal of its own, 120 columns wide.
pub struct Pty {
    child: Child,
    keyboard: File,
    written: Arc<Mutex<Vec<u8>>>,
    emulator: Arc<Mutex<vt100::Parser>>,
    reader: JoinHandle<()>,
    /// How much of the screen earlier waits have used up.
    passed: usize,
}

impl Pty {
    pub fn spawn(command: Command) -> Self {
        Self::spawn_after("", command)
    }

    /// With these keys typed before the program starts.
    pub fn spawn_after(keys: &str, mut command: Command) -> Self {
        let (mut keyboard, terminal) = open();
        keyboard.write_all(keys.as_bytes()).unwrap();
        tcsetwinsize(&terminal, Winsize { ws_row: 40, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        let end = || terminal.try_clone().unwrap();
        command.env("TERM", "xterm-256color").stdin(end()).stdout(end()).stderr(end());
        // Only a controlling terminal turns Ctrl-C into a signal, and a job in the background hands down ignoring it.
        let take_control = || {
            // SAFETY: no handler is installed.
            unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
            Ok(setsid().and_then(|_| ioctl_tiocsctty(rustix::stdio::stdin()))?)
        };
        // SAFETY: these are system calls, which neither allocate nor lock.
        let child = unsafe { command.pre_exec(take_control) }.spawn().unwrap();

        let written = Arc::<Mutex<Vec<u8>>>::default();
        let (mut output, log) = (keyboard.try_clone().unwrap(), written.clone());
        let emulator = Arc::new(Mutex::new(vt100::Parser::new(to_nonzero(40), to_nonzero(120), 0)));
        let shown = emulator.clone();
        let reader = thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = output.read(&mut buffer) {
                let (mut log, mut shown) = (log.lock().unwrap(), shown.lock().unwrap());
                for part in buffer[..count].split_inclusive(|&byte| byte == b'n') {
                    log.extend(part);
                    shown.process(part);
                    // A line editor asks where the cursor is.
                    if log.ends_with(b"\x1b[6n") {
                        let (row, column) = shown.screen().cursor_position();
                        output.write_all(format!("\x1b[{};{}R", row + 1, column + 1).as_bytes()).ok();
                    }
                }
            }
        });
        Self { child, keyboard, written, emulator, reader, passed: 0 }
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Waits for text that comes after what was last waited for.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        let (mut found, deadline) = (None, Instant::now() + PATIENCE / 2);
        wait_until(&format!("the terminal shows {text:?}"), || {
            let is_too_late = self.reader.is_finished() || Instant::now() > deadline;
            found = self.screen()[self.passed..].find(text);
            found.is_some() || is_too_late
        });
        self.passed += found.unwrap_or_else(|| panic!("no {text:?} in:\n{}", self.screen())) + text.len();
        self
    }

    pub fn resize(&mut self, rows: u16, columns: u16) -> &mut Self {
        self.emulator.lock().unwrap().screen_mut().set_size(to_nonzero(rows), to_nonzero(columns));
        tcsetwinsize(&self.keyboard, Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 })
            .unwrap();
        self
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        self
    }

    /// What a person would see now, after all that was drawn over or erased.
    pub fn visible(&self) -> String {
        self.emulator.lock().unwrap().screen().contents()
    }

    /// Waits until the program has turned off the echo of what is typed.
    pub fn wait_until_unseen(&mut self) -> &mut Self {
        wait_until("echo is off", || !self.echoes());
        self
    }

    pub fn echoes(&self) -> bool {
        tcgetattr(&self.keyboard).unwrap().local_modes.contains(LocalModes::ECHO)
    }

    #[track_caller]
    pub fn dies_of(&mut self, signal: i32) -> &mut Self {
        wait_until("the program ends", || self.reader.is_finished());
        assert_eq!(self.child.wait().unwrap().signal(), Some(signal), "\n{}", self.screen());
        self
    }

    #[track_caller]
    pub fn exits(&mut self, status: i32) -> &mut Self {
        wait_until("the program ends", || self.reader.is_finished());
        assert_eq!(self.child.wait().unwrap().code(), Some(status), "\n{}", self.screen());
        self
    }

    /// All that was written so far, escapes included.
    pub fn raw(&self) -> String {
        String::from_utf8_lossy(&self.written.lock().unwrap()).into_owned()
    }

    /// The same as plain lines.
    pub fn screen(&self) -> String {
        console::strip_ansi_codes(&self.raw()).replace('\r', "")
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// Both ends. Unlike those from `openpty`, other tests' children do not inherit them.
fn open() -> (File, File) {
    static NAMING: Mutex<()> = Mutex::new(());
    let open = |path| File::options().read(true).write(true).custom_flags(libc::O_NOCTTY).open(path).unwrap();
    let keyboard = open("/dev/ptmx");
    let _naming = NAMING.lock().unwrap();
    // SAFETY: the descriptor is open, and the lock guards the buffer that `ptsname` returns.
    let name = unsafe {
        assert_eq!((libc::grantpt(keyboard.as_raw_fd()), libc::unlockpt(keyboard.as_raw_fd())), (0, 0));
        CStr::from_ptr(libc::ptsname(keyboard.as_raw_fd()))
    };
    (keyboard, open(name.to_str().unwrap()))
}

fn to_nonzero(size: u16) -> NonZeroU16 {
    NonZeroU16::new(size).expect("a terminal has at least one row and column")
}
