//! The parts of a zipped Office file, and the relationships between them.

use std::collections::HashMap;
use std::io::Read;

use alala_sdk::prelude::*;

use crate::archive::ZipArchive;
use crate::container::make_damage_error;
use crate::xml::{Element, XmlReader};

pub struct Package<'a> {
    archive: ZipArchive<'a>,
    entry_indexes: HashMap<String, usize>,
}

pub struct Relationship {
    pub id: String,
    /// The last segment of the type's URI, such as `styles`.
    pub kind: String,
    pub part: String,
}

impl<'a> Package<'a> {
    pub fn new(archive: ZipArchive<'a>) -> Self {
        let entry_indexes =
            archive.list_entries().map(|(index, name)| (normalize_name(&name), index)).collect();
        Self { archive, entry_indexes }
    }

    pub fn has_part(&self, part: &str) -> bool {
        self.find_entry(part).is_ok()
    }

    pub fn read_part(&mut self, part: &str) -> Result<Vec<u8>> {
        self.archive.read_entry(self.find_entry(part)?)
    }

    /// Returns up to `length` bytes of a text part, or nothing if it is unreadable.
    pub fn read_prefix(&mut self, part: &str, length: u64) -> String {
        let mut prefix = String::new();
        if let Ok(entry) = self.find_entry(part).and_then(|index| self.archive.open_entry(index)) {
            _ = entry.take(length).read_to_string(&mut prefix);
        }
        prefix
    }

    /// Returns a reader for an XML part, and its root element.
    pub fn open_xml(&mut self, part: &str) -> Result<(XmlReader<'_>, Element)> {
        XmlReader::open(Box::new(self.archive.open_entry(self.find_entry(part)?)?))
    }

    /// Returns the name of the workbook or document part.
    pub fn find_main_part(&mut self) -> Result<String> {
        let relationships = self.read_relationships("")?;
        find_part(&relationships, "officeDocument")
            .or_else(|| {
                ["xl/workbook.xml", "xl/workbook.bin", "word/document.xml"]
                    .into_iter()
                    .find(|part| self.has_part(part))
            })
            .map(str::to_owned)
            .ok_or_else(|| make_damage_error("Office file", "it has no main part"))
    }

    /// Returns the relationships from the part `source` to parts that exist.
    pub fn read_relationships(&mut self, source: &str) -> Result<Vec<Relationship>> {
        let (directory, file_name) = source.rsplit_once('/').unwrap_or(("", source));
        let part = resolve_target(directory, &format!("_rels/{file_name}.rels"));
        let mut relationships = Vec::new();
        if self.has_part(&part) {
            let (mut xml, root) = self.open_xml(&part)?;
            while let Some(element) = xml.next_child(&root)? {
                let attributes = ["Id", "Type", "Target"].map(|name| element.get_attribute(name));
                if let [Some(id), Some(uri), Some(target)] = attributes {
                    let kind = uri.rsplit('/').next().unwrap_or_default().to_owned();
                    relationships.push(Relationship {
                        id: id.into(),
                        kind,
                        part: resolve_target(directory, &target),
                    });
                }
            }
        }
        relationships.retain(|relationship| self.has_part(&relationship.part));
        Ok(relationships)
    }

    fn find_entry(&self, part: &str) -> Result<usize> {
        let index = self.entry_indexes.get(&normalize_name(part));
        index.copied().ok_or_else(|| make_damage_error("Office file", format!("part {part} is missing")))
    }
}

/// Returns the target of the first relationship of `kind`.
pub fn find_part<'a>(relationships: &'a [Relationship], kind: &str) -> Option<&'a str> {
    relationships
        .iter()
        .find(|relationship| relationship.kind == kind)
        .map(|relationship| &*relationship.part)
}

fn normalize_name(name: &str) -> String {
    name.to_ascii_lowercase().replace('\\', "/")
}

fn resolve_target(directory: &str, target: &str) -> String {
    let base = if target.starts_with('/') { "" } else { directory };
    let mut segments = Vec::new();
    for segment in base.split('/').chain(target.split(['/', '\\'])) {
        match segment {
            "" | "." => {}
            ".." => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}
