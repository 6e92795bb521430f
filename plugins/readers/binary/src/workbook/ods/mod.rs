//! OpenDocument spreadsheets.

mod cell;
mod data_style;
mod styles;
mod table;

use alala_sdk::prelude::*;
use grid::Grid;
use styles::Styles;

use super::{SheetInfo, SheetReader, make_missing_sheet_error};
use crate::archive::ZipArchive;
use crate::container::make_encryption_error;
use crate::package::Package;

const CONTENT_PART: &str = "content.xml";
const STYLES_PART: &str = "styles.xml";

/// All sheets are in one part, so they are read together.
pub struct OdsReader {
    sheets: Vec<(SheetInfo, Grid)>,
}

impl OdsReader {
    pub fn open(bytes: &[u8]) -> Result<Self> {
        let mut package = Package::new(ZipArchive::open(bytes)?);
        ensure!(
            !package.read_prefix("META-INF/manifest.xml", 1 << 20).contains("encryption-data"),
            make_encryption_error()
        );
        let mut styles = Styles::default();
        if package.has_part(STYLES_PART) {
            let (mut xml, root) = package.open_xml(STYLES_PART)?;
            while let Some(element) = xml.next_child(&root)? {
                if element.name() == "styles" {
                    styles.read_list(&mut xml, &element)?;
                }
            }
        }
        let (mut sheets, mut budget) = (Vec::new(), table::Budget::default());
        let (mut xml, root) = package.open_xml(CONTENT_PART)?;
        while let Some(element) = xml.next_descendant(&root)? {
            match element.name() {
                "automatic-styles" => styles.read_list(&mut xml, &element)?,
                // The cached cells of a link to another file are in a table with no name.
                "table" if let Some(name) = element.get_attribute("name") => {
                    let is_hidden =
                        element.get_attribute("style-name").is_some_and(|name| styles.is_hidden_table(&name));
                    let grid = table::read_table(&mut xml, &element, &styles, &mut budget)?;
                    sheets.push((SheetInfo { name: name.into_owned(), is_hidden }, grid));
                }
                "tracked-changes" => while xml.next_child(&element)?.is_some() {},
                _ => {}
            }
        }
        Ok(Self { sheets })
    }
}

impl SheetReader for OdsReader {
    fn list_sheets(&self) -> Vec<SheetInfo> {
        self.sheets.iter().map(|(sheet, _)| sheet.clone()).collect()
    }

    fn read_sheet(&mut self, name: &str) -> Result<Grid> {
        let sheet = self.sheets.iter().find(|(sheet, _)| sheet.name == name);
        sheet.map(|(_, grid)| grid.clone()).ok_or_else(|| make_missing_sheet_error(name))
    }
}
