//! Settings, folders and secrets.

mod editing;
mod files;
mod folders;
mod limits;
mod prices;
mod replacement;
mod secrets;
mod settings;

pub use editing::{set_default_model, set_provider_url};
pub use files::{decode_text, parse_toml, read_if_present, read_text};
pub use folders::{Folders, remove_folder};
pub use limits::{Limits, Mebibytes, Seconds};
pub use prices::{Dollars, Price, Prices};
pub use replacement::{Readers, Replacement, cannot_write, rewrite, write_atomically};
pub use secrets::{Secret, Secrets};
pub use settings::{Config, Group, Mirror, Permission, Protocol, ProviderConfig, Strategy, Thinking};
