use pdf_reader::read_pdf;

use crate::support::{draw_rows, draw_text, read_pages, write_pdf};

const PROSE: &str = "BT /F 10 Tf 12 TL [(Pro\\256)10(ts)-300(rose)] TJ (to 42) ' 4 Ts (1) Tj 0 Ts 0 -30 Td (12) Tj 50 0 Td (345) Tj ET";
const IMAGE: &str = "0 0 9 9 re f";

#[test]
fn text_keeps_its_spacing_and_form_recursion_is_bounded() {
    let document = read_pages(&[PROSE, IMAGE, "/X Do"]);
    assert_eq!(document.pages[0].text, "Profits rose\nto 42 1\n\n12\t345");
    assert_eq!(document.scanned_pages, [2]);
    assert_eq!((document.pages[1].number, &document.pages[1].text), (3, &["Stamp"; 12].join("\n")));
}

#[test]
fn only_selected_pages_are_read() {
    let document = read_pdf(write_pdf(&[PROSE, IMAGE, PROSE], "", ""), Some(&"3-".parse().unwrap())).unwrap();
    assert_eq!((document.page_count, document.pages.len(), document.pages[0].number), (3, 1, 3));
}

#[test]
fn errors_name_the_cause() {
    let get_error = |bytes| read_pdf(bytes, None).err().unwrap().to_string();
    let key = "ab".repeat(32);
    let encryption = format!("/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>");
    assert!(get_error(write_pdf(&[PROSE], "", &encryption)).contains("it is encrypted"));
    assert!(get_error(write_pdf(&[IMAGE], "", "")).contains("as in a scan"));
    assert!(get_error(write_pdf(&["BT /Gone 9 Tf (abcdef) Tj ET"], "", "")).contains("which letters"));
    assert!(get_error(b"%PDF-1.7".into()).contains("damaged"));
}

#[test]
fn columns_of_prose_are_read_in_turn() {
    let [left, right] =
        ["left", "right"].map(|side| vec![format!("the {side} column has a line of running text"); 5]);
    let document = read_pages(&[&(draw_rows(320, 700, &right) + &draw_rows(50, 700, &left))]);
    assert_eq!(document.pages[0].text, format!("{}\n\n{}", left.join("\n"), right.join("\n")));
    assert!(document.tables.is_empty());
}

#[test]
fn a_field_without_an_appearance_is_read_from_its_value() {
    let widget = "/Annots[<</Subtype/Widget/FT/Tx/V(48250)/Rect[200 695 300 712]>>]";
    let document = read_pdf(write_pdf(&[&draw_text(50, 700, "Amount")], widget, ""), None).unwrap();
    assert_eq!(document.pages[0].text, "Amount\t48250");
}
