//! The rows and columns of an ODS sheet. Repeated cells cost time and memory only if they have content.

use std::ops::Range;

use alala_sdk::prelude::*;
use grid::{CellRange, Grid, MAX_CELL_COUNT, MAX_TEXT_MEGABYTES, make_size_error};

use super::cell::{CellValue, read_value};
use super::styles::Styles;
use crate::workbook::formula::find_sum_axis;
use crate::workbook::layout::HiddenRanges;
use crate::workbook::number_format::Epoch;
use crate::workbook::sheet_builder::SheetBuilder;
use crate::workbook::style::Style;
use crate::xml::{Element, XmlReader};

/// Applies the limits of one grid to all sheets together, before repeats are expanded.
#[derive(Default)]
pub struct Budget {
    cell_count: u64,
    text_size: u64,
}

impl Budget {
    fn charge(&mut self, cell_count: u64, text_size: usize) -> Result<()> {
        self.cell_count = self.cell_count.saturating_add(cell_count);
        self.text_size = self.text_size.saturating_add(cell_count.saturating_mul(text_size as u64));
        let is_within_limits = self.cell_count <= MAX_CELL_COUNT as u64
            && self.text_size <= MAX_TEXT_MEGABYTES as u64 * 1_000_000;
        ensure!(is_within_limits, make_size_error());
        Ok(())
    }
}

struct TableParser<'a> {
    styles: &'a Styles,
    budget: &'a mut Budget,
    builder: SheetBuilder,
    merges: Vec<CellRange>,
    hidden: HiddenRanges,
    /// The end of each run of columns, and the style of its cells that name none.
    column_styles: Vec<(u32, Option<&'a Style>)>,
    next_row: u32,
}

pub fn read_table(
    xml: &mut XmlReader,
    table: &Element,
    styles: &Styles,
    budget: &mut Budget,
) -> Result<Grid> {
    let (merges, hidden, column_styles) = Default::default();
    let builder = SheetBuilder::new(Epoch::Excel1900);
    let mut parser = TableParser { styles, budget, builder, merges, hidden, column_styles, next_row: 0 };
    parser.read_group(xml, table)?;
    Ok(parser.builder.finish(parser.merges, parser.hidden))
}

impl<'a> TableParser<'a> {
    fn read_group(&mut self, xml: &mut XmlReader, group: &Element) -> Result<()> {
        while let Some(element) = xml.next_child(group)? {
            match element.name() {
                "table-column" => {
                    let start = self.column_styles.last().map_or(0, |&(end, _)| end);
                    let columns = parse_extent(&element, "number-columns-repeated", start);
                    self.column_styles
                        .push((columns.end, self.find_style(&element, "default-cell-style-name")));
                    self.hidden.columns.extend(is_hidden(&element).then_some(columns));
                }
                "table-row" => self.read_row(xml, &element)?,
                name if name.starts_with("table-") => self.read_group(xml, &element)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn read_row(&mut self, xml: &mut XmlReader, row: &Element) -> Result<()> {
        let rows = parse_extent(row, "number-rows-repeated", self.next_row);
        self.next_row = rows.end;
        self.hidden.rows.extend(is_hidden(row).then_some(rows.clone()));
        self.hidden.has_filter |= row.has_attribute_value("visibility", "filter");
        let row_style = self.find_style(row, "default-cell-style-name");
        let mut next_column = 0;
        while let Some(cell) = xml.next_child(row)? {
            let columns = parse_extent(&cell, "number-columns-repeated", next_column);
            next_column = columns.end;
            let merge = CellRange {
                rows: parse_extent(&cell, "number-rows-spanned", rows.start),
                columns: parse_extent(&cell, "number-columns-spanned", columns.start),
            };
            if merge.rows.len() > 1 || merge.columns.len() > 1 {
                self.budget.charge(rows.len() as u64, 0)?;
                let height = merge.rows.len() as u32;
                let repeat = |row: u32| CellRange { rows: row..row.saturating_add(height), ..merge.clone() };
                self.merges.extend(rows.clone().map(repeat));
            }
            let own_style = self.find_style(&cell, "style-name").or(row_style);
            if let Some(value) = read_value(xml, &cell, self.styles)? {
                self.add_cells(&cell, &value, own_style, CellRange { rows: rows.clone(), columns })?;
            }
        }
        Ok(())
    }

    fn add_cells(
        &mut self,
        cell: &Element,
        value: &CellValue,
        own_style: Option<&Style>,
        range: CellRange,
    ) -> Result<()> {
        self.budget.charge(range.rows.len() as u64 * range.columns.len() as u64, value.measure_text())?;
        let formula = cell.get_attribute("formula").map(|formula| convert_formula(&formula));
        for column in range.columns {
            let index = self.column_styles.partition_point(|&(end, _)| end <= column);
            let style =
                own_style.or_else(|| self.column_styles.get(index)?.1).unwrap_or(const { &Style::PLAIN });
            let (content, style) = value.resolve(style);
            for row in range.rows.clone() {
                let sum_axis = formula.as_ref().and_then(|formula| find_sum_axis(formula, (row, column)));
                self.builder.add_cell((row, column), content, &style, sum_axis)?;
            }
        }
        Ok(())
    }

    fn find_style(&self, element: &Element, attribute: &str) -> Option<&'a Style> {
        let name = element.get_attribute(attribute)?;
        Some(self.styles.get_cell_style(&name).unwrap_or(const { &Style::PLAIN }))
    }
}

/// Returns the range from `start` whose length is the count in `attribute`.
fn parse_extent(element: &Element, attribute: &str, start: u32) -> Range<u32> {
    start..start.saturating_add(element.parse_attribute(attribute).unwrap_or(1))
}

fn is_hidden(element: &Element) -> bool {
    element.get_attribute("visibility").is_some_and(|visibility| visibility != "visible")
}

/// Converts `of:=SUM([.B2:.B5])` to `SUM(B2:B5)`. A reference to another sheet keeps its dot, and so is no sum.
fn convert_formula(formula: &str) -> String {
    let expression = formula.split_once('=').map_or(formula, |(_, expression)| expression);
    expression.replace("[.", "").replace(":.", ":").replace(']', "")
}
