use binary_readers::{Container, ZipArchive, decompress_gzip, detect_container};
use flate2::{Compression, write::GzEncoder};

use super::*;

fn write_gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn gzip_members_are_joined() {
    let bytes = [write_gzip(b"a,b\n"), write_gzip(b"1,2\n"), vec![0; 8]].concat();
    assert_eq!(detect_container(&bytes), Some(Container::Gzip));
    assert_eq!(decompress_gzip(&bytes).unwrap(), b"a,b\n1,2\n");
    assert_error(decompress_gzip(&bytes[..15]), "damaged");
}

#[test]
fn zip_lists_files_and_checks_their_sizes() {
    let mut bytes = write_zip(&[("__MACOSX/a", b""), ("d/.DS_Store", b""), ("d/", b""), ("d/t.csv", b"a,b")]);
    assert_eq!(detect_container(&bytes), Some(Container::Zip));
    let mut archive = ZipArchive::open(&bytes).unwrap();
    assert_eq!(archive.member_names(), ["d/t.csv"]);
    assert_eq!(archive.read_member("d/t.csv").unwrap(), b"a,b");
    let size_offset = bytes.windows(4).rposition(|window| window == b"PK\x01\x02").unwrap() + 24;
    bytes[size_offset] = 1;
    assert_error(ZipArchive::open(&bytes).unwrap().read_member("d/t.csv"), "damaged");
    bytes[size_offset + 3] = 0x10;
    assert_error(ZipArchive::open(&bytes), "over 200 MB");
}

#[test]
fn unsupported_office_files_are_named() {
    let relationships = write_relationships(&[("officeDocument", "ppt/presentation.xml")]);
    let presentation = write_zip(&[("_rels/.rels", &relationships), ("ppt/presentation.xml", b"<p/>")]);
    assert_eq!(detect_container(&presentation), Some(Container::Workbook));
    assert_error(Workbook::open(&presentation), "PPTX");
    for (stream, expected) in [("WordDocument", "a DOC document"), ("EncryptedPackage", "encrypted")] {
        let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
        file.create_stream(stream).unwrap();
        assert_error(Workbook::open(file.into_inner().get_ref()), expected);
    }
    assert_eq!(detect_container(b"PAR1,PAR2\n1,2\n"), None);
}
