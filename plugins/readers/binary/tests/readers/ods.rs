use super::*;

const CONTENT: &str = r#"<document-content><automatic-styles>
<number-style name="N1"><number min-integer-digits="1" display-factor="1000"/><text> €</text></number-style>
<style name="ce1" family="table-cell" data-style-name="N1"/>
<style name="T1" family="text"><text-properties text-position="super 58%"/></style>
</automatic-styles><table name="S"><table-column default-cell-style-name="ce1"/>
<table-row visibility="filter"><table-cell value-type="float" value="1500" formula="of:=SUM([.B1:.C1])"/>
<table-cell value-type="percentage" value="0.07" number-columns-repeated="2"/>
<table-cell value-type="string"><p>385<span style-name="T1">2</span></p></table-cell></table-row>
<table-row number-rows-repeated="1000000"><table-cell number-columns-repeated="16384"/></table-row>
<table-row><table-cell value-type="date" date-value="2024-02-29"/><table-cell value-type="time" time-value="PT14H05M00S"/></table-row>
</table></document-content>"#;

fn read_content(content: &[u8]) -> Result<Grid> {
    read_first_sheet(&write_zip(&[("META-INF/manifest.xml", b"<manifest/>"), ("content.xml", content)]))
}

#[test]
fn cells_keep_their_meaning_and_empty_repeats_are_skipped() {
    let grid = read_content(CONTENT.as_bytes()).unwrap();
    let expected = [
        "A1 Number(1.5) thousand € row_sum",
        "B1 Number(7.0) %",
        "C1 Number(7.0) %",
        r#"D1 Text("385") ^2"#,
        r#"A1000002 Date("2024-02-29")"#,
        r#"B1000002 Text("14:05:00")"#,
    ];
    assert_eq!(describe_cells(&grid), expected);
    assert!(grid.has_filter);
    let filled = CONTENT.replace(r#""16384""#, r#""16384" value-type="float" value="1""#);
    assert_error(read_content(filled.as_bytes()), "over 8000000 cells");
    assert_survives_mutation(CONTENT.as_bytes(), read_content);
}
