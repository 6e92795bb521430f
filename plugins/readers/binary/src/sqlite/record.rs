//! The record format of SQLite.

use alala_sdk::prelude::*;
use encoding_rs::Encoding;

use super::make_sqlite_error;
use crate::byte_reader::ByteReader;
use crate::typed_table::{convert_float, describe_bytes};

/// SQLite's highest limit.
pub const MAX_COLUMN_COUNT: usize = 32_767;

pub fn read_varint(data: &mut ByteReader) -> Result<u64> {
    let mut value = 0;
    for _ in 0..8 {
        let byte = data.read_u8()?;
        value = value << 7 | u64::from(byte & 0x7f);
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Ok(value << 8 | u64::from(data.read_u8()?))
}

pub fn decode_record<'a>(payload: &'a [u8], encoding: &'static Encoding) -> Result<Vec<Cell<'a>>> {
    let mut body = ByteReader(payload);
    let header_size = read_varint(&mut ByteReader(payload))?;
    let mut header = ByteReader(body.read_bytes(convert_length(header_size))?);
    read_varint(&mut header)?;
    let mut cells = Vec::new();
    while !header.is_empty() && cells.len() < MAX_COLUMN_COUNT {
        cells.push(match read_varint(&mut header)? {
            0 => Cell::Missing,
            length @ 1..=4 => decode_integer(body.read_bytes(length as usize)?),
            5 => decode_integer(body.read_bytes(6)?),
            6 => decode_integer(body.read_bytes(8)?),
            7 => convert_float(f64::from_be_bytes(body.read_array()?)),
            8 => Cell::Integer(0),
            9 => Cell::Integer(1),
            10 | 11 => return Err(make_sqlite_error("a value has a reserved type")),
            serial_type => {
                let bytes = body.read_bytes(convert_length((serial_type - 12) / 2))?;
                let is_blob = serial_type.is_multiple_of(2);
                Cell::Text(if is_blob {
                    describe_bytes(bytes).into()
                } else {
                    encoding.decode_without_bom_handling(bytes).0
                })
            }
        });
    }
    Ok(cells)
}

fn convert_length(length: u64) -> usize {
    length.try_into().unwrap_or(usize::MAX)
}

/// Decodes one or more bytes of big-endian two's complement.
fn decode_integer(bytes: &[u8]) -> Cell<'static> {
    let sign = i64::from(bytes[0].cast_signed() >> 7);
    Cell::Integer(bytes.iter().fold(sign, |value, &byte| value << 8 | i64::from(byte)))
}
