//! Leaving the terminal as it was found.

use std::io;

use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::{cursor, execute};
use rustix::termios::{
    InputModes, LocalModes, OptionalActions, SpecialCodeIndex, Termios, tcgetattr, tcsetattr,
};

/// The terminal's modes, which dropping it puts back.
pub struct Modes(Termios);

impl Modes {
    pub fn save() -> io::Result<Self> {
        Ok(Self(tcgetattr(io::stdin())?))
    }

    /// Has keys come one at a time and unseen. Output is as usual, and Ctrl-C is still a signal.
    pub fn take_keys() -> io::Result<Self> {
        let usual = Self::save()?;
        let mut modes = usual.0.clone();
        modes.local_modes -= LocalModes::ICANON | LocalModes::ECHO;
        modes.input_modes -= InputModes::ICRNL;
        modes.special_codes[SpecialCodeIndex::VMIN] = 1;
        // These would hand the shell a terminal with no echo.
        for key in [SpecialCodeIndex::VSUSP, SpecialCodeIndex::VQUIT] {
            modes.special_codes[key] = libc::_POSIX_VDISABLE;
        }
        tcsetattr(io::stdin(), OptionalActions::Now, &modes)?;
        execute!(io::stdout(), EnableBracketedPaste)?;
        Ok(usual)
    }
}

impl Drop for Modes {
    fn drop(&mut self) {
        tcsetattr(io::stdin(), OptionalActions::Now, &self.0).ok();
        execute!(io::stdout(), DisableBracketedPaste, cursor::Show).ok();
    }
}
