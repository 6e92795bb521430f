//! Collects the layout of an XLSX worksheet.

use std::collections::HashMap;

use alala_sdk::prelude::*;
use calamine::expand_shared_formula;
use grid::CellRange;

use super::strings::read_runs;
use crate::workbook::formula::{SumAxis, find_sum_axis, parse_addends, parse_position, parse_range};
use crate::workbook::layout::{CellLayout, Position, SavedResult, SheetLayout};
use crate::workbook::style::{RichStrings, StyleTable};
use crate::xml::{Element, XmlReader};

#[derive(Default)]
pub struct Sheet {
    pub layout: SheetLayout,
    pub merges: Vec<CellRange>,
    /// Whether any formula has a result other than zero, which shows that the sheet was calculated.
    has_calculated_formula: bool,
}

impl Sheet {
    pub fn is_uncalculated(&self, cell: CellLayout) -> bool {
        match cell.result {
            SavedResult::Calculated => false,
            SavedResult::PossiblePlaceholder => !self.has_calculated_formula,
            SavedResult::Missing => true,
        }
    }
}

struct SheetParser<'a> {
    xml: XmlReader<'a>,
    styles: &'a StyleTable,
    rich_strings: &'a RichStrings,
    may_have_placeholders: bool,
    /// The text and position of each shared formula that is a sum, by its index.
    shared_sums: HashMap<u32, (String, Position)>,
    /// The range of the last array formula. Only its first cell has the formula.
    array_range: Option<CellRange>,
    sheet: Sheet,
}

pub fn read_sheet<'a>(
    xml: XmlReader<'a>,
    root: &Element,
    styles: &'a StyleTable,
    rich_strings: &'a RichStrings,
    may_have_placeholders: bool,
) -> Result<Sheet> {
    let (shared_sums, sheet) = Default::default();
    let mut parser = SheetParser {
        xml,
        styles,
        rich_strings,
        may_have_placeholders,
        shared_sums,
        array_range: None,
        sheet,
    };
    let mut row: u32 = 0;
    while let Some(list) = parser.xml.next_child(root)? {
        parser.sheet.layout.hidden.has_filter |= list.parse_flag("filterMode") == Some(true);
        while let Some(element) = parser.xml.next_child(&list)? {
            match (list.name(), element.name()) {
                ("sheetData", "row") => {
                    row = element.parse_attribute::<u32>("r").map_or(row, |number| number.saturating_sub(1));
                    parser.read_row(&element, row)?;
                    row = row.saturating_add(1);
                }
                ("cols", "col") if is_hidden(&element, "width") => {
                    let [first, last] =
                        ["min", "max"].map(|name| element.parse_attribute::<u32>(name).unwrap_or(0));
                    parser.sheet.layout.hidden.columns.push(first.saturating_sub(1)..last);
                }
                ("mergeCells", "mergeCell") => parser.sheet.merges.extend(parse_range_attribute(&element)),
                ("autoFilter", "filterColumn") => parser.sheet.layout.hidden.has_filter = true,
                _ => {}
            }
        }
    }
    parser.sheet.layout.sort();
    Ok(parser.sheet)
}

impl SheetParser<'_> {
    fn read_row(&mut self, element: &Element, row: u32) -> Result<()> {
        if is_hidden(element, "ht") {
            self.sheet.layout.hidden.rows.push(row..row.saturating_add(1));
        }
        let mut column: u32 = 0;
        while let Some(cell) = self.xml.next_child(element)? {
            if cell.name() == "c" {
                let position =
                    cell.get_attribute("r").and_then(|text| parse_position(&text)).unwrap_or((row, column));
                self.read_cell(&cell, position)?;
                column = position.1.saturating_add(1);
            }
        }
        Ok(())
    }

    fn read_cell(&mut self, element: &Element, position: Position) -> Result<()> {
        let mut cell = CellLayout::default();
        let (mut value, mut has_formula, mut has_inline_string) = (None, false, false);
        while let Some(child) = self.xml.next_child(element)? {
            match child.name() {
                "v" => value = Some(self.xml.read_text(&child)?),
                "f" => (has_formula, cell.sum_axis) = (true, self.read_formula(&child, position)?),
                "is" => {
                    has_inline_string = true;
                    self.sheet
                        .layout
                        .inline_runs
                        .extend(read_runs(&mut self.xml, &child)?.map(|runs| (position, runs)));
                }
                _ => {}
            }
        }
        let is_in_array =
            |range: &CellRange| range.rows.contains(&position.0) && range.columns.contains(&position.1);
        if (has_formula || self.array_range.as_ref().is_some_and(is_in_array)) && !has_inline_string {
            cell.result = match value.as_deref().map(str::trim) {
                Some("") if element.has_attribute_value("t", "str") => SavedResult::Calculated,
                None | Some("") => SavedResult::Missing,
                Some("0") if self.may_have_placeholders => SavedResult::PossiblePlaceholder,
                Some(_) => {
                    self.sheet.has_calculated_formula = true;
                    SavedResult::Calculated
                }
            };
        } else if value.is_none() && !has_inline_string {
            return Ok(());
        }
        if !self.rich_strings.is_empty() && element.has_attribute_value("t", "s") {
            let index = value.and_then(|value| value.trim().parse().ok());
            cell.string_index = index.filter(|index| self.rich_strings.contains_key(index));
        }
        cell.style_index = element.parse_attribute("s").unwrap_or(0);
        self.sheet.layout.add_cell(position, cell, self.styles)
    }

    fn read_formula(&mut self, element: &Element, position: Position) -> Result<Option<SumAxis>> {
        let mut formula = self.xml.read_text(element)?;
        if element.has_attribute_value("t", "array") {
            self.array_range = parse_range_attribute(element);
        } else if let Some(index) = element.parse_attribute("si") {
            if parse_addends(&formula).is_some() {
                self.shared_sums.insert(index, (formula.clone(), position));
            } else if let Some((shared, origin)) = self.shared_sums.get(&index).filter(|_| formula.is_empty())
            {
                formula = expand_shared_formula(shared, *origin, position).unwrap_or_default();
            }
        }
        Ok(find_sum_axis(&formula, position))
    }
}

fn is_hidden(element: &Element, size_attribute: &str) -> bool {
    element.parse_flag("hidden") == Some(true) || element.parse_attribute(size_attribute) == Some(0.0)
}

fn parse_range_attribute(element: &Element) -> Option<CellRange> {
    parse_range(&element.get_attribute("ref")?.replace('$', ""))
}
