use pdf_reader::{PdfDocument, read_pdf};

use crate::support::format_tables;

fn read_fixture(name: &str) -> PdfDocument {
    let path = format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
    read_pdf(std::fs::read(path).unwrap(), None).unwrap()
}

#[test]
fn empty_cells_keep_debits_and_credits_apart() {
    let expected = [
        "Entry|Debit|Credit|Balance",
        "Rent|900.00||1,100.00",
        "Pay||2,100.00|3,200.00",
        "Power|140.00||3,060.00",
    ];
    assert_eq!(format_tables(&read_fixture("gaps.pdf")), [expected]);
}

#[test]
fn drawing_order_does_not_change_rows() {
    assert_eq!(
        format_tables(&read_fixture("bycol2.pdf")),
        [["Revenue|5,480", "Costs|4,010", "Profit|1,470"]]
    );
}

#[test]
fn a_long_table_is_one_grid() {
    let [rows] = &format_tables(&read_fixture("long.pdf"))[..] else { panic!("expected one table") };
    assert_eq!(
        (rows.len(), &*rows[0], &*rows[45]),
        (46, "District|Schools|Teachers|Pupils", "District 45|65|615|9095")
    );
}

#[test]
fn overprinted_glyphs_are_read_once() {
    assert_eq!(read_fixture("bold-char.pdf").pages[0].text, "Closing balance\t1250");
}

#[test]
fn a_form_value_follows_its_label() {
    assert_eq!(read_fixture("form.pdf").pages[0].text, "Grant application\n\nAmount requested:\t48250");
}
