//! The rich text of XLSX.

use alala_sdk::prelude::*;

use super::styles::read_font;
use crate::package::Package;
use crate::workbook::style::{RichStrings, TextRun};
use crate::xml::{Element, XmlReader};

pub fn read_rich_strings(package: &mut Package, part: &str) -> Result<RichStrings> {
    let mut strings = RichStrings::new();
    if !package.has_part(part) {
        return Ok(strings);
    }
    let (mut xml, root) = package.open_xml(part)?;
    let mut index = 0;
    while let Some(item) = xml.next_child(&root)? {
        if item.name() == "si" {
            strings.extend(read_runs(&mut xml, &item)?.map(|runs| (index, runs)));
            index += 1;
        }
    }
    Ok(strings)
}

/// Returns the runs of a string, or `None` if none of them has its own font.
pub fn read_runs(xml: &mut XmlReader, string: &Element) -> Result<Option<Vec<TextRun>>> {
    let mut runs = Vec::new();
    while let Some(element) = xml.next_child(string)? {
        let mut run = TextRun { text: String::new(), is_superscript: None };
        match element.name() {
            "t" => run.text = xml.read_text(&element)?,
            "r" => {
                while let Some(child) = xml.next_child(&element)? {
                    match child.name() {
                        "rPr" => run.is_superscript = Some(read_font(xml, &child)?.is_superscript),
                        "t" => run.text += &xml.read_text(&child)?,
                        _ => {}
                    }
                }
            }
            _ => continue,
        }
        runs.push(run);
    }
    if runs.iter().all(|run| run.is_superscript.is_none()) {
        return Ok(None);
    }
    runs.iter_mut().for_each(|run| run.text = unescape_text(&run.text));
    Ok(Some(runs))
}

/// Decodes escapes such as `_x000D_`.
fn unescape_text(mut text: &str) -> String {
    let mut decoded = String::new();
    while let Some((before, after)) = text.split_once("_x") {
        decoded += before;
        let digits = after.get(..5).and_then(|escape| escape.strip_suffix('_'));
        text = match digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?)) {
            Some(character) => {
                decoded.push(character);
                &after[5..]
            }
            None => {
                decoded += "_x";
                after
            }
        };
    }
    decoded + text
}
