//! The Build runtime, which writes a plugin after the user has approved it. It works on a staged
//! copy of one plugin's folder, and the host decides whether the result is installed.

mod brief;
pub mod compiler;
pub mod confine;
mod file_tools;
pub mod gates;
mod paging;
mod pass;
mod readable;
pub mod scaffold;
mod staged;
mod tool_list;
mod tools;
mod validation;
mod web_tools;

pub use brief::{Brief, Failing, Installed};
pub use pass::{Pass, PassEnd, Workshop};
use staged::Staged;
