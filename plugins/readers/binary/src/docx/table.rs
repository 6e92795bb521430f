//! Reads a DOCX table into a grid.

use std::collections::HashMap;

use alala_sdk::prelude::*;
use grid::{Attributes, CellRange, Grid, RichText};

use super::paragraph::{Paragraph, RunKind};
use super::parser::{Block, Parser};
use crate::xml::{Element, XmlReader};

/// The width of a space in a 12-point font.
const TWIPS_PER_SPACE: i32 = 60;

#[derive(Default)]
struct TableBuilder {
    grid: Grid,
    row: u32,
    column: u32,
    header_row_count: u32,
    /// The index in `grid.merges` of the last cell that started in each column.
    merge_indexes: HashMap<u32, usize>,
    nested_tables: Vec<Block>,
    /// The paragraphs of the first cell, which are prose if the table has no other.
    first_cell: Vec<Paragraph>,
    cell_count: usize,
}

/// Appends a table and then the tables nested in it. A table of one cell is a box around prose.
pub fn read_table(
    parser: &mut Parser,
    xml: &mut XmlReader,
    table: &Element,
    blocks: &mut Vec<Block>,
) -> Result<()> {
    let mut builder = TableBuilder::default();
    builder.read_children(parser, xml, table)?;
    let mut grid = builder.grid;
    if builder.cell_count == 1 {
        blocks.extend(builder.first_cell.into_iter().map(Block::Paragraph));
    } else if !grid.is_empty() {
        grid.merges.retain(|merge| merge.rows.len() > 1 || merge.columns.len() > 1);
        grid.header_row_count =
            Some(builder.header_row_count).filter(|&count| count > 0 && count < builder.row);
        grid.is_single_table = true;
        blocks.push(Block::Table(Box::new(grid)));
    }
    blocks.append(&mut builder.nested_tables);
    Ok(())
}

impl TableBuilder {
    /// Reads the children of a table, of a row, or of a content control around either's children.
    fn read_children(&mut self, parser: &mut Parser, xml: &mut XmlReader, parent: &Element) -> Result<()> {
        while let Some(element) = xml.next_child(parent)? {
            match element.name() {
                "tr" => {
                    self.column = 0;
                    let cell_count = self.cell_count;
                    self.read_children(parser, xml, &element)?;
                    self.row += u32::from(self.cell_count > cell_count);
                }
                "trPr" => {
                    let is_deleted = self.read_row_properties(xml, &element)?;
                    if is_deleted {
                        break;
                    }
                }
                "tc" => self.read_cell(parser, xml, &element)?,
                "tblCaption" => self.grid.caption = element.parse_attribute("val"),
                "tblPr" | "sdt" | "sdtContent" | "customXml" => self.read_children(parser, xml, &element)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Returns whether a tracked change deletes the row.
    fn read_row_properties(&mut self, xml: &mut XmlReader, properties: &Element) -> Result<bool> {
        let mut is_header = false;
        while let Some(property) = xml.next_child(properties)? {
            match property.name() {
                "del" => return Ok(true),
                "gridBefore" => self.column = property.parse_attribute::<u16>("val").unwrap_or(0).into(),
                "tblHeader" => is_header = property.is_enabled(),
                _ => {}
            }
        }
        self.header_row_count += u32::from(is_header && self.header_row_count == self.row);
        Ok(false)
    }

    fn read_cell(&mut self, parser: &mut Parser, xml: &mut XmlReader, cell: &Element) -> Result<()> {
        let (mut blocks, mut width, mut continues_down, mut continues_right) = (Vec::new(), 1, false, false);
        while let Some(element) = xml.next_child(cell)? {
            if element.name() != "tcPr" {
                parser.read_block(xml, &element, &mut blocks)?;
                continue;
            }
            while let Some(property) = xml.next_child(&element)? {
                match property.name() {
                    "gridSpan" => width = property.parse_attribute::<u16>("val").unwrap_or(1).max(1),
                    "vMerge" => continues_down = !property.has_attribute_value("val", "restart"),
                    "hMerge" => continues_right = !property.has_attribute_value("val", "restart"),
                    _ => {}
                }
            }
        }
        let columns = self.column..self.column.saturating_add(width.into());
        self.cell_count += 1;
        ensure!(self.cell_count <= grid::MAX_CELL_COUNT, grid::make_size_error());
        let merges = &mut self.grid.merges;
        if continues_right && let Some(left) = merges.last_mut().filter(|left| left.rows.start == self.row) {
            left.columns.end = columns.end;
        } else if continues_down
            && let Some(&index) = self.merge_indexes.get(&self.column)
            && merges[index].rows.end == self.row
        {
            merges[index].rows.end += 1;
        } else {
            self.merge_indexes.insert(self.column, merges.len());
            merges.push(CellRange { rows: self.row..self.row + 1, columns: columns.clone() });
            self.set_cell(blocks)?;
        }
        self.column = columns.end;
        Ok(())
    }

    fn set_cell(&mut self, blocks: Vec<Block>) -> Result<()> {
        let (mut text, mut paragraphs) = (RichText::default(), Vec::new());
        for block in blocks {
            match block {
                Block::Paragraph(paragraph) => paragraphs.push(paragraph),
                Block::Table(_) => self.nested_tables.push(block),
            }
        }
        for paragraph in &paragraphs {
            for (kind, run) in &paragraph.runs {
                match kind {
                    RunKind::Normal => text.push(run),
                    RunKind::Superscript => text.push_superscript(run),
                    // The brackets keep a reference from being taken for an exponent or joined to the next.
                    RunKind::NoteReference => text.push_superscript(&format!("[{run}]")),
                }
            }
            text.push("\n");
            self.grid
                .footnotes
                .extend(paragraph.notes.iter().map(|(label, note)| format!("[{label}] {note}")));
        }
        let indent_twips = paragraphs.first().map_or(0, |paragraph| paragraph.indent_twips);
        let attributes = Attributes {
            indent: (indent_twips / TWIPS_PER_SPACE).clamp(0, u8::MAX.into()) as u8,
            is_bold: paragraphs.iter().all(|paragraph| !paragraph.has_regular_weight),
            ..Attributes::NONE
        };
        if self.cell_count == 1 {
            self.first_cell = paragraphs;
        }
        self.grid.set_rich_text(self.row, self.column, text, attributes)
    }
}
