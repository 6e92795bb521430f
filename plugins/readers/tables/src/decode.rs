//! Bytes as text.

use std::io::Read;

use alala_sdk::prelude::*;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::output::Report;

/// How many bytes the detector reads from the first one that is not ASCII.
const DETECTION_LENGTH: usize = 1 << 16;
const BINARY_CHECK_LENGTH: usize = 1024;

/// Decodes `bytes` by their byte order mark, else as `declared`, else as the detector's guess.
pub fn decode(
    mut bytes: Vec<u8>,
    declared: Option<&'static Encoding>,
    report: &mut Report,
) -> Result<String> {
    let (stated, bom_length) =
        Encoding::for_bom(&bytes).map_or((declared, 0), |(bom, length)| (Some(bom), length));
    bytes.drain(..bom_length);
    let text = match stated.filter(|&encoding| encoding != UTF_8) {
        Some(encoding) => transcode(&bytes, encoding)?,
        // Valid UTF-8 is used in place, which halves the memory for a large file.
        None => String::from_utf8(bytes).or_else(|error| {
            let bytes = error.as_bytes();
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            let end = bytes.len().min(error.utf8_error().valid_up_to() + DETECTION_LENGTH);
            detector.feed(&bytes[..end], end == bytes.len());
            let encoding = detector.guess(None, Utf8Detection::Deny);
            report.add_note(format!(
                "It is not UTF-8, and was read as {}. If the text is garbled, read again with `encoding`.",
                encoding.name()
            ));
            transcode(bytes, encoding)
        })?,
    };
    ensure!(
        text.bytes().take(BINARY_CHECK_LENGTH).all(|byte| byte >= b'\x08'),
        "it is not text, or it is UTF-16 without a byte order mark; read again with encoding=\"utf-16le\", \
         or ask the user for it as CSV, XLSX, JSON, PDF, HTML or text"
    );
    Ok(text)
}

fn transcode(bytes: &[u8], encoding: &'static Encoding) -> Result<String> {
    let mut text = String::with_capacity(bytes.len() + bytes.len() / 8);
    DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(bytes).read_to_string(&mut text)?;
    Ok(text)
}

/// Returns the encoding with a label such as `shift_jis`.
pub fn parse_encoding(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes()).with_context(|| {
        format!("encoding {label:?} is unknown; use a label such as utf-8, utf-16le, windows-1252, gbk or shift_jis")
    })
}

/// Returns the encoding that a content type such as `text/html; charset=utf-8` names.
pub fn find_charset(content_type: &str) -> Option<&'static Encoding> {
    let content_type = content_type.to_ascii_lowercase();
    let label = content_type.split_once("charset=")?.1.split(';').next()?;
    parse_encoding(label.trim_matches(['"', '\'', ' '])).ok()
}
