//! The records of a BIFF substream, as [MS-XLS] defines them.

use alala_sdk::prelude::*;

use crate::byte_reader::ByteReader;

pub const BOF: u16 = 0x0809;
const EOF: u16 = 0x000a;
const CONTINUE: u16 = 0x003c;

/// A record and its `Continue` records.
pub struct Record<'a> {
    pub kind: u16,
    pub data: ByteReader<'a>,
    /// The stream after the current fragment.
    rest: ByteReader<'a>,
}

/// Returns the records of the substream that starts `stream`, without those of the charts nested in it.
pub fn iterate_records(stream: &[u8]) -> impl Iterator<Item = Record<'_>> {
    let (mut stream, mut depth) = (ByteReader(stream), 0_u32);
    std::iter::from_fn(move || {
        loop {
            let (kind, data) = read_fragment(&mut stream).ok()?;
            match kind {
                BOF => depth += 1,
                EOF => depth = depth.checked_sub(1).filter(|&depth| depth > 0)?,
                _ => {}
            }
            if depth <= 1 {
                return Some(Record { kind, data, rest: stream });
            }
        }
    })
}

fn read_fragment<'a>(stream: &mut ByteReader<'a>) -> Result<(u16, ByteReader<'a>)> {
    let (kind, length) = (stream.read_u16()?, stream.read_u16()?);
    Ok((kind, ByteReader(stream.read_bytes(length.into())?)))
}

impl Record<'_> {
    /// Moves on to the next `Continue` record if the current fragment is exhausted. Returns whether data remains.
    pub fn advance(&mut self) -> bool {
        while self.data.is_empty() {
            let mut rest = self.rest;
            let Ok((CONTINUE, data)) = read_fragment(&mut rest) else { return false };
            (self.data, self.rest) = (data, rest);
        }
        true
    }

    /// Reads `count` UTF-16 code units. Each fragment states whether it stores them in two bytes or one.
    pub fn read_characters(&mut self, count: usize, mut is_wide: bool) -> Result<Vec<u16>> {
        let mut text = Vec::new();
        loop {
            let (remaining, available) = (count - text.len(), self.data.0.len());
            if is_wide {
                text.extend(self.data.read_utf16(remaining.min(available.div_ceil(2)))?);
            } else {
                text.extend(
                    self.data.read_bytes(remaining.min(available))?.iter().map(|&byte| u16::from(byte)),
                );
            }
            if text.len() == count {
                return Ok(text);
            }
            self.advance();
            is_wide = self.data.read_u8()? & 1 != 0;
        }
    }

    /// Reads `count` pairs of a character offset and a font index.
    pub fn read_font_changes(&mut self, count: u16) -> Result<Vec<(u16, u16)>> {
        let mut read_field =
            || Ok::<_, Error>(u16::from_le_bytes([self.read_continued_u8()?, self.read_continued_u8()?]));
        (0..count).map(|_| Ok((read_field()?, read_field()?))).collect()
    }

    pub fn read_continued_u8(&mut self) -> Result<u8> {
        self.advance();
        self.data.read_u8()
    }
}
