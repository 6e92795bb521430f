use super::*;

/// A PDF with these pages. Each has Helvetica as `/F`, and a form `/X` that shows text and then draws itself.
fn pdf(pages: &[&str], trailer: &str) -> String {
    let stream =
        |keys: &str, data: &str| format!("<<{keys}/Length {}>>\nstream\n{data}\nendstream", data.len());
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 5 + 2 * page)).collect();
    let resources = "/Resources<</Font<</F 3 0 R>>/XObject<</X 4 0 R>>>>/MediaBox[0 0 600 800]";
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".into(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}{resources}>>", pages.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".into(),
        stream("/Subtype/Form", "BT /F 10 Tf (Stamp) Tj ET 1 0 0 1 0 -12 cm /X Do"),
    ];
    for page in pages {
        objects.push(format!("<</Type/Page/Parent 2 0 R/Contents {} 0 R>>", objects.len() + 2));
        objects.push(stream("", page));
    }
    let (mut file, mut table) = (String::from("%PDF-1.4\n"), String::from("0000000000 65535 f \n"));
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (objects.len() + 1, file.len());
    format!(
        "{file}xref\n0 {size}\n{table}trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{start}\n%%EOF"
    )
}

const PROSE: &str = "BT /F 10 Tf 12 TL [(Pro\\256)10(ts)-300(rose)] TJ (to 42) ' 4 Ts (1) Tj 0 Ts \
                     0 -30 Td (12) Tj 50 0 Td (345) Tj ET";

#[test]
fn text_is_cited_by_page_with_its_spacing() {
    let file = pdf(&[PROSE, "0 0 9 9 re f", "/X Do"], "");
    let (text, table) = read("a.pdf", &file);
    assert_eq!(table.rows[0], row!["page 1", "Profits rose\nto 42 1\n\n12\t345"]);
    assert!(text.contains("3 pages; 2 passages") && text.contains("as in a scan: page 2."), "{text}");
    let (_, tables) = call(json!({"path": "a.pdf", "search": "stamp"}), file).unwrap();
    assert_eq!(tables[0].rows, [row!["page 3", ["Stamp"; 12].join("\n")]]);
}

#[test]
fn a_pdf_that_cannot_be_read_names_the_cause() {
    let key = "ab".repeat(32);
    let locked = format!("/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>");
    assert!(read_error("a.pdf", pdf(&[PROSE], &locked)).contains("it is encrypted"));
    assert!(read_error("a.pdf", pdf(&["0 0 9 9 re f"], "")).contains("as in a scan"));
    assert!(read_error("a.pdf", pdf(&["BT /Gone 9 Tf (abc) Tj ET"], "")).contains("which letters"));
    assert!(read_error("a.pdf", "%PDF-1.7").contains("damaged"));
}

#[test]
fn a_damaged_pdf_gives_text_or_a_message() {
    let (mut random, mut read) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..300 {
        let mut bytes = pdf(&[PROSE, "/X Do"], "").into_bytes();
        for _ in 0..4 {
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(32..127);
        }
        match call(json!({"path": "a.pdf"}), bytes) {
            Ok(_) => read += 1,
            Err(error) => assert!(error.contains("ask the user"), "{error}"),
        }
    }
    assert!(read > 100);
}
