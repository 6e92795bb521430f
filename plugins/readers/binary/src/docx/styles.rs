//! The paragraph and character styles of DOCX.

use std::collections::HashMap;

use alala_sdk::prelude::*;

use super::paragraph::Role;
use crate::xml::{Element, XmlReader};

/// Ends a cycle of parents.
const MAX_INHERITANCE_DEPTH: usize = 16;
const BODY_TEXT_OUTLINE_LEVEL: u8 = 9;

/// The properties that a style, paragraph or run states itself.
#[derive(Clone, Default)]
pub struct Properties {
    /// The style that supplies the other properties.
    parent: Option<String>,
    pub role: Option<Role>,
    pub indent_twips: Option<i32>,
    pub is_bold: Option<bool>,
    pub is_superscript: Option<bool>,
    pub is_hidden: Option<bool>,
}

impl Properties {
    /// Reads a `style`, `pPr` or `rPr`.
    fn read(&mut self, xml: &mut XmlReader, element: &Element) -> Result<()> {
        while let Some(property) = xml.next_child(element)? {
            match property.name() {
                // The `rPr` in a `pPr` is that of the paragraph mark alone.
                "pPr" | "rPr" if element.name() == "style" => self.read(xml, &property)?,
                "basedOn" | "pStyle" | "rStyle" => self.parent = property.parse_attribute("val"),
                "name" => self.role = property.get_attribute("val").and_then(|name| find_role(&name)),
                "outlineLvl" => {
                    let is_heading = property
                        .parse_attribute("val")
                        .is_some_and(|level: u8| level < BODY_TEXT_OUTLINE_LEVEL);
                    self.role = self.role.or(Some(if is_heading { Role::Heading } else { Role::Body }));
                }
                "ind" => {
                    let parse_length = |name| property.parse_attribute::<i32>(name);
                    let lengths = ["left", "start", "firstLine"].into_iter().filter_map(parse_length);
                    self.indent_twips = lengths
                        .chain(parse_length("hanging").map(i32::saturating_neg))
                        .reduce(i32::saturating_add);
                }
                "b" => self.is_bold = Some(property.is_enabled()),
                "vanish" => self.is_hidden = Some(property.is_enabled()),
                "vertAlign" => self.is_superscript = Some(property.has_attribute_value("val", "superscript")),
                _ => {}
            }
        }
        Ok(())
    }

    /// Fills the properties that `self` leaves open from `parent`.
    pub fn inherit(self, parent: &Self) -> Self {
        Self {
            parent: parent.parent.clone(),
            role: self.role.or(parent.role),
            indent_twips: self.indent_twips.or(parent.indent_twips),
            is_bold: self.is_bold.or(parent.is_bold),
            is_superscript: self.is_superscript.or(parent.is_superscript),
            is_hidden: self.is_hidden.or(parent.is_hidden),
        }
    }
}

#[derive(Default)]
pub struct Styles(HashMap<String, Properties>);

impl Styles {
    pub fn read_part(&mut self, xml: &mut XmlReader, root: &Element) -> Result<()> {
        while let Some(element) = xml.next_child(root)? {
            if let Some(id) = element.parse_attribute("styleId") {
                self.0.entry(id).or_default().read(xml, &element)?;
            }
        }
        Ok(())
    }

    /// Reads a `pPr` or `rPr`, and completes it from its style.
    pub fn read_properties(&self, xml: &mut XmlReader, element: &Element) -> Result<Properties> {
        let mut properties = Properties::default();
        properties.read(xml, element)?;
        for _ in 0..MAX_INHERITANCE_DEPTH {
            let Some(id) = properties.parent.take() else { break };
            match self.0.get(&id) {
                Some(style) => properties = properties.inherit(style),
                None => properties.role = properties.role.or(find_role(&id)),
            }
        }
        Ok(properties)
    }
}

/// The names of the built-in styles are stored in English, whatever the language of Word.
fn find_role(style_name: &str) -> Option<Role> {
    match style_name
        .to_ascii_lowercase()
        .trim_end_matches(|character: char| character.is_ascii_digit() || character == ' ')
    {
        "heading" | "title" => Some(Role::Heading),
        "caption" => Some(Role::Caption),
        _ => None,
    }
}
