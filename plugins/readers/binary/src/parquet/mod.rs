//! Reads a Parquet file as a stream of typed rows.

mod value;
mod zstd;

use std::collections::HashSet;

use alala_sdk::prelude::*;
use bytes::Bytes;
use parquet::basic::{Compression, ConvertedType};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::{Type, TypePtr};
use value::{convert_field, find_kind, may_exceed_integer_range};

use crate::container::{make_damage_error, make_encryption_error};
use crate::typed_table::{RowSource, RowVisitor, TypedTable};

/// Run-length encoding lets a small file declare any number of values.
const MAX_VALUE_COUNT: u64 = 50_000_000;
const MAX_EXACT_DIGIT_COUNT: i32 = 15;

struct ParquetRows {
    bytes: Bytes,
    metadata: ParquetMetaData,
    fields: Vec<TypePtr>,
}

pub fn read_parquet(bytes: Vec<u8>) -> Result<TypedTable> {
    ensure!(!bytes.ends_with(b"PARE"), make_encryption_error());
    let bytes = Bytes::from(bytes);
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&bytes).map_err(make_parquet_error)?;
    check_column_chunks(&metadata)?;
    let file = metadata.file_metadata();
    let (fields, intervals): (Vec<_>, Vec<_>) =
        file.schema().get_fields().iter().cloned().partition(|field| !has_interval(field));
    let mut notes: Vec<_> = (intervals.iter())
        .map(|field| {
            format!("Column {:?} is left out, because the INTERVAL type is not supported.", field.name())
        })
        .collect();
    ensure!(!fields.is_empty(), "it has no column of a supported type");
    let mut names = HashSet::new();
    if let Some(field) = fields.iter().find(|field| !names.insert(field.name())) {
        bail!("it has two columns named {:?}; ask the user for it as CSV", field.name());
    }
    let row_count = file.num_rows().try_into().unwrap_or(0);
    let source = ParquetRows { bytes, metadata, fields };
    let oversized = source.find_oversized_integers()?;
    let mut columns = Vec::new();
    for field in &source.fields {
        let (name, mut kind) = (field.name(), find_kind(field));
        if oversized.contains(name) {
            kind = Kind::Text;
            notes.push(format!(
                "Column {name:?} is text, because it has integers that exceed 64 signed bits."
            ));
        } else if kind == Kind::Number && field.get_precision() > MAX_EXACT_DIGIT_COUNT {
            notes.push(format!(
                "Column {name:?} keeps {MAX_EXACT_DIGIT_COUNT} significant digits of each decimal."
            ));
        }
        columns.push(Column::new(name, kind));
    }
    Ok(TypedTable { name: String::new(), columns, row_count, notes, source: Box::new(source) })
}

impl ParquetRows {
    /// Returns the names of the integer columns that have a value outside `i64`.
    fn find_oversized_integers(&self) -> Result<HashSet<String>> {
        let candidates: Vec<_> =
            self.fields.iter().filter(|field| may_exceed_integer_range(field)).cloned().collect();
        let mut names = HashSet::new();
        if !candidates.is_empty() {
            self.scan_fields(&candidates, &mut |row| {
                let oversized = candidates.iter().zip(row).filter(|(_, cell)| matches!(cell, Cell::Text(_)));
                names.extend(oversized.map(|(field, _)| field.name().to_owned()));
                Ok(())
            })?;
        }
        Ok(names)
    }

    fn scan_fields(&self, fields: &[TypePtr], visit: &mut RowVisitor) -> Result<()> {
        let root = self.metadata.file_metadata().schema().name();
        let projection = Type::group_type_builder(root)
            .with_fields(fields.to_vec())
            .build()
            .map_err(make_parquet_error)?;
        let mut cells = Vec::new();
        for metadata in self.metadata.row_groups() {
            let group = zstd::RowGroup { bytes: &self.bytes, metadata };
            for row in group.get_row_iter(Some(projection.clone())).map_err(make_parquet_error)? {
                let values = row.map_err(make_parquet_error)?.into_columns();
                cells.clear();
                cells.extend(
                    values.into_iter().zip(fields).map(|((_, value), field)| convert_field(value, field)),
                );
                visit(&mut cells)?;
            }
        }
        Ok(())
    }
}

impl RowSource for ParquetRows {
    fn scan_rows(&self, visit: &mut RowVisitor) -> Result<()> {
        self.scan_fields(&self.fields, visit)
    }
}

fn check_column_chunks(metadata: &ParquetMetaData) -> Result<()> {
    let mut value_count: u64 = 0;
    for chunk in metadata.row_groups().iter().flat_map(|group| group.columns()) {
        ensure!(
            !matches!(chunk.compression(), Compression::BROTLI(_) | Compression::LZO),
            "it is compressed with Brotli or LZO; ask the user for it with Snappy, gzip, LZ4 or Zstandard"
        );
        // `parquet` panics on these.
        let offsets =
            [chunk.dictionary_page_offset().unwrap_or(0), chunk.data_page_offset(), chunk.compressed_size()];
        ensure!(
            offsets.iter().all(|&offset| offset >= 0),
            make_damage_error("Parquet file", "an offset is negative")
        );
        value_count = value_count.saturating_add(chunk.num_values().unsigned_abs());
    }
    ensure!(
        value_count <= MAX_VALUE_COUNT,
        "it has over {MAX_VALUE_COUNT} values; ask the user for a smaller extract"
    );
    Ok(())
}

fn has_interval(field: &Type) -> bool {
    field.get_basic_info().converted_type() == ConvertedType::INTERVAL
        || (field.is_group() && field.get_fields().iter().any(|child| has_interval(child)))
}

fn make_parquet_error(error: ParquetError) -> Error {
    make_damage_error("Parquet file", error)
}
