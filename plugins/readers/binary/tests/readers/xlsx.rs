use rust_xlsxwriter::{Format, FormatScript, Formula, Worksheet, XlsxError};

use super::*;

pub fn save_sheet(sheet: Worksheet) -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.push_worksheet(sheet);
    workbook.save_to_buffer().unwrap()
}

#[test]
fn cells_keep_their_layout() -> Result<(), XlsxError> {
    let (mut sheet, plain) = (Worksheet::new(), Format::new());
    let superscript = Format::new().set_font_script(FormatScript::Superscript);
    sheet.merge_range(0, 0, 0, 1, "Two\nlines", &Format::new().set_bold().set_indent(2))?;
    sheet.write_rich_string(1, 0, &[(&plain, "385"), (&superscript, "2")])?;
    sheet.write_with_format(1, 1, "a", &superscript)?.write(1_048_575, 16_383, 1)?;
    sheet.set_row_hidden(1)?.set_column_hidden(1)?;
    let bytes = save_sheet(sheet);
    let grid = read_first_sheet(&bytes).unwrap();
    let expected = [
        r#"A1 Text("Two\nlines") indent=6 bold"#,
        r#"A2 Text("385") ^2"#,
        r#"B2 Text("") ^a"#,
        "XFD1048576 Number(1.0)",
    ];
    assert_eq!(describe_cells(&grid), expected);
    assert_eq!(grid.merges, ["A1:B1".parse().unwrap()]);
    assert_eq!((grid.hidden_rows, grid.hidden_columns, grid.has_filter), ([1].into(), [1].into(), false));
    assert_error(Workbook::open(&bytes[..bytes.len() / 2]), "damaged");
    Ok(())
}

#[test]
fn only_sums_along_one_axis_are_flagged() -> Result<(), XlsxError> {
    for (formula, flag) in [
        ("SUM(C1:C2)", " column_sum"),
        ("SUBTOTAL(109,$C$1:C2)", " column_sum"),
        ("+A3+B3", " row_sum"),
        ("SUBTOTAL(1,C1:C2)", ""),
        ("AVERAGE(C1:C2)", ""),
        ("SUM(C1:C2)/2", ""),
        ("C2+B3", ""),
        ("C2+1", ""),
        ("C2", ""),
    ] {
        let mut sheet = Worksheet::new();
        sheet.write(2, 2, Formula::new(formula).set_result("5"))?;
        assert_eq!(
            describe_cells(&read_first_sheet(&save_sheet(sheet)).unwrap()),
            [format!("C3 Number(5.0){flag}")]
        );
    }
    Ok(())
}

#[test]
fn zero_is_a_placeholder_only_on_an_uncalculated_sheet() -> Result<(), XlsxError> {
    for (result, expected) in [
        ("0", ["A1 Uncalculated", "A2 Uncalculated"]),
        ("#DIV/0!", ["A1 Number(0.0)", r##"A2 Text("#DIV/0!")"##]),
    ] {
        let mut sheet = Worksheet::new();
        sheet.write(0, 0, Formula::new("1-1"))?.write(1, 0, Formula::new("1/A1").set_result(result))?;
        assert_eq!(describe_cells(&read_first_sheet(&save_sheet(sheet)).unwrap()), expected);
    }
    Ok(())
}

const SHEET: &str = r#"<worksheet><sheetData><row r="3"><c r="A3"><f t="shared" si="0" ref="A3:B3">SUM(A1:A2)</f><v>3</v></c>
<c><f t="shared" si="0"/><v>4</v></c><c><f>1*2</f></c><c s="1"><v>1</v></c></row></sheetData></worksheet>"#;

fn read_sheet_part(sheet: &[u8]) -> Result<Grid> {
    let workbook = br#"<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><workbookPr date1904="1"/><sheets><sheet name="S" sheetId="1" r:id="worksheets/s.xml"/></sheets></workbook>"#;
    read_first_sheet(&write_zip(&[
        ("_rels/.rels", &write_relationships(&[("officeDocument", "xl/workbook.xml")])),
        ("xl/workbook.xml", workbook),
        ("xl/_rels/workbook.xml.rels", &write_relationships(&[("worksheet", "worksheets/s.xml")])),
        ("xl/styles.xml", br#"<styleSheet><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>"#),
        ("xl/worksheets/s.xml", sheet),
    ]))
}

#[test]
fn shared_formulas_and_the_1904_system_are_read() {
    let expected = [
        "A3 Number(3.0) column_sum",
        "B3 Number(4.0) column_sum",
        "C3 Uncalculated",
        r#"D3 Date("1904-01-02")"#,
    ];
    assert_eq!(describe_cells(&read_sheet_part(SHEET.as_bytes()).unwrap()), expected);
    assert_survives_mutation(SHEET.as_bytes(), read_sheet_part);
}
