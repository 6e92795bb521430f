//! `read`, `write`, `edit` and `search`.

use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};
use regex::RegexBuilder;
use serde::Deserialize;

use super::Staged;
use super::paging::page;
use crate::render::plural;

const MOST_MATCHES: usize = 100;

#[derive(Deserialize)]
pub(super) struct Read {
    path: String,
    page: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct WriteFile {
    path: String,
    content: String,
}

#[derive(Deserialize)]
pub(super) struct Edit {
    path: String,
    old: String,
    new: String,
}

#[derive(Deserialize)]
pub(super) struct Search {
    pattern: Option<String>,
}

impl Read {
    pub fn run(self, staged: &Staged, page_size: usize) -> Result<String> {
        page(&self.path, &String::from_utf8_lossy(&staged.read(&self.path)?), self.page, page_size)
    }
}

impl WriteFile {
    pub fn run(self, staged: &Staged) -> Result<String> {
        staged.write(&self.path, self.content.as_bytes())?;
        Ok(format!("Wrote {}.", plural(self.content.lines().count(), "line")))
    }
}

impl Edit {
    pub fn run(self, staged: &Staged) -> Result<String> {
        let Self { path, old, new } = self;
        let text = String::from_utf8(staged.read(&path)?).with_context(|| format!("{path} is not UTF-8"))?;
        ensure!(!old.is_empty(), "`old` is empty; use write to replace a whole file");
        match text.matches(&old).count() {
            1 => staged.write(&path, text.replacen(&old, &new, 1).as_bytes())?,
            0 => bail!("`old` is not in {path}; read it and copy the text exactly"),
            count => bail!("`old` is in {path} {count} times; include more of the text around it"),
        }
        Ok(format!("Replaced {} with {}.", plural(old.lines().count(), "line"), new.lines().count()))
    }
}

impl Search {
    pub fn run(self, staged: &Staged) -> Result<String> {
        let paths = staged.paths()?;
        let Some(pattern) = self.pattern.filter(|pattern| !pattern.is_empty()) else {
            return Ok(format!("{}\n{}", plural(paths.len(), "file"), paths.join("\n")));
        };
        let pattern = RegexBuilder::new(&pattern).size_limit(1 << 20).build()?;
        let (mut lines, mut count) = (String::new(), 0);
        for (path, bytes) in paths.iter().filter_map(|path| Some((path, staged.read(path).ok()?))) {
            for (number, line) in (1..).zip(String::from_utf8_lossy(&bytes).lines()) {
                let Some(found) = pattern.find(line) else { continue };
                count += 1;
                if count <= MOST_MATCHES {
                    // A fixture is often one long line.
                    let start = line.floor_char_boundary(found.start().saturating_sub(80));
                    writeln!(lines, "{path}:{number}: {:.200}", &line[start..])?;
                }
            }
        }
        let cut =
            if count > MOST_MATCHES { format!(", of which the first {MOST_MATCHES}") } else { String::new() };
        Ok(format!("{}{cut}\n{lines}", plural(count, "matching line")))
    }
}
