//! Documents and short texts. None may cause a panic, and where it is plain what one holds, nothing may be lost.

use std::io::{Cursor, Write};

use alala_sdk::prelude::*;
use alala_sdk::stats::{Filter, Period, Unit};
use alala_sdk::{KeptTable, take_tables};
use readers::{Document, ReadArguments};
use zip::write::SimpleFileOptions;

use crate::Target;

const CSV: &str = "sep=;\nTakings\n\nLand;2023;;day\n;Men;Women;\n007;1.204,50 €;(5 %);31/01/2024 9:05\n\
                   \"a \"\"b\"\"\r\nc\";−1 234;1.5e3;1 Mar 2024\nTotal;#REF!;NA;2024-Q1\n\nSource: the tills\n";
const PUBLISHED: &str = "Table 1\n,,2023,,2024,,,Area,n\n,,no.,%,no.,%,,a,$2.1M\nSex:\n,  Men,\"1,299\",4.1*,(2),x,,b,1h 5m\n\
                         ,,(0.1),(0.2)\n,Total,1299,4,5-,<5\n,,percent\nAll,,3,Q1 2024,29-DEC-23\n\n(2) Withheld\n";
const DOCUMENT_XML: &str = "<document><body><p><r><t>Table 1</t></r></p><tbl><tr><trPr><tblHeader/></trPr><tc><tcPr>\
                            <gridSpan val='2'/></tcPr><p><r><t>a</t></r></p></tc></tr><tr><tc><tcPr><vMerge val='restart'/>\
                            </tcPr><p><r><t>b</t></r></p></tc><tc><p><r><t>7</t></r><r><rPr><vertAlign val='superscript'/>\
                            </rPr><t>1</t></r></p></tc></tr></tbl></body></document>";
const CONTENT_XML: &str = "<document-content><body><spreadsheet><table name='S'><table-row number-rows-repeated='2'>\
                           <table-cell number-columns-spanned='2' value-type='string'><p>a<s c='2'/>b</p></table-cell>\
                           <covered-table-cell/><table-cell value-type='percentage' value='0.07' formula='of:=SUM([.A1:.A2])'/>\
                           </table-row></table></spreadsheet></body></document-content>";
const JSON: &str =
    r#"[{"page": 1}, [{"id": 12345678901234567890123, "at": {"x": "4.50", "y": NaN}, "on": "2024-01-02"}]]"#;
const HTML: &str = "<html lang=de><meta charset=latin1><title>T</title><nav>No</nav><main><h1>A 1</h1><p>10<sup>3</sup> &amp;\
                    <pre> x</pre><ul><li>a</ul><table><caption>C<thead><tr><th rowspan=2>L<th colspan=2>Y<tr><th>M<th>W\
                    <tbody><tr><td rowspan=0>P<td>1,234<td hidden>2<tr><td>3%<td>-</table>";
const PAGE: &str = "q 1 0 0 1 9 9 cm BT /F 10 Tf 12 TL 1 Tc 2 Tw 90 Tz [(Pro\\256)10(ts)-300(rose)] TJ (to 42) ' 4 Ts \
                    1 2 (1) \" 0 -30 TD <3132> Tj 1 0 0 1 5 5 Tm T* ET Q";
/// A sheet, and then a number format.
const SHEET: &str = r#"<sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>a</t></is></c><c r="C1" t="str"><v>b</v></c></row>
<row r="2"><c r="A2" s="1"><v>0.07</v></c><c r="B2" s="2"><v>45000.5</v></c><c r="C2" t="b"><v>1</v></c></row>
<row r="3"><c r="B3" t="e"><v>#REF!</v></c><c r="C3"><v>1.234</v></c></row></sheetData>
<mergeCells><mergeCell ref="A1:B1"/><mergeCell ref="A2:A3"/></mergeCells>|0.0%"#;

pub fn tables() -> Vec<Target> {
    vec![
        document(CSV, |bytes| read("a.csv", bytes, None)),
        document("a,geo\\TIME\t2020\nN,AA\t12 p\nN,BB\t: c\n", |bytes| read("a.txt", bytes, Some("n 1"))),
        target("1,234.5|7|2024-01-31|a \"b\"\nc", every_row_is_kept),
        document(PUBLISHED, |bytes| read("a.csv", bytes, None)),
        document(JSON, |bytes| read("a.json", bytes, Some("a 1"))),
        document(r#"{"a": {"t": [1, 2], "v": [3, 4]}, "b": {"DE": {"n": 1}}}"#, |bytes| {
            read("a.json", bytes, None)
        }),
        target(r#"[{"a": 1, "b": {"c": "2"}}, {"a": "x"}, [1]]"#, every_record_is_kept),
        document("# A\r\nOne. Two.\n```\n# b\n```", |bytes| read("a.md", bytes, Some("one"))),
        target("It rose. 語。\n\nThen", every_word_is_kept),
        target("2024-Q1|2024M03|Thousands of euro, %|geo=DE,FR; sex=T|<p>&#x2F;&amp;", short_texts),
    ]
}

pub fn others() -> Vec<Target> {
    vec![
        document(HTML, |bytes| read("a.html", bytes, None)),
        document(PAGE, |bytes| read("a.pdf", &pdf(bytes), None)),
        document(pdf(PAGE.as_bytes()), |bytes| read("a.pdf", bytes, None)),
        document(SHEET, |bytes| read("a.xlsx", &workbook(&String::from_utf8_lossy(bytes)), None)),
        document(DOCUMENT_XML, |bytes| {
            let relationships = link_part("officeDocument", "word/document.xml");
            read(
                "a.docx",
                &save_archive([("_rels/.rels", relationships.as_bytes()), ("word/document.xml", bytes)]),
                None,
            )
        }),
        document(CONTENT_XML, |bytes| {
            read("a.ods", &save_archive([("META-INF/manifest.xml", b""), ("content.xml", bytes)]), None)
        }),
        document(include_bytes!("../../fixtures/field/t.sqlite"), |bytes| read("a.sqlite", bytes, None)),
        document(include_bytes!("../../fixtures/field/t.xls"), |bytes| read("a.xls", bytes, None)),
        document(include_bytes!("../../fixtures/field/gaps.pdf"), |bytes| read("a.pdf", bytes, None)),
    ]
}

fn target(seed: impl Into<Vec<u8>>, run: fn(&[u8])) -> Target {
    Target { seed: seed.into(), run: Box::new(run) }
}

/// A seed that is refused would leave the reader unreached.
fn document(seed: impl Into<Vec<u8>>, read: fn(&[u8]) -> Result<Vec<KeptTable>>) -> Target {
    let seed = seed.into();
    read(&seed).unwrap();
    Target { seed, run: Box::new(move |bytes| drop(read(bytes))) }
}

fn read(name: &str, bytes: &[u8], search: Option<&str>) -> Result<Vec<KeptTable>> {
    let arguments = ReadArguments { search: search.map(String::from), ..ReadArguments::default() };
    Document { name, content_type: None, bytes: bytes.into() }.read(&arguments).map(|_| take_tables())
}

fn every_row_is_kept(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let rows = text.split('|').zip(1..).map(|(cell, n)| format!("{n},\"{}\"\n", cell.replace('"', "\"\"")));
    match read("a.csv", format!("sep=,\nn,cell\n{}", rows.collect::<String>()).as_bytes(), None) {
        Ok(tables) => {
            let numbers = (1..=text.split('|').count()).map(Cell::from);
            assert!(tables[0].rows.iter().map(|row| row[0].clone()).eq(numbers), "{tables:?}");
        }
        Err(error) => assert!(["ambiguous", "not text"].iter().any(|it| format!("{error:#}").contains(it))),
    }
}

fn every_record_is_kept(bytes: &[u8]) {
    let records = serde_json::from_slice::<Vec<Value>>(bytes).ok();
    // A pair may be an envelope.
    if let Some(records) = records.filter(|records| records.len() != 2) {
        assert_eq!(read("a.json", bytes, None).unwrap()[0].rows.len(), records.len());
    }
}

fn every_word_is_kept(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let kept: String =
        prose::split(&text).iter().flat_map(|passage| passage.text.split_whitespace()).collect();
    assert_eq!(kept, text.split_whitespace().collect::<String>());
}

fn short_texts(bytes: &[u8]) {
    for text in String::from_utf8_lossy(bytes).split('|') {
        if let Some(period) = Period::parse(text) {
            assert_eq!(Period::parse(&period.text), Some(period));
        }
        let time = text.parse().map(iso_time);
        assert!(time.into_iter().flatten().all(|time| alala_sdk::is_date(&time)));
        drop((Unit::parse(text), Filter::parse_all(text), prose::without_tags(text)));
    }
}

/// Readers rebuild the table of objects that this leaves out.
fn pdf(content: &[u8]) -> Vec<u8> {
    let start = format!(
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n\
         3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R\
         /Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n\
         4 0 obj<</Length {}>>stream\n",
        content.len()
    );
    [start.as_bytes(), content, b"\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF"].concat()
}

fn workbook(text: &str) -> Vec<u8> {
    let (sheet, format) = text.rsplit_once('|').unwrap_or((text, ""));
    let styles = format!(
        r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="{format}"/></numFmts>
        <cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="22"/></cellXfs></styleSheet>"#
    );
    let sheet = format!("<worksheet>{sheet}</worksheet>");
    save_archive([
        ("_rels/.rels", link_part("officeDocument", "xl/workbook.xml").as_bytes()),
        ("xl/_rels/workbook.xml.rels", link_part("worksheet", "worksheets/s.xml").as_bytes()),
        ("xl/workbook.xml", br#"<workbook><sheets><sheet name="S" r:id="r"/></sheets></workbook>"#),
        ("xl/styles.xml", styles.as_bytes()),
        ("xl/worksheets/s.xml", sheet.as_bytes()),
    ])
}

fn link_part(kind: &str, target: &str) -> String {
    let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
    format!(r#"<Relationships><Relationship Id="r" Type="{kind}" Target="{target}"/></Relationships>"#)
}

fn save_archive<const N: usize>(members: [(&str, &[u8]); N]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored);
    for (path, bytes) in members {
        archive.start_file(path, options).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
