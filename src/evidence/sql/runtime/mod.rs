//! The SQL functions that Alala adds to SQLite or replaces.

mod numbers;
mod periods;
mod statistics;
mod text;

use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, Error, Result};

pub(super) use self::numbers::{Decimal, DroppedText, parse_boolean, parse_number};
pub(super) use self::periods::Period;

const FLAGS: FunctionFlags = FunctionFlags::SQLITE_UTF8.union(FunctionFlags::SQLITE_DETERMINISTIC);

/// Starts the message of a function that refuses its argument, since SQLite passes on only the text.
const REFUSAL_PREFIX: &str = "refused: ";

/// Registers every function. A statistic may buffer a quarter of `memory_bytes`.
pub(super) fn register_functions(db: &Connection, memory_bytes: usize) -> Result<DroppedText> {
    statistics::register(db, memory_bytes)?;
    periods::register(db)?;
    text::register(db)?;
    numbers::register(db)
}

fn refuse<T>(message: String) -> Result<T> {
    Err(Error::UserFunctionError(format!("{REFUSAL_PREFIX}{message}").into()))
}

/// Returns the message of `error`, if it comes from a function that refused its argument.
pub(super) fn get_refusal(error: &Error) -> Option<String> {
    error.to_string().strip_prefix(REFUSAL_PREFIX).map(str::to_owned)
}
