//! Files for other programs: Markdown, CSV, XLSX and recipes.

mod csv;
mod markdown;
mod recipe;
mod xlsx;

pub use self::csv::csv;
#[cfg(test)]
pub(super) use self::markdown::defuse;
pub use self::markdown::markdown;
pub use self::recipe::recipe;
pub use self::xlsx::xlsx;

/// Whether a spreadsheet would take this text for a formula.
fn looks_like_formula(text: &str) -> bool {
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@'])
}
