//! Tells a document's format from how it begins, then its content type, then its name.

use binary_readers::{Container, detect_container};

use crate::Document;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Pdf,
    Binary(Container),
    Html,
    Delimited,
    Json,
    JsonLines,
    Markdown,
    /// Text that is a table if its lines are delimited alike.
    TextOrDelimited,
    Text,
}

impl Format {
    pub fn detect(Document { name, content_type, bytes }: &Document) -> Self {
        let start = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
        let starts_with = |prefix: &str| {
            start.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
        };
        if starts_with("%PDF-") {
            return Self::Pdf;
        } else if let Some(container) = detect_container(bytes) {
            return Self::Binary(container);
        } else if starts_with("<!doctype html") || starts_with("<html") {
            return Self::Html;
        }
        let by_name = name.rsplit_once('.').and_then(|(_, extension)| Self::from_extension(extension));
        // `application/vnd.sdmx.data+csv; version=1` ends like an extension.
        let subtype = content_type
            .and_then(|content_type| content_type.split(';').next()?.rsplit(['/', '+', '-']).next());
        match (subtype.and_then(Self::from_extension), by_name) {
            // Servers call whatever they do not know HTML.
            (Some(Self::Html), Some(format)) if !starts_with("<") => format.resolve_export(false),
            (Some(format), _) | (None, Some(format)) => format.resolve_export(starts_with("<")),
            (None, None) => Self::Text,
        }
    }

    /// Web applications export HTML or tabbed text under a workbook's extension.
    fn resolve_export(self, is_markup: bool) -> Self {
        match self {
            Self::Binary(_) if is_markup => Self::Html,
            Self::Binary(_) => Self::Delimited,
            format => format,
        }
    }

    fn from_extension(extension: &str) -> Option<Self> {
        Some(match &*extension.trim().to_ascii_lowercase() {
            "pdf" => Self::Pdf,
            "xlsx" | "xlsm" | "xls" | "excel" => Self::Binary(Container::Workbook),
            "html" | "htm" | "xhtml" => Self::Html,
            // As in `text/tab-separated-values`.
            "csv" | "tsv" | "tab" | "psv" | "values" => Self::Delimited,
            "json" | "geojson" => Self::Json,
            "jsonl" | "ndjson" => Self::JsonLines,
            "md" | "markdown" => Self::Markdown,
            "txt" | "dat" => Self::TextOrDelimited,
            _ => return None,
        })
    }
}
