//! The binary Excel formats, from records that the tests write.

use super::*;

fn encode_utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn encode_fields(fields: &[u16]) -> Vec<u8> {
    fields.iter().copied().flat_map(u16::to_le_bytes).collect()
}

const EXPECTED_CELLS: [&str; 2] = ["A1 Number(7.0) % indent=3 bold", r#"B1 Text("385") ^2"#];

#[test]
fn xlsb_has_formats_superscripts_and_hidden_rows() {
    let string = |text: &str| [encode_fields(&[text.len() as u16, 0]), encode_utf16(text)].concat();
    let record = |kind: u16, data: Vec<u8>| {
        let header = if kind < 128 { vec![kind as u8] } else { vec![kind as u8 | 0x80, (kind >> 7) as u8] };
        [header, vec![data.len() as u8], data].concat()
    };
    let fields = |kind, values: &[u16]| record(kind, encode_fields(values));
    let sheet_entry = [vec![0; 8], string("worksheets/s.bin"), string("S")].concat();
    let workbook = [
        fields(131, &[]),
        fields(143, &[]),
        record(156, sheet_entry),
        fields(144, &[]),
        fields(157, &[0; 13]),
        fields(132, &[]),
    ];
    let styles = [
        fields(43, &[0, 0, 400, 0]),
        fields(43, &[0, 0, 700, 0]),
        fields(43, &[0, 0, 400, 1]),
        fields(617, &[2, 0]),
        fields(47, &[0; 8]),
        fields(47, &[0, 10, 1, 0, 0, 0x100, 0, 0]),
    ];
    let strings = [
        fields(159, &[1, 0, 1, 0]),
        record(19, [vec![1], string("3852"), encode_fields(&[1, 0, 3, 2])].concat()),
    ];
    let sheet = [
        fields(148, &[0, 0, 0, 0, 0, 0, 1, 0]),
        fields(145, &[]),
        fields(0, &[0, 0, 0, 0, 300, 0x1000, 0, 0, 0]),
        record(5, [encode_fields(&[0, 0, 1, 0]), 0.07_f64.to_le_bytes().into()].concat()),
        fields(7, &[1, 0, 0, 0, 0, 0]),
        fields(146, &[]),
        fields(130, &[]),
    ];
    let targets =
        [("worksheet", "worksheets/s.bin"), ("styles", "styles.bin"), ("sharedStrings", "sharedStrings.bin")];
    let read = |sheet: &[u8]| {
        read_first_sheet(&write_zip(&[
            ("_rels/.rels", &write_relationships(&[("officeDocument", "xl/workbook.bin")])),
            ("xl/workbook.bin", &workbook.concat()),
            ("xl/_rels/workbook.bin.rels", &write_relationships(&targets)),
            ("xl/styles.bin", &styles.concat()),
            ("xl/sharedStrings.bin", &strings.concat()),
            ("xl/worksheets/s.bin", sheet),
        ]))
    };
    let grid = read(&sheet.concat()).unwrap();
    assert_eq!(describe_cells(&grid), EXPECTED_CELLS);
    assert_eq!(grid.hidden_rows, [0].into());
    assert_survives_mutation(&sheet.concat(), read);
}

#[test]
fn xls_has_formats_superscripts_and_hidden_rows() {
    let record = |kind, data: Vec<u8>| [encode_fields(&[kind, data.len() as u16]), data].concat();
    let fields = |kind, values: &[u16]| record(kind, encode_fields(values));
    let write_globals = |sheet_offset: usize| {
        let records = [
            fields(0x809, &[0x600, 5, 0, 0, 0, 0, 0, 0]),
            fields(0x31, &[0, 0, 0, 400, 0]),
            fields(0x31, &[0, 0, 0, 700, 0]),
            fields(0x31, &[0, 0, 0, 400, 1]),
            fields(0xe0, &[0; 10]),
            fields(0xe0, &[1, 10, 0, 0, 1, 0, 0, 0, 0, 0]),
            record(0x85, [encode_fields(&[sheet_offset as u16, 0, 0]), b"\x01\x00S".into()].concat()),
            // One string, whose second half is wide and in a `Continue` record.
            record(0xfc, [encode_fields(&[1, 0, 1, 0, 4]), b"\x08\x01\x0038".into()].concat()),
            record(0x3c, [vec![1], encode_utf16("52"), encode_fields(&[3, 2])].concat()),
            fields(0x0a, &[]),
        ];
        records.concat()
    };
    let stream = [
        write_globals(write_globals(0).len()),
        fields(0x809, &[0x600, 0x10, 0, 0, 0, 0, 0, 0]),
        fields(0x208, &[0, 0, 2, 300, 0, 0, 0x20, 0]),
        record(0x203, [encode_fields(&[0, 0, 1]), 0.07_f64.to_le_bytes().into()].concat()),
        fields(0xfd, &[0, 1, 0, 0, 0]),
        fields(0x0a, &[]),
    ];
    let read = |stream: &[u8]| {
        let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new()))?;
        file.create_stream("Workbook")?.write_all(stream)?;
        read_first_sheet(file.into_inner().get_ref())
    };
    let grid = read(&stream.concat()).unwrap();
    assert_eq!(describe_cells(&grid), EXPECTED_CELLS);
    assert_eq!(grid.hidden_rows, [0].into());
    assert_survives_mutation(&stream.concat(), read);
}
