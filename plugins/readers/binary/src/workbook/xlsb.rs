//! XLSB, whose records [MS-XLSB] defines.

use std::collections::HashMap;
use std::io::Cursor;

use alala_sdk::prelude::*;
use calamine::{Reader, Xlsb};
use grid::Grid;

use super::formula::find_sum_axis;
use super::layout::{CellLayout, SheetLayout};
use super::number_format::Epoch;
use super::sheet_builder::{SheetBuilder, convert_merges};
use super::style::{Font, RichStrings, StyleTable};
use super::{SheetInfo, SheetReader, list_worksheets, make_missing_sheet_error, make_workbook_error};
use crate::archive::ZipArchive;
use crate::byte_reader::ByteReader;
use crate::package::{Package, find_part};

const ROW_HEADER: u32 = 0;
const CELL_BLANK: u32 = 1;
const CELL_SHARED_STRING: u32 = 7;
const FORMULA_ERROR: u32 = 11;
/// The short cell records omit the column, which follows that of the previous cell.
const SHORT_BLANK: u32 = 12;
const SHORT_SHARED_STRING: u32 = 18;
const SHARED_STRING: u32 = 19;
const FONT: u32 = 43;
const FORMAT: u32 = 44;
const XF: u32 = 47;
const COLUMN_INFO: u32 = 60;
const SHEET: u32 = 156;
const BEGIN_FILTER_COLUMN: u32 = 163;
const BEGIN_CELL_XFS: u32 = 617;

pub struct XlsbReader<'a> {
    values: Xlsb<Cursor<&'a [u8]>>,
    package: Package<'a>,
    sheet_parts: HashMap<String, String>,
    styles: StyleTable,
    rich_strings: RichStrings,
}

impl<'a> XlsbReader<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let mut archive = ZipArchive::open(bytes)?;
        archive.check_actual_size()?;
        let mut package = Package::new(archive);
        let main_part = package.find_main_part()?;
        let relationships = package.read_relationships(&main_part)?;
        let parts_by_id: HashMap<_, _> =
            relationships.iter().map(|entry| (&*entry.id, &entry.part)).collect();
        let mut sheet_parts = HashMap::new();
        for (_, mut data) in
            iterate_records(&package.read_part(&main_part)?).filter(|&(kind, _)| kind == SHEET)
        {
            // A macro module has a null string in place of the ID.
            if let Ok(id) = read_string(data.skip(8)?)
                && let Some(&part) = parts_by_id.get(&*id)
            {
                sheet_parts.entry(read_string(&mut data)?).or_insert_with(|| part.clone());
            }
        }
        let mut read_related_part =
            |kind| find_part(&relationships, kind).map_or(Ok(Vec::new()), |part| package.read_part(part));
        let styles = read_styles(&read_related_part("styles")?)?;
        let rich_strings = read_rich_strings(&read_related_part("sharedStrings")?, &styles)?;
        let values = Xlsb::new(Cursor::new(bytes)).map_err(make_workbook_error)?;
        Ok(Self { values, package, sheet_parts, styles, rich_strings })
    }

    fn read_layout(&self, part: &[u8]) -> Result<SheetLayout> {
        let mut layout = SheetLayout::default();
        let (mut row, mut next_column) = (0, 0);
        for (kind, mut data) in iterate_records(part) {
            match kind {
                ROW_HEADER => {
                    (row, next_column) = (data.read_u32()?, 0);
                    if data.skip(7)?.read_u8()? & 0x10 != 0 {
                        layout.hidden.rows.push(row..row.saturating_add(1));
                    }
                }
                CELL_BLANK..=SHORT_SHARED_STRING => {
                    let column = if kind <= FORMULA_ERROR { data.read_u32()? } else { next_column };
                    next_column = column.saturating_add(1);
                    let mut cell =
                        CellLayout { style_index: data.read_u32()? & 0xff_ffff, ..Default::default() };
                    if matches!(kind, CELL_SHARED_STRING | SHORT_SHARED_STRING) {
                        cell.string_index =
                            Some(data.read_u32()?).filter(|index| self.rich_strings.contains_key(index));
                    }
                    if !matches!(kind, CELL_BLANK | SHORT_BLANK) {
                        layout.add_cell((row, column), cell, &self.styles)?;
                    }
                }
                COLUMN_INFO => {
                    let (first, last, width) = (data.read_u32()?, data.read_u32()?, data.read_u32()?);
                    if width == 0 || data.skip(4)?.read_u8()? & 1 != 0 {
                        layout.hidden.columns.push(first..last.saturating_add(1));
                    }
                }
                BEGIN_FILTER_COLUMN => layout.hidden.has_filter = true,
                _ => {}
            }
        }
        layout.sort();
        Ok(layout)
    }
}

impl SheetReader for XlsbReader<'_> {
    fn list_sheets(&self) -> Vec<SheetInfo> {
        list_worksheets(self.values.sheets_metadata())
    }

    fn read_sheet(&mut self, name: &str) -> Result<Grid> {
        let part = self
            .package
            .read_part(self.sheet_parts.get(name).ok_or_else(|| make_missing_sheet_error(name))?)?;
        let layout = self.read_layout(&part)?;
        drop(part);
        // A formula that `calamine` cannot decode loses the sum flags, and no value.
        let formulas = self.values.worksheet_cells_reader(name).and_then(|mut cells| cells.formulas());
        let sum_axes: HashMap<_, _> = (formulas.into_iter().flatten())
            .filter_map(|cell| {
                Some((cell.get_position(), find_sum_axis(cell.get_value(), cell.get_position())?))
            })
            .collect();
        let mut builder = SheetBuilder::new(Epoch::new(self.values.has_1904_epoch()));
        let merges = self.values.merge_cells_by_sheet_name(name).map_err(make_workbook_error)?;
        let mut cells = self.values.worksheet_cells_reader(name).map_err(make_workbook_error)?;
        while let Some(data) = cells.next_cell().map_err(make_workbook_error)? {
            let position = data.get_position();
            let cell = layout.get_cell(position);
            let runs = cell.string_index.and_then(|index| self.rich_strings.get(&index)).map(Vec::as_slice);
            let style = self.styles.get_style(cell.style_index);
            builder.add_data(position, data.get_value(), runs, style, sum_axes.get(&position).copied())?;
        }
        Ok(builder.finish(convert_merges(merges), layout.hidden))
    }
}

fn read_styles(part: &[u8]) -> Result<StyleTable> {
    let (mut styles, mut is_in_cell_formats) = (StyleTable::default(), false);
    for (kind, mut data) in iterate_records(part) {
        match kind {
            FONT => styles.fonts.push(Font::from_binary(data.skip(4)?.read_u16()?, data.read_u16()?)),
            FORMAT => styles.add_format(data.read_u16()?, &read_string(&mut data)?),
            BEGIN_CELL_XFS => is_in_cell_formats = true,
            XF if is_in_cell_formats => {
                let (format_id, font_index) = (data.skip(2)?.read_u16()?, data.read_u16()?);
                let [indent, alignment] = data.skip(5)?.read_array()?;
                styles.add_style(
                    font_index.into(),
                    format_id,
                    StyleTable::get_left_indent(alignment, indent),
                );
            }
            _ => {}
        }
    }
    Ok(styles)
}

fn read_rich_strings(part: &[u8], styles: &StyleTable) -> Result<RichStrings> {
    let mut strings = RichStrings::new();
    for (index, (_, mut data)) in (0..).zip(iterate_records(part).filter(|&(kind, _)| kind == SHARED_STRING))
    {
        if data.read_u8()? & 1 != 0 {
            let text = read_wide_string(&mut data)?;
            let font_changes = (0..data.read_u32()?).map(|_| Ok((data.read_u16()?, data.read_u16()?)));
            strings.insert(index, styles.split_runs(&text, &font_changes.collect::<Result<Vec<_>>>()?));
        }
    }
    Ok(strings)
}

/// Returns the type and the data of each complete record.
fn iterate_records(part: &[u8]) -> impl Iterator<Item = (u32, ByteReader<'_>)> {
    let mut part = ByteReader(part);
    std::iter::from_fn(move || {
        let (kind, length) = (read_varint(&mut part)?, read_varint(&mut part)?);
        Some((kind, ByteReader(part.read_bytes(length as usize).ok()?)))
    })
}

fn read_varint(data: &mut ByteReader) -> Option<u32> {
    let mut value = 0;
    for shift in [0, 7, 14, 21] {
        let byte = data.read_u8().ok()?;
        value |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    Some(value)
}

fn read_wide_string(data: &mut ByteReader) -> Result<Vec<u16>> {
    let length = data.read_u32()?;
    data.read_utf16(length as usize)
}

fn read_string(data: &mut ByteReader) -> Result<String> {
    Ok(String::from_utf16_lossy(&read_wide_string(data)?))
}
