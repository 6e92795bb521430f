//! Reads little-endian fields from a record, with bounds checks.

use alala_sdk::prelude::*;

use crate::container::make_damage_error;

#[derive(Clone, Copy)]
pub struct ByteReader<'a>(pub &'a [u8]);

impl<'a> ByteReader<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn read_bytes(&mut self, length: usize) -> Result<&'a [u8]> {
        self.0.split_off(..length).ok_or_else(|| make_damage_error("file", "a record ends early"))
    }

    pub fn skip(&mut self, length: usize) -> Result<&mut Self> {
        self.read_bytes(length)?;
        Ok(self)
    }

    pub fn read_array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.read_bytes(N)?.try_into()?)
    }

    pub fn read_u8(&mut self) -> Result<u8> {
        self.read_array().map(u8::from_le_bytes)
    }

    pub fn read_u16(&mut self) -> Result<u16> {
        self.read_array().map(u16::from_le_bytes)
    }

    pub fn read_u32(&mut self) -> Result<u32> {
        self.read_array().map(u32::from_le_bytes)
    }

    /// Reads `count` UTF-16 code units.
    pub fn read_utf16(&mut self, count: usize) -> Result<Vec<u16>> {
        let (pairs, _) = self.read_bytes(count.saturating_mul(2))?.as_chunks();
        Ok(pairs.iter().copied().map(u16::from_le_bytes).collect())
    }
}
