//! Reads binary formats: workbooks and DOCX into grids, Parquet and SQLite into typed rows, and the archives
//! that hold other files. Each error message continues the prefix "cannot read NAME: ".

mod archive;
mod byte_reader;
mod container;
mod datetime;
mod docx;
mod package;
mod parquet;
mod sqlite;
mod typed_table;
mod workbook;
mod xml;

pub use archive::{MAX_EXPANDED_MEGABYTES, ZipArchive, decompress_gzip};
pub use container::{Container, detect_container};
pub use docx::{DocxDocument, Section, read_docx};
pub use parquet::read_parquet;
pub use sqlite::read_sqlite;
pub use typed_table::TypedTable;
pub use workbook::{SheetInfo, Workbook};
