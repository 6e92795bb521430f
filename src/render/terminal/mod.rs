//! Styled text and Markdown for a terminal.

mod draft;
#[cfg(test)]
mod fuzz;
mod markdown;
mod marks;
mod styled;
mod table;
#[cfg(test)]
mod tests;
mod wrap;

pub use self::draft::Draft;
pub use self::markdown::{answer, markdown};
pub use self::styled::{ACCENT, BOLD, DIM, PLAIN, Styled, WARNING};
