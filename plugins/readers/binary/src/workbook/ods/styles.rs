//! The named and automatic styles of ODS.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use alala_sdk::prelude::*;
use grid::Attributes;

use super::data_style::{DataStyle, read_data_style};
use crate::workbook::number_format::NumberFormat;
use crate::workbook::style::{Font, Style};
use crate::xml::{Element, XmlReader};

/// Ends a cycle of parents.
const MAX_INHERITANCE_DEPTH: usize = 16;
/// The width that LibreOffice gives one indent level of Excel in a 10-point font.
const POINTS_PER_INDENT_LEVEL: f64 = 8.5;

/// The properties that a style states itself.
#[derive(Default)]
struct Declaration {
    parent: Option<String>,
    data_style: Option<String>,
    is_bold: Option<bool>,
    is_superscript: Option<bool>,
    is_right_aligned: Option<bool>,
    margin_points: Option<f64>,
    is_hidden: bool,
    resolved: OnceCell<Style>,
}

#[derive(Default)]
pub struct Styles {
    declarations: HashMap<String, Declaration>,
    data_styles: HashMap<String, DataStyle>,
}

impl Styles {
    pub fn read_list(&mut self, xml: &mut XmlReader, list: &Element) -> Result<()> {
        while let Some(element) = xml.next_child(list)? {
            let Some(name) = element.get_attribute("name") else { continue };
            if element.name() == "style" {
                // Names are unique within a family only.
                if matches!(element.get_attribute("family").as_deref(), Some("table-cell" | "text" | "table"))
                {
                    self.declarations.insert(name.into_owned(), read_declaration(xml, &element)?);
                }
            } else if element.name().ends_with("-style") {
                self.data_styles.insert(name.into_owned(), read_data_style(xml, &element)?);
            }
        }
        Ok(())
    }

    pub fn is_hidden_table(&self, name: &str) -> bool {
        self.declarations.get(name).is_some_and(|declaration| declaration.is_hidden)
    }

    /// Returns `None` if the style leaves the position of text unchanged.
    pub fn is_superscript(&self, name: &str) -> Option<bool> {
        self.list_ancestors(name).find_map(|declaration| declaration.is_superscript)
    }

    pub fn get_cell_style(&self, name: &str) -> Option<&Style> {
        Some(self.declarations.get(name)?.resolved.get_or_init(|| self.resolve_style(name)))
    }

    fn resolve_style(&self, name: &str) -> Style {
        let ancestors = || self.list_ancestors(name);
        let is_bold = ancestors().find_map(|style| style.is_bold).unwrap_or(false);
        let is_right_aligned = ancestors().find_map(|style| style.is_right_aligned).unwrap_or(false);
        let margin = ancestors().find_map(|style| style.margin_points).filter(|_| !is_right_aligned);
        let indent_level = (margin.unwrap_or(0.0) / POINTS_PER_INDENT_LEVEL).round() as u8;
        let data_style = ancestors().find_map(|style| style.data_style.as_deref());
        Style {
            font: Font { is_bold, is_superscript: self.is_superscript(name).unwrap_or(false) },
            indent: indent_level.saturating_mul(Attributes::SPACES_PER_INDENT_LEVEL),
            number_format: data_style.and_then(|name| self.parse_number_format(name)).map(Rc::new),
        }
    }

    /// Returns the style `name`, then its parents.
    fn list_ancestors(&self, name: &str) -> impl Iterator<Item = &Declaration> {
        let get_parent = |style: &&Declaration| self.declarations.get(style.parent.as_ref()?);
        std::iter::successors(self.declarations.get(name), get_parent).take(MAX_INHERITANCE_DEPTH)
    }

    fn parse_number_format(&self, name: &str) -> Option<NumberFormat> {
        let style = self.data_styles.get(name)?;
        let mut code = String::new();
        for (condition, name) in &style.conditions {
            code += &format!("[{condition}]{};", self.data_styles.get(name)?.code);
        }
        // The default section needs a condition that always holds, or its position would imply one.
        let default_condition = if style.conditions.is_empty() { "" } else { "[<=>0]" };
        NumberFormat::parse(&format!("{code}{default_condition}{}", style.code))
    }
}

fn read_declaration(xml: &mut XmlReader, element: &Element) -> Result<Declaration> {
    let mut style = Declaration {
        parent: element.parse_attribute("parent-style-name"),
        data_style: element.parse_attribute("data-style-name"),
        ..Declaration::default()
    };
    while let Some(properties) = xml.next_child(element)? {
        let get_property = |name| properties.get_attribute(name);
        match properties.name() {
            "text-properties" => {
                style.is_bold = get_property("font-weight")
                    .map(|weight| matches!(&*weight, "bold" | "600" | "700" | "800" | "900"));
                style.is_superscript = get_property("text-position").map(|position| is_raised(&position));
            }
            "paragraph-properties" => {
                style.is_right_aligned =
                    get_property("text-align").map(|side| side == "end" || side == "right");
                style.margin_points = get_property("margin-left").and_then(|length| parse_points(&length));
            }
            "table-properties" => style.is_hidden = properties.parse_flag("display") == Some(false),
            _ => {}
        }
    }
    Ok(style)
}

/// Returns whether a position such as `super 58%` or `33% 58%` is above the baseline.
fn is_raised(position: &str) -> bool {
    let offset = position.split([' ', '%']).next().unwrap_or_default();
    offset == "super" || offset.parse().is_ok_and(|percentage: f64| percentage > 0.0)
}

fn parse_points(length: &str) -> Option<f64> {
    let units = [("pt", 1.0), ("in", 72.0), ("cm", 72.0 / 2.54), ("mm", 7.2 / 2.54)];
    units
        .into_iter()
        .find_map(|(unit, points)| Some(length.strip_suffix(unit)?.parse::<f64>().ok()? * points))
}
