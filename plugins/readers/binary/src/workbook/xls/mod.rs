//! XLS in the BIFF8 and BIFF5 formats, which are those of Excel 97 and Excel 95.

mod globals;
mod records;
mod sheet;

use std::io::{Cursor, Read};

use alala_sdk::prelude::*;
use calamine::{Data, DataRef, Reader, Xls, XlsError, XlsOptions};
use cfb::CompoundFile;
use globals::Globals;
use grid::Grid;

use super::formula::find_sum_axis;
use super::number_format::Epoch;
use super::sheet_builder::{SheetBuilder, convert_merges};
use super::{SheetInfo, SheetReader, list_worksheets, make_missing_sheet_error, make_workbook_error};
use crate::container::make_encryption_error;

/// Bounds the total area of the sheets, which `calamine` holds as dense ranges and copies when they are read.
const MAX_AREA: usize = 5_000_000;

pub struct XlsReader<'a> {
    values: Xls<Cursor<&'a [u8]>>,
    stream: Vec<u8>,
    globals: Globals,
}

impl<'a> XlsReader<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let mut options = XlsOptions::default();
        options.max_cells = MAX_AREA;
        let values = Xls::new_with_options(Cursor::new(bytes), options).map_err(|error| match error {
            XlsError::Password => make_encryption_error(),
            XlsError::CellLimitExceeded { .. } => {
                anyhow!("its sheets span over {MAX_AREA} cells; ask the user for it as XLSX or CSV")
            }
            _ => make_workbook_error(error),
        })?;
        let stream = read_workbook_stream(bytes).map_err(make_workbook_error)?;
        Ok(Self { values, globals: Globals::read(&stream)?, stream })
    }
}

impl SheetReader for XlsReader<'_> {
    fn list_sheets(&self) -> Vec<SheetInfo> {
        list_worksheets(self.values.sheets_metadata())
    }

    fn read_sheet(&mut self, name: &str) -> Result<Grid> {
        let index = self.values.sheets_metadata().iter().position(|sheet| sheet.name == name);
        let substream = index.and_then(|index| self.stream.get(*self.globals.sheet_offsets.get(index)?..));
        let layout =
            sheet::read_layout(substream.ok_or_else(|| make_missing_sheet_error(name))?, &self.globals)?;
        let formulas = self.values.worksheet_formula(name).map_err(make_workbook_error)?;
        let values = self.values.worksheet_range(name).map_err(make_workbook_error)?;
        let (first_row, first_column) = values.start().unwrap_or_default();
        let mut builder = SheetBuilder::new(Epoch::new(self.values.has_1904_epoch()));
        for (row, column, data) in values.used_cells() {
            let position = (first_row + row as u32, first_column + column as u32);
            let cell = layout.get_cell(position);
            let shared_runs = cell.string_index.and_then(|index| self.globals.rich_strings.get(&index));
            let runs = shared_runs.or_else(|| layout.inline_runs.get(&position)).map(Vec::as_slice);
            let sum_axis = formulas.get_value(position).and_then(|formula| find_sum_axis(formula, position));
            let style = self.globals.styles.get_style(cell.style_index);
            builder.add_data(position, &borrow_data(data), runs, style, sum_axis)?;
        }
        let merges = self.values.merge_cells_by_sheet_name(name).map_err(make_workbook_error)?;
        Ok(builder.finish(convert_merges(merges), layout.hidden))
    }
}

fn read_workbook_stream(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut file = CompoundFile::open(Cursor::new(bytes))?;
    let mut stream = Vec::new();
    file.open_stream("Workbook").or_else(|_| file.open_stream("Book"))?.read_to_end(&mut stream)?;
    Ok(stream)
}

fn borrow_data(data: &Data) -> DataRef<'_> {
    match data {
        Data::Int(integer) => DataRef::Int(*integer),
        Data::Float(number) => DataRef::Float(*number),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => DataRef::SharedString(text),
        Data::Bool(is_true) => DataRef::Bool(*is_true),
        Data::DateTime(datetime) => DataRef::DateTime(*datetime),
        Data::Error(error) => DataRef::Error(error.clone()),
        Data::Empty => DataRef::Empty,
    }
}
