//! Writes tables, and reports how they were read.

mod combined;
mod plan;
mod remarks;
mod report;
mod table;

pub use combined::Combination;
pub(crate) use remarks::{Address, Remarks};
pub use report::{MAX_TABLE_COUNT, Report, TableWriter};
pub(crate) use table::{TableSource, write_table};

/// Returns `1 row` or `2 rows`.
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Returns the first `max_char_count` characters of `text`, with an ellipsis if there are more.
pub fn truncate(text: &str, max_char_count: usize) -> String {
    text.char_indices()
        .nth(max_char_count)
        .map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// Joins the first `max_count` items, and counts the rest.
pub fn format_list(items: impl IntoIterator<Item = impl AsRef<str>>, max_count: usize) -> String {
    let mut items = items.into_iter();
    let listed: Vec<_> = items.by_ref().take(max_count).map(|item| item.as_ref().to_owned()).collect();
    match items.count() {
        0 => listed.join(", "),
        rest => format!("{} and {rest} more", listed.join(", ")),
    }
}
