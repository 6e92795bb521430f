//! Decompresses Zstandard pages with `ruzstd`. The codec of `parquet` needs a C compiler for WASM.

use std::io::Read;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::Compression;
use parquet::bloom_filter::Sbbf;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::RowGroupReader;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::record::reader::RowIter;
use parquet::schema::types::Type;
use ruzstd::decoding::StreamingDecoder;

use crate::archive::MAX_EXPANDED_SIZE;

/// A row group with any of the supported codecs.
pub struct RowGroup<'a> {
    pub bytes: &'a Bytes,
    pub metadata: &'a RowGroupMetaData,
}

impl RowGroupReader for RowGroup<'_> {
    fn metadata(&self) -> &RowGroupMetaData {
        self.metadata
    }

    fn num_columns(&self) -> usize {
        self.metadata.num_columns()
    }

    fn get_column_page_reader(&self, index: usize) -> Result<Box<dyn PageReader>> {
        let row_count = self.metadata.num_rows().try_into()?;
        let open_pages =
            |chunk| SerializedPageReader::new(Arc::new(self.bytes.clone()), chunk, row_count, None);
        let chunk = self.metadata.column(index);
        if !matches!(chunk.compression(), Compression::ZSTD(_)) {
            return Ok(Box::new(open_pages(chunk)?));
        }
        let raw_chunk = chunk.clone().into_builder().set_compression(Compression::UNCOMPRESSED).build()?;
        Ok(Box::new(ZstdPages(open_pages(&raw_chunk)?)))
    }

    fn get_column_bloom_filter(&self, _index: usize) -> Option<&Sbbf> {
        None
    }

    fn get_row_iter(&self, projection: Option<Type>) -> Result<RowIter<'_>> {
        RowIter::from_row_group(projection, self)
    }
}

/// Wraps a reader that returns the pages as they are stored.
struct ZstdPages(SerializedPageReader<Bytes>);

impl PageReader for ZstdPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let mut page = self.0.get_next_page()?;
        match &mut page {
            Some(Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. }) => {
                *buf = decompress_page(buf, 0)?
            }
            Some(Page::DataPageV2 {
                buf,
                is_compressed: true,
                def_levels_byte_len,
                rep_levels_byte_len,
                ..
            }) => {
                *buf =
                    decompress_page(buf, def_levels_byte_len.saturating_add(*rep_levels_byte_len) as usize)?;
            }
            _ => {}
        }
        Ok(page)
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.0.skip_next_page()
    }
}

impl Iterator for ZstdPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

/// Decompresses the frames that follow `levels_size` uncompressed bytes.
fn decompress_page(page: &[u8], levels_size: usize) -> Result<Bytes> {
    let make_error = |message: &str| ParquetError::General(message.into());
    let (levels, mut frames) =
        page.split_at_checked(levels_size).ok_or_else(|| make_error("a page ends early"))?;
    let mut expanded = levels.to_vec();
    while !frames.is_empty() {
        let decoder =
            StreamingDecoder::new(&mut frames).map_err(|_| make_error("a Zstandard frame is invalid"))?;
        let budget = MAX_EXPANDED_SIZE.saturating_sub(expanded.len() as u64);
        if decoder.take(budget).read_to_end(&mut expanded)? as u64 == budget {
            return Err(make_error("a page exceeds the limit on the expanded size"));
        }
    }
    Ok(expanded.into())
}
