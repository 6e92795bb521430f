//! Text and Markdown as passages.

use alala_sdk::prelude::*;

use crate::output::Report;
use crate::passages::{self, PassageLabel};
use crate::search::Search;

pub fn read(
    text: String,
    heading: impl FnMut(&str) -> Option<&str>,
    search: Option<Search>,
    report: &mut Report,
) -> Result<String> {
    let text = with_line_feeds(text)?;
    passages::write(prose::split_sections(&text, heading), PassageLabel::SectionAndLine, search, report)
}

/// Finds `# Headings`, except in fenced code.
pub fn markdown_headings() -> impl FnMut(&str) -> Option<&str> {
    let mut in_code = false;
    move |line| {
        in_code ^= line.starts_with("```") || line.starts_with("~~~");
        let title = line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')?;
        (!in_code).then(|| title.trim())
    }
}

/// Turns CRLF and CR into LF, in place.
fn with_line_feeds(text: String) -> Result<String> {
    if !text.contains('\r') {
        return Ok(text);
    }
    let mut bytes = text.into_bytes();
    let mut after_return = false;
    bytes.retain_mut(|byte| {
        let keep = !(after_return && *byte == b'\n');
        after_return = *byte == b'\r';
        if after_return {
            *byte = b'\n';
        }
        keep
    });
    Ok(String::from_utf8(bytes)?)
}
