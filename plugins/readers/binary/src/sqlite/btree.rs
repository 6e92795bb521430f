//! The pages and b-trees of a SQLite file, as <https://sqlite.org/fileformat2.html> defines them.

use std::borrow::Cow;
use std::collections::HashSet;

use alala_sdk::prelude::*;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::make_sqlite_error;
use super::record::read_varint;
use crate::byte_reader::ByteReader;
use crate::container::SQLITE_SIGNATURE;

const FILE_HEADER_SIZE: usize = 100;
const MIN_USABLE_SIZE: usize = 480;
/// SQLite's own limit.
const MAX_TREE_DEPTH: usize = 20;

const INDEX_INTERIOR: u8 = 2;
const TABLE_INTERIOR: u8 = 5;
const INDEX_LEAF: u8 = 10;
const TABLE_LEAF: u8 = 13;

/// Takes the row ID, which a `WITHOUT ROWID` table lacks, and the record.
type RecordVisitor<'a> = dyn FnMut(Option<i64>, &[u8]) -> Result<()> + 'a;

pub struct Database {
    bytes: Vec<u8>,
    page_size: usize,
    /// The page size without the bytes that extensions reserve.
    usable_size: usize,
    pub encoding: &'static Encoding,
    pub is_in_wal_mode: bool,
}

impl Database {
    pub fn open(bytes: Vec<u8>) -> Result<Self> {
        let header =
            bytes.first_chunk::<FILE_HEADER_SIZE>().filter(|header| header.starts_with(SQLITE_SIGNATURE));
        let header = header.ok_or_else(|| make_sqlite_error("its header is invalid"))?;
        let page_size = match u16::from_be_bytes([header[16], header[17]]) {
            1 => 1 << 16,
            size => usize::from(size),
        };
        let usable_size = page_size.saturating_sub(header[20].into());
        ensure!(
            page_size.is_power_of_two() && usable_size >= MIN_USABLE_SIZE,
            make_sqlite_error("its page size is invalid")
        );
        let encoding = match header[59] {
            2 => UTF_16LE,
            3 => UTF_16BE,
            _ => UTF_8,
        };
        Ok(Self { is_in_wal_mode: header[19] == 2, bytes, page_size, usable_size, encoding })
    }

    /// Visits the records of a tree in key order. Fails on a page that is already in `visited_pages`.
    pub fn scan_tree(
        &self,
        root_page: u32,
        visited_pages: &mut HashSet<u32>,
        visit: &mut RecordVisitor,
    ) -> Result<()> {
        TreeScan { database: self, visited_pages, visit }.scan_page(root_page, 0)
    }
}

struct TreeScan<'a, 'v> {
    database: &'a Database,
    visited_pages: &'a mut HashSet<u32>,
    visit: &'a mut RecordVisitor<'v>,
}

impl<'a> TreeScan<'a, '_> {
    fn scan_page(&mut self, number: u32, depth: usize) -> Result<()> {
        ensure!(depth <= MAX_TREE_DEPTH, make_sqlite_error("a b-tree is too deep"));
        let page = self.claim_page(number)?;
        let mut header = page;
        let [kind, _, _, count_high, count_low, ..] =
            header.skip(if number == 1 { FILE_HEADER_SIZE } else { 0 })?.read_array::<8>()?;
        let last_child = match kind {
            INDEX_INTERIOR | TABLE_INTERIOR => Some(read_page_number(&mut header)?),
            INDEX_LEAF | TABLE_LEAF => None,
            _ => return Err(make_sqlite_error("a page has an unknown type")),
        };
        let mut total_cell_size = 0;
        for _ in 0..u16::from_be_bytes([count_high, count_low]) {
            let mut cell = page;
            let length_before = cell.skip(u16::from_be_bytes(header.read_array()?).into())?.0.len();
            if last_child.is_some() {
                self.scan_page(read_page_number(&mut cell)?, depth + 1)?;
            }
            if kind != TABLE_INTERIOR {
                let size = read_varint(&mut cell)?;
                let row_id =
                    (kind == TABLE_LEAF).then(|| read_varint(&mut cell)).transpose()?.map(u64::cast_signed);
                let payload = self.read_payload(&mut cell, size, kind == TABLE_LEAF)?;
                (self.visit)(row_id, &payload)?;
            }
            total_cell_size += length_before - cell.0.len();
            ensure!(total_cell_size <= page.0.len(), make_sqlite_error("the cells of a page overlap"));
        }
        last_child.map_or(Ok(()), |child| self.scan_page(child, depth + 1))
    }

    /// Joins the part of a record that is in its cell with the rest in overflow pages.
    fn read_payload(
        &mut self,
        cell: &mut ByteReader<'a>,
        size: u64,
        is_table: bool,
    ) -> Result<Cow<'a, [u8]>> {
        let size = usize::try_from(size).map_err(|_| make_sqlite_error("a record is too long"))?;
        let usable_size = self.database.usable_size;
        let max_local_size = if is_table { usable_size - 35 } else { (usable_size - 12) * 64 / 255 - 23 };
        if size <= max_local_size {
            return cell.read_bytes(size).map(Cow::Borrowed);
        }
        let min_local_size = (usable_size - 12) * 32 / 255 - 23;
        let local_size = min_local_size + (size - min_local_size) % (usable_size - 4);
        let mut payload =
            cell.read_bytes(if local_size <= max_local_size { local_size } else { min_local_size })?.to_vec();
        let mut next_page = read_page_number(cell)?;
        while payload.len() < size {
            let mut page = self.claim_page(next_page)?;
            next_page = read_page_number(&mut page)?;
            payload.extend_from_slice(page.read_bytes((size - payload.len()).min(usable_size - 4))?);
        }
        Ok(Cow::Owned(payload))
    }

    fn claim_page(&mut self, number: u32) -> Result<ByteReader<'a>> {
        ensure!(self.visited_pages.insert(number), make_sqlite_error("a page is referenced twice"));
        let Database { bytes, page_size, usable_size, .. } = self.database;
        let page = number.checked_sub(1).and_then(|index| bytes.chunks_exact(*page_size).nth(index as usize));
        page.map(|page| ByteReader(&page[..*usable_size]))
            .ok_or_else(|| make_sqlite_error("a page is missing"))
    }
}

fn read_page_number(data: &mut ByteReader) -> Result<u32> {
    data.read_array().map(u32::from_be_bytes)
}
