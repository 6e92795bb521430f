//! Reads the text and tables of a DOCX file, as they stand with all tracked changes accepted.

mod paragraph;
mod parser;
mod styles;
mod table;

use alala_sdk::prelude::*;
use grid::Grid;
use paragraph::Role;
use parser::{Block, Parser};

use crate::archive::ZipArchive;
use crate::package::{Package, find_part};

#[derive(Default)]
pub struct DocxDocument {
    pub sections: Vec<Section>,
    /// In document order. A nested table follows the one that contains it.
    pub tables: Vec<Grid>,
}

/// A heading and the paragraphs under it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Section {
    pub heading: Option<String>,
    /// One paragraph on each line. A footnote follows the paragraph that refers to it, as `[1] text`.
    pub text: String,
}

pub fn read_docx(bytes: &[u8]) -> Result<DocxDocument> {
    let mut package = Package::new(ZipArchive::open(bytes)?);
    let main_part = package.find_main_part()?;
    let relationships = package.read_relationships(&main_part)?;
    let mut parser = Parser::default();
    if let Some(part) = find_part(&relationships, "styles") {
        let (mut xml, root) = package.open_xml(part)?;
        parser.styles.read_part(&mut xml, &root)?;
    }
    for part in ["footnotes", "endnotes"].into_iter().filter_map(|kind| find_part(&relationships, kind)) {
        let (mut xml, root) = package.open_xml(part)?;
        parser.read_notes(&mut xml, &root)?;
    }
    let (mut xml, root) = package.open_xml(&main_part)?;
    ensure!(root.name() == "document", "it is not a DOCX document");
    let mut blocks = Vec::new();
    parser.read_blocks(&mut xml, &root, &mut blocks)?;
    assign_captions(&mut blocks);
    Ok(collect_sections(blocks))
}

/// Gives each table the caption above it, or the one below if the document ends its first and last tables so.
fn assign_captions(blocks: &mut [Block]) {
    let table_indexes: Vec<_> =
        (0..blocks.len()).filter(|&index| matches!(blocks[index], Block::Table(_))).collect();
    let (Some(&first), Some(&last)) = (table_indexes.first(), table_indexes.last()) else { return };
    let captions_are_below = get_caption(blocks, first.checked_sub(1)).is_none()
        && [first, last].iter().all(|index| get_caption(blocks, Some(index + 1)).is_some());
    for index in table_indexes {
        let caption =
            get_caption(blocks, if captions_are_below { Some(index + 1) } else { index.checked_sub(1) });
        if let (Some(caption), Block::Table(grid)) = (caption, &mut blocks[index]) {
            grid.caption = Some(caption);
        }
    }
}

fn get_caption(blocks: &[Block], index: Option<usize>) -> Option<String> {
    let Block::Paragraph(paragraph) = blocks.get(index?)? else { return None };
    let text = paragraph.format_prose();
    let has_label = |label| {
        text.strip_prefix(label)
            .and_then(|rest: &str| rest.split_whitespace().next())
            .is_some_and(|number| number.contains(char::is_numeric))
    };
    let is_figure = ["Figure", "Fig.", "Chart"].into_iter().any(has_label);
    ((paragraph.role == Role::Caption && !is_figure) || has_label("Table") || has_label("TABLE"))
        .then_some(text)
}

fn collect_sections(blocks: Vec<Block>) -> DocxDocument {
    let (mut document, mut section) = (DocxDocument::default(), Section::default());
    for block in blocks {
        match block {
            Block::Table(grid) => document.tables.push(*grid),
            Block::Paragraph(paragraph) => {
                let mut text = Some(paragraph.format_prose());
                if paragraph.role == Role::Heading {
                    let next = Section { heading: text.take(), text: String::new() };
                    document.sections.push(std::mem::replace(&mut section, next));
                }
                let notes = paragraph.notes.iter().map(|(label, note)| format!("[{label}] {note}"));
                for line in text.into_iter().chain(notes) {
                    section.text.extend([if section.text.is_empty() { "" } else { "\n" }, &line]);
                }
            }
        }
    }
    document.sections.push(section);
    document.sections.retain(|section| *section != Section::default());
    document
}
