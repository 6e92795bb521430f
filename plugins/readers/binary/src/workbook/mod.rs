//! Reads each sheet of a workbook into a grid.
//!
//! `calamine` reads the values, formulas and merges of XLSX, XLSB and XLS. It exposes no superscripts or hidden
//! rows, and number formats for XLSX alone, so a separate pass collects those in a [`layout::SheetLayout`].
//! ODS is read directly, because `calamine` expands its repeated rows into dense ranges.

mod formula;
mod layout;
mod number_format;
mod ods;
mod sheet_builder;
mod style;
mod xls;
mod xlsb;
mod xlsx;

use std::fmt::Display;

use alala_sdk::prelude::*;
use calamine::{Sheet, SheetType, SheetVisible};
use grid::{Grid, Location};

use crate::container::{OfficeFormat, detect_office_format, make_damage_error, make_encryption_error};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SheetInfo {
    pub name: String,
    pub is_hidden: bool,
}

/// An XLSX, XLSM, XLSB, XLS or ODS file.
pub struct Workbook<'a>(Box<dyn SheetReader + 'a>);

trait SheetReader {
    fn list_sheets(&self) -> Vec<SheetInfo>;
    fn read_sheet(&mut self, name: &str) -> Result<Grid>;
}

impl<'a> Workbook<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        Ok(Self(match detect_office_format(bytes)? {
            Some(OfficeFormat::Xlsx) => Box::new(xlsx::XlsxReader::open(bytes)?),
            Some(OfficeFormat::Xlsb) => Box::new(xlsb::XlsbReader::open(bytes)?),
            Some(OfficeFormat::Xls) => Box::new(xls::XlsReader::open(bytes)?),
            Some(OfficeFormat::Ods) => Box::new(ods::OdsReader::open(bytes)?),
            Some(OfficeFormat::Encrypted) => return Err(make_encryption_error()),
            Some(OfficeFormat::Unsupported(format, alternatives)) => {
                bail!("it is {format}; ask the user for it as {alternatives}")
            }
            Some(OfficeFormat::Docx) | None => bail!("it is not a workbook"),
        }))
    }

    /// Returns the worksheets in order, without chart and macro sheets.
    pub fn sheets(&self) -> Vec<SheetInfo> {
        self.0.list_sheets()
    }

    /// Returns the sorted grid of a sheet. Its hidden rows and columns are those that have cells.
    pub fn read_sheet(&mut self, name: &str) -> Result<Grid> {
        let mut grid = self.0.read_sheet(name)?;
        grid.location = Location::Sheet(name.to_owned());
        Ok(grid)
    }
}

fn list_worksheets(sheets: &[Sheet]) -> Vec<SheetInfo> {
    let worksheets = sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    worksheets
        .map(|sheet| SheetInfo {
            name: sheet.name.clone(),
            is_hidden: sheet.visible != SheetVisible::Visible,
        })
        .collect()
}

fn make_missing_sheet_error(name: &str) -> Error {
    anyhow!("it has no sheet named {name:?}")
}

fn make_workbook_error(cause: impl Display) -> Error {
    make_damage_error("workbook", cause)
}
