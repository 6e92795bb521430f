//! Identifies a binary format by its content.

use std::fmt::Display;
use std::io::Cursor;

use alala_sdk::prelude::*;
use cfb::CompoundFile;

use crate::archive::ZipArchive;
use crate::package::Package;

pub const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b\x08";
pub const SQLITE_SIGNATURE: &[u8] = b"SQLite format 3\0";
const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
const ZIP_SIGNATURES: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];

/// The reader that takes a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// Also the Office files that no reader supports, for which [`crate::Workbook::open`] names the format.
    Workbook,
    Docx,
    Parquet,
    Sqlite,
    Gzip,
    Zip,
}

pub fn detect_container(bytes: &[u8]) -> Option<Container> {
    // Text can start with "PAR1", but has no control character after it.
    let is_parquet = (bytes.starts_with(b"PAR1") || bytes.starts_with(b"PARE"))
        && (bytes.get(4) == Some(&0x15) || (bytes.len() >= 12 && bytes.ends_with(&bytes[..4])));
    if is_parquet {
        Some(Container::Parquet)
    } else if bytes.starts_with(GZIP_SIGNATURE) {
        Some(Container::Gzip)
    } else if bytes.starts_with(SQLITE_SIGNATURE) {
        Some(Container::Sqlite)
    } else if bytes.starts_with(COMPOUND_FILE_SIGNATURE) {
        Some(Container::Workbook)
    } else if ZIP_SIGNATURES.iter().any(|signature| bytes.starts_with(signature)) {
        Some(match detect_office_format(bytes) {
            Ok(Some(OfficeFormat::Docx)) => Container::Docx,
            Ok(Some(_)) => Container::Workbook,
            Ok(None) | Err(_) => Container::Zip,
        })
    } else {
        None
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OfficeFormat {
    Xlsx,
    Xlsb,
    Xls,
    Ods,
    Docx,
    Encrypted,
    /// A description of the format, and the formats to ask for.
    Unsupported(&'static str, &'static str),
}

/// Returns `None` for a ZIP archive that is not an Office file.
pub fn detect_office_format(bytes: &[u8]) -> Result<Option<OfficeFormat>> {
    if bytes.starts_with(COMPOUND_FILE_SIGNATURE) {
        return detect_compound_format(bytes).map(Some);
    }
    let mut package = Package::new(ZipArchive::open_unbounded(bytes)?);
    if package.has_part("content.xml") && package.has_part("META-INF/manifest.xml") {
        let media_type = package.read_prefix("mimetype", 100);
        return Ok(Some(if media_type.contains("opendocument.text") {
            OfficeFormat::Unsupported("an ODT document", "DOCX or PDF")
        } else if media_type.is_empty() || media_type.contains("opendocument.spreadsheet") {
            OfficeFormat::Ods
        } else {
            OfficeFormat::Unsupported("an OpenDocument presentation, drawing or database", "PDF")
        }));
    }
    if package.has_part("Index/Document.iwa") {
        return Ok(Some(OfficeFormat::Unsupported("a Numbers, Pages or Keynote file", "XLSX, DOCX or PDF")));
    }
    Ok(package.find_main_part().ok().map(|part| match part.to_ascii_lowercase() {
        part if part.starts_with("word/") => OfficeFormat::Docx,
        part if part.starts_with("ppt/") => OfficeFormat::Unsupported("a PPTX presentation", "PDF"),
        part if part.ends_with(".bin") => OfficeFormat::Xlsb,
        _ => OfficeFormat::Xlsx,
    }))
}

fn detect_compound_format(bytes: &[u8]) -> Result<OfficeFormat> {
    let file =
        CompoundFile::open(Cursor::new(bytes)).map_err(|error| make_damage_error("Office file", error))?;
    let formats = [
        ("EncryptedPackage", OfficeFormat::Encrypted),
        ("Workbook", OfficeFormat::Xls),
        ("Book", OfficeFormat::Xls),
        ("WordDocument", OfficeFormat::Unsupported("a DOC document", "DOCX or PDF")),
        ("PowerPoint Document", OfficeFormat::Unsupported("a PPT presentation", "PDF")),
    ];
    let format = formats.into_iter().find(|(stream, _)| file.is_stream(stream)).map(|(_, format)| format);
    Ok(format.unwrap_or(OfficeFormat::Unsupported("a compound file other than XLS", "XLSX, DOCX or PDF")))
}

pub fn make_encryption_error() -> Error {
    anyhow!("it is encrypted; ask the user for a copy saved without a password")
}

pub fn make_damage_error(format: &str, cause: impl Display) -> Error {
    anyhow!("it is a damaged or incomplete {format} ({cause})")
}
