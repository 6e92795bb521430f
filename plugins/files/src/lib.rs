//! Reads the files that the user attached.

use alala_sdk::files::Entry;
use alala_sdk::prelude::*;
use glob::{MatchOptions, Pattern};
use readers::{Document, ReadArguments, format_count, may_have_outline, read_combined, read_outline};

/// A listing opens files for their outlines until it has read this many bytes.
const MAX_OUTLINE_BYTE_COUNT: u64 = 50_000_000;

/// Read an attached table, workbook, PDF, document or archive.
#[derive(Deserialize, JsonSchema)]
struct Read {
    /// A glob such as *.csv reads many files as one table.
    path: String,
    #[serde(flatten)]
    arguments: ReadArguments,
}

impl Tool for Read {
    const NAME: &str = "read";

    fn run(self) -> Result<Output> {
        let name = self.path.rsplit(['/', '\\']).next().unwrap_or_default();
        // A file's own name can contain brackets.
        match files::read(&self.path) {
            Ok(bytes) => Ok(Document { name, content_type: None, bytes }.read(&self.arguments)?.title(name)),
            Err(_) if self.path.contains(['*', '?', '[']) => {
                let entries = find_entries(Some(&self.path))?;
                let paths: Vec<_> = entries.iter().map(|entry| entry.path.as_str()).collect();
                read_combined(&self.path, &paths, files::read, &self.arguments)
            }
            Err(error) => Err(error),
        }
    }
}

/// List the attached files, with their sheets.
#[derive(Deserialize, JsonSchema)]
struct List {
    /// A glob.
    path: Option<String>,
}

impl Tool for List {
    const NAME: &str = "list";

    fn run(self) -> Result<Output> {
        let entries = find_entries(self.path.as_deref().filter(|pattern| !pattern.trim().is_empty()))?;
        let columns = [Column::text("path"), Column::integer("size").unit("bytes"), Column::text("contents")];
        let mut table = Table::new("files", columns)?;
        let mut byte_count = 0;
        for Entry { path, size } in &entries {
            let is_opened = may_have_outline(path) && byte_count < MAX_OUTLINE_BYTE_COUNT;
            byte_count += if is_opened { *size } else { 0 };
            let outline = is_opened.then(|| read_outline(&files::read(path).ok()?)).flatten();
            table.push(row![path, size, outline])?;
        }
        Ok(Output::new(format!("{} attached.", format_count(entries.len(), "file"))).title("Attached files"))
    }
}

/// Returns the attached files whose paths end in `pattern`, or all of them. Fails if there are none.
fn find_entries(pattern: Option<&str>) -> Result<Vec<Entry>> {
    let mut entries = files::entries()?;
    ensure!(!entries.is_empty(), "no file is attached; ask the user to attach one");
    let Some(text) = pattern else { return Ok(entries) };
    let pattern = Pattern::new(text.trim_start_matches("./"))
        .with_context(|| format!("path {text:?} is not a valid glob"))?;
    let options = MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        require_literal_leading_dot: false,
    };
    let examples: Vec<_> = entries.iter().take(20).map(|entry| entry.path.clone()).collect();
    // A path matches whole, or from any directory on. A directory's name stands for the files in it.
    entries.retain(|Entry { path, .. }| {
        let suffixes = path.match_indices('/').map(|(index, _)| &path[index + 1..]);
        [path.as_str()].into_iter().chain(suffixes).any(|suffix| {
            pattern.matches_with(suffix, options)
                || suffix.strip_prefix(text.trim_end_matches('/')).is_some_and(|rest| rest.starts_with('/'))
        })
    });
    ensure!(!entries.is_empty(), "no attached file matches {text:?}. Attached: {}", examples.join(", "));
    Ok(entries)
}

alala_sdk::plugin!(Read, List);
