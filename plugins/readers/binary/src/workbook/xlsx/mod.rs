//! XLSX and XLSM.

mod sheet;
mod strings;
mod styles;

use std::collections::HashMap;
use std::io::Cursor;

use alala_sdk::prelude::*;
use calamine::{Reader, Xlsx};
use grid::Grid;

use super::number_format::Epoch;
use super::sheet_builder::{Content, SheetBuilder};
use super::style::{RichStrings, StyleTable};
use super::{SheetInfo, SheetReader, list_worksheets, make_missing_sheet_error, make_workbook_error};
use crate::archive::ZipArchive;
use crate::package::{Package, find_part};

pub struct XlsxReader<'a> {
    values: Xlsx<Cursor<&'a [u8]>>,
    package: Package<'a>,
    sheet_parts: HashMap<String, String>,
    styles: StyleTable,
    rich_strings: RichStrings,
    /// Whether the writer asks for a calculation on load, and Excel has left no calculation chain.
    may_have_placeholders: bool,
}

impl<'a> XlsxReader<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let mut archive = ZipArchive::open(bytes)?;
        archive.check_actual_size()?;
        let mut package = Package::new(archive);
        let main_part = package.find_main_part()?;
        let relationships = package.read_relationships(&main_part)?;
        let parts_by_id: HashMap<_, _> =
            relationships.iter().map(|entry| (&*entry.id, &entry.part)).collect();
        let (mut sheet_parts, mut calculates_on_load) = (HashMap::new(), false);
        let (mut xml, root) = package.open_xml(&main_part)?;
        while let Some(element) = xml.next_descendant(&root)? {
            if element.name() == "calcPr" {
                calculates_on_load = element.parse_flag("fullCalcOnLoad") == Some(true);
            } else if element.name() == "sheet"
                && let Some(name) = element.get_attribute("name")
                && let Some(&part) = element.get_attribute("id").and_then(|id| parts_by_id.get(&*id))
            {
                sheet_parts.entry(name.into_owned()).or_insert_with(|| part.clone());
            }
        }
        drop(xml);
        let styles_part = find_part(&relationships, "styles").unwrap_or("xl/styles.xml");
        let strings_part = find_part(&relationships, "sharedStrings").unwrap_or("xl/sharedStrings.xml");
        Ok(Self {
            values: Xlsx::new(Cursor::new(bytes)).map_err(make_workbook_error)?,
            styles: styles::read_styles(&mut package, styles_part)?,
            rich_strings: strings::read_rich_strings(&mut package, strings_part)?,
            may_have_placeholders: calculates_on_load && find_part(&relationships, "calcChain").is_none(),
            sheet_parts,
            package,
        })
    }

    /// Returns whether a table on the sheet has a filter criterion.
    fn has_table_filter(&mut self, sheet_part: &str) -> Result<bool> {
        for table in self.package.read_relationships(sheet_part)?.iter().filter(|entry| entry.kind == "table")
        {
            let (mut xml, root) = self.package.open_xml(&table.part)?;
            while let Some(element) = xml.next_descendant(&root)? {
                if element.name() == "filterColumn" && xml.next_child(&element)?.is_some() {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

impl SheetReader for XlsxReader<'_> {
    fn list_sheets(&self) -> Vec<SheetInfo> {
        list_worksheets(self.values.sheets_metadata())
    }

    fn read_sheet(&mut self, name: &str) -> Result<Grid> {
        let part = self.sheet_parts.get(name).ok_or_else(|| make_missing_sheet_error(name))?.clone();
        let (xml, root) = self.package.open_xml(&part)?;
        let mut sheet =
            sheet::read_sheet(xml, &root, &self.styles, &self.rich_strings, self.may_have_placeholders)?;
        if !sheet.layout.hidden.rows.is_empty() && !sheet.layout.hidden.has_filter {
            sheet.layout.hidden.has_filter = self.has_table_filter(&part)?;
        }
        let mut builder = SheetBuilder::new(Epoch::new(self.values.has_1904_epoch()));
        let mut cells = self.values.worksheet_cells_reader(name).map_err(make_workbook_error)?;
        while let Some(cell) = cells.next_cell().map_err(make_workbook_error)? {
            let position = cell.get_position();
            let layout = sheet.layout.get_cell(position);
            let style = self.styles.get_style(layout.style_index);
            if sheet.is_uncalculated(layout) {
                builder.add_cell(position, Content::Uncalculated, style, layout.sum_axis)?;
            } else {
                let shared_runs = layout.string_index.and_then(|index| self.rich_strings.get(&index));
                let runs = shared_runs.or_else(|| sheet.layout.inline_runs.get(&position));
                builder.add_data(
                    position,
                    cell.get_value(),
                    runs.map(Vec::as_slice),
                    style,
                    layout.sum_axis,
                )?;
            }
        }
        Ok(builder.finish(sheet.merges, sheet.layout.hidden))
    }
}
