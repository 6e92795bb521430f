//! Bounds on the metadata that a plugin gives a table, since it is stored in the conversation's entries.

use alala_types::{Origin, OriginKind, TableSchema};

const MAX_TEXT_LENGTH: usize = 1000;
const MAX_LABEL_LENGTH: usize = 200;
const MAX_WARNING_COUNT: usize = 20;
const MAX_NOTE_COUNT: usize = 100;
const MAX_HEADER_DEPTH: usize = 16;

/// Truncates text and lists visibly. An origin that is too large or out of order is dropped, since part
/// of one would name the wrong cells.
pub fn limit_metadata(schema: &mut TableSchema) {
    schema.caption.take_if(|caption| caption.trim().is_empty());
    schema.caption.iter_mut().for_each(|caption| truncate_text(caption, MAX_TEXT_LENGTH));
    truncate_list(&mut schema.warnings, MAX_WARNING_COUNT, MAX_TEXT_LENGTH);
    truncate_list(&mut schema.notes, MAX_NOTE_COUNT, MAX_TEXT_LENGTH);
    schema.origin.take_if(|origin| !is_valid_origin(origin));
    for column in &mut schema.columns {
        truncate_list(&mut column.header_path, MAX_HEADER_DEPTH, MAX_LABEL_LENGTH);
        column.source_column.take_if(|name| name.len() > MAX_LABEL_LENGTH);
    }
}

fn is_valid_origin(Origin { kind, row_runs }: &Origin) -> bool {
    row_runs.len() <= Origin::MAX_RUN_COUNT
        && row_runs.is_sorted_by(|left, right| left.0 < right.0)
        && !matches!(kind, OriginKind::Sheet(name) if name.len() > MAX_LABEL_LENGTH)
}

fn truncate_list(items: &mut Vec<String>, max_count: usize, max_length: usize) {
    if items.len() > max_count {
        let omitted_count = items.drain(max_count..).len();
        items.push(format!("({omitted_count} more are omitted)"));
    }
    items.iter_mut().for_each(|item| truncate_text(item, max_length));
}

fn truncate_text(text: &mut String, max_length: usize) {
    if let Some((end, _)) = text.char_indices().nth(max_length) {
        text.replace_range(end.., "…");
    }
}
