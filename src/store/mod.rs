//! What is kept: conversations and proposals in one database, and beside it a folder for each
//! conversation with its tables and the replies that it fetched.

mod conversation;
mod database;
mod deleting;
mod entries;
mod files;
mod folder;
mod forking;
mod history;
mod metadata_limits;
mod notes;
mod proposals;
mod replies;
mod selection;
mod sql_name;
mod sqlite;
mod table_sink;
mod tables;

pub use conversation::Conversation;
pub use database::{Store, new_id};
pub use files::check_file_name;
pub use history::{Hit, Summary};
pub use notes::Note;
pub use replies::Replies;
pub use selection::Selection;
pub use sql_name::name_columns;
pub use table_sink::{Batch, TableSink};
pub use tables::{Tables, cell_of};
