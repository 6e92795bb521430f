//! The first substream of XLS, which holds what its sheets share.

use alala_sdk::prelude::*;
use encoding_rs::{Encoding, WINDOWS_1252};

use super::records::{BOF, Record, iterate_records};
use crate::workbook::style::{Font, RichStrings, StyleTable};

const FONT: u16 = 0x0031;
const CODE_PAGE: u16 = 0x0042;
const BOUND_SHEET: u16 = 0x0085;
const XF: u16 = 0x00e0;
const SST: u16 = 0x00fc;
const FORMAT: u16 = 0x041e;

const BIFF8_VERSION: u16 = 0x0600;
/// No font has this index.
const SKIPPED_FONT_INDEX: usize = 4;

pub struct Globals {
    pub is_biff8: bool,
    /// The encoding of the strings of BIFF5.
    encoding: &'static Encoding,
    pub sheet_offsets: Vec<usize>,
    pub styles: StyleTable,
    pub rich_strings: RichStrings,
}

impl Globals {
    pub fn read(stream: &[u8]) -> Result<Self> {
        let (sheet_offsets, styles, rich_strings) = Default::default();
        let mut globals =
            Self { is_biff8: true, encoding: WINDOWS_1252, sheet_offsets, styles, rich_strings };
        for record in iterate_records(stream) {
            globals.read_record(record)?;
        }
        Ok(globals)
    }

    /// Reads a string whose count of characters has been read.
    pub fn read_string(&self, record: &mut Record, length: usize) -> Result<Vec<u16>> {
        if !self.is_biff8 {
            let (text, _) = self.encoding.decode_without_bom_handling(record.data.read_bytes(length)?);
            Ok(text.encode_utf16().collect())
        } else if length == 0 {
            Ok(Vec::new())
        } else {
            let is_wide = record.data.read_u8()? & 1 != 0;
            record.read_characters(length, is_wide)
        }
    }

    fn read_record(&mut self, mut record: Record) -> Result<()> {
        let data = &mut record.data;
        match record.kind {
            BOF => self.is_biff8 = data.read_u16()? >= BIFF8_VERSION,
            CODE_PAGE => self.encoding = codepage::to_encoding(data.read_u16()?).unwrap_or(WINDOWS_1252),
            BOUND_SHEET => self.sheet_offsets.push(data.read_u32()? as usize),
            FONT => {
                if self.styles.fonts.len() == SKIPPED_FONT_INDEX {
                    self.styles.fonts.push(Font::default());
                }
                self.styles.fonts.push(Font::from_binary(data.skip(6)?.read_u16()?, data.read_u16()?));
            }
            FORMAT => {
                let format_id = data.read_u16()?;
                let length = if self.is_biff8 { data.read_u16()? } else { data.read_u8()?.into() };
                let code = self.read_string(&mut record, length.into())?;
                self.styles.add_format(format_id, &String::from_utf16_lossy(&code));
            }
            XF => {
                let (font_index, format_id) = (data.read_u16()?, data.read_u16()?);
                let [alignment, _, indent] = data.skip(2)?.read_array()?;
                let indent_level =
                    if self.is_biff8 { StyleTable::get_left_indent(alignment, indent & 0xf) } else { 0 };
                self.styles.add_style(font_index.into(), format_id, indent_level);
            }
            SST => {
                let count = data.skip(4)?.read_u32()?;
                for index in 0..count {
                    if !record.advance() {
                        break;
                    }
                    self.read_shared_string(&mut record, index)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn read_shared_string(&mut self, record: &mut Record, index: u32) -> Result<()> {
        let (length, flags) = (record.data.read_u16()?, record.data.read_u8()?);
        let run_count = if flags & 0x08 != 0 { record.data.read_u16()? } else { 0 };
        let phonetic_size = if flags & 0x04 != 0 { record.data.read_u32()? } else { 0 };
        let text = record.read_characters(length.into(), flags & 1 != 0)?;
        if run_count > 0 {
            self.rich_strings
                .insert(index, self.styles.split_runs(&text, &record.read_font_changes(run_count)?));
        }
        (0..phonetic_size).try_for_each(|_| record.read_continued_u8().map(drop))
    }
}
