//! Collects the layout of an XLS worksheet.

use alala_sdk::prelude::*;

use super::globals::Globals;
use super::records::{Record, iterate_records};
use crate::workbook::layout::{CellLayout, SheetLayout};

const FORMULA: u16 = 0x0006;
const COL_INFO: u16 = 0x007d;
const FILTER_MODE: u16 = 0x009b;
const MUL_RK: u16 = 0x00bd;
const RSTRING: u16 = 0x00d6;
const LABEL_SST: u16 = 0x00fd;
const NUMBER: u16 = 0x0203;
const LABEL: u16 = 0x0204;
const BOOL_ERR: u16 = 0x0205;
const ROW: u16 = 0x0208;
const RK: u16 = 0x027e;

pub fn read_layout(substream: &[u8], globals: &Globals) -> Result<SheetLayout> {
    let mut layout = SheetLayout::default();
    for mut record in iterate_records(substream) {
        let data = &mut record.data;
        match record.kind {
            FORMULA | RSTRING | LABEL_SST | NUMBER | LABEL | BOOL_ERR | RK => {
                read_cell(record, globals, &mut layout)?
            }
            MUL_RK => {
                let (row, first_column) = (data.read_u16()?.into(), u32::from(data.read_u16()?));
                for (column, &[low, high, ..]) in (first_column..).zip(data.0.as_chunks::<6>().0) {
                    let cell = CellLayout {
                        style_index: u16::from_le_bytes([low, high]).into(),
                        ..Default::default()
                    };
                    layout.add_cell((row, column), cell, &globals.styles)?;
                }
            }
            ROW => {
                let row = u32::from(data.read_u16()?);
                if data.skip(10)?.read_u8()? & 0x20 != 0 {
                    layout.hidden.rows.push(row..row + 1);
                }
            }
            COL_INFO => {
                let (first, last, width) = (data.read_u16()?, data.read_u16()?, data.read_u16()?);
                if width == 0 || data.skip(2)?.read_u8()? & 1 != 0 {
                    layout.hidden.columns.push(first.into()..u32::from(last) + 1);
                }
            }
            FILTER_MODE => layout.hidden.has_filter = true,
            _ => {}
        }
    }
    layout.sort();
    Ok(layout)
}

fn read_cell(mut record: Record, globals: &Globals, layout: &mut SheetLayout) -> Result<()> {
    let position = (record.data.read_u16()?.into(), record.data.read_u16()?.into());
    let mut cell = CellLayout { style_index: record.data.read_u16()?.into(), ..Default::default() };
    if record.kind == LABEL_SST {
        cell.string_index =
            Some(record.data.read_u32()?).filter(|index| globals.rich_strings.contains_key(index));
    } else if record.kind == RSTRING && !globals.is_biff8 {
        let length = record.data.read_u16()?;
        let text = globals.read_string(&mut record, length.into())?;
        let (pairs, _) = record.data.skip(1)?.0.as_chunks();
        let font_changes: Vec<_> =
            pairs.iter().map(|&[offset, font_index]| (offset.into(), font_index.into())).collect();
        layout.inline_runs.insert(position, globals.styles.split_runs(&text, &font_changes));
    }
    layout.add_cell(position, cell, &globals.styles)
}
