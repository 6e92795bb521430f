//! Parses the XML of DOCX into paragraphs and tables.

use std::collections::HashMap;

use alala_sdk::prelude::*;
use grid::Grid;

use super::paragraph::{Paragraph, RunKind};
use super::styles::{Properties, Styles};
use super::table::read_table;
use crate::xml::{Element, XmlReader};

/// Bounds the memory for a file of many tiny paragraphs or tables.
const MAX_BLOCK_COUNT: usize = 1_000_000;
/// Deleted text, the second copy of a text box, and phonetic guides.
const SKIPPED_ELEMENTS: [&str; 4] = ["del", "moveFrom", "Fallback", "rt"];

pub enum Block {
    Paragraph(Paragraph),
    Table(Box<Grid>),
}

#[derive(Default)]
pub struct Parser {
    pub styles: Styles,
    /// The notes that nothing has referred to yet, by element name and ID.
    notes: HashMap<(String, String), String>,
    footnote_count: usize,
    endnote_count: usize,
    block_count: usize,
}

impl Parser {
    pub fn read_notes(&mut self, xml: &mut XmlReader, root: &Element) -> Result<()> {
        while let Some(note) = xml.next_child(root)? {
            let mut blocks = Vec::new();
            self.read_blocks(xml, &note, &mut blocks)?;
            let paragraphs = blocks.iter().filter_map(|block| match block {
                Block::Paragraph(paragraph) => Some(paragraph.format_prose()),
                Block::Table(_) => None,
            });
            let key = (note.name().to_owned(), note.parse_attribute("id").unwrap_or_default());
            self.notes.insert(key, paragraphs.collect::<Vec<_>>().join(" "));
        }
        Ok(())
    }

    /// Appends the paragraphs that have text, and the tables, at any depth in `parent`.
    pub fn read_blocks(
        &mut self,
        xml: &mut XmlReader,
        parent: &Element,
        blocks: &mut Vec<Block>,
    ) -> Result<()> {
        while let Some(element) = xml.next_child(parent)? {
            self.read_block(xml, &element, blocks)?;
        }
        Ok(())
    }

    pub fn read_block(
        &mut self,
        xml: &mut XmlReader,
        element: &Element,
        blocks: &mut Vec<Block>,
    ) -> Result<()> {
        match element.name() {
            "p" => {
                let mut content = InlineContent::default();
                self.read_inline(xml, element, &Properties::default(), &mut content)?;
                if !content.paragraph.is_blank() {
                    blocks.push(Block::Paragraph(content.paragraph));
                }
                blocks.append(&mut content.text_boxes);
            }
            "tbl" => read_table(self, xml, element, blocks)?,
            name if SKIPPED_ELEMENTS.contains(&name) => return Ok(()),
            _ => return self.read_blocks(xml, element, blocks),
        }
        self.block_count += 1;
        ensure!(
            self.block_count <= MAX_BLOCK_COUNT,
            "it has over {MAX_BLOCK_COUNT} paragraphs; ask the user for an extract"
        );
        Ok(())
    }

    fn read_inline(
        &mut self,
        xml: &mut XmlReader,
        parent: &Element,
        inherited: &Properties,
        content: &mut InlineContent,
    ) -> Result<()> {
        let mut properties = inherited.clone();
        while let Some(element) = xml.next_child(parent)? {
            let paragraph = &mut content.paragraph;
            let kind =
                if properties.is_superscript == Some(true) { RunKind::Superscript } else { RunKind::Normal };
            match element.name() {
                "pPr" => {
                    properties = self.styles.read_properties(xml, &element)?;
                    paragraph.role = properties.role.unwrap_or_default();
                    paragraph.indent_twips = properties.indent_twips.unwrap_or(0);
                }
                "rPr" => properties = self.styles.read_properties(xml, &element)?.inherit(inherited),
                "t" | "sym" | "noBreakHyphen" | "footnoteReference" | "endnoteReference"
                    if properties.is_hidden == Some(true) => {}
                "t" => {
                    let text = xml.read_text(&element)?;
                    paragraph.has_regular_weight |= properties.is_bold != Some(true)
                        && kind == RunKind::Normal
                        && !text.trim().is_empty();
                    paragraph.push_text(kind, &text);
                }
                "sym" => paragraph.push_text(kind, &convert_symbol(&element).to_string()),
                "noBreakHyphen" => paragraph.push_text(kind, "-"),
                "tab" | "ptab" => paragraph.push_text(RunKind::Normal, "\t"),
                "br" | "cr" => paragraph.push_text(RunKind::Normal, "\n"),
                "footnoteReference" | "endnoteReference" => self.add_note_reference(&element, paragraph),
                "txbxContent" => self.read_blocks(xml, &element, &mut content.text_boxes)?,
                // The parts of an equation, whose digits would otherwise join.
                name @ ("num" | "den" | "sup" | "sub" | "deg" | "e") => {
                    let opening = [("den", "/("), ("sup", "^("), ("sub", "_(")]
                        .into_iter()
                        .find(|&(part, _)| part == name);
                    paragraph.push_text(kind, opening.map_or("(", |(_, opening)| opening));
                    self.read_inline(xml, &element, &properties, content)?;
                    content.paragraph.push_text(kind, ")");
                }
                name if SKIPPED_ELEMENTS.contains(&name) => {}
                _ => self.read_inline(xml, &element, &properties, content)?,
            }
        }
        Ok(())
    }

    /// Labels footnotes 1, 2, … and endnotes e1, e2, … in the order of their references.
    fn add_note_reference(&mut self, reference: &Element, paragraph: &mut Paragraph) {
        let kind = reference.name().trim_end_matches("Reference");
        let (prefix, count) =
            if kind == "footnote" { ("", &mut self.footnote_count) } else { ("e", &mut self.endnote_count) };
        *count += 1;
        let label = format!("{prefix}{count}");
        paragraph.push_text(RunKind::NoteReference, &label);
        let note = self.notes.remove(&(kind.to_owned(), reference.parse_attribute("id").unwrap_or_default()));
        paragraph.notes.extend(note.map(|note| (label, note)));
    }
}

#[derive(Default)]
struct InlineContent {
    paragraph: Paragraph,
    text_boxes: Vec<Block>,
}

/// Converts the characters of the Symbol font that affect a number. Others become U+FFFD.
fn convert_symbol(symbol: &Element) -> char {
    let code =
        symbol.get_attribute("char").and_then(|digits| u32::from_str_radix(&digits, 16).ok()).unwrap_or(0);
    if !symbol.has_attribute_value("font", "Symbol") {
        return char::from_u32(code)
            .filter(|_| (0x100..0xe000).contains(&code))
            .unwrap_or(char::REPLACEMENT_CHARACTER);
    }
    match code as u8 {
        b'-' => '−',
        b'*' => '*',
        b'm' => 'µ',
        byte @ (b'%' | b'('..=b'>') => byte.into(),
        0xa3 => '≤',
        0xb0 => '°',
        0xb1 => '±',
        0xb3 => '≥',
        0xb4 => '×',
        0xbb => '≈',
        _ => char::REPLACEMENT_CHARACTER,
    }
}
