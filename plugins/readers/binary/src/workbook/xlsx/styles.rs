//! The styles part of XLSX.

use alala_sdk::prelude::*;

use crate::package::Package;
use crate::workbook::style::{Font, StyleTable};
use crate::xml::{Element, XmlReader};

pub fn read_styles(package: &mut Package, part: &str) -> Result<StyleTable> {
    let mut table = StyleTable::default();
    if !package.has_part(part) {
        return Ok(table);
    }
    let (mut xml, root) = package.open_xml(part)?;
    while let Some(list) = xml.next_child(&root)? {
        while let Some(element) = xml.next_child(&list)? {
            match (list.name(), element.name()) {
                ("numFmts", "numFmt") => {
                    if let (Some(id), Some(code)) =
                        (element.parse_attribute("numFmtId"), element.get_attribute("formatCode"))
                    {
                        table.add_format(id, &code);
                    }
                }
                ("fonts", "font" | "AlternateContent") => table.fonts.push(read_font(&mut xml, &element)?),
                ("cellXfs", "xf" | "AlternateContent") => read_cell_format(&mut xml, element, &mut table)?,
                _ => {}
            }
        }
    }
    Ok(table)
}

/// Reads a `font` of the styles or the `rPr` of a run.
pub fn read_font(xml: &mut XmlReader, element: &Element) -> Result<Font> {
    let mut font = Font::default();
    while let Some(property) = xml.next_descendant(element)? {
        match property.name() {
            "b" => font.is_bold = property.is_enabled(),
            "vertAlign" => font.is_superscript = property.has_attribute_value("val", "superscript"),
            _ => {}
        }
    }
    Ok(font)
}

/// Reads an `xf`, or the last alternative for one.
fn read_cell_format(xml: &mut XmlReader, element: Element, table: &mut StyleTable) -> Result<()> {
    let (mut alternative, mut indent_level) = (None, 0);
    while let Some(descendant) = xml.next_descendant(&element)? {
        match descendant.name() {
            "xf" => alternative = Some(descendant),
            // The indent of right-aligned text is a margin, and says nothing about hierarchy.
            "alignment" if !descendant.has_attribute_value("horizontal", "right") => {
                indent_level = descendant.parse_attribute("indent").unwrap_or(0);
            }
            _ => {}
        }
    }
    let format = alternative.unwrap_or(element);
    let (font_index, format_id) = (format.parse_attribute("fontId"), format.parse_attribute("numFmtId"));
    table.add_style(font_index.unwrap_or(0), format_id.unwrap_or(0), indent_level);
    Ok(())
}
