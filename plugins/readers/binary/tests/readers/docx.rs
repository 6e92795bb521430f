use binary_readers::{DocxDocument, Section, read_docx};

use super::*;

const DOCUMENT: &str = r#"<w:document><w:body>
<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Towns</w:t></w:r></w:p>
<w:p><w:r><w:t>Up </w:t></w:r><w:del><w:r><w:t>9</w:t></w:r></w:del><w:ins><w:r><w:t>4</w:t></w:r></w:ins>
<w:r><w:footnoteReference w:id="7"/></w:r></w:p>
<w:p><w:r><w:t>Table 1: Sizes</w:t></w:r></w:p>
<w:tbl><w:tr><w:trPr><w:tblHeader/></w:trPr><w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr><w:p><w:r><w:rPr><w:b/></w:rPr><w:t>Size</w:t></w:r></w:p></w:tc></w:tr>
<w:tr><w:trPr><w:del/></w:trPr><w:tc><w:p><w:r><w:t>Deleted</w:t></w:r></w:p></w:tc></w:tr>
<w:tr><w:tc><w:tcPr><w:vMerge w:val="restart"/></w:tcPr><w:p><w:r><w:t>Alder</w:t></w:r></w:p></w:tc>
<w:tc><w:p><w:r><w:t>385</w:t></w:r><w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>2</w:t></w:r></w:p></w:tc></w:tr>
<w:tr><w:tc><w:tcPr><w:vMerge/></w:tcPr><w:p/></w:tc><w:tc><w:p><w:r><w:t>1</w:t></w:r></w:p><w:p><w:r><w:t>2</w:t></w:r></w:p></w:tc></w:tr>
</w:tbl></w:body></w:document>"#;

fn read_document(document: &[u8]) -> Result<DocxDocument> {
    read_docx(&write_zip(&[
        ("word/document.xml", document),
        ("word/_rels/document.xml.rels", &write_relationships(&[("footnotes", "footnotes.xml")])),
        (
            "word/footnotes.xml",
            br#"<footnotes><footnote id="7"><p><r><t>R&amp;D</t></r></p></footnote></footnotes>"#,
        ),
    ]))
}

#[test]
fn sections_and_tables_are_read_with_changes_accepted() {
    let document = read_document(DOCUMENT.as_bytes()).unwrap();
    let text = "Up 4[1]\n[1] R&D\nTable 1: Sizes".into();
    assert_eq!(document.sections, [Section { heading: Some("Towns".into()), text }]);
    let grid = &document.tables[0];
    let expected =
        [r#"A1 Text("Size") bold"#, r#"A2 Text("Alder")"#, r#"B2 Text("385") ^2"#, r#"B3 Text("1\n2")"#];
    assert_eq!(describe_cells(grid), expected);
    assert_eq!(grid.merges, ["A1:B1", "A2:A3"].map(|range| range.parse().unwrap()));
    assert_eq!((grid.caption.as_deref(), grid.header_row_count), (Some("Table 1: Sizes"), Some(1)));
    assert_error(read_document("<document>".repeat(200).as_bytes()), "nested over 128");
    assert_survives_mutation(DOCUMENT.as_bytes(), read_document);
}
